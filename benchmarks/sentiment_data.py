"""The corpora of the sentiment benchmarks, as texts with ratings."""

import re
from collections.abc import Iterator

from measure import ROOT

ASSETS = ROOT / "assets"
MAMS = ASSETS / "mams-absa" / "MAMS-ATSA" / "raw"
RATED = {"tweets": "tweets", "nyt": "nytEditorialSnippets"}

Rated = list[tuple[str, float]]


def ratings(name: str, *, test: bool) -> Rated:
    """The even ids are the test set."""
    lines = (ASSETS / "vader-ratings" / f"{RATED[name]}_GroundTruth.txt").read_text("utf-8")
    rows = (line.split("\t") for line in lines.split("\n") if line)
    return [(text, float(r)) for id, r, text in rows if int(id.split("_")[0]) % 2 != test]


def sst(split: str, *, phrases: bool = False) -> Rated:
    """Rated from -2 to 2, with spaces between the treebank's tokens. Phrases are distinct."""
    result = []
    for line in (ASSETS / "sst" / "trees" / f"{split}.txt").read_text("utf-8").strip().split("\n"):
        stack: list[tuple[int, list[str]]] = [(0, [])]
        for label, word in re.findall(r"\((\d) |([^ ()]+|\))", line):
            if label:
                stack.append((int(label) - 2, []))
            elif word != ")":
                stack[-1][1].append(
                    word.replace("-LRB-", "(").replace("-RRB-", ")").replace("\\", "")
                )
            else:
                rating, words = stack.pop()
                stack[-1][1].extend(words)
                result += [(" ".join(words), float(rating))] * (phrases or len(stack) == 1)
    return list(dict(result).items()) if phrases else result


def sst2(split: str, *, phrases: bool = False) -> Rated:
    return [(text, 1.0 if r > 0 else -1.0) for text, r in sst(split, phrases=phrases) if r]


def products() -> Iterator[list[tuple[str, dict[str, int]]]]:
    """For each of Hu and Liu's products, its sentences with the ratings of the features named."""
    for path in sorted((ASSETS / "hu-liu-customer-reviews").glob("*/*.txt")):
        rows = (line.split("##", 1) for line in path.read_text("utf-8").split("\n") if "##" in line)
        if path.name != "README.txt":
            yield [
                (
                    text.strip(),
                    {
                        f.strip().lower(): int(r)
                        for f, r in re.findall(r"([^,\[\]]+)\[([+-]\d)\]", head)
                    },
                )
                for head, text in rows
                if text.strip()
            ]


def product_reviews() -> Rated:
    """The sentences that rate a feature, with the mean of their ratings."""
    rows = (row for product in products() for row in product)
    return [(text, sum(own.values()) / len(own)) for text, own in rows if own]
