"""`doc._.coref`: a Doc's clusters, as users see them."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import cached_property
from html import escape
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup, Token

from ..errors import ClassicError
from .characters import Character, find_characters
from .names import commonest, core_of, is_pronoun, plain_names
from .resolving import Resolver
from .store import GROUP, get_mentions

SURE = 0.5
_OF_SPEECH = ("i", "me", "my", "you", "your")  # their speaker decides, and not their antecedents
HUES = (210, 30, 140, 320, 60, 265, 180, 0, 100, 290)

_recent: deque[tuple[SpanGroup, tuple[int, int], "Coref"]] = deque(maxlen=1)


class Cluster(list[Span]):
    """The mentions of one entity, in order."""

    @cached_property
    def main(self) -> Span:
        """The fullest form of its commonest name, or else its first noun phrase, or its first."""
        if not (names := self.names):
            return next((span for span in self if not is_pronoun(span)), self[0])
        counts = Counter(span[-1].text for span in names)
        last = max(counts, key=counts.__getitem__)
        return max((span for span in names if last in span.text.split()), key=len, default=names[0])

    @cached_property
    def name(self) -> Span:
        """Its commonest plain name, or else the core of its main mention."""
        return commonest(self.names) if self.names else core_of(self.main)

    @cached_property
    def names(self) -> list[Span]:
        """The name in each of its mentions that has one."""
        return plain_names(self)


class Antecedent(NamedTuple):
    """A mention that another may refer back to."""

    span: Span | None  # None stands for a new entity
    probability: float


class Coref:
    """A view of the clusters in a Doc's span group."""

    def __init__(self, doc: Doc) -> None:
        if GROUP not in doc.spans:
            raise ClassicError("This Doc has no coreference. Run classic_coref on it.")
        self.doc = doc

    @cached_property
    def clusters(self) -> list[Cluster]:
        """The clusters, in order of their first mentions."""
        by_label: dict[str, Cluster] = defaultdict(Cluster)
        for start, end, label in get_mentions(self.doc):
            if label:
                by_label[label].append(Span(self.doc, start, end, label))
        return list(by_label.values())

    def cluster_of(self, part: Token | Span) -> Cluster | None:
        """Return the cluster of the smallest mention that holds a token or a span."""
        start, end = (part.i, part.i + 1) if isinstance(part, Token) else (part.start, part.end)
        holding = (pair for pair in self._by_token.get(start, ()) if start < end <= pair[0].end)
        return min(holding, key=lambda pair: len(pair[0]), default=(None, None))[1]

    def antecedents(self, part: Token | Span) -> list[Antecedent]:
        """Return the likeliest few antecedents of a mention, best first."""
        span = self.doc[part.i : part.i + 1] if isinstance(part, Token) else part
        rows, edges = (
            self.doc.spans[GROUP].attrs.get("antecedents", []),
            (span.start_char, -span.end_char),
        )
        i = bisect_left(rows, edges, key=lambda row: (row[0], -row[1]))
        ranked = rows[i][2:] if i < len(rows) and (rows[i][0], -rows[i][1]) == edges else ()
        return [
            Antecedent(self.doc.char_span(a, b, alignment_mode="expand") if a >= 0 else None, p)
            for a, b, p in ranked
        ]

    def resolved_text(self, threshold: float = SURE) -> str:
        """Return the text with the third-person pronouns replaced by their clusters' names.

        A pronoun stays if the probability that it leads back to that name is below the threshold.
        """
        return Resolver(self.doc, self.sure_pronouns(threshold)).text()

    @cached_property
    def resolver(self) -> Resolver:
        """What rewrites a phrase as `resolved_text` would."""
        return Resolver(self.doc, self.sure_pronouns(SURE))

    @cached_property
    def characters(self) -> list[Character]:
        """The text's people, those with most mentions first."""
        return find_characters(self.doc, self.clusters)

    def sure_pronouns(self, threshold: float) -> Iterator[tuple[Span, Span]]:
        """Yield each pronoun that is so likely to lead back to its cluster's name, with that name.

        A mention of the name is sure. Any other is as sure as its antecedents in the cluster are,
        times their probabilities, or if it comes before all those, as their links to it.
        """
        rows = self.doc.spans[GROUP].attrs.get("antecedents", ())
        ranked = {(start, end): rest for start, end, *rest in rows}
        for cluster in self.clusters:
            name, sureness = cluster.name, dict[tuple[int, int], float]()
            ends = {span.end for span in cluster.names} or {name.end}
            places = [(span.start_char, span.end_char) for span in cluster]
            for span, place in zip(cluster, places, strict=True):
                is_name = core_of(span).end in ends or span.text.lower() == name.text.lower()
                if is_name or place not in ranked or span.text.lower() in _OF_SPEECH:
                    sureness[place] = 1
                elif sureness:
                    sureness[place] = sum(p * sureness.get((a, b), 0) for a, b, p in ranked[place])
            earlier = dict.fromkeys(set(places) - sureness.keys(), 0.0)
            for place in reversed(places if earlier else ()):
                for a, b, p in ranked.get(place, ()):
                    if (a, b) in earlier:
                        earlier[a, b] = max(
                            earlier[a, b], p * earlier.get(place, sureness.get(place, 0))
                        )
            sureness |= earlier
            for span, place in zip(cluster, places, strict=True):
                if is_pronoun(span) and sureness[place] >= threshold:
                    yield span, name

    def to_html(self) -> str:
        """Return the text with a colour and a number for each cluster of two or more mentions."""
        clusters, text = [cluster for cluster in self.clusters if len(cluster) > 1], self.doc.text
        marks = sorted(
            (span.start_char, -span.end_char, number, cluster.main.text)
            for number, cluster in enumerate(clusters)
            for span in cluster
        )
        tags = sorted(_tags(marks), key=lambda tag: tag[0])
        pieces = pairwise([(0, ""), *tags, (len(text), "")])
        body = "".join(tag + escape(text[at:end]) for (at, tag), (end, _) in pieces)
        style = "white-space: pre-wrap; line-height: 1.9"
        return f'<div class="tex2jax_ignore" dir="auto" style="{style}">{body}</div>'

    _repr_html_ = to_html

    def __repr__(self) -> str:
        return "\n".join(
            f"{cluster.main.text}: {', '.join(span.text for span in cluster)}"
            for cluster in self.clusters
        )

    @cached_property
    def _by_token(self) -> dict[int, list[tuple[Span, Cluster]]]:
        result = defaultdict(list)
        for cluster in self.clusters:
            for span in cluster:
                for i in range(span.start, span.end):
                    result[i].append((span, cluster))
        return result


