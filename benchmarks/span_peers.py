"""CRFsuite as an entity recogniser and a chunker, scored by conlleval."""

from pathlib import Path
from tempfile import TemporaryDirectory

import conlleval
import pycrfsuite

from measure import Result, cpu_seconds, peak_megabytes, speeds
from taggers import ALGORITHMS, full_features

Sentence = tuple[list[str], list[str] | None, list[str]]  # words, any tags, and IOB2 labels


def features(words: list[str], tags: list[str] | None) -> list[list[str]]:
    """Those of the tagger, and with tags their 1- to 3-grams."""
    rows = full_features(words)
    padded = ["<s>", "<s>", *(tags or ()), "</s>", "</s>"]
    for i, row in enumerate(rows if tags else (), 2):
        row += (f"tag{d}={padded[i + d]}" for d in range(-2, 3))
        row += (f"tags{d}={padded[i + d]} {padded[i + d + 1]}" for d in range(-2, 2))
        row += (f"three{d}={' '.join(padded[i + d : i + d + 3])}" for d in range(-2, 1))
    return rows


def crfsuite(train: list[Sentence], warm_up: list[Sentence], test: list[Sentence]) -> Result:
    def fit(path: str) -> None:
        trainer = pycrfsuite.Trainer("lbfgs", ALGORITHMS["lbfgs"], verbose=False)
        for words, tags, labels in train:
            trainer.append(features(words, tags), labels)
        trainer.train(path)

    def run(sentences: list[Sentence]) -> list[list[str]]:
        return [tagger.tag(features(words, tags)) for words, tags, _ in sentences]

    with TemporaryDirectory() as folder:
        path = str(Path(folder) / "model")
        result = Result(seconds=cpu_seconds(fit, path)[0], megabytes=peak_megabytes())
        tagger = pycrfsuite.Tagger()
        tagger.open(path)
        run(warm_up)
        n_words = sum(len(words) for words, _, _ in test)
        result.first_speed, result.speed = speeds(run, lambda: test, n_words)
        result.scores = scores([labels for _, _, labels in test], run(test))
    return result


def scores(gold: list[list[str]], found: list[list[str]]) -> dict[str, float]:
    pairs = zip(gold, found, strict=True)
    lines = [line for pair in pairs for line in (*map("w {} {}".format, *pair), "")]
    evaluation = conlleval.evaluate(lines)["overall"]["chunks"]["evals"]
    return {"p": evaluation["prec"], "r": evaluation["rec"], "f": evaluation["f1"]}
