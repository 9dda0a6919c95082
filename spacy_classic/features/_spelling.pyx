"""The forms and attributes of a word's spelling. All the models of a process share them.

An attribute's value is a text, which a model knows by its CRC-32, begun from 1.
"""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData, PyUnicode_FromObject
from libc.stdint cimport uint8_t, uint32_t

import re
import unicodedata

import numpy as np

DOTTED_I_LANGUAGES = ("tr", "az")
# Few words have the last two, for templates that look for the nearest.
ATTRIBUTES = ("word", "lower", "shape", "class", "length", "small", "stop")

cdef enum:
    WORD, LOWER, SHAPE, CLASS, LENGTH, SMALL, STOP, PREFIX, SUFFIX, LEXICON
    REMEMBERED = 30_000  # words, which is more than a batch brings

# Treebanks mostly have typewriter punctuation, and books do not.
_TYPEWRITER = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "—": "--", "–": "-", "…": "..."}
)
_DIGIT = re.compile(r"\d")
cdef tuple LENGTHS = tuple(map(str, range(13)))
cdef tuple dotted = DOTTED_I_LANGUAGES
cdef dict remembered = {}
cdef uint32_t[256] CRC

cdef int _byte, _bit
for _byte in range(256):
    CRC[_byte] = _byte
    for _bit in range(8):
        CRC[_byte] = CRC[_byte] >> 1 ^ 0xEDB88320U * (CRC[_byte] & 1)


cpdef str plain(text):
    """Return the word with typewriter punctuation and composed accents."""
    cdef str word = PyUnicode_FromObject(text)
    return word if word.isascii() else unicodedata.normalize("NFC", word.translate(_TYPEWRITER))


cpdef str lower(text, str lang):
    """Return the word in lower case, with the dotted and dotless i where the language has both."""
    cdef str word = PyUnicode_FromObject(text)
    cdef Py_UCS4 character
    for character in word:
        if "A" <= character <= "Z" or character > 127:
            return (word.replace("I", "ı").replace("İ", "i") if lang in dotted else word).lower()
    return word


cpdef str zeroed(text):
    """Return the word with 0 for every digit."""
    cdef str word = PyUnicode_FromObject(text)
    return _DIGIT.sub("0", word) if has_digit(word) else word


cpdef str fold(word, str lang):
    """Return the form under which a word is looked up: plain, in lower case, with 0 for a digit."""
    return zeroed(lower(plain(word), lang))


cpdef str shape(text):
    """Write each run of capitals, other letters or digits as one sign: "McCoy-12" is "XxXx-d"."""
    cdef str word = PyUnicode_FromObject(text)
    cdef Py_UCS4[8] signs
    cdef Py_UCS4 c
    cdef int i, n = 0
    for i in range(min(len(word), 24)):
        c = word[i]
        if c.isupper():
            c = "X"
        elif c.isalpha():
            c = "x"
        elif c.isdigit():
            c = "d"
        if n == 0 or (n < 8 and signs[n - 1] != c):
            signs[n] = c
            n += 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, signs, n)


cpdef str word_class(text):
    """Name the word's kind of spelling, of the few that behave differently when a word is rare."""
    cdef str word = PyUnicode_FromObject(text)
    cdef Py_UCS4 character
    cdef Py_ssize_t letters = 0
    for character in word:
        letters += character.isalpha()
    if letters < len(word) or not letters:
        if "@" in word[1:] or "://" in word or word.startswith("www."):
            return "address"
        if not letters:
            return "number" if has_digit(word) else "symbol"
        if has_digit(word):
            return "alphanumeric"
    if word.isupper():
        return "capitals"
    if word[0].isupper():
        return "capitalised"
    return "hyphenated" if "-" in word else "plain"


def may_be_elongated(text):
    """Say whether a word has a character three times in a row, or three times an h."""
    cdef str word = PyUnicode_FromObject(text)
    cdef Py_ssize_t i, n = 0
    for i in range(len(word)):
        n += word[i] == "h"
        if n > 2 or i > 1 and word[i] == word[i - 1] == word[i - 2]:
            return True
    return False


