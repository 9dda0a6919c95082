"""Aspects by the rules of opinions.py, on Docs that have their tags and their sentiment."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np
from spacy.parts_of_speech import NAMES, NOUN, PROPN, X
from spacy.tokens import Doc, Span

from ..core.batch import Batch, batches
from ..errors import ClassicError
from ..features import spelling
from ..features._features import Index
from ..sentiment import get_sentiment, has_sentiment
from .english import GRAMMAR
from .opinions import (
    MIN_WEIGHT,
    AspectMention,
    Opinion,
    attach,
    endings,
    find_mentions,
    frequent_aspects,
)
from .targets import TaggedWord

# The entities that are no aspects
TIMES, NAMES_OF_OTHERS = ("DATE", "TIME"), ("ORG", "GPE")
_MAY_JUDGE = GRAMMAR.negators | GRAMMAR.scales.keys()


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
    batch = Batch(parts, ["POS", "LEMMA", "HEAD", "DEP", "ENT_TYPE", "IDX", "LENGTH"])
    sentences, lang = batch.texts().sentences, parts[0].doc.lang_
    tags, types, strings = (
        sentences.columns["POS"],
        sentences.columns["ENT_TYPE"],
        parts[0].vocab.strings,
    )
    is_time, is_name = (
        np.isin(types, np.array([strings[t] for t in own], np.uint64))
        for own in (TIMES, NAMES_OF_OTHERS)
    )
    pos = np.where(
        is_time & ((tags == NOUN) | (tags == PROPN)) | is_name & (tags == PROPN), X, tags
    ).tolist()
    deps = sentences.columns["DEP"].tolist()
    lemmas, edges = sentences.columns["LEMMA"], batch.words.searchsorted(batch.doc_offsets).tolist()
    numbers, firsts = Index().extend(forms := np.where(lemmas, lemmas, sentences.words))
    spelled = [
        spelling.lower(spelling.plain(form), lang) for form in sentences.spell(forms[firsts])
    ]
    keys, cuts = list(map(spelled.__getitem__, numbers.tolist())), sentences.offsets.tolist()
    plain = {dep: strings[dep].partition(":")[0] for dep in set(deps)}
    relations = list(map(plain.__getitem__, deps))
    starts, sizes = sentences.offsets[:-1], np.diff(sentences.offsets)
    heads = np.arange(len(pos)) - starts.repeat(sizes) + sentences.columns["HEAD"]
    heads = np.minimum(np.maximum(heads, 0), (sizes - 1).repeat(sizes)).tolist()
    opens, closes = (edge.tolist() for edge in batch.characters(batch.words, batch.words + 1))
    for part, at, (first, last) in zip(parts, batch.doc_offsets, pairwise(edges), strict=False):
        if first == last:
            continue
        if not any(pos[first:last]):
            raise _needs(name, "POS on the tokens", "classic_crf_tagger")
        if not has_sentiment(part.doc):
            raise _needs(name, "the Doc's sentiment", "classic_sentiment")
        terms, shift = get_sentiment(part).rows, getattr(part, "start", 0) - at
        # A term covers all the words that it touches.
        begins = [bisect_right(closes, row[0], first, last) for row in terms]
        for start, end in pairwise(cuts[bisect_left(cuts, first) : bisect_left(cuts, last) + 1]):
            inside = range(bisect_left(begins, start), bisect_left(begins, end))
            is_plain = opinionated and all(abs(terms[i][3]) < MIN_WEIGHT for i in inside)
            if is_plain and _MAY_JUDGE.isdisjoint(keys[start:end]):
                continue
            opinions = [
                Opinion(
                    begins[i] - start, bisect_left(opens, stop, start, end) - start, value, weight
                )
                for i in inside
                for _, stop, value, weight, _ in [terms[i]]
            ]
            arcs = heads[start:end] if all(deps[start:end]) else repeat(None)
            rows = zip(
                keys[start:end],
                map(NAMES.get, pos[start:end]),
                arcs,
                relations[start:end],
                strict=False,
            )
            words = list(map(tuple.__new__, repeat(TaggedWord), rows))  # with no call of Python
            places = (batch.words[start:end] + shift).tolist()
            yield OpinionSentence(part.doc, places, words, opinions)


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


def _needs(name: str, what: str, pipe: str) -> ClassicError:
    return ClassicError(
        f"{name} needs {what}, unless it is trained on labelled aspects. Add a pipe that sets it: "
        f"nlp.add_pipe({pipe!r}, before={name!r})."
    )
