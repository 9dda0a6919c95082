"""Sentiment from a lexicon and rules, in the manner of Taboada et al. (2011) and of VADER.

Each term of the lexicon that a text has gives a weight: its value, times a factor for each rule
that applies. For a text of n words,

    score = total / sqrt(total^2 + room(n))        total = the sum of the weights

A term's contribution is its weight over that same root, so the contributions add up to the score.
The room grows with n, so that a long text needs more evidence than a short one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from math import isfinite
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model, Settings
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.storage import State
from . import english, entries
from ._rules import Weigher
from .lexicon import SentimentLexicon, SentimentLexiconState
from .matching import CLOSES, TermMatcher, is_face, term_key

# In the order of the kernel's constants
ROLES = (
    *("", "face", "if_negated", "verb", "before_verb", "negator", "inability", "reverser"),
    *("intensifier", "excess", "contrast", "concession", "hypothetical", "opener", "alternative"),
    *("belief", "unmatched", "condition", "wish", "request", "prohibition", "denial"),
    *("repeater", "if_repeated", "before_noun", "noun", "thing", "tribute", "enough"),
)
RULES = (
    *("negation", "intensifier", "downtoner", "contrast", "concession", "hypothetical"),
    *("question", "capitals", "elongation", "exclamation", "excess", "name"),
    *("condition", "wish", "request"),
)
MAX_SCOPE = 1_000_000
CAPITAL_NOUNS = ("de", "lb")  # where a capital shows no name
_ENGLISH_ROLES = {
    "": english.PLAIN,
    "verb": english.VERBS,
    "before_verb": english.BEFORE_VERBS,
    "excess": english.EXCESS,
    "concession": english.CONCESSIONS,
    "hypothetical": english.HYPOTHETICALS,
    "opener": english.CLAUSE_OPENERS,
    "alternative": english.ALTERNATIVES,
    "belief": english.BELIEFS,
    "unmatched": list(entries.UNMATCHED),
    "condition": english.CONDITIONS,
    "wish": english.WISHES,
    "request": english.REQUESTS,
    "denial": list(entries.DENIALS),
    "repeater": english.REPEATERS,
    "before_noun": english.BEFORE_NOUNS,
    "noun": entries.NOUNS_ONLY,
    "tribute": english.TRIBUTES,
    "enough": english.ENOUGH,
}


@dataclass(frozen=True)
class SentimentSettings(Settings):
    """The factors of the rules.

    negative: of every weight below 0, since praise is commoner than blame.
    scope: how many words a negator reaches, intensifiers apart.
    exclamation: each mark, up to three, adds this share.
    wish, request: of the praise in one.
    name: of a word with a capital inside a sentence, which may be part of one.
    named_thing: of such a word that is mostly a noun.
    room, room_per_word: room(n) = room + room_per_word * n + (n / 10)^2.
    """

    negative: float = 1.2
    negated_positive: float = -0.6
    negated_negative: float = -0.35
    scope: int = 4
    before_contrast: float = 0.5
    after_contrast: float = 1.0
    concession: float = 0.4
    hypothetical: float = 0.6
    condition: float = 0.2
    wish: float = -0.2
    request: float = 0.2
    question: float = 0.15
    capitals: float = 1.6
    elongation: float = 1.4
    exclamation: float = 0.3
    name: float = 0.55
    named_thing: float = 0.0
    room: float = 9.0
    room_per_word: float = 1.2

    def check(self) -> None:
        if not all(isfinite(getattr(self, field.name)) for field in fields(self)):
            raise ClassicError("The factors of the sentiment rules must be finite numbers.")
        if not 1 <= self.scope <= MAX_SCOPE:
            raise ClassicError(f"scope is {self.scope}, but must be from 1 to {MAX_SCOPE:,}.")
        if self.room <= 0 or self.room_per_word < 0:
            raise ClassicError("room must be above 0, and room_per_word 0 or more.")


class TermWeights(NamedTuple):
    """What the rules make of the term that starts at each word."""

    terms: ndarray
    sizes: ndarray
    weights: ndarray
    rules: ndarray  # a bit for each of RULES
    negated: ndarray  # whether a negator reaches the word
    breaks: ndarray  # whether it ends or starts a clause


class SentimentState(TypedDict):
    """A lexicon, the role that some terms have in the rules, and the factors that go with those."""

    lang: str
    settings: State
    lexicon: SentimentLexiconState
    roles: dict[str, str]
    factors: dict[str, float]


class SentimentModel(Model):
    """A lexicon with its rules."""

    state: SentimentState

    def __init__(self, state: SentimentState) -> None:
        super().__init__(state)
        self.settings = SentimentSettings.from_state(state["settings"])
        self.lexicon = lexicon = SentimentLexicon.from_state(state["lexicon"])
        roles = lexicon.uses | dict.fromkeys(lexicon.if_negated, "if_negated") | state["roles"]
        self.terms = list(dict.fromkeys(["", *lexicon.values, *lexicon.emotions, *roles]))
        values = [lexicon.values.get(term, 0.0) for term in self.terms]
        names = (roles.get(term, "face" if term and is_face(term) else "") for term in self.terms)
        self.values = np.array(values)
        self.roles = np.array([ROLES.index(name) for name in names], np.uint8)
        self._opens_clause = np.isin(ROLES, ("contrast", "concession", "opener"))[self.roles]
        self.has_emotions = np.array([term in lexicon.emotions for term in self.terms])
        self._factors = np.array([state["factors"].get(t, 1) for t in self.terms], np.float32)
        self._values = self.values.astype(np.float32)
        self._matcher = TermMatcher(self.terms, list(map(abs, values)), state["lang"])
        self._constants = asdict(self.settings)

    def weigh(self, sentences: Sentences) -> TermWeights:
        """Find the terms in some sentences, and apply the rules to their values."""
        terms, sizes, marks = self._matcher.find(sentences)
        weigher = Weigher(self._constants, self._values, self.roles, self._factors)
        breaks = (marks & CLOSES > 0) | self._opens_clause[terms]
        return TermWeights(
            terms, sizes, *weigher.weigh(terms, sizes, marks, sentences.offsets), breaks
        )


def normalizer(total: Any, n_words: Any, room: float, room_per_word: float) -> Any:
    """Return what divides the weights of a text to give its contributions. It also takes arrays."""
    return (total**2 + room + room_per_word * n_words + (n_words / 10) ** 2) ** 0.5


def sentiment_state(
    lexicon: SentimentLexicon,
    settings: SentimentSettings,
    lang: str,
    *,
    negators: Sequence[str] | None = None,
    intensifiers: Mapping[str, float] | None = None,
    contrasts: Sequence[str] | None = None,
) -> SentimentState:
    """Return a model's state. A list that is None is English's in English, and otherwise empty."""
    lists: dict[str, Sequence[str]] = {}
    if lang == "en":
        lists |= _ENGLISH_ROLES
        if negators is None:
            lists |= {"reverser": english.REVERSERS, "prohibition": english.PROHIBITIONS}
            lists["inability"] = english.INABILITIES
            negators = [term for term in english.NEGATORS if term not in english.INABILITIES]
        intensifiers = english.INTENSIFIERS if intensifiers is None else intensifiers
        contrasts = english.CONTRASTS if contrasts is None else contrasts
    factors = {term_key(term, lang): factor for term, factor in (intensifiers or {}).items()}
    lists |= {"intensifier": list(factors), "contrast": contrasts or (), "negator": negators or ()}
    return {
        "lang": lang,
        "settings": settings.to_state() | ({"name": 1.0} if lang in CAPITAL_NOUNS else {}),
        "lexicon": lexicon.to_state(),
        "roles": {term_key(term, lang): role for role, terms in lists.items() for term in terms},
        "factors": english.REACHES | factors,
    }
