"""Aspects by the rules of opinions.py, on Docs that have their tags and their sentiment."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.parts_of_speech import NAMES
from spacy.tokens import Doc, Span

from ..core.batch import Batch, batches
from ..errors import ClassicError
from ..features import spelling
from ..sentiment import get_sentiment, has_sentiment
from .opinions import (
    MIN_WEIGHT,
    AspectMention,
    Opinion,
    TaggedWord,
    attach,
    endings,
    find_mentions,
    frequent_aspects,
)


class OpinionSentence(NamedTuple):
    """A sentence as the rules read it: its words, and the opinions among them."""

    doc: Doc
    places: list[int]  # of the words among the Doc's tokens
    words: list[TaggedWord]
    opinions: list[Opinion]

    def span(self, start: int, end: int, label: str = "") -> Span:
        """Return the Span of the words from `start` to `end`."""
        return Span(self.doc, self.places[start], self.places[end - 1] + 1, label)

    def with_given(self, spans: Iterable[Span], vague: frozenset[str]) -> list[AspectMention]:
        """Return a mention for each span. Other phrases still draw the opinions that are theirs."""
        given = [tuple(bisect_left(self.places, i) for i in (s.start, s.end)) for s in spans]
        taken = {i for start, end in given for i in range(start, end)}
        others = (m[:2] for m in find_mentions(self.words, self.opinions, vague))
        phrases = {(i, j) for i, j in given if i < j}
        phrases |= {(i, j) for i, j in others if taken.isdisjoint(range(i, j))}
        found = {m[:2]: m for m in attach(self.words, self.opinions, sorted(phrases))}
        return [found.get(edges, AspectMention(0, 0, [])) for edges in given]  # type: ignore[arg-type]


def read_sentences(
    parts: Sequence[Doc | Span], name: str, *, opinionated: bool = False
) -> Iterator[OpinionSentence]:
    """Yield the sentences of some Docs or Spans, for the pipe with this name.

    With `opinionated`, it yields only those that have an opinion which a phrase could take.
    """
    batch = Batch(parts, ["POS", "LEMMA", "HEAD", "DEP"])
    sentences, lang = batch.texts().sentences, parts[0].doc.lang_
    pos, lemmas, deps = (sentences.columns[column] for column in ("POS", "LEMMA", "DEP"))
    edges = batch.words.searchsorted(batch.doc_offsets).tolist()
    forms, numbers = np.unique(np.where(lemmas != 0, lemmas, sentences.words), return_inverse=True)
    spelled = [spelling.lower(spelling.plain(form), lang) for form in sentences.spell(forms)]
    keys = list(map(spelled.__getitem__, numbers.tolist()))
    tags, heads = [NAMES[tag] for tag in pos.tolist()], batch.head_offsets().tolist()
    cuts = sentences.offsets.tolist()
    for part, at, (first, last) in zip(parts, batch.doc_offsets, pairwise(edges), strict=False):
        if first < last and not pos[first:last].any():
            raise _needs(name, "POS on the tokens", "classic_crf_tagger")
        if first < last and not has_sentiment(part.doc):
            raise _needs(name, "the Doc's sentiment", "classic_sentiment")
        terms = get_sentiment(part).terms if first < last else []
        starts, shift = [span.start for span, *_ in terms], getattr(part, "start", 0) - at
        for start, end in pairwise(cuts[bisect_left(cuts, first) : bisect_left(cuts, last) + 1]):
            places = (batch.words[start:end] + shift).tolist()
            inside = terms[bisect_left(starts, places[0]) : bisect_left(starts, places[-1] + 1)]
            if opinionated and all(abs(weight) < MIN_WEIGHT for *_, weight in inside):
                continue
            is_parsed = deps[start:end].all()
            words = []
            for i in range(start, end):
                head = min(max(i + heads[i], start), end - 1) - start if is_parsed else None
                words.append(TaggedWord(keys[i], tags[i], head))
            yield OpinionSentence(
                part.doc, places, words, [_opinion(*term, places) for term in inside]
            )


def aspects_of(
    sentence: OpinionSentence, frequent: frozenset[str], vague: frozenset[str]
) -> list[AspectMention]:
    """Return a sentence's frequent aspects or, if it has none, the phrases with an opinion."""
    mentions, found = find_mentions(sentence.words, sentence.opinions, vague), []
    for mention in mentions if frequent else ():
        starts = (start for start, key in endings(sentence.words, mention) if key in frequent)
        if (start := next(starts, None)) is not None:
            found.append(mention._replace(start=start))
    return found or [mention for mention in mentions if mention.opinions]


def count_aspects(
    docs: Iterable[Doc], vague: frozenset[str], min_share: float, name: str
) -> list[str]:
    """Return the aspects that are in this share of the Docs' sentences, commonest first."""
    counts: Counter[str] = Counter()
    with_opinion: Counter[str] = Counter()
    n = 0
    for sentence in (s for group in batches(docs, 256) for s in read_sentences(group, name)):
        n += 1
        for mention in find_mentions(sentence.words, sentence.opinions, vague):
            _, key = next(endings(sentence.words, mention))
            counts[key] += 1
            with_opinion[key] += bool(mention.opinions)
    return frequent_aspects(counts, with_opinion, max(2, min_share * n))


def _opinion(span: Span, value: float, weight: float, places: list[int]) -> Opinion:
    return Opinion(bisect_left(places, span.start), bisect_left(places, span.end), value, weight)


def _needs(name: str, what: str, pipe: str) -> ClassicError:
    return ClassicError(
        f"{name} needs {what}, unless it is trained on labelled aspects. Add a pipe that sets it: "
        f"nlp.add_pipe({pipe!r}, before={name!r})."
    )
