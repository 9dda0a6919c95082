"""The settings of word vectors and of document vectors."""

from dataclasses import dataclass
from typing import ClassVar

from ..core.model import Settings
from ..core.term_settings import TermSettings
from ..errors import ClassicError, check_choice, check_range
from ._descent import MAX_NEGATIVES

METHODS = ("skipgram", "cbow", "glove", "ppmi", "tfidf")
DOC_METHODS = ("tfidf", "average", "lsa", "nmf", "doc2vec")
MAX_DIMENSIONS, MAX_WINDOW, MAX_EPOCHS = 4096, 100, 10_000
TOKENS_READ = 150_000_000  # by default, the epochs come to about so many
RATES = {"skipgram": 0.035, "cbow": 0.04, "glove": 0.1}


@dataclass(frozen=True)
class VectorSettings(Settings):
    """How word vectors are learned. docs/vectors.md says what each setting does."""

    method: str = "skipgram"
    dimensions: int = 100
    window: int = 10
    epochs: int | None = None
    min_count: int = 5
    max_words: int = 500_000
    negatives: int = 5
    sample: float = 1e-5
    learn_rate: float | None = None
    add_contexts: bool = True
    subwords: bool = False
    seed: int = 0
    threads: int = 1
    hogwild: bool = False

    def check(self) -> None:
        check_choice("method", self.method, METHODS)
        if self.subwords and self.method not in ("skipgram", "cbow"):
            raise ClassicError("Subwords need the method skipgram or cbow.")
        _check_sizes(self)
        check_range("min_count", self.min_count, 1)
        check_range("max_words", self.max_words, 2)
        check_range("sample", self.sample, 0, 1)
        check_range("learn_rate", self.learn_rate, 1e-6, 1)
        check_range("seed", self.seed, 0)
        check_range("threads", self.threads, 1, 256)

    def epochs_for(self, n_tokens: int) -> int:
        """Return the epochs for a corpus. By default a small one has more, from 5 to 50."""
        return self.epochs or min(max(round(TOKENS_READ / n_tokens), 5), 50)

    @property
    def rate(self) -> float:
        """The learning rate at the start."""
        return self.learn_rate or RATES[self.method]


@dataclass(frozen=True)
class DocVectorSettings(TermSettings):
    """How documents become vectors. `form`, `epochs`, `window` and `negatives` are doc2vec's."""

    most_documents_needed: ClassVar[int] = 2  # rare terms make good keywords
    with_parts: ClassVar[bool] = True

    method: str = "lsa"
    dimensions: int = 100
    form: str = "dbow"
    epochs: int = 20
    window: int = 5
    negatives: int = 5

    def check(self) -> None:
        super().check()
        check_choice("method", self.method, DOC_METHODS)
        check_choice("form", self.form, ("dbow", "dm"))
        _check_sizes(self)


def _check_sizes(settings: VectorSettings | DocVectorSettings) -> None:
    check_range("dimensions", settings.dimensions, 1, MAX_DIMENSIONS)
    check_range("window", settings.window, 1, MAX_WINDOW)
    check_range("epochs", settings.epochs, 1, MAX_EPOCHS)
    check_range("negatives", settings.negatives, 1, MAX_NEGATIVES)
