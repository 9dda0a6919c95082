"""Lemmas from a dictionary for known words, and from rules for the rest.

A known word takes the lemma that it most often had with its tags. For any other, each rule is
as likely as it is among the known words with the same tags, kind of spelling and ending. Rules
that give the same lemma add up, and a lemma that is itself known is preferred. A dictionary may
give more words, and the lemmas of irregular forms.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import repeat
from typing import Annotated, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model, Settings
from ..errors import ClassicError
from ..features._features import Index, row_hashes
from ..features.sentences import Sentences, distinct_rows
from ..io.schema import Array, Rule
from ..io.storage import State
from ._lemmas import Lemmas
from .lemma_context import Choices, choice_key, choose, fit_choices
from .lemma_dictionary import WordLists
from .lemma_rules import LemmaRule

CACHE_SIZE = 100_000

Counts = Counter[tuple[str, ...]]  # of a word with its TAG, POS and lemma


@dataclass(frozen=True)
class LemmaSettings(Settings):
    """The settings of the lemmatizer.

    suffix_length: the longest ending that the choice of a rule looks at.
    smoothing: pseudo-counts for the next shorter ending, for each rule seen with an ending.
    known_bonus: how many times likelier a lemma is if training or WordNet has it with this POS.
    """

    suffix_length: int = 6
    smoothing: float = 3.0
    known_bonus: float = 200.0

    def check(self) -> None:
        if min(self.suffix_length, self.smoothing, self.known_bonus) <= 0:
            raise ClassicError("suffix_length, smoothing and known_bonus must be above 0.")


def _has_known_numbers(state: "LemmaState") -> bool:
    pairs, rules, _ = state["entries"].max(axis=1)
    return pairs < len(state["tags"]) and rules < len(state["rules"])


class LemmaState(TypedDict):
    """An entry for each of the words: the numbers of its tags and its rule, and its count.

    The component adds the settings, the fine tags that it knows, and the dictionary.
    """

    settings: NotRequired[State]
    lang: str
    tags: Annotated[list[list[str]], Rule(lambda state: set(map(len, state["tags"])) == {2})]
    rules: Annotated[list[list[str]], Rule(lambda state: set(map(len, state["rules"])) == {5})]
    words: list[str]
    entries: Annotated[ndarray, Array(np.uint32, 3, "words"), Rule(_has_known_numbers)]
    tag_scheme: NotRequired[list[str]]
    dictionary: NotRequired[WordLists]
    choices: NotRequired[Annotated[dict[str, Choices], Rule(lambda s: all(s["choices"].values()))]]


def fit_lemmas(sentences: Sentences, lang: str) -> LemmaState:
    """Count each word's rules by its tags. A tag column of zeros is one the model will not read."""
    counts = count_lemmas(sentences)
    return {**counted_state(counts, lang), "choices": fit_choices(sentences, counts, lang)}


def count_lemmas(sentences: Sentences) -> Counts:
    """Count each word with its TAG, POS and LEMMA."""
    columns = [sentences.words, *(sentences.columns[name] for name in ("TAG", "POS", "LEMMA"))]
    firsts, _, counts = distinct_rows(columns)
    rows = zip(*(sentences.spell(column[firsts]) for column in columns), strict=True)
    return Counter({row: n for row, n in zip(rows, counts.tolist(), strict=True) if row[3]})


def counted_state(counts: Counts, lang: str) -> LemmaState:
    """Return the part of a state that holds these counts."""
    entries = sorted(counts.items())
    tags: dict[tuple[str, str], int] = {}
    rules: dict[LemmaRule, int] = {}
    table = [
        (
            tags.setdefault((tag, pos), len(tags)),
            rules.setdefault(LemmaRule.between(word, lemma, lang), len(rules)),
            count,
        )
        for (word, tag, pos, lemma), count in entries
    ]
    return {
        "lang": lang,
        "tags": [list(pair) for pair in tags],
        "rules": [list(rule) for rule in rules],
        "words": [word for (word, *_), _ in entries],
        "entries": np.array(table, np.uint32).T,
    }


class LemmaModel(Model):
    """Gives the lemma of a word with its tags, by `lemma(word, tag, pos)`."""

    state: LemmaState

    def __init__(self, state: LemmaState) -> None:
        super().__init__(state)
        self._lang, self.tag_scheme = state["lang"], state["tag_scheme"]
        halves = zip(("TAG", "POS"), zip(*state["tags"], strict=True), strict=True)
        self.columns = [name for name, half in halves if any(half)]
        self.dictionary = state.get("dictionary", WordLists(words={}, irregular={}))
        self._lemmas = Lemmas(state, self.dictionary, LemmaSettings.from_state(state["settings"]))
        self.lemma, self._choices = self._lemmas.lemma, state.get("choices", {})
        self._found: dict[int, str] = {}  # by the hash of a word with its tags

    def lemmas(self, sentences: Sentences) -> tuple[list[str], ndarray]:
        """From the columns TAG and POS, return some lemmas, and each word's number among them."""
        columns = [sentences.words, sentences.columns["TAG"], sentences.columns["POS"]]
        numbers, firsts = Index().extend(hashes := row_hashes(columns))
        keys, spell = hashes[firsts].tolist(), sentences.strings.__getitem__
        lemmas = list(map(self._found.get, keys, repeat("")))
        if len(self._found) > CACHE_SIZE:
            self._found = {}
        for number in [i for i, lemma in enumerate(lemmas) if not lemma]:
            word, tag, pos = [spell(column.item(firsts[number])) for column in columns]
            if choices := self._choices.get(choice_key(word, tag, pos, self._lang)):
                for i in np.flatnonzero(numbers == number).tolist():
                    numbers[i] = len(lemmas)
                    lemmas.append(choose(choices, sentences, i, self._lang))
            else:
                lemmas[number] = self._found[keys[number]] = self.lemma(word, tag, pos)
        return lemmas, numbers

    def counts(self) -> Counts:
        """Return how often training had each word with its tags and its lemma."""
        return Counter(dict(map(self._lemmas.entry, range(len(self.state["words"])))))
