"""NLTK's TnT and CRFsuite, which label the words of one sentence at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from corpora import scratch, unseen
from harness.measure import in_new_process, one_pass, training_cost
from harness.results import Row
from harness.scores import accuracy

Words = Sequence[str]
Features = Callable[[Words, Words], list[list[str]]]

TRAINERS = {
    "perceptron": ("ap", {"max_iterations": 20}),
    "L-BFGS": ("lbfgs", {"c2": 0.1, "max_iterations": 100}),
}


class Labelled(NamedTuple):
    """A sentence's words, the tags that a chunker is given, and the labels to be found."""

    words: Words
    tags: Words
    labels: Words


class Task(NamedTuple):
    """What a peer learns from, how its labels are scored, and how many words it is timed on."""

    train: list[Labelled]
    test: list[Labelled]
    score: Callable[[list[Words], list[Words]], Row]
    n_words: int


def tnt(task: Task, beam: int) -> Row:
    """Train, time and score TnT with its model of capitals. NLTK cannot save one."""
    from nltk.tag.tnt import TnT

    tagger = TnT(C=True, N=beam)
    train = [list(zip(s.words, s.labels, strict=True)) for s in task.train]
    cost = training_cost(tagger.train, train)
    warm_up, timed = ([s.words for s in part] for part in unseen.sentences(task.n_words))
    speed = sum(map(len, timed)) / one_pass(partial(map, tagger.tag), warm_up, timed)
    found = [[tag for _, tag in tagger.tag(s.words)] for s in task.test]
    return task.score([s.labels for s in task.test], found) | {"Words/s": speed} | cost


def crfsuite(task: Task, trainer: str, features: Features, name: str = "") -> Iterator[Row]:
    """Yield CRFsuite's row, and one for its decoder on features that are made beforehand."""
    name = ", ".join(filter(None, ["CRFsuite", trainer, name]))
    model = scratch("crfsuite") / "model"
    cost = in_new_process(_train, task.train, trainer, features, model)
    task = task._replace(train=[])
    yield {"System": name} | in_new_process(_assess, task, features, model) | cost
    yield {"System": f"{name}, decoder alone"} | in_new_process(_decode, task, features, model)


def light_features(words: Words, tags: Words) -> list[list[str]]:
    """Return 13 features for each word."""
    lower = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    return [
        [
            "bias",
            f"word={word}",
            f"shape={_shape(word)}",
            *(f"lower{d}={lower[i + d]}" for d in range(-2, 3)),
            *(f"prefix{n}={lower[i][:n]}" for n in (1, 2)),
            *(f"suffix{n}={lower[i][-n:]}" for n in (1, 2, 3)),
        ]
        for i, word in enumerate(words, 2)
    ]


def word_features(words: Words, tags: Words) -> list[list[str]]:
    """Return 21 features for each word."""
    lower = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    shapes = ["", "", *map(_shape, words), ""]
    return [
        [
            "bias",
            f"word={word}",
            f"before={lower[i - 1]} {lower[i]}",
            f"after={lower[i]} {lower[i + 1]}",
            *(f"lower{d}={lower[i + d]}" for d in range(-2, 3)),
            *(f"shape{d}={shapes[i + d]}" for d in (-1, 0, 1)),
            *(f"prefix{n}={lower[i][:n]}" for n in (1, 2, 3)),
            *(f"suffix{n}={lower[i][-n:]}" for n in (1, 2, 3, 4)),
            *(f"ending{d}={lower[i + d][-3:]}" for d in (-1, 1)),
        ]
        for i, word in enumerate(words, 2)
    ]


def chunk_features(words: Words, tags: Words) -> list[list[str]]:
    """Return those 21 features, and 1- to 3-grams of the tags."""
    rows = word_features(words, tags)
    padded = ["<s>", "<s>", *tags, "</s>", "</s>"]
    for i, row in enumerate(rows, 2):
        row += (f"tag{d}={padded[i + d]}" for d in range(-2, 3))
        row += (f"tags{d}={padded[i + d]} {padded[i + d + 1]}" for d in range(-2, 2))
        row += (f"three{d}={' '.join(padded[i + d : i + d + 3])}" for d in range(-2, 1))
    return rows


def _shape(word: str) -> str:
    signs = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return "".join(sign for sign, _ in groupby(signs))


def _train(sentences: list[Labelled], name: str, features: Features, model: Path) -> Row:
    from pycrfsuite import Trainer

    def train() -> None:
        trainer = Trainer(*TRAINERS[name], verbose=False)
        for sentence in sentences:
            trainer.append(features(sentence.words, sentence.tags), sentence.labels)
        trainer.train(str(model))

    return training_cost(train)


def _assess(task: Task, features: Features, model: Path) -> Row:
    from pycrfsuite import Tagger

    def label(sentences: Sequence[Labelled | unseen.Sentence]) -> Iterator[Words]:
        return (tagger.tag(features(s.words, s.tags)) for s in sentences)

    tagger = Tagger()
    tagger.open(str(model))
    warm_up, timed = unseen.sentences(task.n_words)
    speed = unseen.count_words(timed) / one_pass(label, warm_up, timed)
    return task.score([s.labels for s in task.test], list(label(task.test))) | {"Words/s": speed}


def _decode(task: Task, features: Features, model: Path) -> Row:
    from pycrfsuite import ItemSequence, Tagger

    tagger = Tagger()
    tagger.open(str(model))
    warm_up, timed = (
        [ItemSequence(features(s.words, s.tags)) for s in part]
        for part in unseen.sentences(task.n_words)
    )
    return {"Words/s": sum(map(len, timed)) / one_pass(partial(map, tagger.tag), warm_up, timed)}


def tag_accuracy(gold: list[Words], found: list[Words]) -> Row:
    """Score fine tags."""
    pairs = (pair for both in zip(gold, found, strict=True) for pair in zip(*both, strict=True))
    return {"XPOS": accuracy(a == b for a, b in pairs)}


def span_scores(gold: list[Words], found: list[Words]) -> Row:
    """Score IOB2 labels with conlleval."""
    import conlleval

    pairs = zip(gold, found, strict=True)
    lines = [line for pair in pairs for line in (*map("w {} {}".format, *pair), "")]
    scores = conlleval.evaluate(lines)["overall"]["chunks"]["evals"]
    keys = {"Precision": "prec", "Recall": "rec", "F1": "f1"}
    return {heading: 100 * scores[key] for heading, key in keys.items()}
