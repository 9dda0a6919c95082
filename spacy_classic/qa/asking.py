"""Asking a whole index: the classic stages, each a method that a subclass may replace."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..errors import ClassicError, check_range
from ..loading import bundled_config, load
from ..search import Hit, Index
from ..sequence.labeller import sentence_around
from .linear import LinearReader
from .passages import passage_features, passage_probabilities
from .questions import read_question
from .ranker import softmax
from .reading import Reading
from .scorer import answer_words
from .view import MAX_QUESTION

PIPES = [f"classic_{name}" for name in ("senter", "crf_tagger", "dep_parser", "ner")]
KEPT_DOCS, PER_PASSAGE = 256, 3
FAINT = 0.03  # a passage that is less likely is not read
UNKNOWN_NAME = 0.3  # the factor of a probability, if the index lacks a name: it may be a typo
SHARPNESS = 8  # of the passages' probabilities by their search scores alone


class RankedPassage(NamedTuple):
    """A hit as a Doc, and the probability that it is the one among them with the answer."""

    hit: Hit
    doc: Doc
    probability: float


class Answer(NamedTuple):
    """An answer with its evidence. `source` is its document's id."""

    text: str
    probability: float
    sentence: str
    source: int | str
    span: Span

    def row(self) -> dict[str, Any]:
        """Return it as plain data."""
        return dict(zip(self._fields[:-1], self, strict=False))


class Asker:
    """Answers questions from an index. `nlp` has `classic_qa`, and by default the bundled one."""

    def __init__(
        self,
        index: Index,
        nlp: Language | None = None,
        *,
        passages: int = 5,
        threshold: float = 0.12,
    ) -> None:
        check_range("passages", passages, 1)
        check_range("threshold", threshold, 0, 1)
        self.threshold = threshold
        self.index, self.nlp, self.passages = index, nlp or bundled_reader(), passages
        readers: list[Any] = [pipe for _, pipe in self.nlp.pipeline if isinstance(pipe, Reading)]
        if not readers:
            raise ClassicError("The pipeline has no classic_qa.")
        if nlp is None and index.settings.lang != "en":
            raise ClassicError(
                f"No reader is bundled for {index.settings.lang!r}. Give a pipeline with one."
            )
        self.reader: Reading = readers[0]
        self._doc = lru_cache(KEPT_DOCS)(self.nlp)

    def __call__(self, question: str, k: int = 3) -> list[Answer]:
        """Return up to k answers, best first. There are none if it does not know."""
        if len(question) > MAX_QUESTION:
            raise ClassicError(f"A question may have up to {MAX_QUESTION:,} characters.")
        hits = self.retrieve(self.formulate(question))
        return self.extract(question, self.rank(question, hits))[:k]

    def unknown_names(self, question: str) -> list[str]:
        """Return the question's names and numbers that no document has."""
        words = self.formulate(question).split()
        names = (w for w in words if not (w[0].islower() or question.startswith(w)))
        return [word for word in names if not self.index.searcher.terms(word)]

    def formulate(self, question: str) -> str:
        """Return the query for a question: its words, less those that only ask."""
        analysed = read_question(self.reader.question_words(question), str(self.nlp.lang))
        return " ".join(analysed.keywords(self.index.settings.stop_words or ()))

    def retrieve(self, query: str) -> list[Hit]:
        """Return the passages that a search finds. Feedback would favour topics over facts."""
        return self.index.search(query, self.passages, feedback=False, all_passages=True)

    def rank(self, question: str, hits: Sequence[Hit]) -> list[RankedPassage]:
        """Return the passages, the likeliest first. With a neural reader, the search decides."""
        docs, shares = (
            [self._doc(hit.text) for hit in hits],
            [h.score / hits[0].score for h in hits],
        )
        if isinstance(reader := self.reader, LinearReader):
            model = reader.get_model()
            typed, features = model.question(reader.question_words(question)), []
            for rank, (doc, share) in enumerate(zip(docs, shares, strict=True)):
                choices = model.choices(reader.text(doc, model), typed, "entity")
                _, best = max(choices, key=lambda pair: pair[1].match.cover.max())
                features.append(passage_features(best, rank, share))
            p = passage_probabilities(features, model.state["passages"])
        else:
            p = softmax(SHARPNESS * np.array(shares)) if hits else np.zeros(0)
        return sorted(map(RankedPassage, hits, docs, p.tolist()), key=lambda own: -own.probability)

    def extract(self, question: str, passages: Sequence[RankedPassage]) -> list[Answer]:
        """Return the answers that are likely enough. One that several passages give gains by it."""
        read = [
            passage
            for passage in passages
            if passage.probability >= FAINT * passages[0].probability
        ]
        found = self.reader.answer([p.doc for p in read], [question] * len(read), PER_PASSAGE)
        doubt = UNKNOWN_NAME if self.unknown_names(question) else 1
        options = [
            (p * own.probability * doubt, span, own.hit)
            for own, spans in zip(read, found, strict=True)
            for span, p in spans
        ]
        answers: dict[tuple[str, ...], Answer] = {}
        for p, span, hit in sorted(options, key=lambda option: -option[0]):
            new = Answer(span.text, 0.0, sentence_around(span).text.strip(), hit.id, span)
            old = answers.setdefault(key := tuple(answer_words(span.text)), new)
            answers[key] = old._replace(probability=old.probability + p)
        likely = (answer for answer in answers.values() if answer.probability >= self.threshold)
        return sorted(likely, key=lambda answer: -answer.probability)


def bundled_reader() -> Language:
    """Return the bundled English pipes that the ranker of spans needs, and that."""
    nlp = load(exclude=["vectors", *(set(bundled_config("en")["nlp"]["pipeline"]) - set(PIPES))])
    nlp.add_pipe("classic_qa")
    return nlp
