"""Lemmas from a dictionary for known words, and from rules for the rest.

A known word takes the lemma that it most often had with its tags. For any other, each rule is
as likely as it is among the known words with the same tags, kind of spelling and ending. Rules
that give the same lemma add up, and a lemma that is itself known is preferred.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model, Settings
from ..core.tuning import Tuner
from ..errors import ClassicError
from ..features import spelling
from ..features.sentences import Sentences, distinct_rows
from ..features.suffixes import SuffixModel
from ..io.schema import Array, Rule
from ..io.storage import State
from .lemma_rules import LemmaRule

CACHE_SIZE = 100_000

Entry = tuple[str, str, str, int, str, int]  # a word, its TAG, POS, rule and lemma, and its count
Counts = Counter[tuple[str, ...]]  # of a word with its TAG, POS and lemma


@dataclass(frozen=True)
class LemmaSettings(Settings):
    """The settings of the lemmatizer.

    suffix_length: the longest ending that the choice of a rule looks at.
    smoothing: pseudo-counts for the next shorter ending, for each rule seen with an ending.
    known_bonus: how many times likelier a lemma is if training had it with this POS.
    """

    suffix_length: int = 6
    smoothing: float = 3.0
    known_bonus: float = 200.0

    def check(self) -> None:
        if min(self.suffix_length, self.smoothing, self.known_bonus) <= 0:
            raise ClassicError("suffix_length, smoothing and known_bonus must be above 0.")


class LemmaState(TypedDict):
    """An entry for each of the words: the numbers of its tags and its rule, and its count.

    The component adds the settings, and the fine tags that it knows.
    """

    settings: NotRequired[State]
    lang: str
    tags: Annotated[list[list[str]], Rule(lambda state: set(map(len, state["tags"])) == {2})]
    rules: list[list[str]]
    words: list[str]
    entries: Annotated[ndarray, Array(np.uint32, 3, "words")]
    tag_scheme: NotRequired[list[str]]


def fit_lemmas(sentences: Sentences, lang: str) -> LemmaState:
    """Count each word's rules by its tags. A tag column of zeros is one the model will not read."""
    return _state(_count(sentences), lang)


def _count(sentences: Sentences) -> Counts:
    columns = [sentences.words, *(sentences.columns[name] for name in ("TAG", "POS", "LEMMA"))]
    firsts, _, counts = distinct_rows(columns)
    rows = zip(*(sentences.spell(column[firsts]) for column in columns), strict=True)
    return Counter({row: n for row, n in zip(rows, counts.tolist(), strict=True) if row[3]})


def _state(counts: Counts, lang: str) -> LemmaState:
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
        self._settings = LemmaSettings.from_state(state["settings"])
        self._lang = lang = state["lang"]
        self.tag_scheme = state["tag_scheme"]
        self._rules = [LemmaRule(*rule) for rule in state["rules"]]
        halves = zip(("TAG", "POS"), zip(*state["tags"], strict=True), strict=True)
        self.columns = [name for name, half in halves if any(half)]

        self._entries: dict[str, list[Entry]] = defaultdict(list)  # by the word in lower case
        self._lemmas: set[tuple[str, str]] = set()
        self._examples: dict[str, list[Entry]] = defaultdict(list)
        for word, pair, rule, count in zip(state["words"], *state["entries"].tolist(), strict=True):
            tag, pos = state["tags"][pair]
            whole = self._rules[rule]  # with no stem in common, a rule holds the whole lemma
            lemma = whole.apply(word, lang) or whole.new_suffix
            entry = (word, tag, pos, rule, lemma, count)
            self._lemmas.add((lemma, pos))
            self._examples[pos].append(entry)
            self._entries[spelling.lower(spelling.plain(word), lang)].append(entry)
        self._suffixes = lru_cache(CACHE_SIZE)(self._learn_suffixes)
        self.lemma = lru_cache(CACHE_SIZE)(self._lemma)

    def counts(self) -> Counts:
        """Return how often training had each word with its tags and its lemma."""
        entries = (entry for group in self._examples.values() for entry in group)
        return Counter({(word, tag, pos, lemma): n for word, tag, pos, _, lemma, n in entries})

    def _known(self, word: str, tag: str, pos: str) -> str | None:
        """The commonest lemma of this spelling, or else of the word in any letter case."""
        plain = spelling.plain(word)
        entries = self._entries.get(spelling.lower(plain, self._lang), ())
        alike = [entry for entry in entries if entry[1] == tag and entry[2] == pos]
        if len(alike) < 2:
            return alike[0][4] if alike else None
        seen: dict[str, int] = defaultdict(int)
        same_case = [entry for entry in alike if spelling.plain(entry[0]) == plain]
        for *_, lemma, count in same_case or alike:
            seen[lemma] += count
        return max(seen, key=seen.__getitem__)

    def _lemma(self, word: str, tag: str, pos: str) -> str:
        if (found := self._known(word, tag, pos)) is not None:
            return found
        lang = self._lang
        kind, folded = spelling.word_class(word), spelling.fold(word, lang)
        if kind == "address":
            return word
        lower = spelling.lower(word, lang)
        for same_tag in (tag, None):
            scores: dict[str, float] = defaultdict(float)
            for number, p in self._suffixes(same_tag, pos).predict(kind, folded).items():
                rule = self._rules[number]
                fits = lower.endswith(rule.old_suffix) or word.endswith(rule.old_suffix)  # few do
                if fits and (lemma := rule.apply(word, lang)):
                    known = (lemma, pos) in self._lemmas
                    scores[lemma] += p * (self._settings.known_bonus if known else 1)
            if scores:
                return max(scores, key=scores.__getitem__)
        return word

    def _learn_suffixes(self, same_tag: str | None, pos: str) -> SuffixModel:
        """The rules of the known words with this POS, and this tag unless it is None."""
        examples = (
            (spelling.word_class(word), spelling.fold(word, self._lang), rule)
            for word, tag, _, rule, *_ in self._examples.get(pos, ())
            if same_tag in (tag, None)
        )
        return SuffixModel(
            examples, length=self._settings.suffix_length, smoothing=self._settings.smoothing
        )


class LemmaTuner(Tuner[LemmaModel]):
    """A word's lemmas in the new examples replace those that it had with the same tags."""

    def __init__(self, start: LemmaModel) -> None:
        super().__init__(start)
        self._counts: Counts = Counter()

    def learn(self, sentences: Sentences) -> float:
        """Return how many words were not yet known with their lemma."""
        counts = _count(sentences)
        new = (row for row in counts if row not in self._counts)
        loss = sum(counts[row] for row in new if self.start.lemma(*row[:3]) != row[3])
        self._counts += counts
        self.mark_changed()
        return loss

    def changes(self) -> State:
        taught = {row[:3] for row in self._counts}
        kept = Counter({row: n for row, n in self.start.counts().items() if row[:3] not in taught})
        return dict(_state(kept + self._counts, self.start.state["lang"]))
