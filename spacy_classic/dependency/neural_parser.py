"""The component of the neural parser."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.training import Example
from thinc.api import Model

from ..core.batch import Batch
from ..core.pipe import Scorer
from ..core.training import TrainingData
from ..errors import ClassicError, plain_in_spacy_command
from ..features.sentences import Sentences
from ..io import checks
from ..io.storage import State
from ..layers import NeuralComponent, gold_words
from ..layers.rows import Words, run_size
from ..tagging import tag_scheme, training_inputs
from . import network
from ._search import Search
from .arcs import NO_RELATION, ROOT
from .component import Parser, ParserModel
from .crossing import projectivize_as
from .features import is_plain, with_fields
from .gold import ATTRIBUTES, batch_trees, training_trees
from .systems import Arcs
from .transitions import SPREAD, Parses, check_beam, explored, fit_transitions, join_parses

TAGS = ["TAG", "POS", "MORPH"]
RUN_WORDS = 2000  # a word takes several kilobytes of the network's table


class NeuralModel(ParserModel):
    def __init__(self, state: Any) -> None:
        super().__init__(state)
        checks.types(state, columns=list[str])
        self.columns = state["columns"]
        checks.fits(set(self.columns) <= set(TAGS), "columns", "tags")

    def inputs(self, sentences: Sentences) -> Sentences:
        """With just the columns that the network embeds."""
        columns = {name: sentences.columns[name] for name in self.columns}
        return with_fields(replace(sentences, columns=columns))


class NeuralDependencyParser(NeuralComponent, Parser):
    factory = "classic_neural_dep_parser"
    model_class = NeuralModel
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
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, model, overwrite=overwrite, scorer=scorer)
        check_beam(beam)
        self.beam = beam
        self._jackknifed: dict[bytes, ndarray] = {}  # the tags of the training sentences

    def train(self, data: TrainingData) -> None:
        gold, arcs, relations = training_trees(data)
        state, _ = fit_transitions(self.model.attrs["system"], arcs, relations, gold.offsets)
        tags, tagger = training_inputs(data, [] if self.reads_docs else TAGS, self.lang)
        gold = replace(gold, columns={name: own for name, own in tags.items() if own.any()})
        columns = [
            name for name in gold.columns if name != "MORPH" or not is_plain(with_fields(gold))
        ]
        model = NeuralModel(
            state
            | {
                "lang": self.lang,
                "columns": columns,
                "tag_scheme": tag_scheme(data, tags.get("TAG"), tagger),
                "tagger": tagger and tagger.to_bytes(),
            }
        )
        self.start_network(data, model.inputs(gold), model)
        self._model, self._jackknifed = model, {}
        if columns:
            table = np.column_stack([gold.columns[name] for name in columns])
            self._jackknifed = {key: table[place] for key, place in _keys(gold)}

    def learn(self, examples: list[Example], model: NeuralModel) -> float:
        if not self.reads_docs and not (examples := [e for e in examples if self.has_gold(e.y)]):
            return 0.0
        batch = Batch([example.reference for example in examples], [*ATTRIBUTES, *model.columns])
        self.refuse_new_labels(batch, "DEP", [ROOT, ROOT.lower(), NO_RELATION, *model.relations])
        sentences, gold = batch_trees(batch, model.relations)
        gold = projectivize_as(gold, model.names, sentences.offsets)
        if self.reads_docs:
            batch = Batch([example.predicted for example in examples])
            sentences, gold = _on_input_words(batch, gold_words(examples), sentences.offsets, gold)
        elif model.columns:
            sentences = self._as_tagged(sentences, model.columns)
        words = Words(batch.docs, batch.words, model.inputs(sentences))
        table, backprop = self.model.begin_update(words)
        machine = network.machine(self.model, table, model.arguments(sentences.offsets, gold))
        explore = explored(model.system, self.model.attrs["explore"])
        seed = int(np.random.randint(2**31))  # noqa: NPY002
        states = network.States(table, *Search(machine, 1, SPREAD).walk(explore, seed))
        loss, backprop_loss = self.model.get_ref("scorer").begin_update(states)
        backprop(backprop_loss(1.0))
        return loss

    def parse(
        self,
        model: NeuralModel,
        batch: Batch,
        sentences: Sentences,
        given: Arcs,
        beam: int,
        k: int = 1,
        spread: float = SPREAD,
    ) -> Parses:
        parts = [Parses([Arcs.unknown(0)] * k, np.zeros((k, 0)), np.zeros((k, 0), np.int32))]
        n_words = run_size(self.model.ops, RUN_WORDS)
        for table, run, place in self.run_network(batch, model.inputs(sentences), n_words):
            heads = given.heads[place]
            own = Arcs(np.where(heads < 0, -1, heads - place.start), given.relations[place])
            machine = network.machine(self.model, table, model.arguments(run.offsets, own))
            parts.append(model.search(machine, run.offsets, own, beam, k, spread))
        return join_parses(parts)

    def restore(self, state: State) -> None:
        self._jackknifed = {}
        super().restore(state)

    def check_network(self, model: NeuralModel) -> None:
        super().check_network(model)
        network.check_network(self.model, model)

    def _as_tagged(self, gold: Sentences, columns: Sequence[str]) -> Sentences:
        """Tags as faulty as in use for the sentences that `initialize` saw, and else gold ones."""
        table = np.column_stack([gold.columns[name] for name in columns])
        for key, place in _keys(gold):
            if key in self._jackknifed:
                table[place] = self._jackknifed[key]
            elif not table[place].any():
                with plain_in_spacy_command():
                    raise ClassicError(
                        f"Cannot update {self.name}: it reads tags, and the gold sentence that "
                        f"starts {' '.join(gold.spell(gold.words[place][:4]))!r} has none."
                    )
        return gold.with_columns(**dict(zip(columns, table.T, strict=True)))


def _keys(sentences: Sentences) -> list[tuple[bytes, slice]]:
    places = (slice(start, end) for start, end in pairwise(sentences.offsets.tolist()))
    return [(sentences.words[place].tobytes(), place) for place in places]


def _on_input_words(
    batch: Batch, own: ndarray, offsets: ndarray, gold: Arcs
) -> tuple[Sentences, Arcs]:
    """Carry the sentences and arcs over. `own` has each input word's gold word, or -1."""
    found = np.full(len(gold.heads) + 1, -1)
    found[own[own >= 0]] = np.flatnonzero(own >= 0)
    heads = found[np.append(gold.heads, -1)[own]]
    relations = np.where(heads < 0, -1, np.append(gold.relations, -1)[own])
    sentence = np.maximum.accumulate(offsets.searchsorted(own, side="right"))
    starts = (np.diff(sentence, prepend=-1) > 0) | (np.diff(batch.doc_of_word, prepend=-1) > 0)
    return batch.sentences(starts), Arcs(heads, relations)
