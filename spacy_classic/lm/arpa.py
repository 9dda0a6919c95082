"""ARPA files, the text form that KenLM, SRILM and speech recognisers share.

IRSTLM's iARPA looks the same, but its probabilities lack the share of the shorter n-grams, which
is added as the file is read.
"""

from itertools import accumulate, pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy import ndarray

from ..errors import ClassicError, line_error
from ..io.files import source_name
from ..io.progress import progress
from . import _sorting, trie
from .arpa_sections import Section, SectionReader
from .text import BOS, CAPITAL_UNK, EOS, MARKS, UNK
from .trie import NgramState, TrieLevel

ZERO = -99  # ARPA's log10 of 0
NO_UNK = -100  # an unknown word's, in a file without <unk>, as in KenLM
CHUNK = 100_000

_BINARY_FORMS = {
    b"mmap lm ": "KenLM's binary form. Use the ARPA file that it was built from",
    b"blmt": "IRSTLM's binary form. Make ARPA of it with `compile-lm --text=yes`",
    b"Qblmt": "IRSTLM's quantised binary form. Use the file that it was quantised from",
}


def write_arpa(state: NgramState, file: BinaryIO) -> None:
    """Write a model's n-grams to an open file in the ARPA format."""
    rows, counts, start = trie.fields(state["nodes"]), state["counts"].tolist(), 0
    spellings = np.array(state["spellings"].tobytes().split(b"\n"), object)
    firsts = rows["first"].copy()
    file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % pair for pair in enumerate(counts, 1)))
    for n, count in enumerate(counts, 1):
        file.write(b"\n\\%d-grams:\n" % n)
        weights = ["prob", "backoff"] if n < len(counts) else ["prob"]
        line = b"%.8g\t" + b" ".join([b"%s"] * n) + (b"\t%.8g\n" if n < len(counts) else b"\n")
        for first in progress(range(start, start := start + count, CHUNK), desc=f"{n}-grams"):
            nodes = np.arange(first, min(first + CHUNK, start), dtype=np.int32)
            prob, *backoff = (np.nan_to_num(rows[w][nodes], neginf=ZERO).tolist() for w in weights)
            words = (spellings[c].tolist() for c in trie.spelled(state["words"], firsts, nodes, n))
            file.write(b"".join(map(line.__mod__, zip(prob, *words, *backoff, strict=True))))
    file.write(b"\n\\end\\\n")


def read_arpa(path: Path, encoding: str) -> NgramState:
    """Return the model in an ARPA file, or raise an error that names the faulty line."""
    _refuse_binary_forms(path)
    reader = SectionReader(path, encoding)
    sections = reader.read()
    sections[-1].weights[:, 1] = 0  # the longest n-grams are never contexts
    words = reader.words.spellings().split()
    for mark in (UNK, BOS, EOS):
        if (word := _other_spelling(mark, words, sections)) is not None:
            sections = _renumbered(sections, word, mark)
            del words[word]
        if mark != UNK and mark not in sections[0].ngrams:
            raise ClassicError(f"{reader.name} has no 1-gram for {MARKS[mark].decode()}.")
    missing = -np.inf if reader.is_intermediate else np.nan
    state = trie.build(_levels(sections, len(words), reader.name, missing), words)
    if reader.is_intermediate:
        _interpolate(trie.fields(state["nodes"]), state["counts"].tolist())
    return state


def _refuse_binary_forms(path: Path) -> None:
    if path.is_file():  # a pipe can be read only once
        with path.open("rb") as file:
            opening = file.read(16)
        for magic, form in _BINARY_FORMS.items():
            if opening.startswith(magic):
                raise ClassicError(f"{source_name(path)} is in {form}.")


