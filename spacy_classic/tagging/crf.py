"""The CRF as a tagger: its labels, its lexicon and its defaults. core/crf.py has the model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..core import spelling
from ..core.crf import CRF, CRFSettings, fit_crf
from ..core.lattice import Constraints
from ..core.sentences import Sentences
from ..core.storage import State
from ..core.templates import Lexicons
from ..core.weights import label_parts
from .tagset import Tagset, count_labels, known_labels
from .templates import TEMPLATES

USUAL = 0.05  # the share of a word's occurrences that puts a tag in its lexicon entry


@dataclass(frozen=True)
class CRFTaggerSettings(CRFSettings):
    templates: Sequence[str] = TEMPLATES
    rate: float = 0.4
    l1: float = 0.15
    dropout: float = 0.35
    prune: float = 0.04
    lexicon_names: ClassVar[tuple[str, ...]] = ("tags",)


class TaggerCRF(CRF):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.tagset = Tagset(state["labels"])
        if len(self.tagset.labels) != self.lattice.n_labels:
            raise ValueError("its tags do not fit its weights")


def fit_tagger_crf(
    sentences: Sentences, tagset: Tagset, settings: CRFSettings, *, lang: str, seed: int, title: str
) -> State:
    def learn_lexicons(sentences: Sentences, gold: Constraints) -> Lexicons:
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for word, label, count in count_labels(sentences, known_labels(gold)):
            tag, pos = tagset.labels[label]
            seen[spelling.fold(word, lang)][tag or pos] += count
        return {"tags": {word: _usual_tags(seen[word]) for word in sorted(seen)}}

    state = fit_crf(
        sentences,
        tagset.constraints(sentences),
        settings,
        parts=label_parts(tagset.labels),
        learn_lexicons=learn_lexicons,
        lang=lang,
        seed=seed,
        title=title,
    )
    return state | {"labels": [list(label) for label in tagset.labels]}


def _usual_tags(counts: Counter[str]) -> str:
    return " ".join(sorted(tag for tag, n in counts.items() if n >= USUAL * counts.total()))
