"""Sentence splitting as a log-linear model: a CRF over a paragraph, with two labels.

Any word may start a sentence, since real text often leaves out the full stop. Three lexicons
are learned with the weights:

    abbreviation   whether a full stop after the word usually leaves the sentence open
    case           how the word is written where nothing forces a capital
    edge           how often the word opens and closes sentences

Two more come from plain text, that of the training data included, by punkt.py:

    shortening     for an abbreviation, how often an opener follows it, and how often a name
    capitals       how often the word has a capital inside a sentence
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NotRequired

import numpy as np

from ..features import spelling
from ..features.sentences import Sentences
from ..features.templates import Lexicons
from ..linear.weights import label_parts
from ..sequence.crf import CRF, CRFState, fit_crf
from ..sequence.lattice import Constraints
from ..sequence.window_model import Problem, WindowSettings
from .punkt import TextCounts
from .sentence_templates import TEMPLATES

INSIDE, START = 0, 1
_ALLOWED = np.array([[True, False], [True, True], [False, True]])


@dataclass(frozen=True)
class SenterSettings(WindowSettings):
    """The settings of the sentence splitter."""

    templates: Sequence[str] = TEMPLATES
    l1: float = 0.3
    dropout: float = 0.2
    prune: float = 0.02
    model_attributes: ClassVar[tuple[str, ...]] = (
        "abbreviation",
        "case",
        "edge",
        "shortening",
        "capitals",
    )


class SenterState(CRFState):
    """It also says whether guillemets are read as plain quotation marks."""

    plain_quotes: NotRequired[bool]


class SenterModel(CRF):
    """A CRF that says of each word of a paragraph whether it starts a sentence."""

    state: SenterState

    def __init__(self, state: SenterState) -> None:
        super().__init__(state)
        self.plain_quotes = state.get("plain_quotes", False)
        self.check_columns()
        if self.lattice.n_labels != 2:
            raise ValueError("it does not have two labels")


def start_constraints(starts: np.ndarray) -> Constraints:
    """Return the labels that words may have, given 1 for a start, -1 for none, 0 for either."""
    return Constraints(starts + 1, _ALLOWED)


def fit_senter(
    paragraphs: Sentences,
    counts: TextCounts,
    settings: SenterSettings,
    *,
    lang: str,
    seed: int,
    title: str,
) -> SenterState:
    """Fit a CRF to the column "starts" of some paragraphs, and return its state."""
    parts, gold = label_parts([[INSIDE], [START]]), start_constraints(paragraphs.columns["starts"])
    lexicons = partial(_learn_lexicons, lang=lang, of_text=_text_lexicons(counts, lang))
    problem = Problem(paragraphs, gold, parts, settings.parsed(), lang, lexicons)
    return {**fit_crf(problem, settings, seed=seed, title=title), "plain_quotes": True}


def _text_lexicons(counts: TextCounts, lang: str) -> Lexicons:
    """An abbreviation is listed with its full stop and without, since tokenizers differ."""
    shortening = {}
    for word in reversed(counts.shortenings()):  # so that "Dr." wins over "dr."
        openers, names = counts.followers(word)
        folded, kind = spelling.fold(word, lang), f"{_share(openers, 1)}{names > 0.5:d}"
        if len(word) > 2:  # an initial is known by its shape
            shortening[folded] = shortening[folded[:-1]] = kind
    capitals = {word: _share(share, 1) for word, share in counts.capital_shares().items()}
    return {"shortening": shortening, "capitals": capitals}


def _learn_lexicons(
    paragraphs: Sentences, gold: Constraints, lang: str, of_text: Lexicons
) -> Lexicons:
    words = paragraphs.spell(paragraphs.words)
    folded = {word: spelling.fold(word, lang) for word in set(words)}
    starts = [*(~gold.allowed[gold.rows, INSIDE]).tolist(), True, True]
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for i, word in enumerate(words):
        counts = seen[folded[word]]
        counts["all"] += 1
        counts["opens"] += starts[i]
        counts["closes"] += starts[i + 1]
        if not starts[i]:
            counts["capital" if word[0].isupper() else "small"] += 1
        if not starts[i + 1] and words[i + 1] == ".":
            counts["stop"] += 1
            counts["stop inside"] += not starts[i + 2]

    lexicons: Lexicons = {name: {} for name in SenterSettings.model_attributes}
    for word, n in sorted(seen.items()):
        if n["stop inside"]:
            lexicons["abbreviation"][word] = _share(n["stop inside"], n["stop"])
        if n["capital"] + n["small"]:
            lexicons["case"][word] = _share(n["capital"], n["capital"] + n["small"])
        if n["all"] > 2:
            lexicons["edge"][word] = _share(n["opens"], n["all"]) + _share(n["closes"], n["all"])
    return lexicons | of_text


def _share(part: float, whole: int) -> str:
    """A digit from 0, for never, to 4, for nearly always."""
    return str(sum(part > limit * whole for limit in (0.01, 0.1, 0.4, 0.8)))
