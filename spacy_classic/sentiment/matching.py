"""Finding a lexicon's terms in a text, however the tokenizer has cut it.

A term of several tokens is matched by its characters, so "can't stand" is found in "ca", "n't",
"stand" and ">:[" in three pieces. A text's hash is its bytes as a number in base BASE, modulo 2^64.
So hash(a b) = hash(a) BASE^len(b) + hash(b), and a match grows by a token at a time.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ._matching import Mark, Terms, hash_and_power

WORD, CAPITALS, SMALL, STRETCHED, CLOSES, EXCLAIMS, ASKS, TITLE, DASH = map(int, Mark)
UNSPACED = "\u0e00"  # Thai and the scripts after it, whose words a tokenizer may cut anywhere
FUSED = ("cannot", "cant", "couldnt")  # which English tokenizers cut in two
MAX_TERM_LENGTH = 80  # characters in a term

_LOOKS = re.compile("[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")  # an emoji's style and skin tone
_ACCENT = re.compile(r"(?<=\w)[`´](?=\w)")  # typed for an apostrophe
_CLITIC = re.compile(r"n't|'(s|m|d|re|ve|ll)")
_BEFORE_CLITIC = re.compile(rf" (?=({_CLITIC.pattern})\b)")
_EDGES = re.compile(r"^[^\w@]+|[\W_]+$")
_PIECES = re.compile(r"[\w']+")
_ADDRESS = re.compile(r"@|://|^www\.|\.(com|org|net|html?)\b")
_CLOSING = re.compile(r"([,;:.!?()\[\]。，！？、]|--)[\"')\]]*$")


class Matches(NamedTuple):
    """For each word: the number of the term that starts there or 0, its size, and its marks."""

    terms: ndarray
    sizes: ndarray
    marks: ndarray


def term_key(text: str, lang: str) -> str:
    """Return the form under which a lexicon has a term."""
    if (key := spelling.lower(spelling.plain(text), lang)).isalpha():
        return key
    return _BEFORE_CLITIC.sub("", _ACCENT.sub("'", _LOOKS.sub("", " ".join(key.split()))))


def is_face(term: str) -> bool:
    """Say whether a term is an emoticon or an emoji."""
    if term.isalpha() or re.search(r"[^\W_]{2}|[^\W_]['&/ -][^\W_]|^[^\W_]'$", term):
        return False
    return not term.isalnum() and not _CLITIC.fullmatch(term)


class TermMatcher:
    """Finds the terms of a lexicon in sentences."""

    def __init__(self, terms: Sequence[str], strengths: Sequence[float], lang: str) -> None:
        """Term 0 is the empty one. Of two terms inside one token, the stronger counts."""
        self._numbers = {term: i for i, term in enumerate(terms)}
        self._strengths, self._lang = strengths, lang
        long = {term: i for i, term in enumerate(terms) if term and _may_be_cut(term)}
        faces = [
            term if term in long and term.isascii() and is_face(term) else "" for term in terms
        ]
        stands_apart = np.array([face[:1] not in ":;=<^" for face in faces])
        self._terms = Terms(long, np.array(list(map(bool, faces))), stands_apart)
        self._cache = WordCache(self._describe)

    def find(self, sentences: Sentences) -> Matches:
        """Return the longest term at each word. It reads SPACY, and LEMMA if that is there."""
        rows, (word_terms, kinds, hashes) = self._cache.lookup(sentences.words, sentences.strings)
        terms, marks, spaced = word_terms.take(rows), kinds.take(rows), sentences.columns["SPACY"]
        if "LEMMA" in sentences.columns:
            lemmas, (found, *_) = self._cache.lookup(sentences.columns["LEMMA"], sentences.strings)
            terms = np.where(terms == 0, found[lemmas], terms)
        sizes = self._terms.find(rows, hashes, spaced, sentences.offsets, terms, marks)
        return Matches(terms, sizes, marks)

    def _describe(self, words: list[str]) -> tuple[ndarray, ...]:
        terms, marks, hashes = [], [], list[int]()
        for word in words:
            key = term_key(word[:MAX_TERM_LENGTH], self._lang)
            if key.isalpha() and (key in self._numbers or not spelling.shortened(key)):  # most
                terms.append(self._numbers.get(key, 0))
                marks.append(_marks(word, key, is_face=False))
                hashes += hash_and_power(key) + hash_and_power(f" {key}")
                continue
            form, is_stretched = self._form(key)
            terms.append(self._numbers.get(form, 0))
            marks.append(_marks(word, key, is_face=form in self._numbers and is_face(form)))
            marks[-1] |= STRETCHED * is_stretched
            if not marks[-1] & WORD or _CLITIC.fullmatch(key):
                form = key
            spaced = form if _CLITIC.fullmatch(form) else f" {form}"
            hashes += hash_and_power(form) + hash_and_power(spaced)
        table = np.array(hashes, np.uint64).reshape(-1, 4)
        return np.array(terms, np.int32), np.array(marks, np.uint16), table

    def _form(self, key: str) -> tuple[str, bool]:
        """The term that a token stands for, or else its letters, and whether it is elongated."""
        bare = key if key.isalpha() else _EDGES.sub("", key)
        for form in dict.fromkeys([key, bare or key]):
            if form in self._numbers:
                return form, False
            for short in spelling.shortened(form):
                if short in self._numbers:
                    return short, True
        if not (bare.isalpha() or _ADDRESS.search(key)):  # as in "great!!thanks"
            known = [piece for piece in _PIECES.findall(bare) if piece in self._numbers]
            if known and "-" not in bare:
                return max(known, key=lambda piece: self._strengths[self._numbers[piece]]), False
        return bare or key, False


def _may_be_cut(term: str) -> bool:
    return not term.isalpha() or term[0] >= UNSPACED or term in FUSED


def _marks(word: str, key: str, *, is_face: bool) -> int:
    if word.isalpha():
        return WORD | (
            CAPITALS * (len(word) > 1) if word.isupper() else SMALL | TITLE * word.istitle()
        )
    if is_face or _ADDRESS.search(key):
        return WORD * (not is_face)
    is_word = any(map(str.isalnum, word))
    is_abbreviation = is_word and key.endswith(".") and ("." in key[:-1] or len(key) < 4)
    return (
        WORD * is_word
        | CAPITALS * (word.isupper() and not is_abbreviation)
        | SMALL * (word != word.upper())
        | CLOSES * (bool(_CLOSING.search(key)) and not is_abbreviation)
        | EXCLAIMS * ("!" in key or "！" in key)
        | ASKS * ("?" in key or "？" in key)
        | DASH * (key == "-")
    )
