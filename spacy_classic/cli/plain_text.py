"""Plain text as lists of words, for the commands that learn from a lot of it and need no Docs."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..io.files import read_lines
from ..text import RuleTokenizer
from .pipelines import blank

MAX_LINE = 1_000_000  # a longer one is read in pieces
REMEMBERED = 500_000  # stretches between spaces whose tokens are kept

PretokenizedOption = Annotated[
    bool, typer.Option("--pretokenized", help="Split at whitespace only.")
]
Splitter = Callable[[str], Iterable[str]]

_PLAIN = re.compile(r'([("]?)([a-zA-ZÀ-ÖØ-öø-žА-я]+)([,;!?")]|(?<=[a-z]{2})\.|)')
_MARKUP = re.compile(r"\s*</?\w+(\s[^<>]*)?>\s*")


def word_splitter(lang: str | None, change: Callable[[str], str] | None = None) -> Splitter:
    """Return a function from a text to its words, in a language or else between whitespace.

    `change` gives each word's form, or "" to leave it out.
    """
    if not (lang or change):
        return str.split
    cut = _cutter(lang) if lang else str.split

    @lru_cache(REMEMBERED)
    def tokens(stretch: str) -> tuple[str, ...]:
        words = cut(stretch)
        return tuple(filter(None, map(change, words)) if change else words)

    return lambda text: chain.from_iterable(map(tokens, text.split()))


def _cutter(lang: str) -> Callable[[str], list[str]]:
    """Most stretches are letters and perhaps a mark, and need none of spaCy's rules."""
    tokenizer = blank(lang).tokenizer
    has_rules, special = isinstance(tokenizer, RuleTokenizer), getattr(tokenizer, "rules", {})

    def cut(stretch: str) -> list[str]:
        plain = has_rules and stretch not in special and _PLAIN.fullmatch(stretch)
        if plain and plain[2] not in special and plain[2] + plain[3] not in special:
            return list(filter(None, plain.groups()))
        return [token.text for token in tokenizer(stretch)]

    return cut


def text_lines(paths: Iterable[Path], encoding: str) -> Iterator[str]:
    """Yield the files' lines, but for those that hold nothing except an XML tag."""
    for path in paths:
        rest = ""
        for line in read_lines(path, encoding, limit=MAX_LINE):
            is_cut, line, rest = len(line) == MAX_LINE and line[-1] != "\n", rest + line, ""
            if is_cut and " " in line:  # its last word goes on in the next piece
                line, _, rest = line.rpartition(" ")
            if not _MARKUP.fullmatch(line):
                yield line
        yield rest