cdef bint has_digit(str word) noexcept:
    cdef Py_UCS4 character
    for character in word:
        if character.isdecimal():
            return True
    return False


@cython.final
@cython.no_gc
cdef class Word:
    """What has been worked out about a spelling, for the next model that meets it."""


cdef Word word_of(text, str lang):
    cdef Word word = remembered.get(text)
    if word is None or word.lang != lang:
        if len(remembered) >= REMEMBERED:
            remembered.clear()
        word = Word.__new__(Word)
        word.lang, word.plain = lang, plain(text)
        word.folded = zeroed(lower(word.plain, lang))
        word.shape, word.word_class = shape(word.plain), word_class(word.plain)
        remembered[text] = word
    return word


def text_hash(text):
    """Return the 32 bits by which a model knows a text."""
    return crc(PyUnicode_FromObject(text), 0, len(text))


cdef uint32_t crc(str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """That of the UTF-8 of a part of the text."""
    cdef uint32_t code, h = ~<uint32_t>1
    cdef Py_ssize_t i
    cdef int more  # bytes after the first
    for i in range(start, end):
        code = ord(text[i])
        more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF)
        h = h >> 8 ^ CRC[<uint8_t>(h ^ (0xFF80 >> more | code >> 6 * more if more else code))]
        while more:
            more -= 1
            h = h >> 8 ^ CRC[<uint8_t>(h ^ (0x80 | code >> 6 * more & 0x3F))]
    return ~h


@cython.final
cdef class Describer:
    """Gives words some attributes. Each is named, or is a lexicon of folded forms."""

    cdef list sources
    cdef str lang
    cdef Py_ssize_t[:, ::1] kinds  # each one's kind, and an affix's length

    def __init__(self, sources, str lang):
        self.sources, self.lang = list(sources), lang
        kinds = [
            (LEXICON, 0) if isinstance(source, dict)
            else (ATTRIBUTES.index(source), 0) if source in ATTRIBUTES
            else (PREFIX if source[0] == "p" else SUFFIX, min(int(source[6:]), 1 << 30))
            for source in sources
        ]
        self.kinds = np.array(kinds, np.intp).reshape(-1, 2)

    def hashes(self, list words, int width):
        """Return uint32[words, width], whose first columns are the attributes."""
        if width < len(self.sources):
            raise ValueError("there are more attributes than columns")
        result = np.empty((len(words), width), np.uint32)
        cdef uint32_t[:, ::1] values = result
        cdef Py_ssize_t t, a, start, end
        cdef Word word
        for t in range(len(words)):
            word = word_of(words[t], self.lang)
            for a in range(self.kinds.shape[0]):
                text = self.value(word, a, &start, &end)
                values[t, a] = crc(text, start, end)
        return result

    def texts(self, list words, Py_ssize_t a):
        """Return the value of attribute a for each word."""
        cdef Py_ssize_t start, end
        cdef list texts = []
        for word in words:
            text = self.value(word_of(word, self.lang), a, &start, &end)
            texts.append(text[start:end])
        return texts

    cdef inline str value(self, Word word, Py_ssize_t a, Py_ssize_t* start, Py_ssize_t* end):
        """Return a text, of which the value is start:end."""
        cdef Py_ssize_t kind = self.kinds[a, 0], size = self.kinds[a, 1]
        cdef str text = word.folded
        if kind == WORD:
            text = word.plain
        elif kind == SHAPE:
            text = word.shape
        elif kind == CLASS:
            text = word.word_class
        elif kind == LENGTH:
            text = LENGTHS[min(len(word.plain), 12)]
        elif kind == SMALL:  # a headline has no such word
            text = "yes" if len(word.plain) > 3 and word.plain.islower() else ""
        elif kind == STOP:
            text = word.plain[:1] if word.plain and word.plain[0] in ".?!:" else ""
        elif kind == LEXICON:
            text = (<dict>self.sources[a]).get(word.folded, "")
        start[0] = max(len(text) - size, 0) if kind == SUFFIX else 0
        end[0] = min(len(text), size) if kind == PREFIX else len(text)
        return text