def colour_of(cluster: int, opacity: float = 1) -> str:
    """Return the CSS colour of the cluster with this number."""
    return f"hsla({HUES[cluster % len(HUES)]}, 80%, 55%, {opacity})"


def _tags(marks: list[tuple[int, int, int, str]]) -> Iterator[tuple[int, str]]:
    """Opening and closing tags in order. A mention that crosses another ends with that."""
    open_ones: list[tuple[int, int]] = []
    for start, end, number, title in [*marks, (1 << 62, 0, -1, "")]:
        while open_ones and open_ones[-1][0] <= start:
            at, closed = open_ones.pop()
            yield at, f"<sub>{closed + 1}</sub></mark>"
        if number >= 0:
            open_ones.append((min([-end, *(at for at, _ in open_ones[-1:])]), number))
            style = f"background: {colour_of(number, 0.3)}; color: inherit"
            yield start, f'<mark style="{style}; padding: 0.1em" title="{escape(title)}">'


def get_coref(doc: Doc) -> Coref:
    """Return a Doc's view. The last is kept while its group and tokens stay, to be asked again."""
    view, group = Coref(doc), doc.spans[GROUP]
    stamp = (len(doc), len(group))
    for old_group, old_stamp, old in tuple(_recent):
        if old_group is group and old_stamp == stamp:
            return old
    _recent.append((group, stamp, view))
    return view
