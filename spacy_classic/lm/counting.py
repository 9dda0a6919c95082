"""From sentences to the counts of their n-grams."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.given import Words, checked
from ..features.id_corpus import IdCorpus
from ..io.progress import progress
from .settings import NgramSettings
from .text import BOS, EOS, MARKS, UNK, encode, with_marks

LINES_AT_ONCE = 2000
MAX_TOKENS = 2**31 - 1
# The bytes that estimation takes at its peak, for each token and for each n-gram that is kept
TOKEN_BYTES, NGRAM_BYTES = 110, 32


@dataclass
class NgramCounts:
    """The distinct n-grams of one length, sorted by context and then by word."""

    contexts: ndarray  # the number of each without its last word, among the shorter n-grams
    suffixes: ndarray  # and without its first
    words: ndarray
    counts: ndarray
    opens: ndarray  # whether it starts with BOS
    n_contexts: int
    preceded: ndarray | None = None  # by how many different words; None for the longest


def read_corpus(
    sentences: Iterable[Words], settings: NgramSettings, words: Sequence[bytes] | None
) -> IdCorpus[bytes]:
    """Read the training text. Its vocabulary is `words`, or else those that are frequent enough."""
    vocabulary, parts, size = with_marks(words or ()), [np.empty(0, np.int32)], 0
    lines = iter(progress(checked(sentences), desc="reading", unit=" lines", unit_scale=True))
    while group := list(islice(lines, LINES_AT_ONCE)):
        parts.append(encode(group, vocabulary, grow=words is None))
        _check_size(size := size + len(parts[-1]), settings)
    ids = np.concatenate(parts)
    corpus = IdCorpus(vocabulary, ids, np.append(np.flatnonzero(ids == BOS), [len(ids)]))
    if np.isin(ids, (BOS, EOS)).all():
        raise ClassicError("Cannot train a language model: the text has no words.")
    if words is None and settings.min_count > 1:
        is_kept = corpus.counts() >= settings.min_count
        is_kept[: len(MARKS)] = True
        kept = zip(vocabulary, is_kept.tolist(), strict=True)
        corpus = corpus.renamed(word if keep else MARKS[UNK] for word, keep in kept)
    if corpus.ids.max() < len(MARKS):
        raise ClassicError("Every word of the text is unknown. Check min_count or the vocabulary.")
    return corpus


def _check_size(tokens: int, settings: NgramSettings) -> None:
    """At most one token in `prune + 1` ends an n-gram that is kept."""
    each = TOKEN_BYTES + NGRAM_BYTES * (settings.order - 1) / (settings.prune + 1)
    fitting = settings.memory * 1e9 / each
    if tokens > MAX_TOKENS <= fitting:
        raise ClassicError(f"The text has over {MAX_TOKENS:,} tokens, which is the limit.")
    if tokens > fitting:
        smaller = f"Leave out rare n-grams with --prune {settings.prune + 1}, lower --order,"
        raise ClassicError(
            f"The text has over {int(fitting):,} tokens, which is all that fits in "
            f"{settings.memory:g} GB. {smaller if settings.order > 1 else 'Give less text,'} or "
            "raise --memory."
        )


def count_ngrams(text: ndarray, n_words: int, order: int) -> Iterator[NgramCounts]:
    """Yield the counts of the unigrams, which are all the words, then the bigrams, and so on."""
    words, zeros = np.arange(n_words, dtype=np.int32), np.zeros(n_words, np.int32)
    level = NgramCounts(zeros, zeros, words, np.bincount(text, minlength=n_words), words == BOS, 1)
    level.counts[BOS], ending = 0, text
    for _ in range(1, order):
        longer, ending = _lengthen(level, ending, text, n_words)
        level.preceded = np.bincount(longer.suffixes, minlength=len(level.words)).astype(np.int32)
        yield level
        level = longer
    del ending
    yield level


def _lengthen(
    level: NgramCounts, ending: ndarray, text: ndarray, n_words: int
) -> tuple[NgramCounts, ndarray]:
    """`ending` has the n-gram that ends at each place of the text, or -1."""
    places = np.flatnonzero((ending[:-1] >= 0) & (text[1:] != BOS)).astype(np.int32) + 1
    keys = ending[places - 1].astype(np.int64) * n_words + text[places]
    places = places[keys.argsort()]
    keys.sort()
    is_first = np.diff(keys, prepend=-1) != 0
    longer = np.full_like(ending, -1)
    longer[places] = is_first.cumsum(dtype=np.int32) - 1
    counts = np.diff(np.flatnonzero(is_first), append=len(places)).astype(np.int32)
    places = places[is_first]
    contexts = ending[places - 1]
    columns = (contexts, ending[places], text[places], counts, level.opens[contexts])
    return NgramCounts(*columns, len(level.words)), longer
