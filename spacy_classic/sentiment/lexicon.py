"""A sentiment lexicon, and the ones that come with the package."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io import storage
from ..io.schema import Array, check_state
from ..io.storage import MODEL_FILE, MODELS
from . import english, entries
from .emoji import EMOJI
from .matching import MAX_TERM_LENGTH, is_face, term_key

KIND = "sentiment_lexicon"
MAX_VALUE = 1_000_000
WISH = -1.0
THING = 0.75  # of a rated noun's value: to name a good thing is less than to praise it
INDUCED = MODELS / "en" / KIND / MODEL_FILE

Use = Literal["thing", "if_repeated"]


class SentimentLexiconState(TypedDict):
    """A SentimentLexicon as plain data."""

    terms: list[str]
    values: Annotated[ndarray, Array(np.float64, "terms")]
    emotions: list[tuple[str, list[str]]]
    if_negated: list[str]
    uses: NotRequired[dict[str, Use]]


@dataclass(frozen=True)
class SentimentLexicon:
    """The value and the emotions of each term, in the form that `term_key` gives.

    The terms in `if_negated` count only under a negator. Of those in `uses`, a "thing" is mostly a
    noun, so that with a capital it is a name, and the others count only where they are repeated.
    """

    values: dict[str, float]
    emotions: dict[str, list[str]] = field(default_factory=dict)
    if_negated: frozenset[str] = frozenset()
    uses: dict[str, Use] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Mapping[str, float], lang: str) -> "SentimentLexicon":
        """Return the lexicon of a user's dict from terms to values, which are checked."""
        for term, value in values.items():
            if not (isinstance(value, int | float) and abs(value) <= MAX_VALUE):
                raise ClassicError(
                    f"The lexicon gives {term!r} the value {value!r}, not a number "
                    f"within {MAX_VALUE:,} of 0."
                )
            if not 0 < len(term_key(term, lang)) <= MAX_TERM_LENGTH:
                raise ClassicError(
                    f"The term {term!r} must have 1 to {MAX_TERM_LENGTH} characters."
                )
        return cls({term_key(term, lang): float(value) for term, value in values.items()})

    def __or__(self, other: "SentimentLexicon") -> "SentimentLexicon":
        """Where both have a term, the other's entry counts."""
        if_negated = self.if_negated - other.values.keys() | other.if_negated
        uses = {t: use for t, use in self.uses.items() if use == "thing" or t not in other.values}
        return SentimentLexicon(
            self.values | other.values,
            self.emotions | other.emotions,
            if_negated,
            uses | other.uses,
        )

    def to_state(self) -> SentimentLexiconState:
        """Return the lexicon as plain data."""
        return {
            "terms": list(self.values),
            "values": np.array(list(self.values.values())),
            "emotions": list(self.emotions.items()),
            "if_negated": sorted(self.if_negated),
            "uses": self.uses,
        }

    @classmethod
    def from_state(cls, state: SentimentLexiconState) -> "SentimentLexicon":
        """Return the lexicon of a state that has been checked."""
        values = dict(zip(state["terms"], state["values"].tolist(), strict=True))
        if_negated = frozenset(state["if_negated"])
        return cls(values, dict(state["emotions"]), if_negated, state.get("uses", {}))


@cache
def bundled() -> SentimentLexicon:
    """Return the English lexicon: the rated entries, and induced ones for other words."""
    with storage.reading(INDUCED):
        state: Any = storage.load(KIND, INDUCED)
        check_state(state, SentimentLexiconState)
    induced = SentimentLexicon.from_state(state)
    values = {t: v for t, v in rated().values.items() if v or t not in induced.values}
    for term in values.keys() & induced.uses.keys() - entries.ENTRIES.keys():
        values[term] = round(values[term] * THING, 1)
    whole = induced | replace(rated(), values=values)
    return replace(whole, values={term: value for term, value in whole.values.items() if value})


@cache
def rated() -> SentimentLexicon:
    """Return VADER's entries, the emoticons, and the entries of entries.py. Neutral ones are 0."""
    expected = {term: v for term, v in entries.IF_NEGATED.items() if term not in vader().values}
    expected = {term: v for term, v in expected.items() if term not in entries.ENTRIES}
    values = dict.fromkeys([*entries.NEUTRAL, *english.REQUESTS], 0.0) | expected
    values |= dict.fromkeys(english.WISHES, WISH) | entries.UNMATCHED | entries.DENIALS
    added = SentimentLexicon(values | entries.ENTRIES, if_negated=frozenset(expected))
    return vader() | emoticons() | added


@cache
def vader() -> SentimentLexicon:
    """Return VADER's lexicon, less the codes that mostly mean something else, such as "143"."""
    values = {term_key(term, "en"): float(value) for term, value, *_ in _rows("vader_lexicon.txt")}
    return SentimentLexicon(
        {t: v for t, v in values.items() if not re.fullmatch(r"\(?\d+\)?|xp|d[:8=]", t)}
    )


@cache
def emoticons() -> SentimentLexicon:
    """Return the emoticons and emoji, for any language. A rare emoji has its name's value."""
    words = vader().values
    named = {
        emoji: sum(words.get(word, 0) for word in name.split())
        for emoji, name in _rows("emoji_utf8_lexicon.txt")
        if len(emoji) == 1
    }
    faces = {term: value for term, value in words.items() if is_face(term)}
    return SentimentLexicon(
        faces | {e: round(max(-2, min(v, 2)), 1) for e, v in named.items() if v} | EMOJI
    )


def _rows(name: str) -> Iterator[list[str]]:
    path = Path(str(distribution("vaderSentiment").locate_file(f"vaderSentiment/{name}")))
    return (line.split("\t") for line in path.read_text("utf-8").split("\n") if line)
