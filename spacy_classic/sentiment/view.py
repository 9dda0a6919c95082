"""`doc._.sentiment` and `span._.sentiment`, over the evidence that a Doc stores.

The span group "sentiment" has a span for each piece of evidence, labelled with its sign. Its attrs
have "evidence", a row for each: its characters' start and end, its value, its weight and the bits
of its rules. They also have "room", the two constants of rules.normalizer, and may have "emotions".
"""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..errors import ClassicError
from .rules import RULES, normalizer

GROUP = "sentiment"
POSITIVE, NEGATIVE, NEUTRAL = LABELS = ("positive", "negative", "neutral")
NEUTRAL_BAND = 0.1
COLOURS = {POSITIVE: "0, 158, 115", NEGATIVE: "213, 94, 0", NEUTRAL: "128, 128, 128"}


class Evidence(NamedTuple):
    """A term that was found in a text.

    `value` is the lexicon's, `weight` is that after the rules, and `contribution` is its part of
    the score.
    """

    span: Span
    value: float
    rules: tuple[str, ...]
    weight: float
    contribution: float
    emotions: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Sentiment:
    """The sentiment of a Doc or a Span, from the evidence that starts in it."""

    _part: Doc | Span
    _attrs: dict[str, Any]
    _rows: range

    @cached_property
    def score(self) -> float:
        """The sum of the contributions, from -1 to 1."""
        return self._total / self._normalizer if self._rows else 0.0

    @property
    def label(self) -> str:
        """The score as "positive", "negative" or "neutral"."""
        return label_of(self.score)

    @cached_property
    def evidence(self) -> list[Evidence]:
        """The terms that were found, in order."""
        emotions, result = self._attrs.get("emotions"), []
        for i, (span, value, weight) in zip(self._rows, self.terms, strict=True):
            bits = self._attrs["evidence"][i][4]
            rules = tuple(name for k, name in enumerate(RULES) if bits >> k & 1)
            shown = tuple(emotions[i]) if emotions else ()
            result.append(Evidence(span, value, rules, weight, weight / self._normalizer, shown))
        return result

    @cached_property
    def terms(self) -> list[tuple[Span, float, float]]:
        """The evidence's spans, values and weights, which take no pass over the whole text."""
        find: Any = partial(self._part.doc.char_span, alignment_mode="expand")
        return [(find(start, end), value, weight) for start, end, value, weight, _ in self.rows]

    @property
    def rows(self) -> list[tuple[int, int, float, float, int]]:
        """The evidence as the Doc stores it."""
        return self._attrs["evidence"][self._rows.start : self._rows.stop]

    @property
    def emotions(self) -> dict[str, int]:
        """How many terms show each emotion of the lexicon, commonest first. None is negated."""
        return dict(Counter(name for e in self.evidence for name in e.emotions).most_common())

    def to_html(self) -> str:
        """Return the text with its evidence highlighted. Each mark's tooltip has its figures."""
        text, parts, at = self._part.text, [], 0
        first = self._part.start_char if isinstance(self._part, Span) else 0
        for i, evidence in zip(self._rows, self.evidence, strict=True):
            start, end = (edge - first for edge in self._attrs["evidence"][i][:2])
            colour = COLOURS[label_of(evidence.weight)]
            opacity = min(0.2 + abs(evidence.weight) / 8, 0.7)
            parts += [
                escape(text[at:start]),
                f'<mark style="background: rgba({colour}, {opacity:.2f}); color: inherit" '
                f'title="{escape(_figures(evidence))}">{escape(text[start:end])}</mark>',
            ]
            at = end
        body = f"{''.join(parts)}{escape(text[at:])} <b>{self.label} {self.score:+.2f}</b>"
        return f'<div class="tex2jax_ignore" dir="auto" style="white-space: pre-wrap">{body}</div>'

    _repr_html_ = to_html

    def __repr__(self) -> str:
        width = max((len(e.span.text) for e in self.evidence), default=0)
        lines = (f"  {e.span.text:{width}}  {_figures(e)}" for e in self.evidence)
        return "\n".join([f"{self.label} {self.score:+.2f}", *lines])

    @cached_property
    def _total(self) -> float:
        return sum(self._attrs["evidence"][i][3] for i in self._rows)

    @cached_property
    def _normalizer(self) -> float:
        n_words = sum(any(map(str.isalnum, stretch)) for stretch in self._part.text.split())
        return normalizer(self._total, n_words, *self._attrs["room"])


def label_of(score: float) -> str:
    """Return "positive", "negative" or "neutral" for a score."""
    return POSITIVE if score >= NEUTRAL_BAND else NEGATIVE if score <= -NEUTRAL_BAND else NEUTRAL


def has_sentiment(doc: Doc) -> bool:
    """Say whether a Doc has the evidence that `classic_sentiment` stores."""
    return GROUP in doc.spans and "evidence" in doc.spans[GROUP].attrs


def get_sentiment(part: Doc | Span) -> Sentiment:
    """Return the sentiment of a Doc or a Span. This is the getter of `._.sentiment`."""
    if not has_sentiment(part.doc):
        raise ClassicError(
            "This Doc has no sentiment, or has lost it in being joined or cut. Run the pipe "
            "classic_sentiment on it."
        )
    attrs = part.doc.spans[GROUP].attrs
    rows = attrs["evidence"]
    if isinstance(part, Doc):
        return Sentiment(part, attrs, range(len(rows)))
    edges = (bisect_left(rows, at, key=itemgetter(0)) for at in (part.start_char, part.end_char))
    return Sentiment(part, attrs, range(*edges))


def _figures(evidence: Evidence) -> str:
    notes = ", ".join([f"value {evidence.value:+g}", *evidence.rules, *evidence.emotions])
    return f"{evidence.contribution:+.2f} ({notes})"
