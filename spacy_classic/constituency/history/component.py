"""The history-based parser component."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, Token

from ...core.batch import Batch
from ...core.pipe import Scorer
from ...core.pipeline import Sentence
from ...core.training import TrainingData
from ...dependency import MAX_BEAM, Step, Trace, check_beam
from ...errors import ClassicError
from ...features.sentences import Sentences, ranges
from ...io.storage import State
from ...linear.reasons import Explanation, explain_scores
from ...sequence.labeller import sentence_around
from ...tagging import tag_scheme, tagged_batch, training_inputs
from .. import store
from ..analysis import Analysis, Phrase, Query
from ..arrays import Trees
from ..component import on_tokens
from ..heads import HeadFinder
from ..pieces import with_constraints
from ..steps import to_steps
from ..store import StoredTree
from ..tree import Tree
from ..treebank_parser import TreebankParser, gold_trees
from .derivations import label_name
from .model import HistoryModel, HistorySettings, fit_history

WIDE_BEAM = 64  # for probabilities
TEMPERATURE = 1.5  # it divides the scores, which are too sure. Fitted on English dev data


class HistoryParser(TreebankParser[HistorySettings, HistoryModel]):
    """The component `classic_history_parser`, which parses by shifting and reducing."""

    factory = "classic_history_parser"
    model_class = HistoryModel

    def __init__(
        self,
        lang: str,
        name: str,
        settings: HistorySettings,
        *,
        beam: int,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, None, overwrite=overwrite, scorer=scorer)
        check_beam(beam)
        self.beam = beam

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        return tuple(model.chains.labels) if model else ()

    def fit(self, data: TrainingData) -> State:
        found, places, n_words = [], [], 0
        for batch in data.gold_batches([]):
            for doc, at in zip(batch.docs, batch.doc_offsets, strict=False):
                for words, analysis in gold_trees(doc):
                    found.append(analysis)
                    places.append(n_words + int(batch.words.searchsorted(at + words[0].i)))
            n_words += len(batch.words)
        if not any(tree.phrases and len(tree.tags) > 1 for tree in found):
            raise self.lacks_trees(data)
        inputs, tagger = training_inputs(data, self.settings.columns, self.lang)
        sizes = np.array([len(tree.tags) for tree in found])
        gold, kept = data.gold([]), ranges(np.array(places), sizes)
        sentences = replace(
            gold,
            words=gold.words[kept],
            offsets=np.append([0], sizes.cumsum()),
            columns={name: column[kept] for name, column in inputs.items()},
        )
        state = fit_history(
            sentences, found, self.settings, lang=self.lang, seed=data.seed, title=self.name
        )
        scheme = tag_scheme(data, inputs.get("TAG"), tagger)
        return state | {"tag_scheme": scheme, "tagger": tagger and tagger.to_bytes()}

    def whole_state(self, model: HistoryModel) -> State:
        saved = model.knowledge and model.knowledge.for_attributes(model.features.attributes.names)
        tagger = model.tagger and model.tagger.to_bytes()
        return {**model.state, "knowledge": saved, "tagger": tagger}

    def batch(self, parts: Sequence[Doc | Span], model: HistoryModel) -> Batch:
        return tagged_batch(self, parts, ["IDX", "TAG"], model)

    def words(self, sent: Sentence) -> list[Token]:
        """It reads the tags that earlier pipes give."""
        return super().words(self.as_doc(sent))

    def best_trees(self, sentences: Sentences, model: HistoryModel) -> tuple[Trees, list[int]]:
        return model.trees(model.derivations(sentences, self.beam)[1][0], sentences.offsets), []

    def complete(self, sentence: StoredTree, model: HistoryModel) -> StoredTree:
        words, _, _ = sentence
        read, query = self._read(words, model, sentence.phrases)
        _, taken = model.derivations(read, self.beam, required=query.required)
        return StoredTree(words, _analysis(model, read, query, taken[0]).phrases, {})

    def nbest(
        self, sent: Sentence, k: int, *, constrained: bool = False
    ) -> list[tuple[Tree, float]]:
        """Return up to k trees, best first, each with the log of its share of a wide beam.

        With `constrained`, only those that have the phrases that are on the Doc.
        """
        if k > MAX_BEAM:
            raise ClassicError(f"k is {k:,}, but a beam holds {MAX_BEAM:,} trees at most.")
        words, heads = self.words(sent), HeadFinder(self.head_rules(self.get_model()))
        width = min(MAX_BEAM, WIDE_BEAM if k <= WIDE_BEAM else 2 * k)
        return [
            (Tree.from_steps(to_steps(words, analysis), heads), min(0.0, log(p)))
            for analysis, p in self._ranked(words, width, constrained)[: max(k, 0)]
        ]

    def log_prob(self, sent: Sentence, *, constrained: bool = False) -> float:
        """Return the log probability of the first tree of `nbest`."""
        return next((p for _, p in self.nbest(sent, 1, constrained=constrained)), -np.inf)

    def marginals(
        self, sent: Sentence, *, constrained: bool = False
    ) -> dict[tuple[int, int, str], float]:
        """Return the probability of each label over doc[start:end], likeliest first."""
        words, totals = self.words(sent), defaultdict[Phrase, float](float)
        for analysis, p in self._ranked(words, WIDE_BEAM, constrained):
            for phrase in set(analysis.phrases):
                totals[phrase] += p
        return on_tokens(totals, words)

    def trace(self, sent: Sentence) -> Trace:
        """Return the stack, the words to come and the action at each step of a parse."""
        model, words, trace = self.get_model(), self.words(sent), Trace()
        if not words:
            return trace
        read, taken = self._derivation(words, model)
        texts, names, stack = read.spell(read.words), model.action_names(), list[str]()
        for action, (start, end, _) in zip(taken, model.spans(taken, read.offsets).T, strict=False):
            is_word, label = end == start + 1, label_name(model.labels[model.actions[action, 1]])
            trace.append(Step(list(stack), texts[end - is_word :], names[action], None))
            stack[len(stack) - 2 * (not is_word) :] = [label or texts[start]]
        return trace

    def explain(self, span: Span) -> Explanation:
        """Say why the parser made these words one node with its label, and not its next choice."""
        if not (isinstance(span, Span) and (inside := store.words_of(span))):
            raise ClassicError("explain takes a Span of words, such as the `span` of a Tree.")
        model, words = self.get_model(), store.words_of(sentence_around(span))
        read, taken = self._derivation(words, model)
        extent = [words.index(inside[0]), words.index(inside[-1]) + 1]
        extents = model.spans(taken, read.offsets)[:2].T.tolist()
        if extent not in extents:
            raise ClassicError(f"No decision of {self.name} makes one node of {span.text!r}.")
        step = extents.index(extent)
        features, scores = model.evidence(read, taken[:step].tolist())
        legal = np.flatnonzero(scores[0] > -np.inf)
        names = model.action_names()
        choices, scores = [names[a] for a in legal], scores[:, legal]
        return explain_scores(features[1:], scores[1:], scores[0], choices, names[taken[step]])

    def _derivation(self, words: list[Token], model: HistoryModel) -> tuple[Sentences, ndarray]:
        """The parser's own or, if the Doc has other phrases, its best that cuts none of those."""
        read, query = self._read(words, model, store.read(words).phrases)
        taken = model.derivations(read, self.beam)[1][0]
        if not set(query.required) <= set(model.trees(taken, read.offsets).analysis().phrases):
            taken = model.derivations(read, self.beam, required=query.required)[1][0]
        return read, taken

    def _ranked(
        self, words: list[Token], width: int, constrained: bool
    ) -> list[tuple[Analysis, float]]:
        """Each tree's probability is that of all the derivations that lead to it."""
        if not words:
            return []
        model, width = self.get_model(), max(width, self.beam)
        read, query = self._read(words, model, store.read(words).phrases if constrained else ())
        scores, taken = model.derivations(
            read, width, k=width, spread=np.inf, required=query.required
        )
        weights = np.exp((scores[:, 0] - scores[0, 0]) / TEMPERATURE)
        trees: dict[tuple, tuple[Analysis, float]] = {}
        for actions, p in zip(taken, (weights / weights.sum()).tolist(), strict=True):
            if p > 0:
                analysis = _analysis(model, read, query, actions)
                trees[analysis.key] = analysis, p + trees.get(analysis.key, (None, 0.0))[1]
        return sorted(trees.values(), key=lambda pair: -pair[1])

    def _read(
        self, words: Sequence[Token], model: HistoryModel, required: Sequence[Phrase]
    ) -> tuple[Sentences, Query]:
        batch = self.batch([words[0].doc[words[0].i : words[-1].i + 1]], model)
        read = batch.sentences(np.arange(len(words)) == 0)
        return read, Query(read.spell(read.words), read.spell(read.columns["TAG"]), required)


def _analysis(model: HistoryModel, read: Sentences, query: Query, taken: ndarray) -> Analysis:
    return with_constraints(query, model.trees(taken, read.offsets).analysis())
