"""Lemmas from a dictionary for known words, and from rules for the rest.

A known word takes the lemma that it most often had with its tags. For any other, each rule is
as likely as it is among the known words with the same tags, kind of spelling and ending. Rules
that give the same lemma add up, and a lemma that is itself known is preferred. A dictionary may
give more words, and the lemmas of irregular forms.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model, Settings
from ..errors import ClassicError
from ..features import spelling
from ..features.sentences import Sentences, distinct_rows
from ..features.suffixes import SuffixModel
from ..io.schema import Array, Rule
from ..io.storage import State
from .lemma_context import Choices, choice_key, choose, fit_choices
from .lemma_dictionary import ANY, WordLists
from .lemma_rules import LemmaRule

CACHE_SIZE = 100_000
TRUSTED = 3  # occurrences, from which a known word's lemma wins over the dictionary's
LISTED_BONUS = 8.0  # how many times likelier a lemma is if it is in a list without parts of speech

Entry = tuple[str, str, str, int, str, int]  # a word, its TAG, POS, rule and lemma, and its count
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


class LemmaState(TypedDict):
    """An entry for each of the words: the numbers of its tags and its rule, and its count.

    The component adds the settings, the fine tags that it knows, and the dictionary.
    """

    settings: NotRequired[State]
    lang: str
    tags: Annotated[list[list[str]], Rule(lambda state: set(map(len, state["tags"])) == {2})]
    rules: list[list[str]]
    words: list[str]
    entries: Annotated[ndarray, Array(np.uint32, 3, "words")]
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
        self.dictionary = dictionary = state.get("dictionary", WordLists(words={}, irregular={}))
        self._listed = {pos: set(words) for pos, words in dictionary["words"].items()}
        self._irregular = dictionary["irregular"]
        self._choices = state.get("choices", {})
        self._is_inflected = lru_cache(CACHE_SIZE)(self._mostly_changes)
        self._suffixes = lru_cache(CACHE_SIZE)(self._learn_suffixes)
        self.lemma = lru_cache(CACHE_SIZE)(self._lemma)
        self._choices_of = lru_cache(CACHE_SIZE)(self._find_choices)

    def lemmas(self, sentences: Sentences) -> tuple[list[str], ndarray]:
        """From the columns TAG and POS, return some lemmas, and each word's number among them."""
        columns = [sentences.words, sentences.columns["TAG"], sentences.columns["POS"]]
        firsts, numbers, _ = distinct_rows(columns)
        spelled = [sentences.spell(column[firsts]) for column in columns]
        lemmas = list(map(self.lemma, *spelled))
        for number, choices in enumerate(map(self._choices_of, *spelled)):
            for i in np.flatnonzero(numbers == number).tolist() if choices else ():
                numbers[i] = len(lemmas)
                lemmas.append(choose(choices, sentences, i, self._lang))
        return lemmas, numbers

    def counts(self) -> Counts:
        """Return how often training had each word with its tags and its lemma."""
        entries = (entry for group in self._examples.values() for entry in group)
        return Counter({(word, tag, pos, lemma): n for word, tag, pos, _, lemma, n in entries})

    def _known(self, word: str, tag: str, pos: str, min_count: int) -> str | None:
        """The commonest lemma of this spelling, or else of the word in any letter case."""
        plain = spelling.plain(word)
        entries = self._entries.get(spelling.lower(plain, self._lang), ())
        alike = [entry for entry in entries if entry[1] == tag and entry[2] == pos]
        if sum(entry[5] for entry in alike) < min_count:
            return None
        seen: dict[str, int] = defaultdict(int)
        same_case = [entry for entry in alike if spelling.plain(entry[0]) == plain]
        for *_, lemma, count in same_case or alike:
            seen[lemma] += count
        return max(seen, key=seen.__getitem__)

    def _lemma(self, word: str, tag: str, pos: str) -> str:
        lang, lower = self._lang, spelling.lower(word, self._lang)
        if self.columns and not (tag or pos):
            entries = self._entries.get(spelling.plain(lower))
            if not entries:
                return word
            _, tag, pos, *_ = max(entries, key=lambda entry: (entry[0] == word, entry[5]))
        irregular = self._irregular.get(pos, {}).get(lower)
        is_base = irregular and lower in self._listed.get(pos, ())  # as "wound" is
        if is_base and not (tag and self._is_inflected(tag, pos)):
            irregular = None
        if found := self._known(word, tag, pos, TRUSTED if irregular else 1) or irregular:
            return found
        kind, folded = spelling.word_class(word), spelling.fold(word, lang)
        if kind == "address":
            return word
        for same_tag in (tag, None):
            scores: dict[str, float] = defaultdict(float)
            for number, p in self._suffixes(same_tag, pos).predict(kind, folded).items():
                rule = self._rules[number]
                fits = lower.endswith(rule.old_suffix) or word.endswith(rule.old_suffix)  # few do
                if fits and (lemma := rule.apply(word, lang)):
                    scores[lemma] += p * self._bonus(lemma, pos)
            if scores:
                best = max(scores, key=scores.__getitem__)
                is_lemma = lower in self._listed.get(pos, ())  # as "series" is, and "sery" is not
                return lower if is_lemma and self._bonus(best, pos) == 1 else best
        return word

    def _find_choices(self, word: str, tag: str, pos: str) -> Choices:
        return self._choices.get(choice_key(word, tag, pos, self._lang), {})

    def _bonus(self, lemma: str, pos: str) -> float:
        if (lemma, pos) in self._lemmas or (pos and lemma in self._listed.get(pos, ())):
            return self._settings.known_bonus
        return LISTED_BONUS if spelling.lower(lemma, self._lang) in self._listed.get(ANY, ()) else 1

    def _mostly_changes(self, tag: str, pos: str) -> bool:
        """Whether most words with these tags end otherwise than their lemmas."""
        rules = [self._rules[entry[3]] for entry in self._examples.get(pos, ()) if entry[1] == tag]
        return 2 * sum(rule.old_suffix != rule.new_suffix for rule in rules) > len(rules)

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
