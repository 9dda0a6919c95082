from collections.abc import Iterable

from numpy import ndarray

NO_FAULT: int
FIELD_COUNT: int
NOT_A_NUMBER: int
UNKNOWN_WORD: int
OUT_OF_RANGE: int
MAX_BACKOFF: int

class WordTable:
    def __init__(self, words: Iterable[bytes]) -> None: ...
    def spellings(self) -> list[bytes]: ...

def parse_ngrams(
    text: bytes, start: int, line: int, n: int, words: WordTable
) -> tuple[list[ndarray], int, int, int, int]: ...
