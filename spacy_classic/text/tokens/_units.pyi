from collections.abc import Callable
from enum import IntEnum, IntFlag

from numpy import ndarray

from ...features._features import Templates
from ...linear._weights import Weights

ATTRIBUTES: tuple[str, ...]
MAX_FEATURES: int

class Edge(IntEnum):
    OPEN = 0
    CUT = 1
    JOINED = 2

class Kind(IntEnum):
    SPACE = 1
    LETTER = 2
    DIGIT = 3
    MARK = 4
    SYMBOL = 5
    SINGLE = 6

class Flag(IntFlag):
    CAPITAL = 1
    UNSEEN = 2
    CONNECTOR = 4
    SEPARATOR = 8
    SPANS_SPACE = 16

class Entry(IntEnum):
    CAPITALISED_ABBREVIATION = 4
    ABBREVIATION = 5

class Alphabet:
    def __init__(self, describe: Callable[[str], tuple[int, int, int, int]]) -> None: ...

class Lexicon:
    def __init__(self, hashes: ndarray, entries: ndarray) -> None: ...

class Units:
    def __init__(self, text: str, alphabet: Alphabet, edges: bytearray | None = None) -> None: ...
    def prefixes(self) -> tuple[ndarray, ndarray]: ...
    def look_up(self, lexicon: Lexicon) -> None: ...
    def describe(self, features: Templates) -> tuple[ndarray, ndarray, ndarray]: ...
    def decode(self, features: Templates, weights: Weights) -> None: ...
    def tokens(self) -> tuple[list[str], list[bool]]: ...
