"""A sentence's translation and links on its Doc.

They are kept in the attrs of the span group "alignment", which has no spans:

    words, spaces   the target
    links           [source token, target token] pairs, if there are any yet
    tokens          a checksum of the tokens that the links were made for
    possible        in gold data, the links that are allowed but not required
    posteriors, score, in_pieces   what the aligner says of its links
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, repeat
from typing import Any
from zlib import crc32

from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..core.span_groups import Retokenization
from ..errors import ClassicError
from ..io import svg

GROUP = "alignment"
ROW_GAP = 90  # between the two sentences in a picture

_ABOUT_LINKS = ("links", "posteriors", "score", "in_pieces")

Link = tuple[int, int]


def stored(doc: Doc) -> dict[str, Any]:
    """Return the attrs of the Doc's alignment group, or an empty dict."""
    return doc.spans[GROUP].attrs if GROUP in doc.spans else {}


def get_target(doc: Doc) -> list[str] | None:
    """Return the words of the Doc's translation, or None."""
    return list(attrs["words"]) if "words" in (attrs := stored(doc)) else None


def set_target(doc: Doc, target: Doc | Span | Iterable[str] | str | None) -> None:
    """Set the Doc's translation, and remove any links.

    A string is split at spaces, tabs and line ends.
    """
    if target is None:
        doc.spans.pop(GROUP, None)
        return
    tokens = re.findall(r"[^ \t\r\n]+", target) if isinstance(target, str) else list(target)
    if wrong := [t for t in tokens if not isinstance(t, str | Token) or not str(t)]:
        raise ClassicError(f"The target must be a Doc or a list of words, but holds {wrong[0]!r}.")
    words = [str(token) for token in tokens]
    spaces = [bool(getattr(token, "whitespace_", True)) for token in tokens]
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs={"words": words, "spaces": spaces})


def get_links(doc: Doc, key: str = "links") -> list[Link] | None:
    """Return the links, or the `possible` ones, unless they were made for other tokens."""
    attrs = stored(doc)
    if key not in attrs or attrs["tokens"] != _checksum(doc.to_array("IDX")):
        return None
    return [(i, j) for i, j in attrs[key]]


def set_links(doc: Doc, links: Iterable[Link] | None, key: str = "links") -> None:
    """Check and store the links, or the `possible` ones. None removes them."""
    attrs = stored(doc)
    if "words" not in attrs:
        raise ClassicError("Set doc._.target before the links.")
    checked = sorted({(int(i), int(j)) for i, j in links or ()})
    for i, j in checked:
        if not (0 <= i < len(doc) and 0 <= j < len(attrs["words"])):
            sizes = f"{len(doc)} and {len(attrs['words'])}"
            raise ClassicError(f"The link {i}-{j} is outside the sentences, of {sizes} words.")
    for stale in _ABOUT_LINKS if key == "links" else [key]:
        attrs.pop(stale, None)
    if links is not None:
        store(doc, **{key: checked})


def store(doc: Doc, **fields: Any) -> None:
    """Keep these fields for the Doc's present tokens, and drop what was kept for others."""
    attrs, checksum = stored(doc), _checksum(doc.to_array("IDX"))
    for stale in (*_ABOUT_LINKS, "possible") if attrs.get("tokens") != checksum else ():
        attrs.pop(stale, None)
    attrs.update(fields, tokens=checksum)


def follow(change: Retokenization, attrs: dict[str, Any], *spans: ndarray) -> None:
    """Update the attrs after retokenizing: a token has the links of all that it was made from."""
    if attrs.get("tokens") != _checksum(change.old.starts):
        return
    firsts, ends = (edge.tolist() for edge in change.covering(change.old.starts, change.old.ends))
    for key in attrs.keys() & {"links", "possible"}:
        has_posteriors = key == "links" and "posteriors" in attrs
        best: dict[Link, float] = {}
        posteriors = attrs["posteriors"] if has_posteriors else repeat(1.0)
        for (i, j), p in zip(attrs[key], posteriors, strict=False):
            for token in range(firsts[i], ends[i]):
                best[token, j] = max(p, best.get((token, j), 0.0))
        attrs[key] = sorted(best)
        if has_posteriors:
            attrs["posteriors"] = [best[link] for link in attrs[key]]
    attrs["tokens"] = _checksum(change.new.starts)


