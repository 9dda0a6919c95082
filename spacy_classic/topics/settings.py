"""The settings of a topic model."""

from dataclasses import dataclass

from ..core.term_settings import TermSettings
from ..errors import check_choice, check_range

METHODS = ("lda", "nmf")
MAX_TOPICS = 2000


@dataclass(frozen=True)
class TopicSettings(TermSettings):
    """LDA makes so many `sweeps`. Its priors `alpha` and `beta` are fitted unless given."""

    n_topics: int = 20
    method: str = "lda"
    sweeps: int = 300
    alpha: float | None = None
    beta: float | None = None

    def check(self) -> None:
        super().check()
        check_choice("method", self.method, METHODS)
        check_range("n_topics", self.n_topics, 1, MAX_TOPICS)
        check_range("sweeps", self.sweeps, 1)
        check_range("alpha", self.alpha, 1e-6, 1000)
        check_range("beta", self.beta, 1e-6, 1000)
