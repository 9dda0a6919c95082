"""The coreference component, which writes `doc.spans["coref"]`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypedDict
from zlib import crc32

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model as Network
from thinc.types import Ragged

from ..core.batch import Batch, batches
from ..core.model import Model
from ..core.training import TrainingData, join_texts
from ..core.updates import find_caller
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..features.texts import Texts
from ..io.schema import Rule
from ..io.storage import State
from ..layers import GoldBatch, NeuralComponent, Words
from ..layers.arrays import run_size
from ..layers.embed import knowledge_of, share_knowledge
from ..layers.gold import input_tokens
from . import metrics, resolver
from .losses import coref_loss
from .mentions import Mentions, describe, joined
from .network import CorefGradient, add_missing_features
from .reading import ATTRIBUTES, embedded, marked, read_texts
from .resolver import KeptMentions
from .store import GROUP, get_mentions, set_mentions
from .words import FactReader, Facts
from .writing import Resolution, resolutions

RUN_WORDS = 4000
UNNAMED = 6  # one training text in so many loses its entities, since a pipeline may have none


class CorefState(TypedDict):
    """`conventions` says of each annotation scheme that was learned whether it has singletons."""

    conventions: Annotated[list[bool], Rule(lambda state: state["conventions"], "is empty")]


class CorefModel(Model):
    """What coreference has learned beside its network."""

    state: CorefState


class Coreference(NeuralComponent):
    """The component `classic_coref`, which finds mentions and links them into clusters."""

    factory = "classic_coref"
    model_class = CorefModel
    architectures = ("MentionRanker", "MentionPair", "EntityRanker", "EndToEndCoref")
    network_name = "coref"
    label_data = None

    def __init__(
        self,
        lang: str,
        name: str,
        model: Network,
        *,
        singletons: bool | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(lang, name, model, **settings)
        self.singletons = singletons
        self._inputs: dict[bytes, Texts] = {}  # the training Docs as the pipeline annotates them
        self._reader: FactReader | None = None

    @property
    def is_parsed(self) -> bool:
        """Whether the candidate mentions come from a parse."""
        return self.model.attrs["kind"] != "end_to_end"

    def predict(self, docs: Sequence[Doc]) -> list[Resolution | None]:
        """Return each Doc's mentions, or None for one that keeps the clusters that it has."""
        is_open = [self.overwrite or not _is_resolved(doc) for doc in docs]
        unresolved = [doc for doc, resolves in zip(docs, is_open, strict=True) if resolves]
        found = iter(self._resolve(unresolved) if unresolved else ())
        return [next(found) if resolves else None for resolves in is_open]

    def set_annotations(self, docs: Sequence[Doc], predictions: list[Resolution | None]) -> None:
        self.check_predicted(len(predictions), len(docs))
        for doc, resolution in zip(docs, predictions, strict=True):
            if resolution:
                set_mentions(doc, resolution.mentions, antecedents=resolution.antecedents)

    def add_label(self, label: str) -> int:
        """Refuse any label, since clusters are only numbered."""
        raise ClassicError(f"{self.name} takes no labels: it numbers the clusters of each Doc.")

    def train(self, data: TrainingData) -> None:
        golds = [example.reference for example in data.examples()]
        if not any(len(doc.spans.get(GROUP, ())) > 1 for doc in golds):
            raise data.lacks("coreference")
        inputs = dict(zip(map(_key, golds), self._pipeline_inputs(data, golds), strict=True))
        texts, conventions = join_texts(list(inputs.values())), sorted(_conventions(golds))
        flags = np.resize(conventions, len(texts))
        self.start_network(data, embedded(texts, FactReader(None).read(texts), flags))
        self._model = CorefModel({"settings": self.saved_settings(), "conventions": conventions})
        self._inputs, self._reader = inputs, None

    def learn(self, examples: list[Example], model: CorefModel) -> float:
        """Learn from a bounded number of words at a time. A tok2vec must see the whole batch."""
        given, examples = examples, [eg for eg in examples if GROUP in eg.reference.spans]
        golds, loss, start = [eg.reference for eg in examples], 0.0, 0
        if self.is_streamed:
            model.state["conventions"] = sorted({*model.state["conventions"], *_conventions(golds)})
        if self.reads_docs:
            return super().learn(given, model) if golds else self.pass_over(given)
        for docs in batches(golds, len(golds)):
            loss += super().learn(examples[start : start + len(docs)], model)
            start += len(docs)
        return loss

    def read_gold(self, examples: list[Example]) -> GoldBatch:
        given, examples = examples, [eg for eg in examples if GROUP in eg.reference.spans]
        if not examples:
            raise ClassicError(f"The examples have no coreference for {self.name} to learn from.")
        docs = [example.reference for example in examples]
        batch, texts = Batch(docs), join_texts(list(map(self._input, examples)))
        facts, flags = self._facts(texts), np.array(list(map(_has_singletons, docs)))
        is_named = np.array([crc32(_key(doc)) % UNNAMED > 0 for doc in docs])[facts.text]
        facts = facts._replace(entity=facts.entity * is_named, iob=facts.iob * is_named)
        words = Words(docs, batch.words, embedded(texts, facts, flags))
        if self.reads_docs:
            places = input_tokens(given, [GROUP in eg.reference.spans for eg in given])
            words = words._replace(parts=[eg.predicted for eg in given], places=places)
        return GoldBatch(examples, words, (facts, marked(batch, facts, [True] * len(docs))))

    def get_loss(self, examples: Iterable[Example], scores: Ragged) -> tuple[float, CorefGradient]:
        """The network's output is the words' vectors, from which spans and pairs are scored."""
        facts, gold = self.gold_for(examples, len(scores.data)).targets
        return coref_loss(self.model, facts, scores, gold)

    def whole_state(self, model: CorefModel) -> State:
        share_knowledge(self.model, False)
        return super().whole_state(model)

    def migrate_network(self) -> None:
        add_missing_features(self.model)

    def restore(self, state: State) -> None:
        self._inputs, self._reader = {}, None
        super().restore(state)

    def _pipeline_inputs(self, data: TrainingData, golds: list[Doc]) -> list[Texts]:
        """The gold words with the pipeline's parse, or with the gold one if it makes none."""
        docs: Iterable[Doc] = golds
        if self.is_parsed and data.supplies("DEP"):
            docs = (doc for batch in data.input_batches([], before=self.name) for doc in batch.docs)
        pairs = zip(docs, golds, strict=True)
        return [self._texts(Batch([doc], ATTRIBUTES), [gold]) for doc, gold in pairs]

    def _input(self, example: Example) -> Texts:
        """An example of a stream is parsed as it comes. Any other new one has its gold parse."""
        if texts := self._inputs.get(_key(example.reference)):
            return texts
        if self.is_streamed:
            data = TrainingData(lambda: [example], find_caller().nlp, self.name, is_update=True)
            return self._pipeline_inputs(data, [example.reference])[0]
        return self._texts(Batch([example.reference], ATTRIBUTES))

    def _resolve(self, docs: list[Doc]) -> list[Resolution]:
        """If a Doc has spans without labels, they are its mentions."""
        conventions = self.get_model().state["conventions"]
        singletons = conventions[0] if self.singletons is None else self.singletons
        flags = np.full(len(docs), singletons if singletons in conventions else conventions[0])
        is_given = [GROUP in doc.spans and not self.overwrite for doc in docs]
        batch, is_fixed = Batch(docs, ATTRIBUTES), np.array(is_given)
        texts = self._texts(batch)
        facts = self._facts(texts)
        found = resolver.candidates(self.model, facts)
        found = found.select(~is_fixed[facts.text[found.firsts]])
        if any(is_given):
            found = joined(marked(batch, facts, is_given).mentions, found)
        kept = self._filter(batch, embedded(texts, facts, flags), facts, found, is_fixed)
        return resolutions(batch, resolver.resolve(self.model, facts, kept), is_fixed, singletons)

    def _texts(self, batch: Batch, speaking: Sequence[Doc] | None = None) -> Texts:
        if self.is_parsed:
            self.require(batch, ("POS", "DEP"))
        return read_texts(batch, self.is_parsed, speaking)

    def _facts(self, texts: Texts) -> Facts:
        self._reader = self._reader or FactReader(knowledge_of(self.model))
        return self._reader.read(texts)

    def _filter(
        self,
        batch: Batch,
        sentences: Sentences,
        facts: Facts,
        found: Mentions,
        is_fixed: np.ndarray,
    ) -> KeptMentions:
        """Find the mentions among the candidates, a run of sentences at a time."""
        ops, categories = self.model.ops, describe(facts, found).categories()
        is_given = is_fixed[facts.text[found.firsts]]
        chosen, logits, vectors = [np.zeros(0, int)], [np.zeros(0)], list[Any]()
        for run, place in self.runs(batch, sentences, run_size(ops, RUN_WORDS)):
            inside = np.arange(*found.firsts.searchsorted([place.start, place.stop]))
            if not len(inside):
                continue
            words = self.model.predict(Words(batch.docs, batch.words[place], run)).data
            spans = found.select(inside).within(place)
            kept, kept_logits, kept_vectors = resolver.keep_mentions(
                self.model, facts.within(place), words, spans, categories[inside], is_given[inside]
            )
            chosen.append(inside[kept])
            logits.append(kept_logits)
            if len(kept):
                vectors.append(kept_vectors)
        mentions = found.select(np.concatenate(chosen))
        return KeptMentions(
            mentions, np.concatenate(logits), ops.xp.vstack(vectors) if vectors else None
        )


def _is_resolved(doc: Doc) -> bool:
    return GROUP in doc.spans and all(label for *_, label in get_mentions(doc))


def _key(doc: Doc) -> bytes:
    return doc.to_array("ORTH").tobytes()


def _conventions(golds: Iterable[Doc]) -> set[bool]:
    return {_has_singletons(doc) for doc in golds if doc.spans.get(GROUP)}


def _has_singletons(doc: Doc) -> bool:
    if doc.spans[GROUP].attrs.get("partial"):
        return False
    return metrics.has_singletons(Counter(span.label for span in doc.spans[GROUP]).values())
