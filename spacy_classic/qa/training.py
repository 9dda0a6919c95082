"""Fitting the linear stages to questions with their answers.

A question's type is the `kind` of its answer's span. The readers learn by AdaGrad, and also meet
some questions with a neighbouring text, where the right choice is no answer. A few texts are held
back, to set the temperature at which the probabilities are calibrated.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..io.progress import progress
from ..lexical import WordKnowledge, WordReader
from ..search import Index
from .answer_types import QuestionClassifier
from .candidates import Passage
from .matching import prepare
from .model import READERS, RankerSettings, ReaderState, pieces
from .passages import fit_passage_weights, passage_features
from .questions import Question
from .ranker import BITS, Choice, Typed, packed, softmax, typed, unpacked

FAINT = 0.004  # a smaller gradient is not followed
HELD_BACK, FEW_TEXTS = 50, 200  # one text in so many, unless there are so few
MIN_UPDATES, RANKED, RETRIEVED = 600, 1500, 6


class Lesson(NamedTuple):
    """A question, and the first word and the end of each of its answers."""

    question: Question
    answers: list[tuple[int, int]]


class Text(NamedTuple):
    """Some sentences, and the questions about them."""

    sentences: Sentences
    lessons: list[Lesson]


def fit_reader(
    given: Sequence[Text], reader: WordReader, settings: RankerSettings, seed: int
) -> ReaderState:
    """Return the state of a model."""
    texts = [piece for text in given for piece in _cut(text)]
    classifier, random = _classifier(texts, reader), np.random.default_rng(seed)
    questions = [[typed(prepare(q, reader), classifier) for q, _ in text.lessons] for text in texts]
    is_held = (np.arange(len(texts)) % HELD_BACK == 1) & (len(texts) >= FEW_TEXTS)

    def choices(t: int, entities: bool) -> Iterator[tuple[Choice, ndarray]]:
        """Each with a mask of the right answers, if any is among the candidates."""
        passage = Passage(texts[t].sentences, reader)
        rows = [
            (q, lesson.answers) for q, lesson in zip(questions[t], texts[t].lessons, strict=True)
        ]
        other = int(np.clip(t + random.choice([-2, -1, 1, 2]), 0, len(texts) - 1))
        for question, (_, answers) in zip(questions[other], texts[other].lessons, strict=True):
            words = texts[other].sentences.words
            is_absent = not any(
                np.isin(words[i:j], passage.sentences.words).all() for i, j in answers
            )
            if random.random() < settings.unanswered and answers and is_absent:
                rows.append((question, []))
        for question, answers in (rows[i] for i in random.permutation(len(rows))):
            choice = Choice(passage, question, entities=entities)
            if (right := _right(choice, answers, strict=entities)).any():
                yield choice, right

    state: dict = {}
    for name in READERS:
        is_entity, taught = name == "entity", np.flatnonzero(~is_held)
        taught = random.permutation(taught)[: 1000 if is_entity else None]
        n = sum(len(questions[t]) for t in taught)
        epochs = max(settings.epochs, min(MIN_UPDATES // max(n, 1), 20))
        order = np.concatenate([random.permutation(taught) for _ in range(epochs)]).tolist()
        steps = (
            pair
            for t in progress(order, desc=name, unit=" texts")
            for pair in choices(t, is_entity)
        )
        weights = _descend(steps, settings.rate * (5 if is_entity else 1))
        state[name] = packed(weights, 1.0, settings.max_weights)
        weights, held = unpacked(state[name]), np.flatnonzero(is_held).tolist()
        scored = [(c.scores(weights), right) for t in held for c, right in choices(t, is_entity)]
        state[name]["temperature"] = _temperature(scored)
    relations = np.unique(np.concatenate([text.sentences.columns["DEP"] for text in texts]))
    return {
        "lang": reader.lang,
        "stop_words": sorted(reader.stop_words),  # type: ignore[call-overload]
        "knowledge": _state(reader.knowledge),
        "relations": sorted(texts[0].sentences.spell(relations)),
        "types": classifier.state,
        "ranker": state["ranker"],
        "entity": state["entity"],
        "passages": _passage_weights(texts, questions, reader, random),
    }


def _state(knowledge: WordKnowledge | None) -> object:
    return knowledge and knowledge.state


def _cut(text: Text) -> Iterator[Text]:
    """A long text's pieces, each with the questions that it answers."""
    for start, piece in pieces(text.sentences):
        lessons = []
        for question, answers in text.lessons:
            own = [
                (i - start, j - start)
                for i, j in answers
                if start <= i and j - start <= len(piece.words)
            ]
            lessons += [Lesson(question, own)] * bool(own or not (answers or start))
        if lessons:
            yield Text(piece, lessons)


