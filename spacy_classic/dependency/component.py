"""The base of the dependency parsers, which write `token.head` and `token.dep_`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from math import log
from typing import Any, ClassVar, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.pipe import BasePipe
from ..core.pipeline import Sentence
from ..core.relations import could_be_ud
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.storage import State
from ..sequence.labeller import sentence_around
from ..tagging import TagReader, TagReaderState, tagged_batch
from ._machine import Machine
from .arcs import NO_RELATION, ROOT, preset_arcs, token_arcs
from .constraints import given_arcs, misfit_error, rejoin_sentences, with_presets
from .noun_chunks import give_rules
from .systems import MOVES, Arcs
from .trace import Step, Trace
from .transitions import MAX_BEAM, SPREAD, Parses, Transitions, TransitionsState

WIDE_BEAM = 64  # for probabilities


class Arc(NamedTuple):
    """A token's head, by its `i` in the Doc, and its relation."""

    head: int
    dep: str


Tree = tuple[Arc, ...]


class ParserModelState(TransitionsState, TagReaderState):
    """What the model of either parser component saves."""

    lang: str


class ParserModel(Transitions, TagReader):
    """A parser, with the tagger that it runs on Docs without tags, if it has one."""

    state: ParserModelState

    @cached_property
    def could_be_ud(self) -> bool:
        """Whether its trees may need our rules for noun chunks, and not spaCy's."""
        return could_be_ud(self.relations)


