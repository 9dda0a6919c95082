"""The CRF as a tagger: its labels, its lexicon and its defaults. sequence/crf.py has the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ..features.sentences import Sentences
from ..features.templates import Lexicons, attribute_names
from ..lexical import restore_knowledge
from ..linear.steps import is_large
from ..sequence.crf import CRF, CRFState, fit_crf
from ..sequence.lattice import Constraints
from ..sequence.settings import LabellerSettings, LabellerState
from ..sequence.window_model import Problem, usual_labels
from .morphology import HasMorphology
from .tagset import TaggerState, Tagset, count_labels, known_labels
from .templates import LARGE_TEMPLATES, TEMPLATES

USUAL = 0.05  # the share of a word's occurrences that puts a tag in its lexicon entry
VERBAL = 0.25  # a word is no sure verb if it is something else this often


@dataclass(frozen=True)
class CRFTaggerSettings(LabellerSettings):
    """The settings of the CRF tagger."""

    templates: Sequence[str] = TEMPLATES
    large_templates: Sequence[str] = LARGE_TEMPLATES
    rate: float = 0.4
    l1: float = 0.15
    dropout: float = 0.35
    prune: float = 0.04
    model_attributes: ClassVar[tuple[str, ...]] = (
        *("tags", "verb"),
        *LabellerSettings.model_attributes,
    )


class LinearTaggerState(TaggerState, LabellerState):
    """The part of a linear tagger's state that needs no learning."""


class TaggerCRFState(CRFState, LinearTaggerState):
    """The state of a CRF whose labels are tags."""


class TaggerCRF(CRF, HasMorphology):
    """A CRF whose labels are tags. No transition between them is forbidden."""

    state: TaggerCRFState

    def __init__(self, state: TaggerCRFState) -> None:
        super().__init__(state, restore_knowledge(state["knowledge"], state["lang"]))
        self.check_columns()
        check_tags(state)
        self.feature_functions = state["settings"]["features"]
        self.tagset = Tagset(state["labels"])


def check_tags(state: Mapping[str, Any]) -> None:
    """Raise a ValueError unless a linear tagger has weights for each tag, and forbids nothing."""
    if len(state["labels"]) != state["parts"].shape[1] or state.get("forbidden") is not None:
        raise ValueError("its tags do not fit its weights")


def fit_tagger_crf(
    sentences: Sentences,
    tagset: Tagset,
    settings: CRFTaggerSettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> TaggerCRFState:
    """Fit a CRF to the tags of some sentences, and return its state."""
    problem, state = tagging_problem(sentences, tagset, settings, lang)
    return {**state, **fit_crf(problem, settings, seed=seed, title=title)}


def _verbs(counts: list[tuple[str, int, int]], tagset: Tagset, lang: str) -> dict[str, str]:
    """The words that are nearly always verbs, each with its usual tags. An auxiliary is itself."""
    kinds = [
        tag or pos if pos == "VERB" else "AUX" if pos == "AUX" else "" for tag, pos in tagset.labels
    ]
    labels = ((word, kinds[y] or "OTHER", n) for word, y, n in counts)
    return {
        word: word if "AUX" in usual.split() else usual
        for word, usual in usual_labels(labels, VERBAL, lang).items()
        if "OTHER" not in usual.split()
    }


def tagging_problem(
    sentences: Sentences, tagset: Tagset, settings: LabellerSettings, lang: str
) -> tuple[Problem, LinearTaggerState]:
    """Return what a linear tagger is to learn, and the part of its state that is given."""

    def learn_lexicons(sentences: Sentences, gold: Constraints) -> Lexicons:
        names = [tag or pos for tag, pos in tagset.labels]
        counts = count_labels(sentences, known_labels(gold))
        tags = usual_labels(((word, names[y], n) for word, y, n in counts), USUAL, lang)
        return {"tags": tags, "verb": _verbs(counts if reads_verbs else [], tagset, lang)}

    templates, knowledge, saved = settings.resolved(lang, is_large=is_large(sentences))
    reads_verbs = "verb" in attribute_names(templates)
    gold, parts = tagset.constraints(sentences), tagset.parts()
    problem = Problem(sentences, gold, parts, templates, lang, learn_lexicons, knowledge)
    return problem, {"labels": tagset.to_state(), "knowledge": saved}
