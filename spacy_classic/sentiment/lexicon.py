"""A sentiment lexicon, and the ones that come with the package."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from ..errors import ClassicError
from ..io import checks, storage
from ..io.storage import MODEL_FILE, MODELS, State
from . import english
from .emoji import EMOJI
from .matching import LONGEST, is_face, term_key

KIND = "sentiment_lexicon"
MAX_VALUE = 1_000_000
INDUCED = MODELS / "en" / KIND / MODEL_FILE


@dataclass(frozen=True)
class Lexicon:
    """Terms have the form of `term_key`. Those in `if_negated` count only under a negator."""

    values: dict[str, float]
    emotions: dict[str, list[str]] = field(default_factory=dict)
    if_negated: frozenset[str] = frozenset()

    @classmethod
    def of(cls, values: Mapping[str, float], lang: str) -> "Lexicon":
        for term, value in values.items():
            if not (isinstance(value, int | float) and abs(value) <= MAX_VALUE):
                raise ClassicError(
                    f"The lexicon gives {term!r} the value {value!r}, not a number "
                    f"within {MAX_VALUE:,} of 0."
                )
            if not 0 < len(term_key(term, lang)) <= LONGEST:
                raise ClassicError(f"The term {term!r} must have 1 to {LONGEST} characters.")
        return cls({term_key(term, lang): float(value) for term, value in values.items()})

    def __or__(self, other: "Lexicon") -> "Lexicon":
        """Where both have a term, the other's entry counts."""
        if_negated = self.if_negated - other.values.keys() | other.if_negated
        return Lexicon(self.values | other.values, self.emotions | other.emotions, if_negated)

    def to_state(self) -> State:
        return {
            "terms": list(self.values),
            "values": np.array(list(self.values.values())),
            "emotions": [[term, names] for term, names in self.emotions.items()],
            "if_negated": sorted(self.if_negated),
        }

    @classmethod
    def from_state(cls, state: State) -> "Lexicon":
        checks.types(
            state, terms=list[str], emotions=list[tuple[str, list[str]]], if_negated=list[str]
        )
        numbers = checks.array(state, "values", np.float64, len(state["terms"]))
        values = dict(zip(state["terms"], numbers.tolist(), strict=True))
        return cls(values, dict(state["emotions"]), frozenset(state["if_negated"]))


@cache
def bundled() -> Lexicon:
    with storage.reading(INDUCED):
        induced = Lexicon.from_state(storage.load(KIND, INDUCED))
    return induced | rated()


def rated() -> Lexicon:
    """VADER's entries, and our own."""
    expected = {term: v for term, v in english.IF_NEGATED.items() if term not in vader().values}
    expected = {term: v for term, v in expected.items() if term not in english.ENTRIES}
    own = Lexicon(expected | english.UNMATCHED | english.ENTRIES, if_negated=frozenset(expected))
    return vader() | emoticons() | own


@cache
def vader() -> Lexicon:
    """Without the codes that are mostly something else, such as "143", "8)" and "XP"."""
    values = {term_key(term, "en"): float(value) for term, value, *_ in _rows("vader_lexicon.txt")}
    return Lexicon({t: v for t, v in values.items() if not re.fullmatch(r"\(?\d+\)?|xp|d[:8=]", t)})


@cache
def emoticons() -> Lexicon:
    """Emoticons and emoji, which serve any language. A rare emoji has the value of its name."""
    words = vader().values
    named = {
        emoji: sum(words.get(word, 0) for word in name.split())
        for emoji, name in _rows("emoji_utf8_lexicon.txt")
        if len(emoji) == 1
    }
    faces = {term: value for term, value in words.items() if is_face(term)}
    return Lexicon(faces | {e: round(max(-2, min(v, 2)), 1) for e, v in named.items() if v} | EMOJI)


def _rows(name: str) -> Iterator[list[str]]:
    path = Path(str(distribution("vaderSentiment").locate_file(f"vaderSentiment/{name}")))
    return (line.split("\t") for line in path.read_text("utf-8").split("\n") if line)
