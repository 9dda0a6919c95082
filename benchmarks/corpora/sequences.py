"""Sequences: WikiText-2, Multi30k's captions, CMUdict's words, and Stack Exchange's questions."""

from collections.abc import Iterable
from pathlib import Path

from spacy_classic.lm import read_sentences

from . import find, scratch
from .pairs import titles

CMUDICT = {"train": "train-dev-20-21", "dev": "train-dev-1-21", "test": "test"}
MULTI30K = {"train": "train", "dev": "val", "test": "test_2016_flickr"}

Pairs = list[tuple[str, str]]


def articles(split: str) -> list[str]:
    """Return the lines of one split of WikiText-2."""
    return list(read_sentences(find(f"assets/wikitext-2/wiki.{split}.tokens"), "utf-8"))


def captions(split: str) -> Pairs:
    """Return the German and the English of each caption, tokenised and in lower case."""
    paths = (find(f"assets/multi30k/tok/{MULTI30K[split]}.lc.norm.tok.{to}") for to in ("de", "en"))
    return list(zip(*(path.read_text("utf-8").splitlines() for path in paths), strict=True))


def pronunciations(split: str) -> Pairs:
    """Return each word's letters and its phones, spaced out. A word may come several times."""
    lines = find(f"assets/cmudict-g2p/cmudict-0.7b.{CMUDICT[split]}").read_text().splitlines()
    return [(" ".join(word), " ".join(phones)) for word, *phones in map(str.split, lines)]


def questions(split: str) -> Pairs:
    """Return each question's body and its title, as raw text."""
    return [(body, " ".join(title.split())) for title, body in titles(split)]


def title_pairs(split: str) -> Path:
    """Write those as two columns."""
    return written(f"titles-{split}", questions(split))


def written(name: str, pairs: Iterable[tuple[str, str]]) -> Path:
    """Write some pairs as two columns."""
    path = scratch("sequences") / f"{name}.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return path