def _other_spelling(mark: int, words: list[bytes], sections: list[Section]) -> int | None:
    """Return the number of the word that stands for a mark in another letter case, if one does.

    Trainers add a 1-gram <unk> to a model whose text had <UNK>. It gives way, as in KenLM.
    """
    if mark not in sections[0].ngrams:
        spellings = (i for i, word in enumerate(words) if i != mark and word.lower() == MARKS[mark])
        return next(spellings, None)
    if mark == UNK and CAPITAL_UNK in words and not any(UNK in s.ngrams for s in sections[1:]):
        return words.index(CAPITAL_UNK)
    return None


def _renumbered(sections: list[Section], word: int, mark: int) -> list[Section]:
    """The word takes the mark's number and its 1-gram's place, and the later words move up."""
    unigrams = sections[0].take(np.flatnonzero(sections[0].ngrams[:, 0] != mark))
    return [
        s._replace(ngrams=np.where(s.ngrams == word, mark, s.ngrams - (s.ngrams > word)))
        for s in (unigrams, *sections[1:])
    ]


def _interpolate(rows: ndarray, counts: list[int]) -> None:
    """Add backoff(h) * p(w | h without its first word) to each p(w | h), shortest n-grams first."""
    contexts = rows["first"].searchsorted(np.arange(sum(counts)), side="right") - 1
    for start, end in pairwise(accumulate(counts)):
        shorter, context = rows["shorter"][start:end], contexts[start:end].copy()
        share = rows["prob"][shorter].astype(np.float64)
        # In a pruned model, the next shorter n-gram may lie several back-offs away.
        while (going := context != contexts[shorter]).any():
            share[going] += rows["backoff"][context[going]]
            context[going] = rows["shorter"][context[going]]
        total = np.logaddexp(rows["prob"][start:end] * np.log(10), share * np.log(10))
        rows["prob"][start:end] = np.minimum(total / np.log(10), 0)


def _levels(sections: list[Section], n_words: int, name: str, missing: float) -> list[TrieLevel]:
    """An n-gram that is missing, though a longer one starts with it, is added with `missing`.

    The list of sections is emptied on the way, to save memory.
    """
    for i in range(len(sections)):
        sections[i] = _sorted(sections[i], n_words, name)
    if UNK not in sections[0].ngrams:
        sections[0] = _sorted(_joined(sections[0], np.array([[UNK]]), NO_UNK), n_words, name)
    levels: list[TrieLevel] = []
    while sections:
        ngrams, weights, _ = sections.pop()
        if not sections:
            contexts = np.zeros(len(ngrams), np.int32)
        elif (contexts := _sorting.find_contexts(ngrams, sections[-1].ngrams)).min(initial=0) < 0:
            absent = ngrams[contexts < 0, :-1]
            absent = absent[np.diff(absent, axis=0, prepend=-1).any(axis=1)]
            sections[-1] = _sorted(_joined(sections[-1], absent, missing), n_words, name)
            contexts = _sorting.find_contexts(ngrams, sections[-1].ngrams)
        weights[weights == ZERO] = -np.inf
        levels.insert(0, TrieLevel(contexts, ngrams[:, -1].copy(), *weights.T))
    return levels


def _sorted(section: Section, n_words: int, name: str) -> Section:
    """Return the n-grams in the order of their words' ids. One that is there twice is an error."""
    if _sorting.is_rising(section.ngrams):
        return section
    trie.check_size(len(section.ngrams))
    section = section.take(_sorting.sorted_order(section.ngrams, n_words))
    if not _sorting.is_rising(section.ngrams):
        places = np.diff(section.ngrams, axis=0, prepend=-1).any(axis=1).cumsum()
        first, second = section.lines[places == np.bincount(places).argmax()][:2]
        n = section.ngrams.shape[1]
        raise line_error(name, second, f"this {n}-gram is also on line {first}.")
    return section


def _joined(section: Section, ngrams: ndarray, prob: float) -> Section:
    """Return the section with more n-grams, which have this probability and are on no line."""
    added = ngrams, np.full((len(ngrams), 2), (prob, 0)), np.zeros(len(ngrams), int)
    pairs = zip(section, added, strict=True)
    return Section(*(np.concatenate([old, new], dtype=old.dtype) for old, new in pairs))
