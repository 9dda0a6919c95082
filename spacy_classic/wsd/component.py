"""The base of the components that write `doc.spans["senses"]`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..core.batch import Batch
from ..core.component import Component
from ..core.span_groups import ordered_spans
from ..errors import ClassicError, plain_in_spacy_command
from ..features.texts import Texts
from ..io.storage import State
from ..lexical import BUNDLED, find_knowledge
from .counting import untrained_lesk
from .lesk import Lesk, Method
from .reading import ATTRIBUTES, read_texts
from .sources import from_glossary
from .targets import Candidates, Targets
from .view import GROUP, Sense, sense_rows

RUN = 4096  # targets that are scored at once
NEAR = 1000  # tokens on each side of one that is asked about


class Disambiguator(Component[Any, Any]):
    """Its model has a `lesk`, which holds the inventory. A subclass defines `scores`."""

    learns_from = (GROUP,)
    method = Method()

    def __init__(
        self,
        *args: Any,
        stop_words: Iterable[str] = (),
        glossary: str | None = None,
        encoding: str = "utf-8",
        wordnet: str | None = None,
        phrases: bool = True,
        **kwargs: Any,
    ) -> None:
        """A glossary is read when it is first needed, which is never if a saved one is loaded."""
        super().__init__(*args, **kwargs)
        self.glossary, self.wordnet = (
            path and str(Path(path).absolute()) for path in (glossary, wordnet)
        )
        self.stop_words, self.encoding, self.phrases = sorted(stop_words), encoding, phrases

    def scores(self, model: Any, texts: Texts, targets: Targets, candidates: Candidates) -> ndarray:
        raise NotImplementedError

    def glossary_state(self, more_words: Iterable[str] = ()) -> State:
        with plain_in_spacy_command():
            path = Path(str(self.glossary))
            return from_glossary(path, self.lang, self.encoding, self.stop_words, more_words)

    def untrained(self, inventory: State) -> State:
        knowledge = find_knowledge(self.settings.knowledge, self.lang)
        saved = {**knowledge.state} if knowledge else None
        return untrained_lesk(
            inventory, BUNDLED if saved and self.settings.knowledge == BUNDLED else saved
        )

    def annotate(self, docs: Sequence[Doc], model: Any) -> None:
        inventory = model.lesk.inventory
        batch, texts, targets = self._read(docs, model.lesk)
        firsts, lasts = batch.words[targets.firsts], batch.words[targets.lasts]
        kept = [
            [] if self.overwrite or GROUP not in doc.spans else sense_rows(doc.spans[GROUP])
            for doc in docs
        ]
        starts, lengths = (
            batch.tokens["IDX"].astype(np.int64),
            batch.tokens["LENGTH"].astype(np.int64),
        )
        if any(kept):
            taken = np.append(0, np.cumsum(_covered(kept, starts, batch.doc_offsets)))
            free = taken[firsts] == taken[lasts + 1]
            targets, firsts, lasts = targets.select(free), firsts[free], lasts[free]
        senses, scores = self._best(model, texts, targets)
        distinct, which = np.unique(senses, return_inverse=True)
        names, glosses = inventory.keys(distinct), self._glosses(model.lesk, senses)
        keys, labels = list(map(names.__getitem__, which.tolist())), batch.string_ids(names)[which]
        fields = (
            starts[firsts].tolist(),
            (starts + lengths)[lasts].tolist(),
            keys,
            scores.round(4).tolist(),
        )
        rows, cuts = (
            list(zip(*fields, glosses, strict=True)),
            firsts.searchsorted(batch.doc_offsets),
        )
        shifts = np.repeat(batch.doc_offsets[:-1], np.diff(cuts))
        columns = [own.tolist() for own in (firsts - shifts, lasts + 1 - shifts, labels)]
        for doc, old, (i, j) in zip(docs, kept, pairwise(cuts.tolist()), strict=True):
            spans = list(map(Span, [doc] * (j - i), *(column[i:j] for column in columns)))
            attrs: dict[str, Any] = {
                "rows": sorted([*old, *rows[i:j]], key=lambda r: r[0]) if old else rows[i:j]
            }
            if old:
                spans += ordered_spans(doc, GROUP)
                spans.sort(key=lambda span: span.start)
            if self.wordnet:
                attrs["wordnet"] = self.wordnet
            doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs, spans=spans)

    def rank(self, token: Token) -> list[Sense]:
        """All the senses of a token or its phrase, best first, with their overlaps."""
        model = self.get_model()
        lesk, (span, texts, target) = model.lesk, self.target_at(token, model.lesk)
        candidates = Candidates.of(target.entries, lesk.inventory)
        p = candidates.softmax(self.scores(model, texts, target, candidates)).tolist()
        keys, glosses = (
            lesk.inventory.keys(candidates.senses),
            self._glosses(lesk, candidates.senses),
        )
        shared = lesk.shared_words(texts, target, candidates, self.method)
        senses = [
            Sense(key, own, span, words, gloss, self.wordnet)
            for key, own, words, gloss in zip(keys, p, shared, glosses, strict=True)
        ]
        return [senses[i] for i in np.argsort(np.negative(p), kind="stable")]

    def nbest(self, token: Token, k: int) -> list[tuple[str, float]]:
        return [(sense.key, log(sense.score)) for sense in self.rank(token) if sense.score][
            : max(k, 0)
        ]

    def marginals(self, sent: Doc | Span) -> list[dict[str, float]]:
        """For each token, the probability of each of its senses, likeliest first."""
        model, span, result = self.get_model(), sent[:], [dict[str, float]() for _ in sent]
        first = max(0, span.start - NEAR)
        batch, texts, targets = self._read([span.doc[first : span.end + NEAR]], model.lesk)
        starts, ends = (batch.words[own] + first - span.start for own in targets[:2])
        inside = (ends >= 0) & (starts < len(span))
        candidates = Candidates.of(targets.entries[inside], model.lesk.inventory)
        p = candidates.softmax(self.scores(model, texts, targets.select(inside), candidates))
        pairs = list(zip(model.lesk.inventory.keys(candidates.senses), p.tolist(), strict=True))
        for start, end, (i, j) in zip(
            starts[inside], ends[inside], pairwise(candidates.offsets), strict=True
        ):
            for t in range(max(start, 0), min(end + 1, len(span))):
                result[t] = dict(sorted(pairs[i:j], key=lambda pair: -pair[1]))
        return result

    def target_at(self, token: Token, lesk: Lesk) -> tuple[Span, Texts, Targets]:
        """The target that has a token, or none, in the text around it."""
        if not isinstance(token, Token):
            raise ClassicError(f"{self.name} takes a Token here. For a phrase, pass its first.")
        first = max(0, token.i - NEAR)
        batch, texts, targets = self._read([token.doc[first : token.i + NEAR]], lesk)
        starts, ends = (batch.words[own] + first for own in targets[:2])
        found = np.flatnonzero((starts <= token.i) & (ends >= token.i))
        start, end = (int(starts[found[0]]), int(ends[found[0]])) if len(found) else (token.i,) * 2
        return token.doc[start : end + 1], texts, targets.select(found)

    def _read(self, parts: Sequence[Doc | Span], lesk: Lesk) -> tuple[Batch, Texts, Targets]:
        batch = Batch(parts, [*ATTRIBUTES, "IDX", "LENGTH"])
        self.require(batch, ["POS", "LEMMA"] if lesk.inventory.is_wordnet else [])
        texts = read_texts(batch)
        return batch, texts, lesk.finder.find(texts, phrases=self.phrases)

    def _best(self, model: Any, texts: Texts, targets: Targets) -> tuple[ndarray, ndarray]:
        """Each target's sense and its probability. Those with one sense are not scored."""
        offsets = model.lesk.inventory.offsets
        senses, p = offsets[targets.entries], np.ones(len(targets.entries))
        unsure = np.flatnonzero(offsets[targets.entries + 1] - senses > 1)
        for run in (unsure[i : i + RUN] for i in range(0, len(unsure), RUN)):
            near, own = _stretch(texts, targets.select(run))
            candidates = Candidates.of(own.entries, model.lesk.inventory)
            scores = self.scores(model, near, own, candidates)
            best = candidates.best(scores)
            senses[run], p[run] = candidates.senses[best], candidates.softmax(scores)[best]
        return senses, p

    def _glosses(self, lesk: Lesk, senses: ndarray) -> list:
        state = lesk.inventory.state
        if lesk.inventory.is_wordnet:
            return [None] * len(senses)
        return [
            (state["definitions"][c], state["examples"][c]) for c in lesk.inventory.concepts[senses]
        ]


def _stretch(texts: Texts, targets: Targets) -> tuple[Texts, Targets]:
    """Just the sentences that are near some targets, so that a long Doc takes linear time."""
    offsets = texts.sentences.offsets
    first = max(int(offsets.searchsorted(targets.firsts[0] - NEAR)) - 1, 0)
    last = min(int(offsets.searchsorted(targets.lasts[-1] + NEAR)), len(offsets) - 1)
    sentences, _ = texts.sentences.select(np.arange(first, last))
    start, end = offsets[first], offsets[last]
    near = Texts(sentences, texts.offsets.clip(start, end) - start)
    return near, Targets(targets.firsts - start, targets.lasts - start, targets.entries)


def _covered(rows: Sequence[list], starts: ndarray, doc_offsets: Sequence[int]) -> ndarray:
    """Which tokens start inside one of their Doc's rows."""
    result = np.zeros(len(starts), bool)
    for own, (i, j) in zip(rows, pairwise(doc_offsets), strict=True):
        edges = starts[i:j].searchsorted([row[:2] for row in own]) if own else ()
        for first, end in edges:
            result[i + first : i + end] = True
    return result