def _checksum(offsets: ndarray) -> int:
    return crc32(offsets.astype("<u4").tobytes())


def get_alignment(doc: Doc) -> "Alignment | None":
    """Return the view of the Doc's links, or None if it has none."""
    return None if (links := get_links(doc)) is None else Alignment(doc, links)


class Alignment:
    """`doc._.alignment`. Links that were set by hand have a posterior of 1, and no score."""

    def __init__(self, source: Doc, links: Sequence[Link]) -> None:
        self.source, self.links, self._attrs = source, links, stored(source)
        self.posteriors = dict(
            zip(links, self._attrs.get("posteriors", [1.0] * len(links)), strict=True)
        )
        self.score: float | None = self._attrs.get("score")
        self.in_pieces: bool = self._attrs.get("in_pieces", False)

    @cached_property
    def target(self) -> Doc:
        """A new Doc of the target's words."""
        return Doc(self.source.vocab, list(self._attrs["words"]), list(self._attrs["spaces"]))

    def project_span(self, span: Span) -> Span | None:
        """Return the stretch of `target` that best translates a span, or None without links.

        That is the one with the most words linked to the span, less those linked only elsewhere.
        It has the span's label.
        """
        targets = sorted({j for i in range(span.start, span.end) for j in self._targets[i]})
        best: tuple[int, int, int] | None = None
        gain = start = 0
        for before, j in zip([-1, *targets], targets, strict=False):
            gain -= self._linked[j] - self._linked[before + 1]
            gain, start = (1, j) if gain <= 0 else (gain + 1, start)
            best = max(best or (0, 0, 0), (gain, start, j + 1))
        return best and Span(self.target, best[1], best[2], span.label, kb_id=span.kb_id)

    def project_spans(self, spans: Iterable[Span]) -> list[Span]:
        """Return the stretches of `target` for those of the spans that have links."""
        return [span for span in map(self.project_span, spans) if span is not None]

    def project_tags(self, attribute: str = "pos_") -> list[Any]:
        """Return for each target word this attribute of its likeliest source token, or None."""
        tags: list[Any] = [None] * len(self._attrs["words"])
        for i, j in sorted(self.links, key=self.posteriors.__getitem__):
            tags[j] = getattr(self.source[i], attribute)
        return tags

    def to_svg(self) -> str:
        """Draw the source above the target. A less likely link is fainter."""
        rows = [token.text for token in self.source], self._attrs["words"]
        widths = [[svg.room(word) for word in row] for row in rows]
        width = max(map(sum, widths))
        top, bottom = svg.FONT_SIZE + 4, svg.FONT_SIZE + 4 + ROW_GAP
        xs = [
            [(width - sum(row) - w) / 2 + end for w, end in zip(row, accumulate(row), strict=True)]
            for row in widths
        ]
        lines = (
            svg.line(xs[0][i], top + 6, xs[1][j], bottom - svg.FONT_SIZE, max(p, 0.2))
            for (i, j), p in self.posteriors.items()
        )
        words = (
            svg.text(word, x, y)
            for row, centres, y in zip(rows, xs, (top, bottom), strict=True)
            for word, x in zip(row, centres, strict=True)
        )
        return svg.picture([*lines, *words], width, bottom + 10)

    def __repr__(self) -> str:
        return " ".join(f"{i}-{j}" for i, j in self.links)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    @cached_property
    def _targets(self) -> list[list[int]]:
        targets: list[list[int]] = [[] for _ in self.source]
        for i, j in self.links:
            targets[i].append(j)
        return targets

    @cached_property
    def _linked(self) -> list[int]:
        """How many target words before each have a link."""
        linked = {j for _, j in self.links}
        return list(accumulate((j in linked for j in range(len(self._attrs["words"]))), initial=0))
