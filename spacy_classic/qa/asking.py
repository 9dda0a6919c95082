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
from .questions import Question, read_question
from .ranker import softmax
from .reading import Reading
from .scorer import answer_words
from .verification import Verifier, names_in, sentence_cover, verified
from .view import MAX_QUESTION

PIPES = [f"classic_{name}" for name in ("senter", "crf_tagger", "dep_parser", "ner")]
KEPT_DOCS, PER_PASSAGE = 256, 3
FAINT = 0.03  # a passage that is less likely is not read
WIDER, WEAK = 6, 0.6  # times as many hits are looked through; one with a smaller share is dropped
TOGETHER = "(words in one sentence)"
SHARPNESS = 8  # of the passages' probabilities by their search scores alone


class RankedPassage(NamedTuple):
    """A hit as a Doc, and the probability that it is the one among them with the answer."""

    hit: Hit
    doc: Doc
    probability: float


class Answer(NamedTuple):
    """An answer with its evidence. `source` is its document's id, and `line` a line of that."""

    text: str
    probability: float
    sentence: str
    source: int | str
    line: int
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
        threshold: float = 0.2,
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
        named = {word for name in names_in(self._analyse(question)) for word in name}
        words = self.formulate(question).split()
        return [word for word in words if word in named and not self.index.searcher.terms(word)]

    def formulate(self, question: str) -> str:
        """Return the query for a question: its words, less those that only ask."""
        return " ".join(self._analyse(question).keywords(self.index.settings.stop_words or ()))

    def retrieve(self, query: str) -> list[Hit]:
        """Return the best passages, by their scores and by the words that one sentence has."""
        # Feedback would favour topics over facts.
        hits = self.index.search(query, WIDER * self.passages, feedback=False, all_passages=True)
        weights = self.index.searcher.weights(query)
        hits = [
            hit.mixed(1, TOGETHER, hits[0].score * sentence_cover(self.index, weights, hit.text))
            for hit in hits
            if hit.score >= WEAK * hits[0].score or hit in hits[: self.passages]
        ]
        hits.sort(key=lambda hit: -hit.score)
        return [hit for hit in hits[: self.passages] if hit.score >= WEAK * hits[0].score]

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
        candidates = self.candidates(question, passages)
        shares = verified([features for _, features in candidates]).tolist()
        answers: dict[tuple[str, ...], Answer] = {}
        for p, (new, _) in sorted(zip(shares, candidates, strict=True), key=lambda pair: -pair[0]):
            old = answers.setdefault(key := tuple(answer_words(new.text)), new)
            answers[key] = old._replace(probability=old.probability + p)
        likely = (answer for answer in answers.values() if answer.probability >= self.threshold)
        return sorted(likely, key=lambda answer: -answer.probability)

    def candidates(
        self, question: str, passages: Sequence[RankedPassage]
    ) -> list[tuple[Answer, list[float]]]:
        """Return what the reader finds in the likely passages, with the features that verify it."""
        reader, texts = self.reader, [own.hit.text for own in passages]
        read = [
            i for i, p in enumerate(passages) if p.probability >= FAINT * passages[0].probability
        ]
        found = reader.answer([passages[i].doc for i in read], [question] * len(read), PER_PASSAGE)
        types = reader.answer_types(question) if isinstance(reader, LinearReader) else {}
        query, candidates = self.formulate(question), []
        verifier = Verifier(self.index, query, self._analyse(question), types, texts)
        for i, spans in zip(read, found, strict=True):
            hit, _, share = passages[i]
            for span, p in (pair for pair in spans if answer_words(pair[0].text)):
                sentence = sentence_around(span)
                line = hit.line + texts[i].count("\n", 0, span.start_char)
                answer = Answer(span.text, 0.0, sentence.text.strip(), hit.id, line, span)
                candidates.append((answer, verifier.features(span, sentence, i, p, share)))
        return candidates

    def _analyse(self, question: str) -> Question:
        return read_question(self.reader.question_words(question), str(self.nlp.lang))


def bundled_reader() -> Language:
    """Return the bundled English pipes that the ranker of spans needs, and that."""
    nlp = load(exclude=["vectors", *(set(bundled_config("en")["nlp"]["pipeline"]) - set(PIPES))])
    nlp.add_pipe("classic_qa")
    return nlp
