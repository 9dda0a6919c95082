"""Pairs of texts, as the tables that `classic_pairs` learns from."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path

from . import find, retrieval, scratch, squad

_SNLI_CODES = {"1": "neutral", "2": "contradiction", "3": "entailment"}
HELD_OUT = 12  # one Stack Exchange question in so many is for dev, and one for test


def sick(split: str) -> Path:
    """Write SICK's entailment."""
    name = {"dev": "trial", "test": "test_annotated"}.get(split, split)
    lines = find(f"assets/sick/SICK_{name}.txt").read_text("utf-8").splitlines()[1:]
    return _written(
        f"sick-{split}", ((a, b, y) for _, a, b, _, y in (x.split("\t") for x in lines))
    )


def snli(split: str) -> Path:
    """Write SNLI, whose `train` is a sample of 20,000 pairs. `dev` has 2,000 of its own."""
    if split == "train":
        files = sorted(find("assets/snli/train-sample").glob("*.csv"))
        lines = (line for path in files for line in path.read_text("utf-8").splitlines())
        rows = [(a, b, _SNLI_CODES[y]) for y, _, a, b in csv.reader(lines, delimiter="\t")]
    else:
        lines = find(f"assets/snli/snli_1.0_{split}.jsonl").read_text("utf-8").splitlines()
        rows = [(r["sentence1"], r["sentence2"], r["gold_label"]) for r in map(json.loads, lines)]
    rows = [row for row in rows if row[2] != "-"]
    return _written(f"snli-{split}", rows[: 2000 if split == "dev" else None])


def trecqa(split: str) -> Path:
    """Write the questions that have right and wrong sentences, with those shuffled."""
    rows = ((q, text, y) for q, own in retrieval.trecqa(split) for text, y in own)
    return _written(f"trecqa-{split}", rows)


def titles(split: str) -> list[tuple[str, str]]:
    """Return the titles of Stack Exchange's questions, each with its body."""
    found = []
    for site in ("cooking", "biology", "crypto", "robotics"):
        text = find(f"assets/english-text/qa/stackexchange-{site}.txt").read_text("utf-8")
        posts = (post.strip().partition("\n\n") for post in text.split("\n\n\n"))
        found += [(title, " ".join(body.split())) for title, _, body in posts if body]
    splits = ["dev", "test", *["train"] * (HELD_OUT - 2)]
    return [pair for i, pair in enumerate(found) if splits[i % HELD_OUT] == split]


def title_table(split: str) -> Path:
    """Write them as matching pairs."""
    return _written(f"titles-{split}", ((title, body, 1) for title, body in titles(split)))


def paragraphs(split: str) -> Path:
    """Write the questions of SQuAD's dev file, each with its paragraph, as matching pairs."""
    every = (p for article in squad.part_articles(split) for p in article["paragraphs"])
    rows = ((q["question"], p["context"], 1) for p in every for q in p["qas"][:2])
    return _written(f"paragraphs-{split}", rows)


def _written(name: str, rows: Iterable[Iterable]) -> Path:
    with (path := scratch("pairs") / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "target", "label"), *rows])
    return path
