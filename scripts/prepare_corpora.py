"""Rewrite the corpora that the configs cannot read as they come, into training/corpora/."""

import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

import spacy

from spacy_classic.constituency import Tree, get_tree
from spacy_classic.formats.penn import read_penn

ROOT = Path(__file__).parents[1]
ASSETS, OUTPUT = ROOT / "assets", ROOT / "training" / "corpora"
GUM = ROOT / "training" / "treebanks" / "gum"
MAX_TAGS = 15


def sst2() -> None:
    """Whole sentences, without the neutral ones."""
    for split in ("train", "dev", "test"):
        with (OUTPUT / f"sst2-{split}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "label"])
            for line in (ASSETS / "sst/trees" / f"{split}.txt").read_text("utf-8").splitlines():
                text = " ".join(re.findall(r"([^ ()]+)\)", line)).replace("\\", "")
                if line[1] != "2":
                    text = text.replace("-LRB-", "(").replace("-RRB-", ")")
                    writer.writerow([text, "positive" if line[1] > "2" else "negative"])


def wikitext() -> None:
    """Its <unk> becomes an ordinary word. Its sections, a line each, do without it."""
    for split in ("train", "valid", "test"):
        text = (ASSETS / "wikitext-2" / f"wiki.{split}.tokens").read_text("utf-8")
        (OUTPUT / f"wikitext-{split}.txt").write_text(text.replace("<unk>", "UNKNOWN"), "utf-8")
        text = re.sub(r"<unk>|@(.)@", r"\1", text)
        sections = filter(None, map(str.split, re.split(r"(?m)^ = .* = $", text)))
        lines = "".join(f"{' '.join(words)}\n" for words in sections)
        (OUTPUT / f"sections-{split}.txt").write_text(lines, "utf-8")


def tag_grammar() -> None:
    """The rules of GUM's training trees as a written PCFG over tags, and short trees of tags."""
    rules: dict[str, Counter[str]] = defaultdict(Counter)
    for tree in _trees("train"):
        rules["ROOT"][_symbol(tree)] += 1
        for node in tree.subtrees():
            right = (
                f'"{node.label}"' if node.is_preterminal else " ".join(map(_symbol, node.children))
            )
            rules[_symbol(node)][right] += 1
    lines = (
        f"{left} -> {right} [{count / own.total():.9f}]\n"
        for left, own in rules.items()
        for right, count in own.items()
    )
    (OUTPUT / "tags.cfg").write_text("".join(lines), "utf-8")
    for split in ("dev", "test"):
        short = (str(tree) for tree in _trees(split) if len(tree.leaves()) <= MAX_TAGS)
        text = re.sub(r"\(([^ ()]+) [^ ()]+\)", r"(\1 \1)", "\n".join(short))
        (OUTPUT / f"tags-{split}.ptb").write_text(text, "utf-8")


def _trees(split: str) -> list[Tree]:
    trees = (get_tree(doc[:]) for doc in read_penn(GUM / f"{split}.ptb", spacy.vocab.Vocab()))
    return [tree for tree in trees if tree and not re.search(r"\(-[LR].B- ", str(tree))]


def _symbol(node: Tree) -> str:
    """The grammar's format allows no punctuation in a name."""
    return re.sub(r"\W", lambda match: f"_{ord(match[0])}", node.label)


if __name__ == "__main__":
    OUTPUT.mkdir(parents=True, exist_ok=True)
    sst2()
    wikitext()
    tag_grammar()
