"""The text format of NLTK's CFG and PCFG.

    %start S                        without this line, the first rule's left side starts
    S  -> NP VP [1.0]               a comment runs from # to the end of the line
    NP -> 'the' N [0.6] | [0.4]     words are quoted, and a right side may be empty

A line that ends in a backslash goes on, and so does a rule whose next line starts with a bar.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import ClassicError, line_error

MAX_CHILDREN = 1000
TOLERANCE = 0.01  # how far from one a symbol's probabilities may sum, as in NLTK

_NAME = r"[\w/@](?:(?!->)[\w/^<>$+@-])*"
_TOKEN = re.compile(
    rf"""(?P<arrow>->|→) | (?P<bar>\|) | (?P<word>"[^"]*"|'[^']*') | \[(?P<probability>[^\]]*)\]
    | (?P<name>{_NAME}) | (?P<start>%\s*(?i:start)\b) | (?P<comment>\#.*) | (?P<more>\\\s*$)
    | (?P<other>\S)""",
    re.VERBOSE,
)


class Symbol(NamedTuple):
    """A nonterminal, or a quoted word."""

    name: str
    is_word: bool = False


class Production(NamedTuple):
    """One alternative of a rule, with the line that it was written on."""

    parent: Symbol
    children: tuple[Symbol, ...]
    probability: float | None
    line: int


class GrammarToken(NamedTuple):
    """A piece of a grammar's text, whose kind is the name of a group of _TOKEN."""

    kind: str
    text: str
    line: int


def read_grammar(lines: Iterable[str], source: str) -> tuple[Symbol, list[Production]]:
    """Return the start symbol and the rules. Either all have probabilities, or none has."""
    rules: list[Production] = []
    start = None
    for tokens in _statements(lines, source):
        kinds, line = [token.kind for token in tokens], tokens[0].line
        if kinds == ["start", "name"]:
            start = tokens[1]
        elif kinds[:2] == ["name", "arrow"]:
            rules += _alternatives(Symbol(tokens[0].text), tokens[1:], source)
        elif kinds[0] == "bar" and rules:
            rules += _alternatives(rules[-1].parent, tokens, source)
        elif "arrow" in kinds:
            raise line_error(source, line, "a rule has one unquoted symbol before its ->.")
        else:
            raise line_error(source, line, "this has no ->. Start a comment or a title with #.")
    if not rules:
        raise ClassicError(f"{source} has no rules.")
    if start and all(rule.parent.name != start.text for rule in rules):
        raise line_error(source, start.line, f"the start symbol {start.text} has no rules.")
    _check_probabilities(rules, source)
    return Symbol(start.text) if start else rules[0].parent, rules


def _statements(lines: Iterable[str], source: str) -> Iterator[list[GrammarToken]]:
    tokens: list[GrammarToken] = []
    for number, line in enumerate([*lines, ""], 1):
        kind = None
        for match in _TOKEN.finditer(line):
            kind = match.lastgroup or "other"
            if kind == "other":
                raise line_error(source, number, _unexpected(match[0]))
            if kind not in ("comment", "more"):
                tokens.append(GrammarToken(kind, match[kind], number))
        if tokens and kind != "more":
            yield tokens
            tokens = []


def _unexpected(character: str) -> str:
    if character in "'\"[":
        return f"a {character} is not closed."
    return f"{character!r} cannot be part of a symbol. Words go between straight quotes, ' or \"."


def _alternatives(parent: Symbol, tokens: list[GrammarToken], source: str) -> list[Production]:
    """The first token is the arrow or the bar that opens the first of them."""
    rules: list[Production] = []
    for kind, text, line in tokens:
        if kind == "bar" or not rules:
            rules.append(Production(parent, (), None, line))
        elif len(rules[-1].children) == MAX_CHILDREN and kind in ("name", "word"):
            raise line_error(source, line, f"a right side may have up to {MAX_CHILDREN:,} symbols.")
        elif kind in ("name", "word"):
            symbol = Symbol(text[1:-1], True) if kind == "word" else Symbol(text)
            rules[-1] = rules[-1]._replace(children=(*rules[-1].children, symbol))
        elif kind == "probability" and rules[-1].probability is None:
            rules[-1] = rules[-1]._replace(probability=_probability(text, source, line))
        else:
            what = "probability. Is a | missing?" if kind == "probability" else f"{text}."
            raise line_error(source, line, f"the rule has a second {what}")
    return rules


def _probability(text: str, source: str, line: int) -> float:
    if re.fullmatch(r"\s*(\d++\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", text) and float(text) <= 1:
        return float(text)
    raise line_error(source, line, f"[{text}] is not a probability from 0 to 1, such as [0.25].")


def _check_probabilities(rules: list[Production], source: str) -> None:
    if all(rule.probability is None for rule in rules):
        return
    totals: dict[Symbol, float] = defaultdict(float)
    for parent, _, probability, line in rules:
        if probability is None:
            raise line_error(
                source, line, f"a rule of {parent.name} has no probability. Others have."
            )
        totals[parent] += probability
    for parent, _, _, line in rules:
        if abs(totals[parent] - 1) > TOLERANCE + 1e-9:
            cause = f"the probabilities of {parent.name} sum to {totals[parent]:.6g}, not to 1."
            raise line_error(source, line, cause)
