"""A labelled transition parser with a linear model, and greedy or beam search.

An action's score has two parts, one for its move and one for the move with its relation, so that
what is learned about attaching carries over between relations. A sequence of actions scores

    the sum over its steps of  log softmax(the state's action scores)[action] + value(state)

The value is one more linear score of a state's features. A softmax cannot say that all its choices
are bad, and the value lets a beam give up a state that looks like the result of a mistake.

Training has two losses, each -log of the share of probability that is on what the oracle allows:

    local    among the actions of one state, also after the parser's own mistakes
    global   among the sequences in the beam, at the step where the best one leads the best right
             one most (max-violation; Huang, Fayong and Guo 2012)

The last epochs use both, so that one model serves any width of beam, down to 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..core import learners
from ..core._weights import Learner, Weights
from ..core.learners import LinearSettings
from ..core.model import Model
from ..core.sentences import Sentences
from ..core.storage import State
from ..core.templates import attribute_names, expand, template_text
from ..core.weights import label_parts, unpack
from ..errors import ClassicError
from ..lexical import BUNDLED, families, find_knowledge, restore_knowledge
from ._machine import Machine
from ._search import Search
from .crossing import LIFTED, Lowering, projectivize
from .features import StateFeatures, parse_state_templates, token_columns, with_fields
from .systems import SYSTEMS, Arcs, kernel_heads, list_actions, word_heads
from .templates import INFLECTION_TEMPLATES, SYSTEM_TEMPLATES, TEMPLATES

EPOCH_WORDS = 2000  # a tiny corpus is repeated up to this, or its weights would hardly leave 0
MAX_BEAM = 1024
PLAIN = 0.2  # a language has little inflection if under this share of words has a case or a gender
SPREAD = 4.0  # in parsing and training, a sequence that is this far behind leaves the beam


@dataclass(frozen=True)
class ParserSettings(LinearSettings):
    """
    system: "arc-hybrid", "arc-eager" or "arc-standard".
    templates: the features, such as "lower[s0] POS[b0]". None chooses by the system and the data.
    knowledge: a file from `spacy-classic words`, "bundled" for any that is bundled, or None.
    explore: after the first epoch, the share of steps that follow the model, not the oracle.
    beam_epochs, training_beam: how many of the last epochs also train globally, and how wide.
    """

    system: str = "arc-hybrid"
    templates: Sequence[str] | None = None
    knowledge: str | None = BUNDLED
    explore: float = 0.9
    beam_epochs: int = 4
    training_beam: int = 8
    epochs: int = 8
    rate: float = 0.2
    l1: float = 3.0
    dropout: float = 0.08
    prune: float = 0.01

    def check(self) -> None:
        super().check()
        parse_state_templates(self.templates or ())
        if self.algorithm == "lbfgs":
            raise ClassicError('The parser learns as it parses, by "sgd" or "perceptron".')
        if self.system not in SYSTEMS:
            raise ClassicError(f"system is {self.system!r}, but must be one of {SYSTEMS}.")
        if self.beam_epochs < 0 or not 2 <= self.training_beam <= MAX_BEAM:
            raise ClassicError(
                f"beam_epochs must be 0 or more, and training_beam from 2 to {MAX_BEAM:,}."
            )

    @property
    def columns(self) -> list[str]:
        texts = (*TEMPLATES, *INFLECTION_TEMPLATES) if self.templates is None else self.templates
        return token_columns(parse_state_templates(texts))


class Parses(NamedTuple):
    """The k best of each sentence. Where there are fewer, the scores are -inf."""

    trees: list[Arcs]
    scores: ndarray  # [k, sentences]
    actions: ndarray  # [k, 2 * words], each sentence's from twice its offset on


class LinearParser(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.system: str = state["system"]
        self.actions, self.names = state["actions"], state["relations"]
        moves, relations = self.actions.T
        is_sound = set(moves) == set(list_actions(self.system)[:, 0]) and moves[0] == 0
        if not is_sound or set(relations) - {*range(len(self.names))}:
            raise ValueError("its actions do not fit its relations")
        self._lower = Lowering(self.names)
        self.relations = self._lower.relations
        knowledge = restore_knowledge(state["knowledge"], state["lang"])
        templates = parse_state_templates(state["templates"])
        self._features = StateFeatures(templates, state["lang"], knowledge)
        self.attribute_names = self._features.attributes.names
        self._weights = unpack(state["weights"], _parts(self.actions))
        self.columns = token_columns(templates)

    def parse(
        self, sentences: Sentences, given: Arcs, beam: int, *, k: int = 1, spread: float = SPREAD
    ) -> Parses:
        """Parse, keeping the given arcs as far as the transition system can."""
        check_beam(beam)
        search = Search(self.machine(sentences, given), beam, spread)
        heads, relations, scores, actions = search.parse(k)
        offsets = sentences.offsets
        trees = map(Arcs, word_heads(heads, offsets), relations)
        return Parses([self._lower(t, offsets, given.heads >= 0) for t in trees], scores, actions)

    def machine(self, sentences: Sentences, given: Arcs) -> Machine:
        return _machine(self.system, self._weights, self.actions, self._features, sentences, given)


def check_beam(width: int) -> None:
    if not 1 <= width <= MAX_BEAM:
        raise ClassicError(f"beam is {width}, but must be from 1 to {MAX_BEAM:,}.")


def fit_parser(
    sentences: Sentences,
    gold: Arcs,
    relations: list[str],
    settings: ParserSettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> State:
    if marked := [name for name in relations if LIFTED in name]:
        raise ClassicError(f"The relation {marked[0]!r} has a {LIFTED}, which marks a lifted arc.")
    knowledge = find_knowledge(settings.knowledge, lang)
    fields = with_fields(sentences)
    texts = settings.templates if settings.templates is not None else _defaults(settings, fields)
    templates = expand(parse_state_templates(texts), families(knowledge) | _stand_ins(fields))
    features = StateFeatures(templates, lang, knowledge)
    gold, relations = projectivize(gold, relations, sentences.offsets)
    actions = list_actions(settings.system, gold)

    learner = Learner(_parts(actions))
    machine = _machine(settings.system, learner, actions, features, sentences, gold)
    random = np.random.default_rng(seed)
    repeats = max(1, EPOCH_WORDS // len(sentences.words))

    def sweep(epoch: int | None) -> float:
        is_global = (epoch or 0) >= settings.epochs - settings.beam_epochs
        Search(machine, settings.training_beam if is_global else 1, SPREAD).learn(
            random.permutation(len(sentences) * repeats) % len(sentences),
            perceptron=settings.algorithm == "perceptron",
            dropout=settings.dropout,
            # A static oracle knows nothing of the states after a mistake.
            explore=settings.explore if epoch and settings.system != "arc-standard" else 0,
            seed=int(random.integers(2**63)),
        )
        return 0.0

    learners.fit([learner], sweep, settings, title)
    saved = knowledge.for_attributes(attribute_names(templates)) if knowledge else None
    return {
        "lang": lang,
        "system": settings.system,
        "templates": [template_text(template) for template in templates if template],
        "knowledge": BUNDLED if saved and settings.knowledge == BUNDLED else saved,
        "relations": relations,
        "actions": actions,
        "weights": learners.finish(learner, settings),
    }


def _defaults(settings: ParserSettings, sentences: Sentences) -> list[str]:
    """In a language like English, features add little to the tags, and cost much time."""
    columns = sentences.columns
    is_plain = "MORPH" in columns and columns["MORPH"].any()
    is_plain = is_plain and np.mean((columns["MORPH_Case"] | columns["MORPH_Gender"]) != 0) < PLAIN
    added = () if is_plain else INFLECTION_TEMPLATES
    return [*TEMPLATES, *added, *SYSTEM_TEMPLATES[settings.system]]


def _stand_ins(sentences: Sentences) -> dict[str, list[str]]:
    """Where the data lacks a kind of tag, the next best thing takes its place.

    Any other attribute that it lacks is not read.
    """
    present = [name for name, column in sentences.columns.items() if column.any()]
    best = next((name for name in ("POS", "TAG") if name in present), "suffix2")
    absent = sentences.columns.keys() - present
    return {name: [best] * (name in ("POS", "TAG")) for name in absent}


def _parts(actions: ndarray) -> ndarray:
    """The labels are the actions, and last the value."""
    return label_parts(
        [(move, (move, relation)) for move, relation in [*actions.tolist(), (-1, 0)]]
    )


def _machine(
    system: str,
    weights: Weights,
    actions: ndarray,
    features: StateFeatures,
    sentences: Sentences,
    gold: Arcs,
) -> Machine:
    return Machine(
        SYSTEMS.index(system),
        weights,
        actions,
        features.places,
        features.compiled,
        features.attributes.values(with_fields(sentences)),
        sentences.offsets,
        kernel_heads(gold.heads, sentences.offsets),
        gold.relations.astype(np.int32),
    )
