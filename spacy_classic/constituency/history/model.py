"""History-based parsing (Black et al. 1993; Ratnaparkhi 1997).

A tree is a sequence of decisions d, and a log-linear model scores each from its history:

    p(tree | words) = product over i of  p(d_i | d_1 ... d_i-1, words)

The features see that history as the stack and the words to come. As in the dependency parser, whose
search and learning these are, each state also has a value, by which a beam gives up a derivation
that has gone wrong. A tree's probability is then its share of a wide beam. Time is linear.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NotRequired

import numpy as np
from numpy import ndarray

from ...core.model import Model
from ...dependency import (
    SHIFT,
    Search,
    SearchSettings,
    StateFeatures,
    action_parts,
    parse_state_templates,
    stand_ins,
    teach,
    token_columns,
)
from ...errors import ClassicError
from ...features.sentences import Sentences
from ...features.templates import attribute_names, expand, template_text
from ...io.schema import Array, Rule
from ...io.storage import State
from ...lexical import BUNDLED, families, find_knowledge, restore_knowledge
from ...linear import learners
from ...linear._learner import Learner
from ...linear.weights import unpack
from ...tagging import TagReader, TagReaderState
from ..analysis import Analysis, Phrase
from ..arrays import Chains, Trees
from ..heads import HeadFinder
from ..model import SavedHeads
from ._phrases import PhraseMachine, spans
from .derivations import action_name, derivation, label_name, number_actions, phrases_of
from .templates import TEMPLATES

SPREAD = 3.5  # in parsing, a derivation that is this far behind leaves the beam


@dataclass(frozen=True)
class HistorySettings(SearchSettings):
    """The settings of the history-based parser.

    templates: the features, such as "relation[s0] TAG[b0]".
    head_rules: a rule for each label, as heads.py describes. None is for the Penn Treebank.
    """

    templates: Sequence[str] = TEMPLATES
    head_rules: dict[str, str] | None = None
    beam_epochs: int = 7
    l1: float = 1.5

    def check(self) -> None:
        super().check()
        HeadFinder(self.head_rules)
        if set(self.columns) - {"TAG", "POS"}:
            raise ClassicError("Of what is on a token, the templates may read only TAG and POS.")

    @property
    def columns(self) -> list[str]:
        """The attributes that the templates may need on the tokens."""
        return token_columns(parse_state_templates(self.templates))


def _are_sound(state: "HistoryState") -> bool:
    moves, labels = state["actions"].T
    has_all = moves.min() == SHIFT < moves.max() < 3
    return bool(has_all and labels.min() == 0 and labels.max() + 1 == len(state["labels"]))


class HistoryState(TagReaderState):
    """The labels, the actions, and a linear model. The component adds the tags and the settings."""

    settings: NotRequired[SavedHeads]
    lang: str
    labels: list[list[str]]
    actions: Annotated[ndarray, Array(np.int32, None, 2), Rule(_are_sound, "is out of range")]
    templates: list[str]
    knowledge: State | str | None
    weights: Mapping[str, Any]


class HistoryModel(Model, TagReader):
    """A shift-reduce constituency parser, with the tagger that it runs on Docs without tags."""

    state: HistoryState

    def __init__(self, state: HistoryState) -> None:
        super().__init__(state)
        self.actions, self.labels = np.ascontiguousarray(state["actions"]), state["labels"]
        self.knowledge = restore_knowledge(state["knowledge"], state["lang"])
        templates = parse_state_templates(state["templates"])
        self.features = StateFeatures(templates, state["lang"], self.knowledge)
        self.columns = token_columns(templates)
        if set(self.features.attributes.of_token) - {"TAG", "POS"}:
            raise ValueError("its templates do not fit its inputs")
        self._weights = unpack(state["weights"], action_parts(self.actions))
        chains = [phrases_of(y, is_last=last) for last in (False, True) for y in self.labels]
        self.chains = Chains(chains)

    def derivations(
        self,
        sentences: Sentences,
        beam: int,
        *,
        k: int = 1,
        spread: float = SPREAD,
        required: Sequence[Phrase] = (),
    ) -> tuple[ndarray, ndarray]:
        """Return the scores [k, sentences] of the best, and their actions [k, 2 * words].

        Only a single sentence can have required phrases, none of which may cross another.
        """
        *_, scores, taken = Search(self._machine(sentences, required), beam, spread).parse(k)
        return scores, taken

    def trees(self, taken: ndarray, offsets: ndarray) -> Trees:
        """Return the trees that the sentences' actions build."""
        phrases, nothing = self.chains.phrases(*self.spans(taken, offsets)), Trees.none(offsets)
        return Trees(phrases, nothing.tags, self.chains.labels, ~nothing.found)

    def spans(self, taken: ndarray, offsets: ndarray) -> ndarray:
        """Return the start, the end and the number of the label of what each action makes."""
        return spans(taken, offsets, self.actions)

    def action_names(self) -> list[str]:
        """Return each action as a reader sees it."""
        return [action_name(move, self.labels[y]) for move, y in self.actions.tolist()]

    def evidence(self, sentence: Sentences, taken: Sequence[int]) -> tuple[list[str], ndarray]:
        """Return the features after some actions, and what each adds to each action.

        One that is not legal there has -inf.
        """
        context, keys, scores = self._machine(sentence, ()).features_after(taken)
        labels = [label_name(label) or "(word)" for label in self.labels]
        names = self.features.names(sentence, context, labels)
        return names, np.where(
            scores > -np.inf, self._weights.scores(keys[:, None])[:, :-1], scores
        )

    def _machine(self, sentences: Sentences, required: Sequence[Phrase]) -> PhraseMachine:
        longest = np.zeros((2, len(sentences.words)), np.int32)
        for start, end, _ in sorted(required, key=lambda phrase: phrase.end - phrase.start):
            longest[0, start], longest[1, end - 1] = end, start + 1
        values = self.features.attributes.values(sentences)
        return PhraseMachine(
            self.actions, sentences.offsets, longest, self.features, values, self._weights
        )


def fit_history(
    sentences: Sentences,
    trees: Sequence[Analysis],
    settings: HistorySettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> State:
    """Fit the model to the tree of each sentence, and return that part of the state."""
    knowledge, heads = find_knowledge(settings.knowledge, lang), HeadFinder(settings.head_rules)
    members = families(knowledge) | stand_ins(sentences)
    templates = expand(parse_state_templates(settings.templates), members)
    features = StateFeatures(templates, lang, knowledge)
    labels, actions, taken = number_actions([derivation(tree, heads) for tree in trees])
    learner, values = Learner(action_parts(actions)), features.attributes.values(sentences)
    free = np.zeros((2, len(sentences.words)), np.int32)
    machine = partial(
        PhraseMachine, actions, sentences.offsets, free, features, values, learner, taken
    )
    teach(learner, machine, sentences, settings, explore=0.0, seed=seed, title=title)
    saved = knowledge.for_attributes(attribute_names(templates)) if knowledge else None
    return {
        "lang": lang,
        "labels": list(map(list, labels)),
        "actions": actions,
        "templates": [template_text(template) for template in templates if template],
        "knowledge": BUNDLED if saved and settings.knowledge == BUNDLED else saved,
        "weights": learners.finish(learner, settings),
    }