class Parser(BasePipe[Any]):
    """A pipe that parses by transitions. A subclass defines `parse`, and trains its model."""

    learns_from = ("DEP",)
    temperature: ClassVar[float]  # divides scores, which are too sure. Fitted on English dev data
    beam: int

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        return self.with_added_labels((ROOT, *sorted(model.relations)) if model else ())

    def parse(
        self,
        model: Any,
        batch: Batch,
        sentences: Sentences,
        given: Arcs,
        beam: int,
        k: int = 1,
        spread: float = SPREAD,
    ) -> Parses:
        """Return the k best trees of each sentence that keep the given arcs, from a beam."""
        raise NotImplementedError

    def whole_state(self, model: ParserModel) -> State:
        return {**model.state, "tagger": model.tagger and model.tagger.to_bytes()}

    def annotate(self, docs: Sequence[Doc], model: ParserModel) -> None:
        batch, sentences, given = self._read(docs, model, constrained=not self.overwrite)
        parses = self.parse(model, batch, sentences, given, self.beam, spread=model.spread)
        parsed = _kept(given, parses.trees[0], sentences)
        heads, deps = self._columns(batch, model, parsed, constrained=not self.overwrite)
        batch.write(HEAD=heads, DEP=deps)
        for doc in docs if model.could_be_ud else ():
            give_rules(doc)

    def nbest(
        self, sent: Sentence, k: int, *, constrained: bool = False
    ) -> list[tuple[list[Arc], float]]:
        """Return up to k trees, best first, each with the log of its share of a wide beam.

        With `constrained`, they agree with the arcs on the Doc, and share all the probability.
        """
        if k > MAX_BEAM:
            raise ClassicError(f"k is {k:,}, but a beam holds {MAX_BEAM:,} trees at most.")
        width = min(MAX_BEAM, max(self.beam, WIDE_BEAM if k <= WIDE_BEAM else 2 * k))
        trees = nlargest(
            k, self._trees(self.as_doc(sent), width, constrained).items(), key=lambda pair: pair[1]
        )
        return [(list(arcs), min(0.0, log(p))) for arcs, p in trees]

    def log_prob(self, sent: Sentence, *, constrained: bool = False) -> float:
        """Return the log probability of the first tree of `nbest`."""
        return self.nbest(sent, 1, constrained=constrained)[0][1]

    def marginals(self, sent: Sentence, *, constrained: bool = False) -> list[dict[Arc, float]]:
        """Return the probability of each token's arcs in a wide beam, likeliest first."""
        sent = self.as_doc(sent)
        totals: list[dict[Arc, float]] = [{} for _ in sent]
        for arcs, p in self._trees(sent, max(WIDE_BEAM, self.beam), constrained).items():
            for of_token, arc in zip(totals, arcs, strict=True):
                of_token[arc] = min(1.0, of_token.get(arc, 0) + p)
        return [dict(sorted(arcs.items(), key=lambda pair: -pair[1])) for arcs in totals]

    def confidence(self, token: Token) -> float:
        """Return the probability of the head and the relation that a token has."""
        if not (isinstance(token, Token) and token.dep):
            raise ClassicError("confidence takes a Token that has been parsed.")
        sent = sentence_around(token.doc[token.i : token.i + 1])
        return self.marginals(sent)[token.i - sent.start].get(Arc(token.head.i, token.dep_), 0.0)

    def trace(self, sent: Sentence, *, constrained: bool = False) -> Trace:
        """Return the stack, the buffer and the action at each step of a sentence's parse."""
        model = self.get_model()
        batch, sentence, given = self._sentence(self.as_doc(sent), model, constrained)
        words = ["", *sentence.spell(sentence.words)]
        parses = self.parse(model, batch, sentence, given, self.beam, spread=model.spread)
        actions = parses.actions[0, :-1].tolist()
        states = (
            Machine(*model.arguments(sentence.offsets, given)).replay(actions) if actions else []
        )
        trace = Trace()
        for action, (stack, b0, *_), (*_, arc, _) in zip(actions, states, states[1:], strict=False):
            (move, relation), (child, head) = model.actions[action], arc
            name = f"{MOVES[move]} {model.names[relation]}" if child else MOVES[move]
            made = (words[head], words[child]) if child else None
            trace.append(Step([words[i] for i in stack], words[b0:], name, made))
        built = {child - 1: head - 1 for *_, (child, head), _ in states}
        for word, head in enumerate(_kept(given, parses.trees[0], sentence).heads.tolist()):
            if head != built.get(word, word):
                name = "PRESET" if given.heads[word] >= 0 else "LOWER"
                trace.append(Step([], [], name, (words[head + 1], words[word + 1])))
        return trace

    def _trees(self, sent: Doc | Span, width: int, constrained: bool) -> dict[Tree, float]:
        """Each tree's probability: that of all the sequences of actions that lead to it."""
        model = self.get_model()
        batch, sentence, given = self._sentence(sent, model, constrained)
        parses = self.parse(model, batch, sentence, given, width, k=width, spread=np.inf)
        scores = parses.scores.sum(axis=1) if len(sentence) else np.zeros(1)
        weights = np.exp((scores - scores[0]) / self.temperature)
        first = sent.start if isinstance(sent, Span) else 0
        _kept(given, parses.trees[0], sentence)
        trees: dict[Tree, float] = defaultdict(float)
        for parsed, p in zip(parses.trees, weights / weights.sum(), strict=False):
            tree, misfits = with_presets(given, parsed, sentence.offsets)
            if p > 0 and not len(misfits):
                offsets, deps = self._columns(batch, model, tree, constrained=constrained)
                heads = offsets.astype(np.int64) + np.arange(len(sent)) + first
                trees[tuple(map(Arc, heads.tolist(), sentence.spell(deps)))] += float(p)
        return trees

    def _sentence(
        self, sent: Doc | Span, model: ParserModel, constrained: bool
    ) -> tuple[Batch, Sentences, Arcs]:
        batch, sentence, given = self._read([sent], model, constrained=constrained)
        if len(sentence) > 1:
            raise ClassicError(f"This is {len(sentence)} sentences. Pass one of doc.sents.")
        return batch, sentence, given

    def tagged(self, parts: Sequence[Doc | Span], model: ParserModel) -> Batch:
        """Return the words with their arcs, and with the tags that the model reads."""
        return tagged_batch(self, parts, ["HEAD", "DEP"], model)

    def _read(
        self, parts: Sequence[Doc | Span], model: ParserModel, *, constrained: bool
    ) -> tuple[Batch, Sentences, Arcs]:
        batch = self.tagged(parts, model)
        has_arcs = constrained and batch.has_any("DEP")
        if has_arcs and not batch.tokens["DEP"].all():
            for doc in (part for part in parts if isinstance(part, Doc)):
                if doc.has_annotation("DEP") != doc.has_annotation("DEP", require_complete=True):
                    rejoin_sentences(doc)
            batch = Batch(parts, batch.attributes)
        sentences = batch.sentences()
        if has_arcs:
            return batch, sentences, given_arcs(batch, sentences, batch.string_ids(model.relations))
        return batch, sentences, Arcs.unknown(len(batch.words))

    def _columns(
        self, batch: Batch, model: ParserModel, tree: Arcs, *, constrained: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """HEAD and DEP for all the tokens."""
        deps = batch.chosen_ids([*model.relations, ROOT], tree.relations)
        heads, deps = token_arcs(batch, tree.heads, deps)
        if not (constrained and batch.has_any("DEP")):
            return heads, deps
        old_heads, old_deps = batch.tokens["HEAD"].astype(np.int64), batch.tokens["DEP"]
        is_preset = preset_arcs(batch)
        # A relation without a head stays too, unless its word has become the root.
        has_relation = ~np.isin(old_deps, batch.string_ids(["", NO_RELATION]))
        is_kept = has_relation & (is_preset | (heads != 0))
        return np.where(is_preset, old_heads, heads), np.where(is_kept, old_deps, deps)


def _kept(given: Arcs, parsed: Arcs, sentences: Sentences) -> Arcs:
    tree, misfits = with_presets(given, parsed, sentences.offsets)
    if len(misfits):
        raise misfit_error(misfits[0], given, sentences)
    return tree
