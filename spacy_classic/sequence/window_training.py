"""Training the CRF and the MEMM.

Templates may read lexicons that are learned from the labels, such as the tags that a word can
have. Each tenth of the data sees the lexicons of the other nine, so that the weights learn how far
to trust them on new text.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy import ndarray

from ..features._features import Index
from ..features.templates import (
    Attributes,
    Lexicons,
    attribute_names,
    compile_templates,
    template_text,
)
from ..linear import learners, steps
from ..linear._learner import Learner
from ..linear.learners import LinearSettings
from ..linear.steps import Gradients
from ..linear.weights import strongest_keys
from .chain import RUN_WORDS, STRONGEST
from .window import BAG, FeatureNames, bag_keys, distance
from .window_model import Problem, WindowState

LEXICON_FOLDS = 10
BATCH_WORDS = 200  # words between two looks at the weights, in online learning
LARGE_BATCH_WORDS = 600  # for each thread, in a large corpus
MIN_BATCHES = 50  # in an epoch, so that a small corpus takes enough steps


class WordValues:
    """The attributes of the words of a corpus. Those of their spelling are kept once a type."""

    def __init__(self, problem: Problem, attributes: Attributes, lexicons: Lexicons) -> None:
        sentences = problem.sentences
        types, rows = np.unique(sentences.words, return_inverse=True)
        self._rows, self._table = rows.astype(np.int32), attributes.describe(sentences.spell(types))
        self._of_tokens = attributes.complete(np.empty((len(rows), 0), np.uint32), sentences)
        self._columns = [attributes.names.index(name) for name in lexicons]
        self._listed = self._table[:, self._columns][rows]
        self.lexicon_values = {v for lexicon in lexicons.values() for v in lexicon.values()}
        is_learned = lexicons and callable(problem.learn_lexicons)
        for rest, indices in sentences.folds(LEXICON_FOLDS) if is_learned else ():
            others = problem.select(rest).lexicons()
            self.lexicon_values.update(*(lexicon.values() for lexicon in others.values()))
            fold, words = sentences.select(indices)
            self._listed[words] = Attributes(list(lexicons), problem.lang, others).values(fold)

    def __call__(self, words: ndarray | slice) -> ndarray:
        """Return uint32[words, attributes]."""
        values = np.hstack([self._table[self._rows[words]], self._of_tokens[words]])
        values[:, self._columns] = self._listed[words]
        return values


class WindowTraining(ABC):
    """The data and the weights of a model while it learns. A subclass supplies the gradient."""

    transitions: Learner

    def __init__(self, problem: Problem, settings: LinearSettings, seed: int) -> None:
        self.problem, self.settings = problem, settings
        self.emissions = Learner(problem.parts)
        self._random = np.random.default_rng(seed)
        sentences, self.lexicons = problem.sentences, problem.lexicons()
        used = attribute_names(problem.templates)
        self._attributes = Attributes(used, problem.lang, self.lexicons, problem.knowledge)
        self._compiled = compile_templates(problem.templates, self._attributes.names, distance)
        self._values = WordValues(problem, self._attributes, self.lexicons)
        self._bags = bag_keys(sentences.columns[BAG]) if BAG in sentences.columns else None
        self.is_large = steps.is_large(sentences)
        self._epochs = steps.Epochs(sentences, settings.silver_weight, self._random)

    @abstractmethod
    def gradients(
        self, keys: ndarray, words: ndarray, offsets: ndarray, *, exact: bool
    ) -> Gradients:
        """Return the loss of some words' sentences, and the gradients of emissions and transitions.

        Two threads may call it at once.
        """

    def fit(self, title: str) -> WindowState:
        """Learn the weights, and return the model's state."""
        learners.fit([self.emissions, self.transitions], self.sweep, self.settings, title)
        emissions = learners.finish(self.emissions, self.settings)
        names = self.names(strongest_keys(emissions, self.problem.parts, STRONGEST))
        return {
            "templates": [template_text(t) for t in self.problem.templates if t],
            "lang": self.problem.lang,
            "parts": self.problem.parts,
            "lexicons": self.lexicons,
            "emissions": emissions,
            "transitions": learners.finish(self.transitions, self.settings, is_whole=True),
            "named_keys": np.array(list(names), np.uint32),
            "names": list(names.values()),
        }

    def sweep(self, epoch: int | None) -> float:
        """Go once through the data and return the loss: shuffled in an epoch, exactly for None."""
        sentences, both = self.problem.sentences, [self.emissions, self.transitions]
        is_exact = epoch is None
        if epoch is None:
            order, size = self._epochs.chosen(0), RUN_WORDS
        else:
            order = self._epochs.shuffled(epoch)
            size = min(BATCH_WORDS, len(sentences.words) // MIN_BATCHES + 1)

        def gradients(thread: int, batch: ndarray, random: np.random.Generator) -> Gradients:
            words, offsets = sentences.places(batch)
            keys = self._keys(words, offsets)
            if not is_exact and self.settings.algorithm != "lbfgs":
                keys *= random.random(keys.shape, np.float32) >= self.settings.dropout
            return self.gradients(keys, words, offsets, exact=is_exact)

        if self.is_large:
            batches = steps.batched(order, sentences.offsets, max(size, LARGE_BATCH_WORDS))
            return steps.descend_in_pairs(both, gradients, batches, self._random)
        batches = steps.batched(order, sentences.offsets, size)
        return steps.descend(both, lambda batch: gradients(0, batch, self._random), batches)

    def _keys(self, words: ndarray | slice, offsets: ndarray) -> ndarray:
        keys = self._compiled.window_keys(self._values(words), offsets)
        return keys if self._bags is None else np.hstack([keys, self._bags[words]])

    def names(self, wanted: ndarray) -> dict[int, str]:
        """Spell out the feature of each of these keys that occurs in the data."""
        sentences, index = self.problem.sentences, Index(len(wanted))
        index.extend(wanted.astype(np.uint64))
        found = np.full((len(wanted) + 1, 2), -1)
        found[-1] = 0  # that of any other key
        for run, place in sentences.runs(RUN_WORDS):
            keys = self._keys(place, run.offsets)
            rows = index.find(keys.ravel().astype(np.uint64)).reshape(keys.shape)
            words, features = np.nonzero((found[:, 0] < 0)[rows])
            found[rows[words, features]] = np.column_stack([words + place.start, features])
            if found.min() >= 0:
                break
        templates, texts = self.problem.templates, self._values.lexicon_values
        names = FeatureNames(templates, self._attributes, sentences, self._values, texts)
        places = zip(wanted.tolist(), found.tolist(), strict=False)
        return {key: names.name(word, feature) for key, (word, feature) in places if word >= 0}
