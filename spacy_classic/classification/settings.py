"""The settings of the text classifier, and of its features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core.model import Settings
from ..errors import ClassicError, check_range
from ..linear.classifiers import ClassifierSettings

UNITS = {"lower": "ORTH", "word": "ORTH", "stem": "ORTH", "lemma": "LEMMA", "norm": "NORM"}
WEIGHTINGS = ("presence", "counts", "tfidf")
DROPS = ("stop_words", "urls", "markup", "punctuation")
MAX_NGRAM = 8


@dataclass(frozen=True)
class FeatureSettings(Settings):
    """Which features of a text are counted, and how they are weighted.

    units, ngrams: what the n-grams are made of, and the longest n. In a language that has no
        stemmer, a word's stem is the word in lower case.
    min_count: how many texts must have an n-gram. Of those, the commonest `max_features` are kept.
    drop: the kinds of token that are taken out first.
    negation: whether a word that a negator reaches is "NOT_word". `negators` are for that.
    lexicon: sentiment lexicons, in this `encoding`, whose terms are counted and weighed.
    surface: whether hashtags, capitals and the like are counted.
    columns: the names of further features in `doc._.columns`.
    """

    units: Sequence[str] = ("stem",)
    ngrams: int = 2
    weighting: str = "presence"
    min_count: int = 1
    max_features: int = 500_000
    drop: Sequence[str] = ()
    negation: bool = True
    negators: Sequence[str] | None = None
    lexicon: Any = "bundled"
    encoding: str = "utf-8"
    surface: bool = False
    columns: Sequence[str] = ()

    def check(self) -> None:
        for name, known in (("units", UNITS), ("drop", DROPS), ("weighting", WEIGHTINGS)):
            given = [self.weighting] if name == "weighting" else getattr(self, name)
            if isinstance(given, str) or set(given) - set(known):
                raise ClassicError(
                    f"{name} is {getattr(self, name)!r}, but must be "
                    f"{'one' if name == 'weighting' else 'a list'} of {', '.join(known)}."
                )
        if isinstance(self.columns, str) or isinstance(self.negators, str):
            raise ClassicError("columns and negators must be lists.")
        if not 1 <= self.ngrams <= MAX_NGRAM or min(self.min_count, self.max_features) < 1:
            raise ClassicError(
                f"ngrams must be from 1 to {MAX_NGRAM}, and min_count and max_features at least 1."
            )

    @property
    def attributes(self) -> list[str]:
        """The token attributes that the features read."""
        return sorted({"SPACY", *(UNITS[unit] for unit in self.units)} - {"ORTH"})


@dataclass(frozen=True)
class TextcatSettings(FeatureSettings, ClassifierSettings):
    """The settings of the text classifier: those of its features and of its algorithm.

    exclusive: whether a text has just one label. By default, as in the examples.
    silver_weight: how much a model-labelled text counts, where a gold one counts 1.
    """

    algorithm: str = "nbsvm"
    exclusive: bool | None = None
    silver_weight: float = 0.3

    def check(self) -> None:
        FeatureSettings.check(self)
        ClassifierSettings.check(self)
        check_range("silver_weight", self.silver_weight, 0.001, 1)
