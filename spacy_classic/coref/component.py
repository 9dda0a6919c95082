"""The coreference component, which writes `doc.spans["coref"]`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc
from spacy.training import Example

from ..core.batch import Batch, batches
from ..core.model import Model
from ..core.training import TrainingData, join_texts
from ..errors import plain_in_spacy_command
from ..features.texts import Texts
from ..io import checks
from ..io.storage import State
from ..layers import NeuralComponent
from ..layers.embed import knowledge_of, share_knowledge
from ..layers.rows import Words, run_size
from . import metrics, network, resolver
from .mentions import Mentions, describe, joined
from .reading import ATTRIBUTES, embedded, entities, marked, read_texts
from .store import GROUP, get_mentions
from .words import Facts, Reader
from .writing import write

RUN_WORDS = 4000


class Coreference(NeuralComponent):
    factory = "classic_coref"
    model_class = Model
    architectures = ("MentionRanker", "MentionPair", "EntityRanker", "EndToEndCoref")
    network_name = "coref"

    def __init__(self, *args: Any, singletons: bool | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.singletons = singletons
        self._inputs: dict[bytes, Texts] = {}  # the training Docs as the pipeline annotates them
        self._reader: Reader | None = None

    @property
    def is_parsed(self) -> bool:
        return self.model.attrs["kind"] != "end_to_end"

    def whole_state(self, model: Model) -> State:
        share_knowledge(self.model, False)
        return super().whole_state(model)

    def restore(self, state: State) -> None:
        self._inputs, self._reader = {}, None
        if state:
            checks.types(state, conventions=list[bool])
            checks.fits(state["conventions"], "conventions", "network")
        super().restore(state)

    def train(self, data: TrainingData) -> None:
        golds = [example.reference for example in data.examples()]
        if not any(len(doc.spans.get(GROUP, ())) > 1 for doc in golds):
            raise data.lacks("coreference")
        is_supplied = self.is_parsed and data.supplies("DEP")
        annotated = (
            data.input_batches([], before=self.name) if is_supplied else data.gold_batches([])
        )
        docs = (doc for batch in annotated for doc in batch.docs)
        inputs = {
            _key(gold): self._texts(Batch([doc], ATTRIBUTES), [gold])
            for doc, gold in zip(docs, golds, strict=True)
        }
        texts = join_texts(list(inputs.values()))
        conventions = sorted({_has_singletons(doc) for doc in golds if doc.spans.get(GROUP)})
        flags = np.resize(conventions, len(texts))
        self.start_network(data, embedded(texts, Reader(None).read(texts), flags), None)
        self._model = Model({"settings": self.model.attrs["settings"], "conventions": conventions})
        self._inputs, self._reader = inputs, None

    def learn(self, examples: list[Example], model: Model) -> float:
        golds, loss = [eg.reference for eg in examples if GROUP in eg.reference.spans], 0.0
        for docs in batches(golds, len(golds)):
            with plain_in_spacy_command():
                parts = [
                    self._inputs.get(_key(doc)) or self._texts(Batch([doc], ATTRIBUTES))
                    for doc in docs
                ]
            batch, texts = Batch(docs), join_texts(parts)
            facts, flags = self._facts(texts), np.array(list(map(_has_singletons, docs)))
            words = Words(docs, batch.words, embedded(texts, facts, flags))
            rows, backprop = self.model.get_ref("encoder").begin_update(words)
            own, gradient = resolver.learn(
                self.model, facts, rows.data, marked(batch, facts, [True] * len(docs))
            )
            backprop(gradient)
            loss += own
        return loss

    def annotate(self, docs: Sequence[Doc], model: Model) -> None:
        """A Doc keeps its clusters. If its spans have no labels, they are its mentions."""
        docs = [doc for doc in docs if self.overwrite or not _is_resolved(doc)]
        if not docs:
            return
        is_given = [GROUP in doc.spans and not self.overwrite for doc in docs]
        conventions = model.state["conventions"]
        singletons = conventions[0] if self.singletons is None else self.singletons
        batch = Batch(docs, ATTRIBUTES)
        texts = self._texts(batch)
        facts, flags = (
            self._facts(texts),
            np.full(len(docs), singletons if singletons in conventions else conventions[0]),
        )
        given, is_fixed = marked(batch, facts, is_given).mentions, np.array(is_given)
        found = joined(resolver.candidates(self.model, facts), entities(texts, facts))
        found = joined(given, found.select(~is_fixed[facts.text[found.firsts]]))
        kept = self._filter(batch, embedded(texts, facts, flags), facts, found, is_fixed)
        write(batch, resolver.resolve(self.model, facts, *kept), is_fixed, singletons)

    def _texts(self, batch: Batch, speaking: Sequence[Doc] | None = None) -> Texts:
        self.require(batch, ("POS", "DEP") * self.is_parsed)
        return read_texts(batch, self.is_parsed, speaking)

    def _facts(self, texts: Texts) -> Facts:
        self._reader = self._reader or Reader(knowledge_of(self.model))
        return self._reader.read(texts)

    def _filter(
        self, batch: Batch, sentences: Any, facts: Facts, found: Mentions, is_fixed: ndarray
    ) -> tuple[Mentions, ndarray, Any]:
        """The mentions among the candidates, with their logits and vectors, a run at a time."""
        ops, categories = self.model.ops, describe(facts, found).categories()
        chosen, logits, vectors = [np.zeros(0, int)], [np.zeros(0)], []
        for run, place in sentences.runs(run_size(ops, RUN_WORDS)):
            inside = np.arange(*found.firsts.searchsorted([place.start, place.stop]))
            if not len(inside):
                continue
            words = (
                self.model.get_ref("encoder")
                .predict(Words(batch.docs, batch.words[place], run))
                .data
            )
            own = Mentions(*(c[inside].clip(max=place.stop - 1) - place.start for c in found))
            scores = ops.to_numpy(
                network.score_spans(self.model, words, own, categories[inside], False)[0]
            )
            is_given = is_fixed[facts.text[found.firsts[inside]]]
            near = Facts(*(column[place] for column in facts))._replace(
                head=facts.head[place] - place.start
            )
            kept = np.union1d(
                resolver.filtered(near, own, np.where(is_given, -np.inf, scores)),
                np.flatnonzero(is_given),
            )
            chosen.append(inside[kept])
            logits.append(np.where(is_given, np.inf, scores)[kept])
            if len(kept):
                vectors.append(
                    network.mention_vectors(
                        self.model, words, own.select(kept), categories[inside[kept]], False
                    )[0]
                )
        return (
            found.select(np.concatenate(chosen)),
            np.concatenate(logits),
            ops.xp.vstack(vectors) if vectors else None,
        )


def _is_resolved(doc: Doc) -> bool:
    return GROUP in doc.spans and all(label for *_, label in get_mentions(doc))


def _key(doc: Doc) -> bytes:
    return doc.to_array("ORTH").tobytes()


def _has_singletons(doc: Doc) -> bool:
    if doc.spans[GROUP].attrs.get("partial"):
        return False
    return metrics.has_singletons(Counter(span.label for span in doc.spans[GROUP]).values())
