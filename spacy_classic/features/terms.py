"""The terms of documents: their content words in lower case, with phrases joined.

A content word starts with a letter, has only letters, digits and inner marks such as a hyphen, and
is no stop word and no single letter. Terms that too few or too many documents have are left out.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated, TypedDict
from unicodedata import category

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..errors import ClassicError
from ..io.schema import Array, Rule
from . import spelling
from .document_terms import (
    document_frequencies,
    inverse_document_frequencies,
)
from .documents import Documents
from .id_corpus import IdCorpus
from .phrases import find_phrases, join_phrases
from .vocabulary import Vocabulary

OTHER, SKIPPED = -1, -2  # a token that is no term, and one that does not even part a phrase
PHRASE_ROUNDS, PHRASE_DOCUMENTS = 2, 5
FEW_DOCUMENTS = 20  # under so many, no term is too rare or too common by default
CACHED_WORDS, MAX_LETTERS = 200_000, 40

_MARKUP = ("br", "nbsp", "quot", "http", "https", "www")
_PIECES = {"en": ("wo", "nt", "ve", "ll", "gon", "na", "ta", "etc", "etc.", "e.g.", "i.e.")}
_INNER = re.compile(r"(?<=\w)[-'&.·\u200c\u200d](?=\w)|\d|(?<=\w)(?:\+\+|#)$")
_ADDRESS = re.compile(r"\w\.\w\w|\w\w\.\w.*\.\w")  # unlike "u.s." and "ph.d."


class TermsState(TypedDict):
    """`units` are words and phrases. The first are the terms, and the rest only make phrases."""

    lang: str
    units: list[str]
    frequencies: Annotated[ndarray, Array(np.int64, None, low=1)]  # in documents, of each term
    n_documents: Annotated[
        int,
        Rule(
            lambda state: (
                0 < len(state["frequencies"]) <= len(state["units"])
                and state["frequencies"].max() <= state["n_documents"] < 2**62
            )
        ),
    ]
    joins: Annotated[ndarray, Array(np.int32, None, 3, low=0, below="units")]
    rounds: Annotated[ndarray, Array(np.int64, None, low=0)]  # where each round's joins end


class Terms:
    """Finds the known terms in new documents. `names` spells them, the commonest first."""

    def __init__(self, state: TermsState) -> None:
        self.state, self.frequencies = state, state["frequencies"]
        self.names = state["units"][: len(self.frequencies)]
        self.lang = state["lang"]
        self.idf = inverse_document_frequencies(self.frequencies, state["n_documents"], smooth=True)
        self._units = Vocabulary(state["units"])
        self._is_phrase = np.array([" " in unit for unit in state["units"]])
        self._rounds = np.split(state["joins"], state["rounds"])
        self._unit_of = lru_cache(CACHED_WORDS)(self._find_unit)

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, corpus: IdCorpus[str], *, with_parts: bool = False) -> Documents:
        """Return the terms of each text. `with_parts`, they are its words and then its phrases."""
        units = np.fromiter(map(self._unit_of, corpus.vocabulary), np.int32)
        words = documents = _without_skipped(units[corpus.ids], corpus.offsets, len(self))
        for joins in filter(len, self._rounds):
            documents = _joined(documents, joins)
        if with_parts:
            documents = _with_phrases(words, documents, self._is_phrase)
        return documents.where((documents.ids >= 0) & (documents.ids < len(self)))

    def tfidf(self, documents: Documents) -> sparse.csr_array:
        """Return the TF-IDF weights of some documents, at unit length."""
        return documents.tfidf(self.idf)

    def find(self, names: Iterable[str]) -> ndarray:
        """Return the ids of some terms, with -1 for what is none."""
        ids = self._units.find(names, OTHER)
        return np.where(ids < len(self), ids, OTHER)

    def _find_unit(self, word: str) -> int:
        return SKIPPED if word == "-" else self._units.get(fold(word, self.lang), OTHER)


def fold(word: str, lang: str) -> str:
    """Return a word as a term spells it."""
    return spelling.lower(spelling.plain(spelling.visible(word)), lang)


def stop_set(stop_words: Iterable[str], lang: str) -> set[str]:
    """Return the stop words as terms are spelled, with what markup and contractions leave."""
    return {fold(word, lang) for word in stop_words}.union(_MARKUP, _PIECES.get(lang, ()))


def is_content(word: str) -> bool:
    """Say whether a word is spelled as a term must be. One character will do in Chinese."""
    if not word[:1].isalpha() or len(word) > MAX_LETTERS or (len(word) < 2 and word < "\u2e80"):
        return False
    if word.isalpha():
        return True
    letters = _INNER.sub("", word).removesuffix(".")
    is_spelled = len(letters) > 1 or not word.endswith(".")
    return is_spelled and all(category(c)[0] in "LM" for c in letters) and not _ADDRESS.search(word)


def fit_terms(
    corpus: IdCorpus[str],
    lang: str,
    stop_words: Iterable[str],
    *,
    min_documents: int,
    max_share: float,
    max_terms: int,
    phrases: bool,
    keep_words: Iterable[str] = (),
    with_parts: bool = False,
) -> TermsState:
    """Choose the terms of a corpus, each of whose texts is a document."""
    keep, units = {fold(word, lang) for word in keep_words if word}, Vocabulary[str]()
    stop = stop_set(stop_words, lang) - keep
    folded = (fold(word, lang) for word in corpus.vocabulary)
    ids = np.array(
        [units[w] if w in keep or (w not in stop and is_content(w)) else OTHER for w in folded]
    )
    ids[[i for word, i in corpus.vocabulary.items() if word == "-"]] = SKIPPED
    if not units:
        raise ClassicError(
            "The texts are empty, or have only stop words, numbers and signs. Give other texts: "
            "lowering min_documents cannot help."
        )
    words = documents = _without_skipped(ids.astype(np.int32)[corpus.ids], corpus.offsets, 0)
    rounds = []
    for _ in range(PHRASE_ROUNDS * phrases):
        pairs = find_phrases(
            documents.ids, documents.of_token, max(min_documents, PHRASE_DOCUMENTS)
        )
        names = list(units)
        joined = units.add(f"{names[a]} {names[b]}" for a, b in pairs.tolist())
        rounds.append(np.column_stack([pairs, joined]))
        documents = _joined(documents, rounds[-1])
    if with_parts:
        documents = _with_phrases(words, documents, np.array([" " in unit for unit in units]))
    documents = documents.where(documents.ids >= 0)
    frequencies = document_frequencies(
        Documents(documents.ids, documents.offsets, len(units)).counts()
    )
    n_documents = int(np.count_nonzero(np.diff(documents.offsets)))
    most = max_share * n_documents if n_documents >= FEW_DOCUMENTS else n_documents
    frequencies[[units[phrase] for phrase in stop & units.keys()]] = 0
    kept = np.flatnonzero((frequencies >= min_documents) & (frequencies <= most))
    if not len(kept):
        raise ClassicError(_too_few(frequencies, min_documents, max_share))
    kept = kept[np.argsort(-frequencies[kept], kind="stable")[:max_terms]]
    return TermsState(
        lang=lang,
        frequencies=frequencies[kept].astype(np.int64),
        n_documents=n_documents,
        **_renumbered(list(units), kept, rounds),
    )


def usual_min_documents(n_documents: int, most: int) -> int:
    """Return the documents that a term needs by default: 1 among a few, and `most` among many."""
    return 1 if n_documents < FEW_DOCUMENTS else min(max(n_documents // 400, 2), most)


class _Units(TypedDict):
    units: list[str]
    joins: ndarray
    rounds: ndarray


def _renumbered(names: Sequence[str], terms: ndarray, rounds: list[ndarray]) -> _Units:
    """The terms come first, and of the other units only those in a join stay."""
    joins = np.concatenate([np.zeros((0, 3), np.int32), *rounds])
    order = np.append(terms, np.setdiff1d(joins, terms))
    numbers = np.zeros(len(names), np.int32)
    numbers[order] = np.arange(len(order))
    sizes = np.array([len(part) for part in rounds], np.int64)
    joins, owners = numbers[joins], np.arange(len(rounds)).repeat(sizes)
    joins = joins[np.lexsort([joins[:, 1], joins[:, 0], owners])]
    return _Units(units=[names[i] for i in order.tolist()], joins=joins, rounds=sizes.cumsum())


def _without_skipped(ids: ndarray, offsets: ndarray, n_terms: int) -> Documents:
    return Documents(ids, offsets, n_terms).where(ids != SKIPPED)


def _joined(documents: Documents, joins: ndarray) -> Documents:
    ids = join_phrases(documents.ids, joins)
    return _without_skipped(ids, documents.offsets, documents.n_terms)


def _with_phrases(words: Documents, joined: Documents, is_phrase: ndarray) -> Documents:
    phrases = joined.where((joined.ids >= 0) & is_phrase[joined.ids])
    ids = np.insert(words.ids, words.offsets[1:][phrases.of_token], phrases.ids)
    return Documents(ids, words.offsets + phrases.offsets, words.n_terms)


def _too_few(frequencies: ndarray, min_documents: int, max_share: float) -> str:
    if frequencies.max() < min_documents:
        return (
            f"No word occurs in {min_documents} documents. Give more, or lower min_documents "
            f"(--min-documents) to {frequencies.max()}."
        )
    return (
        f"Each word is in under {min_documents} documents, or in over {max_share:.0%} of them. "
        "Lower min_documents (--min-documents), or raise max_share (--max-share)."
    )
