"""What the three kinds of treebank parser have in common."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NotRequired, TypedDict

from ..core.model import Model
from ..features.sentences import Sentences
from .analysis import Analysis, Phrase, Query
from .arrays import Trees
from .boundaries import Boundaries, BoundaryState, Odds
from .lexicon import TagLexicon, TagLexiconState

Treebank = Sequence[tuple[Sequence[str], Analysis]]  # each sentence's words and its tree


class SavedHeads(TypedDict):
    """The setting of any parser that is still read after training."""

    head_rules: dict[str, str] | None


class SavedSettings(SavedHeads):
    """That and the kind of a PCFG."""

    kind: str


class TreebankModelState(TypedDict):
    """What every kind of treebank parser saves. The component adds the settings."""

    settings: NotRequired[SavedSettings]
    lexicon: TagLexiconState
    boundaries: NotRequired[BoundaryState | None]


class TreebankModel(Model, ABC):
    """The base of the trained parsers, which obey a query's tags and required phrases.

    A query has at least one word.
    """

    state: TreebankModelState
    labels: Sequence[Sequence[str]]  # the phrases that each symbol or rule stands for

    def __init__(self, state: TreebankModelState) -> None:
        super().__init__(state)
        self.lexicon = TagLexicon(state["lexicon"])
        self.boundaries = Boundaries(saved) if (saved := state.get("boundaries")) else None

    def check_boundaries(self, n_kinds: int) -> None:
        """Raise a ValueError if there are classifiers, and they are for other tags or phrases."""
        sizes = len(self.lexicon.tags), n_kinds
        if self.boundaries and (self.boundaries.n_tags, self.boundaries.n_kinds) != sizes:
            raise ValueError("its classifiers do not fit its symbols")

    def best_trees(self, sentences: Sentences, odds: Odds | None, longest: int) -> Trees:
        """Return what `best` would, for those sentences that can be parsed quickly together."""
        return Trees.none(sentences.offsets)

    def best(self, query: Query) -> Analysis | None:
        """Return the parser's choice of a tree, or None if there is no parse."""
        return next((analysis for analysis, _ in self.ranked(query)), None)

    @abstractmethod
    def ranked(self, query: Query) -> Iterator[tuple[Analysis, float]]:
        """Yield trees with log p(words, tree), best first."""

    @abstractmethod
    def marginals(self, query: Query) -> dict[Phrase, float]:
        """Return how often each phrase is in a parse, on average."""

    @abstractmethod
    def log_prob(self, query: Query) -> float:
        """Return the log of the sum of p(words, tree) over the trees."""


def sum_phrases(parts: Iterable[tuple[int, int, Sequence[str], float]]) -> dict[Phrase, float]:
    """Return each phrase's total from parts of (start, end, labels, expected count)."""
    counts: dict[Phrase, float] = defaultdict(float)
    for start, end, labels, count in parts:
        for label in labels if count else ():
            counts[Phrase(start, end, label)] += count
    return counts
