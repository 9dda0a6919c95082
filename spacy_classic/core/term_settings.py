"""The settings that document vectors and topics share: which words are terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..errors import check_range
from ..features.id_corpus import IdCorpus
from ..features.terms import TermsState, fit_terms, usual_min_documents
from .model import Settings


@dataclass(frozen=True)
class TermSettings(Settings):
    """A term is in at least `min_documents` documents, and in no more than `max_share` of them.

    `stop_words` are left out besides the language's, and `keep_words` are terms whatever they are.
    Either is a list, or a string with commas.
    """

    most_documents_needed: ClassVar[int] = 5  # by default
    with_parts: ClassVar[bool] = False  # whether the words of a phrase count too

    min_documents: int | None = None
    max_share: float = 0.5
    max_terms: int = 100_000
    phrases: bool = True
    stop_words: Sequence[str] = ()
    keep_words: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("stop_words", "keep_words"):
            if isinstance(words := getattr(self, name), str):
                object.__setattr__(self, name, list(filter(None, map(str.strip, words.split(",")))))
        super().__post_init__()

    def check(self) -> None:
        check_range("min_documents", self.min_documents, 1)
        check_range("max_share", self.max_share, 0, 1)
        check_range("max_terms", self.max_terms, 1)

    def all_stop_words(self, of_language: Iterable[str]) -> set[str]:
        """Return the language's stop words, as these settings change them."""
        return {*of_language, *self.stop_words} - {word.lower() for word in self.keep_words}

    def fit_terms(self, corpus: IdCorpus[str], lang: str, stop_words: Iterable[str]) -> TermsState:
        """Choose the terms of a corpus, given the stop words of its language."""
        usual = usual_min_documents(len(corpus.offsets) - 1, self.most_documents_needed)
        return fit_terms(
            corpus,
            lang,
            self.all_stop_words(stop_words),
            min_documents=self.min_documents or usual,
            max_share=self.max_share,
            max_terms=self.max_terms,
            phrases=self.phrases,
            keep_words=self.keep_words,
            with_parts=self.with_parts,
        )
