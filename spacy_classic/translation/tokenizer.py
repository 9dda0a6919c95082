"""The tokenizer of the configs that translate, which suits raw and tokenised parallel text."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import DummyTokenizer

from ..core.training import TrainingData
from ..io import storage
from ..io.schema import check_part
from ..text import Pretokenized, RuleTokenizer, rule_tokenizer

KIND = "parallel tokenizer"


class ParallelTokenizer(DummyTokenizer):
    """Cuts by spaCy's rules, or at whitespace alone if the training text came tokenised."""

    def __init__(self, rules: RuleTokenizer) -> None:
        self.vocab, self.rules, self.is_pretokenized = rules.vocab, rules, False

    def __call__(self, text: str) -> Doc:
        return Pretokenized(self.vocab)(text) if self.is_pretokenized else self.rules(text)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Tokenised text is that whose Docs were made from their words, without the spaces."""
        was_pretokenized, self.is_pretokenized = self.is_pretokenized, False
        data = TrainingData(get_examples, None, "the tokenizer")
        came_as_words = all(example.reference.has_unknown_spaces for example in data.sample)
        self.is_pretokenized = was_pretokenized if data.is_empty else came_as_words

    def to_bytes(self, **kwargs: Any) -> bytes:
        return storage.dumps(KIND, self._state())

    def from_bytes(self, data: bytes, **kwargs: Any) -> Self:
        with storage.reading("the tokenizer"):
            return self._restore(storage.loads(KIND, data))

    def to_disk(self, path: str | Path, **kwargs: Any) -> None:
        storage.save(KIND, self._state(), Path(path))

    def from_disk(self, path: str | Path, **kwargs: Any) -> Self:
        with storage.reading(path):
            return self._restore(storage.load(KIND, Path(path)))

    def _state(self) -> storage.State:
        rules = None if self.is_pretokenized else self.rules.to_bytes(exclude=["vocab"])
        return {"rules": rules}

    def _restore(self, state: storage.State) -> Self:
        check_part("rules", rules := state["rules"], bytes | None)
        self.is_pretokenized = rules is None
        if rules is not None:
            self.rules.from_bytes(rules, exclude=["vocab"])
        return self


def target_tokenizer(nlp: Language) -> Callable[[str], Doc]:
    """Return what cuts a raw target, as it must be even if the source came tokenised."""
    return nlp.tokenizer.rules if isinstance(nlp.tokenizer, ParallelTokenizer) else nlp.tokenizer


def make_parallel_tokenizer() -> Callable[[Language], ParallelTokenizer]:
    """Return the factory of the tokenizer `spacy_classic.ParallelTokenizer.v1`."""
    return lambda nlp: ParallelTokenizer(rule_tokenizer(nlp.vocab, nlp.Defaults))
