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

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..features.sentences import Sentences
from ..features.templates import attribute_names, expand, template_text
from ..io.storage import State
from ..lexical import BUNDLED, families, find_knowledge, restore_knowledge
from ..linear import learners, steps
from ..linear._learner import Learner
from ..linear._weights import Weights
from ..linear.weights import unpack
from ._machine import LinearMachine
from .features import (
    StateFeatures,
    is_plain,
    parse_state_templates,
    stand_ins,
    token_columns,
    with_fields,
)
from .learning import SearchSettings, action_parts, teach
from .systems import Arcs
from .templates import INFLECTION_TEMPLATES, LARGE_TEMPLATES, SYSTEM_TEMPLATES, TEMPLATES
from .transitions import (
    NARROW_SPREAD,
    SPREAD,
    Parses,
    Transitions,
    TransitionsState,
    check_system,
    explored,
    fit_transitions,
)


@dataclass(frozen=True)
class ParserSettings(SearchSettings):
    """The settings of the linear parser.

    system: "arc-hybrid", "arc-eager" or "arc-standard".
    templates: the features, such as "lower[s0] POS[b0]". None chooses by the system and the data.
    explore: after the first epoch, the share of steps that follow the model, not the oracle.
    """

    system: str = "arc-hybrid"
    templates: Sequence[str] | None = None
    explore: float = 0.9

    def check(self) -> None:
        super().check()
        parse_state_templates(self.templates or ())
        check_system(self.system)

    @property
    def columns(self) -> list[str]:
        """The attributes that the templates may need on the tokens."""
        texts = (*TEMPLATES, *INFLECTION_TEMPLATES) if self.templates is None else self.templates
        return token_columns(parse_state_templates(texts))


class LinearParserState(TransitionsState):
    """A linear parser also has templates, the word knowledge that they read, and weights."""

    lang: str
    templates: list[str]
    knowledge: State | str | None
    weights: Mapping[str, Any]


class LinearParser(Transitions):
    """A transition parser that scores a state's actions by the weights of its features."""

    state: LinearParserState

    def __init__(self, state: LinearParserState) -> None:
        super().__init__(state)
        self.knowledge = restore_knowledge(state["knowledge"], state["lang"])
        templates = parse_state_templates(state["templates"])
        self.features = StateFeatures(templates, state["lang"], self.knowledge)
        self.attribute_names = self.features.attributes.names
        self._weights = unpack(state["weights"], action_parts(self.actions))
        self.columns: Sequence[str] = token_columns(templates)

    def parse(
        self, sentences: Sentences, given: Arcs, beam: int, *, k: int = 1, spread: float = SPREAD
    ) -> Parses:
        """Return the k best trees of each sentence that keep the given arcs, from a beam."""
        machine = machine_maker(self, self._weights, self.features, sentences, given)()
        return self.search(machine, sentences.offsets, given, beam, k, spread)


def fit_parser(
    sentences: Sentences,
    gold: Arcs,
    relations: list[str],
    settings: ParserSettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> LinearParserState:
    """Fit a linear parser to the gold arcs of some sentences, and return its state."""
    knowledge = find_knowledge(settings.knowledge, lang)
    fields = with_fields(sentences)
    texts = settings.templates if settings.templates is not None else _defaults(settings, fields)
    templates = expand(parse_state_templates(texts), families(knowledge) | stand_ins(fields))
    features = StateFeatures(templates, lang, knowledge)
    state, gold = fit_transitions(settings.system, gold, relations, sentences.offsets)

    learner = Learner(action_parts(state["actions"]))
    make_machine = machine_maker(Transitions(state), learner, features, sentences, gold)
    explore = explored(settings.system, settings.explore)
    teach(learner, make_machine, sentences, settings, explore=explore, seed=seed, title=title)
    saved = knowledge.for_attributes(attribute_names(templates)) if knowledge else None
    return {
        **state,
        "spread": NARROW_SPREAD if steps.is_large(sentences) else SPREAD,
        "lang": lang,
        "templates": [template_text(template) for template in templates if template],
        "knowledge": BUNDLED if saved and settings.knowledge == BUNDLED else saved,
        "weights": learners.finish(learner, settings),
    }


def _defaults(settings: ParserSettings, sentences: Sentences) -> list[str]:
    added = () if is_plain(sentences) else INFLECTION_TEMPLATES
    large = LARGE_TEMPLATES if steps.is_large(sentences) else ()
    return [*TEMPLATES, *added, *large, *SYSTEM_TEMPLATES[settings.system]]


def machine_maker(
    model: Transitions, weights: Weights, features: StateFeatures, sentences: Sentences, gold: Arcs
) -> Callable[[], LinearMachine]:
    """Return what makes machines that score the states of these sentences with these weights."""
    values = features.attributes.values(with_fields(sentences))
    arguments = model.arguments(sentences.offsets, gold)
    scoring = (features.places, features.compiled, values, weights, *features.guides(sentences))
    return partial(LinearMachine, arguments, *scoring)
