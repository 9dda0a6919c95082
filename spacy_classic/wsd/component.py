"""The base of the components that write `doc.spans["senses"]`."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from math import log
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.span_groups import with_stored
from ..core.training import TrainingData
from ..errors import ClassicError, plain_in_spacy_command
from ..features._features import Index
from ..features.texts import Texts
from ..io.storage import State
from ..lexical import BUNDLED, find_knowledge, load_wordnet
from .counting import SenseExamples, fit_lesk, untrained_lesk
from .inventory import InventoryState
from .lesk import Lesk, LeskMethod, LeskState
from .model import SenseModel, bundled_lesk
from .reading import ATTRIBUTES, read_gold, read_texts
from .sources import from_glossary, from_labels, from_wordnet
from .supervised import LeskSettings
from .targets import Candidates, Targets
from .view import GROUP, Sense, sense_rows

RUN = 4096  # targets that are scored at once
NEAR = 1000  # tokens on each side of one that is asked about

S = TypeVar("S", bound=LeskSettings)


class Disambiguator(Component[S, SenseModel]):
    """A pipe that gives each target its best sense. A subclass defines `fit`."""

    model_class = SenseModel
    learns_from = (GROUP,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: S,
        *,
        stop_words: Iterable[str] = (),
        glossary: str | None = None,
        encoding: str = "utf-8",
        wordnet: str | None = None,
        phrases: bool = True,
        method: str = "extended",
        prior: bool = True,
        examples: bool = True,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """A glossary is read when it is first needed, which is never if a saved one is loaded."""
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.method = LeskMethod(method, prior, examples)
        self.method.check()
        self.glossary, self.wordnet = (
            path and str(Path(path).absolute()) for path in (glossary, wordnet)
        )
        self.stop_words, self.encoding, self.phrases = sorted(stop_words), encoding, phrases

    def default_model(self) -> SenseModel | None:
        """With a glossary, it is Lesk until it is trained."""
        if self.glossary:
            return SenseModel({"lesk": self._untrained(self._glossary_state())})
        return super().default_model()

    def whole_state(self, model: SenseModel) -> State:
        lesk = model.lesk.state | {"knowledge": model.lesk.knowledge and model.lesk.knowledge.state}
        return {**model.state, "lesk": lesk}

    def fit_lesk(self, data: TrainingData) -> tuple[Lesk, SenseExamples]:
        """Return a Lesk that is fitted to the examples, and the examples as its senses.

        The inventory is the glossary, or WordNet if the labels are its keys, or the labels.
        """
        gold = read_gold(data)
        if self.glossary:
            inventory = self._glossary_state(gold.words())
        elif not gold.has_wordnet_keys:
            labels = gold.labels(self.lang)
            inventory = from_labels(labels, self.lang, self.stop_words, gold.words())
        elif self.wordnet:
            inventory = from_wordnet(load_wordnet(self.wordnet), self.stop_words)
        else:
            inventory = bundled_lesk().inventory.state
        start = Lesk(self._untrained(inventory))
        labelled = gold.labelled(start.inventory, self.name)
        return Lesk(fit_lesk(start, labelled)), labelled

    def annotate(self, docs: Sequence[Doc], model: SenseModel) -> None:
        inventory = model.lesk.inventory
        batch, texts, targets = self._read(docs, model.lesk)
        firsts, lasts = batch.words[targets.firsts], batch.words[targets.lasts]
        kept = [
            [] if self.overwrite or GROUP not in doc.spans else sense_rows(doc.spans[GROUP])
            for doc in docs
        ]
        starts = batch.tokens["IDX"].astype(np.int64)
        ends = starts + batch.tokens["LENGTH"].astype(np.int64)
        if any(kept):
            taken = np.append([0], np.cumsum(_covered(kept, starts, batch.doc_offsets)))
            free = taken[firsts] == taken[lasts + 1]
            targets, firsts, lasts = targets.select(free), firsts[free], lasts[free]
        senses, scores = self._best(model, texts, targets)
        which, firsts_of_each = Index().extend(senses.astype(np.uint64))
        names, glosses = inventory.keys(senses[firsts_of_each]), self._glosses(model.lesk, senses)
        keys, labels = list(map(names.__getitem__, which.tolist())), batch.chosen_ids(names, which)
        fields = (starts[firsts].tolist(), ends[lasts].tolist(), keys, scores.round(4).tolist())
        rows, groups = (
            zip(*fields, glosses, strict=True),
            batch.groups(GROUP, firsts, lasts + 1, labels),
        )
        for doc, old, group in zip(docs, kept, groups, strict=True):
            group.attrs["rows"] = list(islice(rows, len(group)))
            if self.wordnet:
                group.attrs["wordnet"] = self.wordnet
            if old:
                group.attrs["rows"] = sorted([*old, *group.attrs["rows"]], key=lambda row: row[0])
            doc.spans[GROUP] = with_stored(group) if old else group

    def rank(self, token: Token) -> list[Sense]:
        """Return all the senses of a token or its phrase, best first, with their overlaps."""
        model = self.get_model()
        lesk, (span, texts, target) = model.lesk, self.target_at(token, model.lesk)
        candidates = Candidates.of(target.entries, lesk.inventory)
        p = candidates.softmax(model.scores(texts, target, candidates, self.method)).tolist()
        keys = lesk.inventory.keys(candidates.senses)
        glosses = self._glosses(lesk, candidates.senses)
        shared = lesk.shared_words(texts, target, candidates, self.method)
        senses = [
            Sense(key, score, span, words, gloss, self.wordnet)
            for key, score, words, gloss in zip(keys, p, shared, glosses, strict=True)
        ]
        return [senses[i] for i in np.argsort(np.negative(p), kind="stable")]

    def nbest(self, token: Token, k: int) -> list[tuple[str, float]]:
        """Return the keys of a token's k likeliest senses, each with its log probability."""
        ranked = [(sense.key, log(sense.score)) for sense in self.rank(token) if sense.score]
        return ranked[: max(k, 0)]

    def marginals(self, sent: Sentence) -> list[dict[str, float]]:
        """Return for each token the probability of each of its senses, likeliest first."""
        model, span = self.get_model(), self.as_doc(sent)[:]
        result = [dict[str, float]() for _ in span]
        first = max(0, span.start - NEAR)
        batch, texts, targets = self._read([span.doc[first : span.end + NEAR]], model.lesk)
        starts, ends = (batch.words[edge] + first - span.start for edge in targets[:2])
        inside = (ends >= 0) & (starts < len(span))
        candidates = Candidates.of(targets.entries[inside], model.lesk.inventory)
        p = candidates.softmax(model.scores(texts, targets.select(inside), candidates, self.method))
        pairs = list(zip(model.lesk.inventory.keys(candidates.senses), p.tolist(), strict=True))
        for start, end, (i, j) in zip(
            starts[inside], ends[inside], pairwise(candidates.offsets), strict=True
        ):
            for t in range(max(start, 0), min(end + 1, len(span))):
                result[t] = dict(sorted(pairs[i:j], key=lambda pair: -pair[1]))
        return result

    def target_at(self, token: Token, lesk: Lesk) -> tuple[Span, Texts, Targets]:
        """Return the span of the target that has a token, the text around it, and that target.

        If the token is in no target, the span is the token and there are no targets.
        """
        if not isinstance(token, Token):
            raise ClassicError(f"{self.name} takes a Token here. For a phrase, pass its first.")
        first = max(0, token.i - NEAR)
        batch, texts, targets = self._read([token.doc[first : token.i + NEAR]], lesk)
        starts, ends = (batch.words[edge] + first for edge in targets[:2])
        found = np.flatnonzero((starts <= token.i) & (ends >= token.i))
        start, end = (int(starts[found[0]]), int(ends[found[0]])) if len(found) else (token.i,) * 2
        return token.doc[start : end + 1], texts, targets.select(found)

    def _glossary_state(self, more_words: Iterable[str] = ()) -> InventoryState:
        with plain_in_spacy_command():
            path = Path(str(self.glossary))
            return from_glossary(path, self.lang, self.encoding, self.stop_words, more_words)

    def _untrained(self, inventory: InventoryState) -> LeskState:
        if not (knowledge := find_knowledge(self.settings.knowledge, self.lang)):
            return untrained_lesk(inventory, None)
        is_bundled = self.settings.knowledge == BUNDLED
        return untrained_lesk(inventory, BUNDLED if is_bundled else {**knowledge.state})

    def _read(self, parts: Sequence[Doc | Span], lesk: Lesk) -> tuple[Batch, Texts, Targets]:
        batch = Batch(parts, [*ATTRIBUTES, "IDX", "LENGTH"])
        self.require(batch, ["POS", "LEMMA"] if lesk.inventory.is_wordnet else [])
        texts = read_texts(batch)
        return batch, texts, lesk.finder.find(texts, phrases=self.phrases)

    def _best(self, model: SenseModel, texts: Texts, targets: Targets) -> tuple[ndarray, ndarray]:
        """Each target's sense and its probability. Those with one sense are not scored."""
        offsets = model.lesk.inventory.offsets
        senses, p = offsets[targets.entries], np.ones(len(targets.entries))
        unsure = np.flatnonzero(offsets[targets.entries + 1] - senses > 1)
        for run in (unsure[i : i + RUN] for i in range(0, len(unsure), RUN)):
            near, shifted = _stretch(texts, targets.select(run))
            candidates = Candidates.of(shifted.entries, model.lesk.inventory)
            scores = model.scores(near, shifted, candidates, self.method)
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
    if (offsets := texts.sentences.offsets)[-1] <= NEAR:
        return texts, targets
    first = max(int(offsets.searchsorted(targets.firsts[0] - NEAR)) - 1, 0)
    last = min(int(offsets.searchsorted(targets.lasts[-1] + NEAR)), len(offsets) - 1)
    sentences, _ = texts.sentences.select(np.arange(first, last))
    start, end = offsets[first], offsets[last]
    near = Texts(sentences, texts.offsets.clip(start, end) - start)
    return near, Targets(targets.firsts - start, targets.lasts - start, targets.entries)


def _covered(rows: Sequence[list], starts: ndarray, doc_offsets: Sequence[int]) -> ndarray:
    """Which tokens start inside one of their Doc's rows."""
    result = np.zeros(len(starts), bool)
    for doc_rows, (i, j) in zip(rows, pairwise(doc_offsets), strict=True):
        edges = starts[i:j].searchsorted([row[:2] for row in doc_rows]) if doc_rows else ()
        for first, end in edges:
            result[i + first : i + end] = True
    return result
