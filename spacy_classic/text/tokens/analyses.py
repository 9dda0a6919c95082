"""The ways to read a token as several words, and the features of each.

A rule replaces a token's prefix and suffix around a stem, as a lemma's does: "dirlo" to "dir lo"
keeps "dir", and "du" to "de le" is a rule of its own. A token may take the rules that it had in
training, and those that several tokens had if they fit it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import Annotated, NamedTuple, TypedDict

from ...features import spelling
from ...io.schema import Rule
from .._lemmas import KEEP
from ..lemma_rules import LemmaRule

BETWEEN = "\t"  # the words of an analysis
HOST = "*"  # marks a word that was the first of a multiword token
LONGEST = 60  # characters of a token that may be split
MIN_PRECISION = 0.02  # of a rule among the tokens that it fits, for it to be tried on new ones

Counts = Counter[tuple[str, str, str]]  # of a folded token with its words and its part of speech


class Lexicons(TypedDict):
    """The multiword tokens with their words, and the usual part of speech of each other word."""

    analyses: dict[str, list[str]]
    words: dict[str, str]
    rules: Annotated[list[list[str]], Rule(lambda state: set(map(len, state["rules"])) <= {4})]


class Analysis(NamedTuple):
    """A way to read a token: its words, the name of the rule, and the features of both."""

    words: str
    rule: str
    features: list[str]


class Analyser:
    """Finds the ways to read a token."""

    def __init__(self, lexicons: Lexicons, lang: str) -> None:
        self._analyses, self._words, self._lang = lexicons["analyses"], lexicons["words"], lang
        self._rules: dict[str, list[LemmaRule]] = defaultdict(list)  # by their old suffixes
        for rule in lexicons["rules"]:
            self._rules[rule[2]].append(LemmaRule(KEEP, *rule))
        self._lengths = sorted(set(map(len, self._rules)))
        self._prefixes = tuple(rule.old_prefix for rule in self._rules.get("", ()))
        self._suffixes = tuple(filter(None, self._rules))

    def may_split(self, token: str) -> bool:
        """Say quickly whether a token can have any analysis. Few can."""
        folded = fold(token, self._lang)
        fits = folded.endswith(self._suffixes) or folded.startswith(self._prefixes)
        return (fits or folded in self._analyses) and len(token) <= LONGEST

    def analyses(self, token: str) -> list[Analysis]:
        """Return those that a rule gives, and any others that the token had in training."""
        folded, found = fold(token, self._lang), {}
        for length in self._lengths:
            for rule in self._rules.get(folded[len(folded) - length :], ()):
                if (words := rule.apply(folded, "")) is not None:
                    found[words] = rule
        for words in self._analyses.get(folded, ()):
            found[words] = found.get(words) or rules_of(folded, words)[0]
        return [self._analysis(folded, *each, token[0].isupper()) for each in found.items()]

    def context(self, tokens: Sequence[str], i: int, rule: str) -> list[str]:
        """Return the features of a token's neighbours, past any whitespace."""
        (left, far_left), (right, far_right) = (_neighbours(tokens, i, way) for way in (-1, 1))
        shapes = f"{spelling.word_class(left)} {spelling.word_class(right)}"
        words = [fold(word, self._lang) for word in (far_left, left, right, far_right)]
        far_left, left, right, far_right = words
        tags = [self._words.get(word, "?") for word in words]
        features = [
            *(f"-1 {left[-n:]}" for n in (1, 2, 3, 4, LONGEST)),
            *(f"+1 {right[-n:]}" for n in (1, 2, LONGEST)),
            *(f"-2 {far_left}", f"-2 {far_left[-2:]} {left[-2:]}", f"+2 {far_right}", shapes),
            *(f"tag {n} {tag}" for n, tag in enumerate(tags)),
            *(f"tags {tags[0]} {tags[1]}", f"tag {tags[0]} {left[-1]}"),
        ]
        return [*features, *(f"{rule} {feature}" for feature in features)]

    def _analysis(self, token: str, words: str, rule: LemmaRule, is_capital: bool) -> Analysis:
        name, host = "|".join(rule[1:]), max(words.split(BETWEEN), key=len)
        stem = token[len(rule.old_prefix) : len(token) - len(rule.old_suffix)]
        others, known = self._analyses.get(token, ()), self._words.get
        seen = f"{words in others:d}{bool(others):d}{token in self._words:d}"
        root = next(filter(None, (known(host[:n]) for n in range(len(host), 2, -1))), "")
        shared = [
            *(f"seen {seen}", f"capital {is_capital:d}", f"length {min(len(stem), 6)}"),
            *(f"host {seen} {known(host)}", f"hosted {seen} {known(HOST + host)}"),
            *(f"root {root}", f"whole {known(token)}"),
            *(f"ends {stem[-n:]}" for n in (1, 2, 3, 4)),
            *(f"starts {stem[:n]}" for n in (1, 2) if rule.old_prefix),
        ]
        # What holds for an ending after an apostrophe need not hold for one of letters alone.
        both = (f"{key} {feature}" for key in (token.isalpha(), name) for feature in shared)
        return Analysis(words, name, ["bias", name, f"is {token}", *both])


def learn_lexicons(counts: Counts, rules: list[list[str]]) -> Lexicons:
    """Return what these counts say of each token, with some rules."""
    analyses: dict[str, set[str]] = defaultdict(set)
    usual = {}
    for token, words, pos in sorted(counts, key=lambda row: (counts[row], row)):
        if BETWEEN in words:
            analyses[token].add(words)
            usual[HOST + words.partition(BETWEEN)[0]] = pos or "X"
        else:
            usual[token] = pos or "X"
    return {
        "analyses": {token: sorted(analyses[token]) for token in sorted(analyses)},
        "words": dict(sorted(usual.items())) if analyses else {},
        "rules": rules,
    }


def productive_rules(counts: Counts) -> list[list[str]]:
    """Return the rules that several tokens have, and that are right for some of those they fit."""
    options = [rules_of(*row) for row in {row[:2] for row in counts if BETWEEN in row[1]}]
    possible = Counter(rule for rules in options for rule in set(rules))
    right = Counter(max(rules, key=possible.__getitem__) for rules in options)
    tokens = {token for token, *_ in counts}

    def n_fitting(rule: LemmaRule) -> int:
        return sum(t.endswith(rule.old_suffix) and t.startswith(rule.old_prefix) for t in tokens)

    common = (rule for rule in sorted(right) if right[rule] > 1 + rule.old_suffix.isalpha())
    return [list(rule[1:]) for rule in common if right[rule] >= MIN_PRECISION * n_fitting(rule)]


def rules_of(token: str, words: str) -> list[LemmaRule]:
    """Return two rules from a folded token to its words: for its start, and its longest stem."""
    n = sum(takewhile(bool, map(eq, token, words)))
    longest = LemmaRule.between(token, words, "")._replace(case=KEEP)
    return [LemmaRule(KEEP, "", "", token[n:], words[n:]), longest] if n else [longest]


def fold(token: str, lang: str) -> str:
    """Return the form under which a token is looked up."""
    return spelling.lower(token, lang).replace("’", "'")


def _neighbours(tokens: Sequence[str], i: int, way: int) -> list[str]:
    places = range(i + way, i + 5 * way, way)
    words = (tokens[j] for j in places if 0 <= j < len(tokens) and not tokens[j].isspace())
    return [*words, " ", " "][:2]
