"""What all the readers do with a Doc and its question."""

from collections.abc import Callable, Iterable, Sequence
from math import log
from typing import Any, ClassVar

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..core.batch import Batch
from ..core.pipeline import Sentence
from ..errors import ClassicError, check_range
from ..features.given import text_of
from .model import Found
from .scorer import answer_words
from .view import GROUP, get_question, set_answers, set_question

CONSIDERED = 20  # spans, whose probabilities are added up where they say the same


class Reading:
    """A mixin for `classic_qa`, whose subclass defines `find`."""

    factory: ClassVar[str] = "classic_qa"
    name: str
    overwrite: bool
    as_doc: Callable[[Sentence], Doc | Span]
    scorer: Callable[..., dict[str, Any]] | None

    def set_up(self, tokenizer: Callable[[str], Doc], n_answers: int, threshold: float) -> None:
        """Take the settings that all readers have."""
        check_range("n_answers", n_answers, 1)
        check_range("threshold", threshold, 0, 1)
        self.tokenizer, self.n_answers, self.threshold = tokenizer, n_answers, threshold

    def find(self, docs: Sequence[Doc], questions: Sequence[str], k: int) -> list[list[Found]]:
        """Return the k likeliest spans of each Doc, counted in its words."""
        raise NotImplementedError

    def answer(
        self, docs: Sequence[Doc], questions: Sequence[str], k: int
    ) -> list[list[tuple[Span, float]]]:
        """Return for each Doc up to k answers that do not overlap, each with its probability."""
        results = []
        for doc, spans in zip(docs, self.find(docs, questions, max(k, CONSIDERED)), strict=True):
            words, totals = Batch([doc]).words.tolist(), dict[tuple[str, ...], list]()
            for first, end, p in spans:
                span = doc[words[first] : words[end - 1] + 1]
                totals.setdefault(tuple(answer_words(span.text)), [span, 0.0])[1] += p
            kept: list[tuple[Span, float]] = []
            for span, p in sorted(totals.values(), key=lambda row: -row[1]):
                if all(span.end <= other.start or other.end <= span.start for other, _ in kept):
                    kept.append((span, min(p, 1.0)))
            results.append(kept[: max(k, 0)])
        return results

    def nbest(
        self, doc: Sentence, k: int, question: Sentence | None = None
    ) -> list[tuple[Span, float]]:
        """Return up to k answers to a question, by default the Doc's, with log probabilities."""
        doc = self.as_doc(doc)
        doc = doc.as_doc() if isinstance(doc, Span) else doc
        (found,) = self.answer([doc], [self.question_of(doc, question)], k)
        return [(span, log(p)) for span, p in found if p > 0]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the scorer's scores. spaCy's own reader gives the input Docs only their text."""
        examples = list(examples)
        for example in examples:
            if get_question(example.predicted) is None and (
                asked := get_question(example.reference)
            ):
                set_question(doc := example.predicted, asked)
                self.write([doc], self.answer([doc], [asked], self.n_answers))
        return self.scorer(examples, **kwargs) if self.scorer else {}

    def question_of(self, doc: Doc, question: Sentence | None = None) -> str:
        """Return the question that is given, or else the Doc's."""
        if (question := get_question(doc) if question is None else text_of(question)) is None:
            raise ClassicError(f"{self.name} needs a question. Set doc._.question.")
        return question

    def to_be_asked(self, docs: Iterable[Doc]) -> list[Doc]:
        """Return the Docs that have a question and are to get answers."""
        asked = (doc for doc in docs if get_question(doc) is not None)
        return [doc for doc in asked if self.overwrite or GROUP not in doc.spans]

    def write(self, docs: Sequence[Doc], answers: Sequence[list[tuple[Span, float]]]) -> None:
        """Keep on each Doc those of its answers that are likely enough."""
        for doc, found in zip(docs, answers, strict=True):
            set_answers(doc, [(s.start, s.end, p) for s, p in found if p >= self.threshold])

    def question_words(self, question: str) -> list[str]:
        """Return a question's words, as the pipeline cuts them."""
        return [token.text for token in self.tokenizer(question) if not token.is_space]


def gold_answers(doc: Doc) -> list[tuple[int, int]]:
    """Return the first word and the end of each of a gold Doc's answers."""
    words = Batch([doc]).words
    edges = (words.searchsorted([span.start, span.end]).tolist() for span in doc.spans[GROUP])
    return [(first, end) for first, end in edges if first < end]
