from numpy import ndarray

from ..io._words import WordTable

NO_FAULT: int
FIELD_COUNT: int
NOT_A_NUMBER: int
UNKNOWN_WORD: int
OUT_OF_RANGE: int
MAX_BACKOFF: int

def parse_ngrams(
    text: bytes, start: int, line: int, n: int, words: WordTable
) -> tuple[list[ndarray], int, int, int, int]: ...
