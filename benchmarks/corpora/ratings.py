"""The corpora of the sentiment benchmarks, as texts with ratings."""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from spacy_classic.io.tables import table_text

from . import find, scratch

RATED = {"tweets": "tweets", "nyt": "nytEditorialSnippets"}

Rated = list[tuple[str, float]]


def vader(name: str) -> Rated:
    """Return the even ids of one of VADER's rated sets. The odd ones were used in tuning."""
    lines = find(f"assets/vader-ratings/{RATED[name]}_GroundTruth.txt").read_text("utf-8")
    rows = (line.split("\t") for line in lines.split("\n") if line)
    return [(text, float(r)) for id, r, text in rows if int(id.split("_")[0]) % 2 == 0]


def sst(split: str, *, phrases: bool = False) -> Rated:
    """Return sentences or distinct phrases, with spaces between tokens, rated from -2 to 2."""
    result = []
    for line in find(f"assets/sst/trees/{split}.txt").read_text("utf-8").strip().split("\n"):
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
    """Return those that are not neutral, rated 1 or -1."""
    return [(text, 1.0 if r > 0 else -1.0) for text, r in sst(split, phrases=phrases) if r]


def sst2_examples(nlp: Language, *, phrases: bool = False) -> Iterator[Example]:
    """Yield SST-2's training set for a text classifier."""
    for text, rating in sst2("train", phrases=phrases):
        cats = {"positive": rating > 0, "negative": rating < 0}
        yield Example.from_dict(nlp.make_doc(text), {"cats": cats})


def sst2_table(split: str, *, phrases: bool = False) -> Path:
    """Write a split of SST-2 as a table for the commands, and return its path."""
    rated = sst2(split, phrases=phrases)
    rows = ((text.lstrip("-+=@ "), "positive" if r > 0 else "negative") for text, r in rated)
    path = scratch("sst-2") / f"{split}.csv"
    path.write_text(table_text([("text", "label"), *rows]), "utf-8")
    return path


def products() -> Iterator[list[tuple[str, dict[str, int]]]]:
    """Yield the sentences on each of Hu and Liu's products, with their features' ratings.

    Every third product is for tuning, and is left out.
    """
    paths = sorted(find("assets/hu-liu-customer-reviews").glob("*/*.txt"))
    for i, path in enumerate(path for path in paths if path.name != "README.txt"):
        rows = (line.split("##", 1) for line in path.read_text("utf-8").split("\n") if "##" in line)
        if i % 3:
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
    """Return the sentences that rate a feature, with the mean of their ratings."""
    rows = (row for product in products() for row in product)
    return [(text, sum(rated.values()) / len(rated)) for text, rated in rows if rated]
