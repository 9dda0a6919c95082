"""Benchmarks of the peer taggers, on EWT's fine tags."""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measure import Result, cpu_seconds, peak_megabytes, speeds, treebank

Tagged = list[tuple[str, str]]
Features = Callable[[list[str]], list[list[str]]]

ALGORITHMS = {"lbfgs": {"c2": 0.1, "max_iterations": 100}, "ap": {"max_iterations": 20}}


def tnt() -> Result:
    from nltk.tag.tnt import TnT

    tagger = TnT(C=True)
    seconds, _ = cpu_seconds(tagger.train, _read("train"))
    result = Result(seconds=seconds, megabytes=peak_megabytes())
    return _measure(lambda words: [tag for _, tag in tagger.tag(words)], list, result)


def crfsuite(algorithm: str, features: Features, *, bare: bool = False) -> Result:
    """With `bare`, time only the decoder, on features that are already in its own format."""
    import pycrfsuite

    def train(sentences: list[Tagged], path: str) -> None:
        trainer = pycrfsuite.Trainer(algorithm, ALGORITHMS[algorithm], verbose=False)
        for sentence in sentences:
            trainer.append(features([word for word, _ in sentence]), [tag for _, tag in sentence])
        trainer.train(path)

    with TemporaryDirectory() as folder:
        path = str(Path(folder) / "model")
        seconds, _ = cpu_seconds(train, _read("train"), path)
        result = Result(seconds=seconds, megabytes=peak_megabytes())
        tagger = pycrfsuite.Tagger()
        tagger.open(path)
        if bare:
            return _measure(tagger.tag, lambda w: pycrfsuite.ItemSequence(features(w)), result)
        return _measure(lambda words: tagger.tag(features(words)), list, result)


def light_features(words: list[str]) -> list[list[str]]:
    """Thirteen for each word."""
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


def full_features(words: list[str]) -> list[list[str]]:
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


def _shape(word: str) -> str:
    signs = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return "".join(sign for sign, _ in groupby(signs))


def _read(split: str) -> list[Tagged]:
    """Not through our reader, which would add spaCy to the peers' memory."""
    blocks = treebank("ud-english-ewt", split).read_text(encoding="utf-8").strip().split("\n\n")
    tables = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    return [[(row[1], row[4]) for row in rows if row[0].isdigit()] for rows in tables]


def _measure(
    tag: Callable[[Any], list[str]], prepare: Callable[[list[str]], Any], result: Result
) -> Result:
    def run(inputs: list[Any]) -> list[list[str]]:
        return [tag(sentence) for sentence in inputs]

    def prepared(sentences: list[Tagged]) -> list[Any]:
        return [prepare([word for word, _ in sentence]) for sentence in sentences]

    run(prepared(_read("dev")))
    test = _read("test")
    gold = [tag for sentence in test for _, tag in sentence]
    result.first_speed, result.speed = speeds(run, lambda: prepared(test), len(gold))
    found = [tag for tags in run(prepared(test)) for tag in tags]
    result.scores["tag_acc"] = sum(a == b for a, b in zip(found, gold, strict=True)) / len(gold)
    return result
