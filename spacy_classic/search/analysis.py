"""From a text to its terms, and from a long text to passages.

A text is first cut at ASCII signs, which is fast. Each different piece is then cut with care, once.
Scripts without spaces give each character and each pair. A term is known by a hash of its stem.
"""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import blake2b

from ..features.spelling import lower, plain, visible
from ..features.stemming import has_stemmer, stem
from .settings import IndexSettings

MAX_LETTERS = 64

_PIECES = bytes(b if b > 127 or chr(b).isalnum() or chr(b) in "'+#" else 32 for b in range(256))
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_RUNS = re.compile(f"([{_UNSPACED}]+)|([^ {_UNSPACED}]+)")
_LANGUAGES = re.compile(r"(?i)[cf](\+\+|#)")
_CLITIC = re.compile(r"(?<=\w)(n't|'s|'re|'ve|'ll|'d|'m)\b")
# Where to cut a long text: at the last of the first kind that the passage's second half has
_CUTS = [re.compile(cut) for cut in (r"\n\s*\n", r"[.?!][\"'”’)]*\s+|[。？！]|\n", r"\s+")]
_LETTERS = 6  # of a word with its space, on average


def pieces(text: str) -> list[bytes]:
    """Return the stretches of a text between ASCII's spaces and signs."""
    return text.encode(errors="replace").translate(_PIECES).split()


class Analyzer:
    """Finds the terms in the pieces of texts."""

    def __init__(self, settings: IndexSettings) -> None:
        self._lang, self._stems = settings.lang, settings.stems and has_stemmer(settings.lang)
        self._stop_words = frozenset(lower(plain(w), self._lang) for w in settings.stop_words or ())

    def terms(self, piece: bytes) -> list[tuple[str, int]]:
        """Return each word of a piece that is no stop word, with its term."""
        found = []
        for word in self._words(piece):
            if word not in self._stop_words:
                form = stem(word, self._lang) if self._stems else word
                form = form if form.isascii() else _without_accents(form)
                digest = blake2b(form.encode(), digest_size=8).digest()
                found.append((word, int.from_bytes(digest, "little")))
        return found

    def _words(self, piece: bytes) -> list[str]:
        if piece.isalnum():
            return [lower(piece[:MAX_LETTERS].decode(), self._lang)]
        text = lower(plain(unicodedata.normalize("NFKC", visible(piece.decode()))), self._lang)
        if _LANGUAGES.fullmatch(text):
            return [text]
        text = _CLITIC.sub("", text) if self._lang == "en" else text
        spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
        words = []
        for run, word in _RUNS.findall(spaced):
            words += [word[:MAX_LETTERS]] if word else [*run, *map(str.__add__, run, run[1:])]
        return words


def passages(text: str, n_words: int | None) -> Iterator[tuple[int, str]]:
    """Yield passages of about n_words at most, each with its first character's place."""
    start, size = 0, (n_words or len(text)) * _LETTERS
    while len(text) - start > size:
        n_left = -((start - len(text)) // size)  # so that the last is no stub
        end = start + min(size, (len(text) - start) * 5 // (4 * n_left))
        for cut in _CUTS:
            if found := list(cut.finditer(text, (start + end) // 2, end)):
                end = found[-1].end()
                break
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _without_accents(word: str) -> str:
    """People leave them out when they type. Marks stay on the letters of other scripts."""
    return re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))
