"""What a recipe of recipes.py is made of."""

from dataclasses import dataclass, field
from typing import Any

_TAKE_SILVER = ("CRFTagger", "MEMMTagger", "NER", "Chunker", "DepParser", "Textcat")


@dataclass(frozen=True)
class Reader:
    """A corpus reader. `options` become `--vars` with these defaults, and `fixed` do not."""

    name: str
    example: str  # the arguments of an example command
    options: dict[str, Any] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Updates:
    """The training loop of a network."""

    max_steps: int
    eval_frequency: int = 200
    patience: int = 1200
    learn_rate: float = 0.003
    dropout: float = 0.3
    batch: int | None = None  # words


@dataclass(frozen=True)
class Encoder:
    """A Transformer under the pipes, with its settings. With a `width`, they listen to it."""

    name: str
    settings: dict[str, Any]
    width: int | None = None


@dataclass(frozen=True)
class Benchmark:
    """A corpus's files in the variables of project.yml. `options` are for `spacy train`."""

    title: str
    train: str
    dev: str
    test: str
    options: str = ""
    test_options: str = ""

    @classmethod
    def of(cls, title: str, pattern: str, dev: str = "dev", **options: str) -> "Benchmark":
        """The three files differ in the name of their split, where the pattern has a star."""
        return cls(title, *(pattern.replace("*", s) for s in ("train", dev, "test")), **options)


@dataclass(frozen=True)
class Recipe:
    """`pipes` maps each factory to its architecture, or to None if it is not trained.

    `scores` are those that docs/results.md shows, and the long runs have none. `paths` are further
    `--paths`, each with a comment or None, `settings` those of the last pipe, and `sections` any
    further text.
    """

    title: str
    page: str
    pipes: dict[str, str | None]
    reader: Reader
    benchmark: Benchmark | None = None
    scores: dict[str, str] = field(default_factory=dict)
    updates: Updates | None = None
    paths: dict[str, str | None] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    sections: str = ""
    tokenizer: str = "RuleTokenizer"
    encoder: Encoder | None = None
    model_settings: dict[str, Any] = field(default_factory=dict)  # those of the last pipe's model
    scorer: str | None = None  # of the last pipe, if it is not its default
    fits_network: bool = False  # whether a network learns before the first step

    @property
    def takes_silver(self) -> bool:
        """Whether the last pipe can learn from model-labelled examples."""
        return list(self.pipes.values())[-1] in _TAKE_SILVER
