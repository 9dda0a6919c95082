"""Finding a lexicon's terms in a text, however the tokenizer has cut it.

A term of several tokens is matched by its characters, so "can't stand" is found in "ca", "n't",
"stand" and ">:[" in three pieces. A text's hash is its bytes as a number in base BASE, modulo 2^64.
So hash(a b) = hash(a) BASE^len(b) + hash(b), and all matches grow by one token at each step.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features._features import Index
from ..features.cache import WordCache
from ..features.sentences import Sentences

WORD, CAPITALS, SMALL, STRETCHED, CLOSES, EXCLAIMS, ASKS, TITLE, DASH = (1 << i for i in range(9))
BASE, MODULUS = 0x9E3779B97F4A7C15, 2**64
UNSPACED = "\u0e00"  # Thai and the scripts after it, whose words a tokenizer may cut anywhere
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
    key = " ".join(spelling.lower(spelling.plain(text), lang).split())
    if key.isalpha():
        return key
    return _BEFORE_CLITIC.sub("", _ACCENT.sub("'", _LOOKS.sub("", key)))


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
        starts = {0: 0}  # the hash of each start of a term, and the term if it is a whole one
        for i, term in enumerate(terms):
            if term and (not term.isalpha() or term[0] >= UNSPACED):
                starts |= {hash: starts.get(hash, 0) for hash in _hashes(term)}
                starts[_hash(term)] = i
        self._starts = Index(len(starts))
        self._starts.extend(np.array(list(starts), np.uint64))
        self._wholes = np.array(list(starts.values()), np.int32)
        faces = [term if term.isascii() and is_face(term) else "" for term in terms]
        self._is_emoticon = np.array(list(map(bool, faces)))
        self._stands_apart = np.array([face[:1] not in ":;=<^" for face in faces])
        self._cache = WordCache(self._describe)

    def find(self, sentences: Sentences) -> Matches:
        """Return the longest term at each word. It reads SPACY, and LEMMA if that is there."""
        rows, (word_terms, kinds, hashes, opens) = self._cache.lookup(
            sentences.words, sentences.strings
        )
        terms, marks, n = word_terms[rows], kinds[rows], len(rows)
        spaced, sizes = sentences.columns["SPACY"] != 0, np.ones(n, np.int32)
        marks[(marks >= DASH) & spaced] |= CLOSES
        if "LEMMA" in sentences.columns:
            lemmas, (found, *_) = self._cache.lookup(sentences.columns["LEMMA"], sentences.strings)
            terms = np.where(terms == 0, found[lemmas], terms)
        goes_on = (marks & (WORD | CLOSES)) != (WORD | CLOSES)
        goes_on[sentences.offsets[1:] - 1] = False

        def can_stand(found: ndarray, firsts: ndarray, lasts: ndarray) -> ndarray:
            """An emoticon must not be the punctuation of the words around it."""
            runs_on = ~spaced[lasts] & (marks.take(lasts + 1, mode="wrap") & WORD > 0)
            is_joined = ~spaced[firsts - 1] & self._stands_apart[found]
            return ~(self._is_emoticon[found] & (runs_on | is_joined))

        faces = np.flatnonzero(self._is_emoticon[terms])
        if len(faces):
            terms[faces] *= can_stand(terms[faces], faces, faces)
        firsts = lasts = np.flatnonzero(opens[rows] & goes_on)
        hash = hashes[rows[firsts], 0]
        while len(firsts):
            joined_hash, joined_power, spaced_hash, spaced_power = hashes[rows[lasts + 1]].T
            hash = np.where(
                spaced[lasts], hash * spaced_power + spaced_hash, hash * joined_power + joined_hash
            )
            starts = self._starts.find(hash)
            firsts, lasts, hash, starts = (
                a[starts >= 0] for a in (firsts, lasts + 1, hash, starts)
            )
            found = self._wholes[starts]
            whole = (found > 0) & can_stand(found, firsts, lasts)
            terms[firsts[whole]], sizes[firsts[whole]] = found[whole], (lasts - firsts + 1)[whole]
            firsts, lasts, hash = (a[goes_on[lasts]] for a in (firsts, lasts, hash))
        return Matches(terms, sizes, marks)

    def _describe(self, words: list[str]) -> tuple[ndarray, ...]:
        terms, marks, hashes = [], [], []
        for word in words:
            key = term_key(word[:MAX_TERM_LENGTH], self._lang)
            form, is_stretched = self._form(key)
            terms.append(self._numbers.get(form, 0))
            marks.append(_marks(word, key, is_face=form in self._numbers and is_face(form)))
            marks[-1] |= STRETCHED * is_stretched
            if not marks[-1] & WORD or _CLITIC.fullmatch(key):
                form = key
            spaced = form if _CLITIC.fullmatch(form) else f" {form}"
            hashes.append([part for text in (form, spaced) for part in (_hash(text), _power(text))])
        table = np.array(hashes, np.uint64).reshape(-1, 4)
        opens = self._starts.find(table[:, 0]) > 0
        return np.array(terms, np.int32), np.array(marks, np.uint16), table, opens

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


def _hashes(text: str) -> Iterator[int]:
    hash = 0
    for byte in text.encode():
        yield (hash := (hash * BASE + byte) % MODULUS)


def _hash(text: str) -> int:
    return [0, *_hashes(text)][-1]


def _power(text: str) -> int:
    return pow(BASE, len(text.encode()), MODULUS)
