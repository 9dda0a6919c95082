"""Quicker answers about a new word for spaCy's vocabulary. lexemes.py says which are given."""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeASCII

cpdef enum Answer:
    NO
    SHAPE
    LISTED

cdef object last_text = None  # all the functions are asked about one word in turn
cdef bint last_is_plain = False


@cython.final
cdef class Shortcut:
    """A function of a word, whose answer is known if that is only a few ASCII letters."""

    cdef readonly object function
    cdef Answer answer
    cdef frozenset listed

    def __init__(self, function, Answer answer, frozenset listed=frozenset()):
        """With LISTED the answer is no, unless the word in lower case is listed."""
        self.function, self.answer, self.listed = function, answer, listed

    def __reduce__(self):
        return Shortcut, (self.function, <int>self.answer, self.listed)

    def __call__(self, text):
        if not is_plain(text):
            return self.function(text)
        if self.answer == SHAPE:
            return shape(text)
        return self.answer == LISTED and text.lower() in self.listed and self.function(text)


cdef bint is_plain(text) except -1:
    global last_text, last_is_plain
    if text is not last_text:
        last_is_plain = type(text) is str and len(text) < 100 and text.isascii() and text.isalpha()
        last_text = text
    return last_is_plain


cdef str shape(str text):
    """X for each capital and x for each other letter, with at most four of one in a row."""
    cdef char[100] signs
    cdef char sign
    cdef int n = 0, run = 0
    cdef Py_UCS4 letter
    for letter in text:
        sign = b"X" if letter <= "Z" else b"x"
        run = run + 1 if n and signs[n - 1] == sign else 1
        if run <= 4:
            signs[n] = sign
            n += 1
    return PyUnicode_DecodeASCII(signs, n, NULL)
