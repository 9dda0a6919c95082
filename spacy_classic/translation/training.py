"""From parallel text to a translator's state."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..alignment import AlignerSettings, AlignmentModel, Bitext, Decoding, Pair, fit_aligner
from ..features.id_corpus import IdCorpus, encode_texts
from ..lm import NgramSettings, estimate
from .detokenizer import Detokenizer
from .model import TranslatorState, first_weights
from .phrases import learn_table
from .settings import TranslatorSettings


class LinkedText(NamedTuple):
    """Sentence pairs and their aligner. Pair k has the next `n_links[k]` rows of `links`."""

    pairs: Sequence[Pair]
    aligner: AlignmentModel
    links: ndarray
    n_links: ndarray

    def links_by_pair(self) -> Iterable[list[list[int]]]:
        """Yield each pair's links, as places in its source and its target."""
        return (links.tolist() for links in np.split(self.links, self.n_links.cumsum()[:-1]))


def link_words(pairs: Sequence[Pair]) -> LinkedText:
    """Train an aligner on the pairs, and link their words."""
    text = Bitext(pairs)
    aligner = AlignmentModel(fit_aligner(text, AlignerSettings(), title="aligning"))
    shards = list(aligner.align(text, Decoding("grow-diag-final-and")))
    links = np.concatenate([shard.links for shard in shards]).astype(np.int64)
    n_links = np.concatenate([np.diff(shard.firsts) for shard in shards])
    return LinkedText(pairs, aligner, links, n_links)


def fit_translator(
    text: LinkedText,
    settings: TranslatorSettings,
    detokenizer: Detokenizer,
    more_text: Iterable[str] = (),
) -> TranslatorState:
    """Return a translator whose weights are untuned. `more_text` is for its language model."""
    pairs = text.pairs
    source = _with_gaps([word.lower() for word in words] for words, _ in pairs)
    target = _with_gaps(words for _, words in pairs)
    first_words = np.column_stack([source.offsets, target.offsets])[: len(pairs)] + 1
    table = learn_table(
        source.ids,
        target.ids,
        text.links + first_words.repeat(text.n_links, axis=0),
        settings.max_phrase,
        settings.options,
        reorders=settings.lexicalized_reordering,
    )
    sentences = chain((" ".join(words) for _, words in pairs), more_text)
    sources = list(source.vocabulary)
    likeliest = (text.aligner.dictionary.translations(word, 1) for word in sources[1:])
    dictionary = ["", *(best[0][0] if best else "" for best in likeliest)]
    return {
        "sources": sources,
        "targets": list(target.vocabulary),
        "dictionary": _cased(dictionary, pairs) if detokenizer.is_for_raw_text else dictionary,
        "longest": settings.max_phrase,
        "table": table,
        "lm": estimate(sentences, NgramSettings(settings.order)).state,
        "weights": np.array(list(first_weights(table).values())),
        "detokenizer": detokenizer.state,
        "transfer": None,
    }


def _with_gaps(sentences: Iterable[Sequence[str]]) -> IdCorpus[str]:
    """The boundaries are the gaps that extraction needs. An empty sentence adds the last one."""
    return encode_texts(chain(sentences, [()]))


def _cased(words: list[str], pairs: Sequence[Pair]) -> list[str]:
    """Each word in the letter case that it mostly has in the targets."""
    counts = Counter(chain.from_iterable(target for _, target in pairs))
    usual = {word.lower(): word for word, _ in reversed(counts.most_common())}
    return [usual.get(word, word) for word in words]
