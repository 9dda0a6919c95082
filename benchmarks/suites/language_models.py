"""N-gram language models on WikiText-2, beside KenLM."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from corpora import find, scratch, unseen
from harness.measure import cpu_seconds, in_new_process, one_pass, peak_megabytes, run_python
from harness.results import Row
from harness.tables import table
from spacy_classic.lm import NgramModel, perplexity

WORDS = 3_000_000
TOKEN = re.compile(r"\w+|[^\w\s]")
# It gives the log10 probability of each line.
Scorer = Callable[[list[str]], Iterable[float]]


@table()
def estimators() -> Iterator[Row]:
    """Perplexity and cost under each estimator."""
    train, test = _wikitext("train"), _wikitext("test")
    for options in (
        "--order 3 --smoothing add-k --k 0.001",
        "--order 3 --smoothing katz",
        "--order 3 --smoothing interpolation",
        "--order 3",
        "--order 5 --prune 1",
        "--order 5",
    ):
        path, cells = _trained(train, *options.split())
        log10, tokens, _ = np.sum(NgramModel.load(path).score(test), axis=1)
        yield {
            "On WikiText-2": f"`{options}`",
            "Perplexity": float(perplexity(log10, tokens)),
        } | cells


@table(peers=["ufal-kenlm"], beside=["Tokens/s", "KenLM"])
def queries() -> Iterator[Row]:
    """Loading and querying the same 5-gram model."""
    binary, _ = _trained(_wikitext("train"), "--order", 5)
    NgramModel.load(binary).save(arpa := binary.with_suffix(".arpa"))
    for name, load, path in [
        ("Ours, all lines in one call", _all_at_once, binary),
        ("Ours, a line at a time", _line_by_line, binary),
        ("Ours, from ARPA", _all_at_once, arpa),
        ("KenLM, from ARPA", _kenlm, arpa),
    ]:
        yield {"System": name} | in_new_process(_queried, load, path)


@table(peers=["ufal-kenlm"], beside=["Reading, s", "KenLM"])
def reading() -> Iterator[Row]:
    """Reading that model as an ARPA file, sorted by first words or, as KenLM writes, by last."""
    binary, _ = _trained(_wikitext("train"), "--order", 5)
    NgramModel.load(binary).save(by_first := binary.with_suffix(".arpa"))
    in_new_process(_sort_by_last_words, by_first, by_last := binary.with_name("by-last.arpa"))
    for system, load in [("Ours", _all_at_once), ("KenLM", _kenlm)]:
        for order, path in [("first", by_first), ("last", by_last)]:
            name = f"{system}, sorted by {order} words"
            yield {"System": name} | in_new_process(_reading_cost, load, path)


@table()
def growth() -> Iterator[Row]:
    """The cost of a 5-gram model as its text grows."""
    for n_words, options in [(2_500_000, ""), (10_000_000, ""), (10_000_000, "--prune 1")]:
        _, cells = _trained(unseen.paragraphs(n_words)[1], "--order", 5, *options.split())
        yield {
            "Words, at order 5": f"{n_words:,}, `{options}`" if options else f"{n_words:,}"
        } | cells


def _wikitext(split: str) -> list[str]:
    text = find(f"assets/wikitext-2/wiki.{split}.tokens").read_text("utf-8")
    return text.replace("<unk>", "UNKNOWN").split("\n")[:-1]


def _trained(lines: list[str], *options: object) -> tuple[Path, Row]:
    text, model = (scratch("language-model") / name for name in ("text", "model"))
    text.write_text("\n".join(lines) + "\n", "utf-8")
    cost = run_python("-m", "spacy_classic", "lm", "train", text, "-o", model, *options)
    return model, {"N-grams": int(sum(NgramModel.load(model).counts))} | cost.of_training()


def _all_at_once(path: Path) -> Scorer:
    model = NgramModel.load(path)
    return lambda lines: model.score(lines).log10


def _line_by_line(path: Path) -> Scorer:
    return partial(map, NgramModel.load(path).log10)


def _kenlm(path: Path) -> Scorer:
    import kenlm

    return partial(map, kenlm.Model(str(path)).score)


def _reading_cost(load: Callable[[Path], Scorer], path: Path) -> Row:
    return {"Reading, s": cpu_seconds(load, path)[0], "Peak MB": peak_megabytes()}


def _sort_by_last_words(source: Path, target: Path) -> None:
    header, unigrams, *sections, end = source.read_bytes().split(b"\n\n")
    ids = {line.split(b"\t")[1]: i for i, line in enumerate(unigrams.split(b"\n")[1:])}
    for i, section in enumerate(sections):
        heading, *lines = section.split(b"\n")
        words = b" ".join([line.split(b"\t")[1] for line in lines]).split()
        order = np.lexsort(np.fromiter(map(ids.get, words), np.int32).reshape(len(lines), -1).T)
        sections[i] = b"\n".join([heading, *map(lines.__getitem__, order.tolist())])
    target.write_bytes(b"\n\n".join([header, unigrams, *sections, end]))


def _queried(load: Callable[[Path], Scorer], path: Path) -> Row:
    warm_up, timed = (
        [" ".join(TOKEN.findall(paragraph)) for paragraph in part]
        for part in unseen.paragraphs(WORDS)
    )
    loading, score = cpu_seconds(load, path)
    speed = _count_tokens(timed) / one_pass(score, warm_up, timed)
    test = _wikitext("test")
    found = float(perplexity(sum(map(float, score(test))), _count_tokens(test)))
    return {"Perplexity": found, "Tokens/s": speed, "Loading, s": loading}


def _count_tokens(lines: list[str]) -> int:
    """Count the words, and the end of each line."""
    return sum(len(line.split()) + 1 for line in lines)
