"""Parsing the n-gram lines of an ARPA file: a probability, n words, and perhaps a back-off weight.

The text is UTF-8, in which each line ends with a line feed. ASCII whitespace parts the fields.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ..io._words cimport Field, WordTable, with_byte

import numpy as np

cpdef enum:
    NO_FAULT, FIELD_COUNT, NOT_A_NUMBER, UNKNOWN_WORD, OUT_OF_RANGE

cpdef enum:
    MAX_BACKOFF = 99

cdef enum:
    EXACT_DIGITS = 15  # a double holds any number of so many digits,
    EXACT_POWER = 22  # and the powers of ten up to this

cdef double POWERS[EXACT_POWER + 1]
POWERS[:] = [float(10**exponent) for exponent in range(EXACT_POWER + 1)]


def parse_ngrams(bytes text not None, int64_t start, int64_t line, int n, WordTable words not None):
    """Read n-grams from text[start:], which follows line number `line`, in linear time.

    Return int32[N, n] word ids, float32[N, 2] weights and int64[N] line numbers, and then where it
    stopped: the offset, the number of the line before, a fault, and the index of the faulty field.
    It stops at the end, before a line that opens with a backslash, or before a faulty one. Only
    1-grams add words to the table.
    """
    cdef int64_t size = len(text), room = (size - start) // (2 * n + 2) + 1, count = 0
    arrays = np.empty((room, n), np.int32), np.empty((room, 2), np.float32), np.empty(room, "i8")
    cdef int32_t[:, ::1] ngrams = arrays[0]
    cdef float[:, ::1] weights = arrays[1]
    cdef int64_t[::1] lines = arrays[2]
    cdef uint8_t[::1] space = np.empty((n + 3) * sizeof(Field), np.uint8)
    cdef Field* fields = <Field*>&space[0]
    cdef const uint8_t* first = text
    cdef const uint8_t* at
    cdef int i = 0, n_fields, fault = NO_FAULT
    cdef double prob = 0, backoff
    with nogil:
        while start < size:
            at, n_fields, backoff = skip_spaces(first + start), 0, 0
            if at[0] == c"\\":
                break
            while at[0] != c"\n" and n_fields <= n + 2:
                at = skip_spaces(read_field(at, &fields[n_fields]))
                n_fields += 1
            if n_fields:
                if not n < n_fields <= n + 2:
                    fault = FIELD_COUNT
                    break
                if not read_number(fields[0], &prob) or (
                    n_fields == n + 2 and not read_number(fields[n + 1], &backoff)
                ):
                    fault = NOT_A_NUMBER
                    break
                for i in range(1, n + 1):
                    ngrams[count, i - 1] = words.number(&fields[i], n == 1)
                    if ngrams[count, i - 1] < 0:
                        fault = UNKNOWN_WORD
                        break
                if not fault and not (prob <= 0 and backoff <= MAX_BACKOFF):
                    fault = OUT_OF_RANGE
                if fault:
                    break
                weights[count, 0], weights[count, 1], lines[count] = prob, backoff, line + 1
                count += 1
            start, line = at + 1 - first, line + 1
    return [array[:count] for array in arrays], start, line, fault, i


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return byte <= 32 and (byte == 32 or 9 <= byte <= 13)


cdef inline const uint8_t* skip_spaces(const uint8_t* at) noexcept nogil:
    while is_space(at[0]) and at[0] != c"\n":
        at += 1
    return at


cdef inline const uint8_t* read_field(const uint8_t* at, Field* field) noexcept nogil:
    """Describe the field that starts here, and return its end."""
    cdef int64_t size = 0
    cdef uint64_t key = 0
    while not is_space(at[size]):
        key = with_byte(key, at[size])
        size += 1
    field[0] = Field(at, size, key)
    return at + size


cdef inline int read_number(Field field, double* value) except -1 nogil:
    """Read a field as Python's `float` does, and say whether it is a number.

    A short decimal is an exact integer over an exact power of ten, so one division rounds it
    rightly (Clinger 1990). Any other field is left to Python.
    """
    cdef bint is_negative = field.start[0] == c"-"
    cdef const uint8_t* first = field.start + is_negative
    cdef uint64_t digits = 0, exponent = 0
    cdef const uint8_t* point = read_digits(first, &digits)
    cdef const uint8_t* at = read_digits(point + 1, &digits) if point[0] == c"." else point
    cdef int64_t decimals = max(at - point - 1, 0), n_digits = point - first + decimals
    if at[0] == c"e" and at[1] == c"-" and 2 < field.start + field.size - at <= 5:
        at = read_digits(at + 2, &exponent)
        decimals += exponent
    if at == field.start + field.size and 0 < n_digits <= EXACT_DIGITS and decimals <= EXACT_POWER:
        value[0] = <double><int64_t>digits / POWERS[decimals] * (-1.0 if is_negative else 1.0)
        return True
    return read_any_number(field, value)


cdef inline const uint8_t* read_digits(const uint8_t* at, uint64_t* number) noexcept nogil:
    """Append the digits that start here to a number, and return their end."""
    cdef uint64_t total = number[0]
    while c"0" <= at[0] <= c"9":
        total = 10 * total + (at[0] - c"0")
        at += 1
    number[0] = total
    return at


cdef int read_any_number(Field field, double* value) except -1 with gil:
    cdef object spelling = field.start[: field.size]
    try:
        value[0] = float(spelling)
    except ValueError:
        return False
    return True
