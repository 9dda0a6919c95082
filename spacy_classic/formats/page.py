"""Docs as one self-contained HTML page, which shows whatever annotation they have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader
from spacy.tokens import Doc, Span

from ..constituency import get_tree
from ..core.batch import Batch
from ..coref import GROUP as COREF
from ..coref import Character, colour_of, get_coref
from ..errors import ClassicError
from ..lm.view import get_perplexity
from ..sentiment import COLOURS, get_sentiment, has_sentiment, label_of
from ..translation import get_translation
from ..wsd import Sense, get_sense
from .tiers import Bar, picture

OPEN_SENTENCES = 3  # the pictures of the others show on a click
CAST, STOPS = 30, 12  # the most people who are listed, and links to sentences in one row
BLUE, GREY, VIOLET = "rgb(0, 114, 178)", "gray", "rgb(150, 100, 200)"

# A tier's name, the span, and the rest of its Bar.
Mark = tuple[str, Span, str, str, str]


class Card(NamedTuple):
    """A sentence. All but `text` and `senses` is markup."""

    text: str
    sentiment: str | None
    tiers: str
    tree: str | None
    senses: list[tuple[Sense, str]]


def whole_page(sections: Iterable[str]) -> Iterator[str]:
    """Yield the start of a page, these sections, and its end."""
    return chain([_macros().opening()], sections, [_macros().closing()])


def section(doc: Doc, title: str | None = None, number: int = 0) -> str:
    """Return the part of the page for one Doc, which is the page's so-manyth."""
    facts = {
        "Sentiment": has_sentiment(doc) and str(get_sentiment(doc)).partition("\n")[0],
        "Categories": ", ".join(
            f"{label} {p:.2f}" for label, p in sorted(doc.cats.items(), key=lambda item: -item[1])
        ),
        "Perplexity": (perplexity := get_perplexity(doc)) and f"{perplexity:,.1f}",
        "Translation": get_translation(doc),
    }
    coref = get_coref(doc).to_html() if COREF in doc.spans else None
    cards, cast = list(_cards(doc)), _cast(doc) if coref else []
    stops = (
        list(range(0, len(cards), -(len(cards) // -STOPS))) if len(cards) > OPEN_SENTENCES else []
    )
    n_open = OPEN_SENTENCES if title else 0
    return _macros().section(title, facts, coref, cards, n_open, f"t{number + 1}", cast, stops)


def _cast(doc: Doc) -> list[tuple[Character, list[int]]]:
    """The main people, each with some sentences that mention them, spread over the text."""
    batch = Batch([doc])
    starts, cast = batch.words[batch.starts], []
    for character in get_coref(doc).characters[:CAST]:
        found = np.unique(
            starts.searchsorted([m.start for m in character.mentions], side="right") - 1
        )
        cast.append((character, found[:: -(len(found) // -STOPS)].tolist()))
    return cast


@cache
def _macros() -> Any:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return environment.get_template("page.html").module


def _cards(doc: Doc) -> Iterator[Card]:
    batch = Batch([doc])
    cuts = np.append(np.flatnonzero(batch.starts), [len(batch.words)])
    tiers = _tiers(doc, batch.words, cuts)
    for k in range(len(cuts) - 1):
        words = [doc[i] for i in batch.words[cuts[k] : cuts[k + 1]].tolist()]
        sent = doc[words[0].i : words[-1].i + 1]
        tree = get_tree(sent) if "constituents" in doc.spans else None
        senses = filter(None, map(get_sense, words)) if "senses" in doc.spans else ()
        yield Card(
            sent.text,
            get_sentiment(sent).to_html() if has_sentiment(doc) else None,
            picture(words, tiers[k]),
            tree.to_svg() if tree else None,
            [(sense, _definition(sense)) for sense in {s.span.start: s for s in senses}.values()],
        )


def _tiers(doc: Doc, words: np.ndarray, cuts: np.ndarray) -> dict[int, dict[str, list[Bar]]]:
    """By sentence. A span that runs past the end of one is drawn up to there."""
    tiers: dict[int, dict[str, list[Bar]]] = defaultdict(lambda: defaultdict(list))
    for name, span, *look in _marks(doc):
        start, end = words.searchsorted([span.start, span.end]).tolist()
        if start < end:
            k = int(cuts.searchsorted(start, side="right")) - 1
            tiers[k][name].append(Bar(start - cuts[k], min(end, cuts[k + 1]) - cuts[k], *look))
    return tiers


def _marks(doc: Doc) -> Iterator[Mark]:
    yield from (("chunks", span, span.label_, GREY, "") for span in doc.spans.get("chunks", ()))
    yield from (("entities", span, span.label_, BLUE, "") for span in doc.ents)
    for term in get_sentiment(doc).evidence if has_sentiment(doc) else ():
        colour = f"rgb({COLOURS[label_of(term.weight)]})"
        note = ", ".join([f"value {term.value:+g}", *term.rules])
        yield "sentiment", term.span, f"{term.weight:+.1f}", colour, note
    for span in doc.spans.get("aspects", ()):
        colour = f"rgb({COLOURS[span.label_]})" if span.label_ in COLOURS else VIOLET
        yield "aspects", span, span.label_, colour, ""
    clusters = get_coref(doc).clusters if COREF in doc.spans else []
    for number, cluster in enumerate(found for found in clusters if len(found) > 1):
        for span in cluster:
            yield "coreference", span, str(number + 1), colour_of(number), cluster.main.text


def _definition(sense: Sense) -> str:
    with suppress(ClassicError):  # WordNet need not be installed
        return sense.definition
    return ""