def _right(choice: Choice, answers: list[tuple[int, int]], *, strict: bool) -> ndarray:
    """The spans that overlap an answer most. If `strict`, no answer is right where none does."""
    overlaps = np.zeros(len(choice.firsts))
    for first, end in answers:
        shared = np.minimum(choice.lasts + 1, end) - np.maximum(choice.firsts, first)
        overlaps = np.maximum(
            overlaps, 2 * shared / (choice.lasts + 1 - choice.firsts + end - first)
        )
    right = overlaps >= max(overlaps.max(initial=0), 0.6)
    return np.append(right, [not answers or (strict and not right.any())])


def _classifier(texts: Sequence[Text], reader: WordReader) -> QuestionClassifier:
    questions, labels = [], []
    for sentences, lessons in progress(texts, desc="answer types", unit=" texts"):
        passage = Passage(sentences, reader)
        for question, answers in lessons:
            if answers and len(passage.firsts):
                misses = abs(passage.firsts - answers[0][0]) + abs(
                    passage.lasts + 1 - answers[0][1]
                )
                questions.append(question)
                labels.append(sentences.strings[int(passage.kinds[misses.argmin()])])
    return QuestionClassifier.fit(questions, labels, reader.knowledge)


def _descend(steps: Iterator[tuple[Choice, ndarray]], rate: float) -> ndarray:
    """The weights that come out are shrunk by how little their features were seen."""
    weights, squares, sums = (np.zeros(2**BITS, np.float32) for _ in range(3))
    for choice, right in steps:
        scores = choice.scores(weights)
        d_scores = softmax(scores)
        d_scores[right] -= softmax(scores[right])
        parts = [
            (keys[:, big], d[big])
            for keys, d in choice.gradients(d_scores)
            for big in [abs(d) > FAINT]
        ]
        keys = np.concatenate([keys.ravel() for keys, _ in parts])
        np.add.at(
            sums, keys, np.concatenate([np.tile(d, len(k)) for k, d in parts], dtype=np.float32)
        )
        gradient, sums[keys] = sums[keys], 0
        squares[keys] = seen = squares[keys] + gradient * gradient
        weights[keys] -= rate * gradient / np.sqrt(seen + 0.1)
    return weights


def _temperature(scored: Sequence[tuple[ndarray, ndarray]]) -> float:
    def loss(temperature: float) -> float:
        return -sum(np.log(softmax(s / temperature)[right].sum() + 1e-12) for s, right in scored)

    return min(np.arange(0.7, 2, 0.05).round(2).tolist(), key=loss) if scored else 1.0


def _passage_weights(
    texts: Sequence[Text],
    questions: list[list[Typed]],
    reader: WordReader,
    random: np.random.Generator,
) -> ndarray:
    words = (" ".join(text.sentences.spell(text.sentences.words)) for text in texts)
    stop_words = list(reader.stop_words)  # type: ignore[call-overload]
    index, lists = (
        Index.build(words, lang=reader.lang, stop_words=stop_words, passage_words=None),
        [],
    )
    for t in progress(random.permutation(len(texts))[:RANKED].tolist(), desc="passages"):
        question = questions[t][0]
        keywords = question.asked.question.keywords(reader.stop_words)
        hits = index.search(" ".join(keywords), RETRIEVED, feedback=False)
        if t in (ids := [int(hit.id) for hit in hits]):
            passages = (Passage(texts[i].sentences, reader) for i in ids)
            features = [
                passage_features(
                    Choice(p, question, entities=True), rank, hit.score / hits[0].score
                )
                for rank, (p, hit) in enumerate(zip(passages, hits, strict=True))
            ]
            lists.append((features, ids.index(t)))
    return fit_passage_weights(lists)
