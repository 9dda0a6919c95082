"""The CRF as a tagger: its labels, its lexicon and its defaults. sequence/crf.py has the model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from types import NoneType
from typing import ClassVar

from ..features import spelling
from ..features.sentences import Sentences
from ..features.templates import Lexicons
from ..io import checks
from ..io.storage import State
from ..lexical import restore_knowledge
from ..linear.weights import label_parts
from ..sequence.crf import CRF, fit_crf
from ..sequence.lattice import Constraints
from ..sequence.window_model import Problem
from .morphology import HasMorphology
from .settings import LabellerSettings
from .tagset import Tagset, count_labels, known_labels
from .templates import TEMPLATES

USUAL = 0.05  # the share of a word's occurrences that puts a tag in its lexicon entry


@dataclass(frozen=True)
class CRFTaggerSettings(LabellerSettings):
    templates: Sequence[str] = TEMPLATES
    rate: float = 0.4
    l1: float = 0.15
    dropout: float = 0.35
    prune: float = 0.04
    own_attributes: ClassVar[tuple[str, ...]] = ("tags", *LabellerSettings.own_attributes)


class TaggerCRF(CRF, HasMorphology):
    def __init__(self, state: State) -> None:
        super().__init__(state, restore_knowledge(state["knowledge"], state["lang"]))
        self.check_columns()
        checks.types(state["settings"], features=list[str])
        self.feature_functions = state["settings"]["features"]
        checks.types(state, forbidden=NoneType)
        self.tagset = Tagset(state["labels"], self.lattice.n_labels)


def fit_tagger_crf(
    sentences: Sentences,
    tagset: Tagset,
    settings: CRFTaggerSettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> State:
    problem, state = tagging_problem(sentences, tagset, settings, lang)
    return state | fit_crf(problem, settings, seed=seed, title=title)


def tagging_problem(
    sentences: Sentences, tagset: Tagset, settings: LabellerSettings, lang: str
) -> tuple[Problem, State]:
    """What a linear tagger is to learn, and the part of its state that needs no learning."""

    def learn_lexicons(sentences: Sentences, gold: Constraints) -> Lexicons:
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for word, label, count in count_labels(sentences, known_labels(gold)):
            tag, pos = tagset.labels[label]
            seen[spelling.fold(word, lang)][tag or pos] += count
        return {"tags": {word: _usual_tags(seen[word]) for word in sorted(seen)}}

    templates, knowledge, saved = settings.resolved(lang)
    gold, parts = tagset.constraints(sentences), label_parts(tagset.labels)
    problem = Problem(sentences, gold, parts, templates, lang, learn_lexicons, knowledge)
    return problem, {"labels": [list(label) for label in tagset.labels], "knowledge": saved}


def _usual_tags(counts: Counter[str]) -> str:
    return " ".join(sorted(tag for tag, n in counts.items() if n >= USUAL * counts.total()))
