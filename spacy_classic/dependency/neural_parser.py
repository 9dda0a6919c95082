"""The component of the neural parser."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger
from thinc.api import Model

from ..core.batch import Batch
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.schema import Rule
from ..io.storage import State
from ..layers import GoldBatch, NeuralComponent, Words, gold_words
from ..layers.arrays import run_size
from ..tagging import tag_scheme, training_inputs
from . import network
from ._search import Search
from .arcs import NO_RELATION, ROOT
from .component import Parser, ParserModel, ParserModelState, _kept
from .crossing import LIFTED, projectivize_as
from .features import is_plain, with_fields
from .gold import ATTRIBUTES, batch_trees, training_trees
from .network import StateScorer
from .noun_chunks import give_rules
from .systems import LEFT, RIGHT, Arcs
from .transitions import SPREAD, Parses, check_beam, explored, fit_transitions, join_parses

TAGS = ["TAG", "POS", "MORPH"]
NOT_RELATIONS = (ROOT, ROOT.lower(), NO_RELATION)  # labels that need no action
RUN_WORDS = 2000  # a word takes several kilobytes of the network's table


class NeuralParserState(ParserModelState):
    """`columns` are the tags that the network embeds."""

    columns: Annotated[
        list[str], Rule(lambda state: set(state["columns"]) <= set(TAGS), "has others than tags")
    ]


class NeuralParserModel(ParserModel):
    """The actions that go with a network, and the tags that it embeds."""

    state: NeuralParserState

    def __init__(self, state: NeuralParserState) -> None:
        super().__init__(state)
        self.columns = state["columns"]

    def inputs(self, sentences: Sentences) -> Sentences:
        """Return the sentences with just the columns that the network embeds."""
        columns = {name: sentences.columns[name] for name in self.columns}
        return with_fields(replace(sentences, columns=columns))


class NeuralDependencyParser(NeuralComponent, Parser):
    """The component `classic_neural_dep_parser`, whose transitions are scored by a network."""

    factory = "classic_neural_dep_parser"
    model_class = NeuralParserModel
    architectures = ("BiLSTMParser", "ChenManningParser", "Tok2VecParser")
    network_name = "parser"
    temperature = 3.0

    def __init__(
        self,
        lang: str,
        name: str,
        model: Model,
        *,
        beam: int,
        **settings: Any,
    ) -> None:
        super().__init__(lang, name, model, **settings)
        check_beam(beam)
        self.beam = beam
        self._jackknifed: dict[bytes, ndarray] = {}  # the tags of the training sentences
        self._watches_crossings = False  # whether to warn of a lifted arc that has no label

    @property
    def label_data(self) -> list[str]:
        """The relations, and the marked ones by which lifted arcs are put back."""
        return list(self._model.names if self._model else self._added_labels)

    def predict(self, docs: Sequence[Doc]) -> dict[str, ndarray]:
        """Return HEAD and DEP for all the tokens, and any tags that it had to give them."""
        model = self.get_model()
        is_untagged = model.tagger and not all(
            doc.has_annotation(name, require_complete=True)
            for doc in docs
            for name in model.columns
        )
        # Reading a Doc tags it, and mends the sentences of a partial tree.
        copies = [doc.copy() if is_untagged or _is_partly_parsed(doc) else doc for doc in docs]
        batch, sentences, given = self._read(copies, model, constrained=not self.overwrite)
        parses = self.parse(model, batch, sentences, given, self.beam)
        parsed = _kept(given, parses.trees[0], sentences)
        heads, deps = self._columns(batch, model, parsed, constrained=not self.overwrite)
        tags = Batch(copies, TAGS).tokens if is_untagged else {}
        return {name: tags[name] for name in TAGS if tags} | {"HEAD": heads, "DEP": deps}

    def set_annotations(self, docs: Sequence[Doc], predictions: dict[str, ndarray]) -> None:
        batch = Batch(docs)
        self.check_predicted(len(predictions["HEAD"]), len(batch.is_space))
        batch.write(**predictions)
        for doc in docs:
            give_rules(doc)

    def annotate(self, docs: Sequence[Doc], model: ParserModel) -> None:
        if model.tagger:  # so that `predict` needs no copies
            self.tagged(docs, model)
        super().annotate(docs, model)

    def train(self, data: TrainingData) -> None:
        if (
            self.is_streamed
            and self._added_labels
            and not any(self.has_gold(eg.y) for eg in data.sample)
        ):
            gold, relations = data.gold([]), list[str]()
            arcs = Arcs.unknown(len(gold.words))
        else:
            gold, arcs, relations = training_trees(data)
        if self.reads_docs:
            tags, tagger = {}, None
        elif self.is_streamed:
            tags, tagger = self._streamed_tags(data), None
        else:
            tags, tagger = training_inputs(data, TAGS, self.lang)
        gold = replace(gold, columns={name: ids for name, ids in tags.items() if ids.any()})
        columns = [
            name for name in gold.columns if name != "MORPH" or not is_plain(with_fields(gold))
        ]
        state: Any = self._transitions(arcs, relations, gold.offsets) | {
            "lang": self.lang,
            "columns": columns,
            "tag_scheme": tag_scheme(data, tags.get("TAG"), tagger),
            "tagger": tagger and tagger.to_bytes(),
        }
        model = NeuralParserModel(state)
        network.size_table(self.model, model)
        self.start_network(data, model.inputs(gold), np.zeros((0, len(model.actions))))
        self._model, self._jackknifed = model, {}
        has_marks = any(LIFTED in label for label in self._added_labels)
        self._watches_crossings = self.is_streamed and not has_marks
        if columns:
            table = np.column_stack([gold.columns[name] for name in columns])
            self._jackknifed = {key: table[place] for key, place in _keys(gold)}

    def _transitions(self, arcs: Arcs, relations: list[str], offsets: ndarray) -> State:
        """An added relation may point either way, and so may any of a stream."""
        added = [label for label in self._added_labels if label not in NOT_RELATIONS]
        plain = list(dict.fromkeys([*relations, *(label.partition(LIFTED)[0] for label in added)]))
        state, _ = fit_transitions(self.model.attrs["system"], arcs, plain or ["dep"], offsets)
        names = list(dict.fromkeys([*state["relations"], *added]))
        free = range(len(names)) if self.is_streamed else list(map(names.index, added))
        actions = [*state["actions"].tolist(), *([move, i] for move in (LEFT, RIGHT) for i in free)]
        return {**state, "relations": names, "actions": np.unique(actions, axis=0).astype(np.int32)}

    def _streamed_tags(self, data: TrainingData) -> dict[str, ndarray]:
        """A stream cannot be jackknifed or fit a tagger, so its gold tags are learned."""
        if not (supplied := [name for name in TAGS if data.supplies(name)]):
            logger.warning(
                "%s will read no tags: it streams, and no tagger is before it.", self.name
            )
        return data.gold(supplied).columns

    def learn(self, examples: list[Example], model: NeuralParserModel) -> float:
        if not (self.reads_docs or any(self.has_gold(eg.reference) for eg in examples)):
            return 0.0
        return super().learn(examples, model)

    def read_gold(self, examples: list[Example]) -> GoldBatch:
        model = self.get_model()
        if not self.reads_docs:
            examples = [eg for eg in examples if self.has_gold(eg.reference)] or examples
        batch = Batch([example.reference for example in examples], [*ATTRIBUTES, *model.columns])
        self.refuse_new_labels(batch, "DEP", [*NOT_RELATIONS, *model.relations])
        sentences, trees = batch_trees(batch, model.relations)
        gold = projectivize_as(trees, model.names, sentences.offsets)
        if (
            self._watches_crossings
            and ((gold.heads != trees.heads) & (gold.relations == trees.relations)).any()
        ):
            self._watches_crossings = False
            logger.warning(
                "%s has no label for some crossing arcs of the stream, and learns them lifted. "
                "`spacy init labels` finds those labels, with max_epochs = 0.",
                self.name,
            )
        if self.reads_docs:
            batch = Batch([example.predicted for example in examples])
            sentences, gold = _on_input_words(batch, gold_words(examples), sentences.offsets, gold)
        elif model.columns:
            sentences = self._as_tagged(sentences, model.columns)
        return GoldBatch(examples, Words(batch.docs, batch.words, model.inputs(sentences)), gold)

    def get_loss(
        self, examples: Iterable[Example], scores: StateScorer
    ) -> tuple[float, StateScorer]:
        """The loss is that of the states on one walk through each sentence, which may explore."""
        model, gold = (
            self.get_model(),
            self.gold_for(examples, network.count_words(self.model, scores)),
        )
        arguments = model.arguments(gold.words.sentences.offsets, gold.targets)
        search = Search(network.machine(self.model, scores, arguments), 1, SPREAD)
        explore = explored(model.system, self.model.attrs["explore"])
        seed = int(np.random.randint(2**31))  # noqa: NPY002
        states = network.VisitedStates(*search.walk(explore, seed))
        return network.action_loss(self.model.ops, scores, states)

    def parse(
        self,
        model: NeuralParserModel,
        batch: Batch,
        sentences: Sentences,
        given: Arcs,
        beam: int,
        k: int = 1,
        spread: float = SPREAD,
    ) -> Parses:
        parts = [Parses([Arcs.unknown(0)] * k, np.zeros((k, 0)), np.zeros((k, 0), np.int32))]
        n_words = run_size(self.model.ops, RUN_WORDS)
        for scorer, run, place in self.run_network(batch, model.inputs(sentences), n_words):
            heads = given.heads[place]
            preset = Arcs(np.where(heads < 0, -1, heads - place.start), given.relations[place])
            machine = network.machine(self.model, scorer, model.arguments(run.offsets, preset))
            parts.append(model.search(machine, run.offsets, preset, beam, k, spread))
        return join_parses(parts)

    def restore(self, state: State) -> None:
        self._jackknifed, self._watches_crossings = {}, False
        super().restore(state)

    def check_network(self, model: NeuralParserModel) -> None:
        super().check_network(model)
        network.check_network(self.model, model)

    def _as_tagged(self, gold: Sentences, columns: Sequence[str]) -> Sentences:
        """Give the sentences that `initialize` saw the tags it found. Others keep the gold ones."""
        table = np.column_stack([gold.columns[name] for name in columns])
        for key, place in _keys(gold):
            if key in self._jackknifed:
                table[place] = self._jackknifed[key]
            elif not table[place].any():
                raise ClassicError(
                    f"Cannot update {self.name}: it reads tags, and the gold sentence that "
                    f"starts {' '.join(gold.spell(gold.words[place][:4]))!r} has none."
                )
        return gold.with_columns(**dict(zip(columns, table.T, strict=True)))


def _is_partly_parsed(doc: Doc) -> bool:
    return doc.has_annotation("DEP") != doc.has_annotation("DEP", require_complete=True)


def _keys(sentences: Sentences) -> list[tuple[bytes, slice]]:
    places = (slice(start, end) for start, end in pairwise(sentences.offsets.tolist()))
    return [(sentences.words[place].tobytes(), place) for place in places]


def _on_input_words(
    batch: Batch, matches: ndarray, offsets: ndarray, gold: Arcs
) -> tuple[Sentences, Arcs]:
    """Carry the sentences and arcs over. `matches` has each input word's gold word, or -1."""
    found = np.full(len(gold.heads) + 1, -1)
    found[matches[matches >= 0]] = np.flatnonzero(matches >= 0)
    heads = found[np.append(gold.heads, [-1])[matches]]
    relations = np.where(heads < 0, -1, np.append(gold.relations, [-1])[matches])
    sentence = np.maximum.accumulate(offsets.searchsorted(matches, side="right"))
    starts = (np.diff(sentence, prepend=-1) > 0) | (np.diff(batch.doc_of_word, prepend=-1) > 0)
    return batch.sentences(starts), Arcs(heads, relations)
