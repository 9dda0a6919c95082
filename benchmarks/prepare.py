"""Write the corpora that the workflows of project.yml train on, into training/benchmarks/."""

import re
from argparse import ArgumentParser
from collections import Counter, defaultdict

import spacy

from corpora import facts, find, pairs, ratings, scratch, sequences, squad
from spacy_classic.constituency import Tree, get_tree
from spacy_classic.formats.penn import read_penn

SPLITS = ("train", "dev", "test")
MAX_TAGS = 15


def main() -> None:
    """Write the corpora of `all`, or those that have no download."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--by-hand", action="store_true", help="only those that have no download")
    if parser.parse_args().by_hand:
        writers = [squad.whole, sequences.title_pairs]
    else:
        writers = [ratings.sst2_table, pairs.sick, pairs.trecqa, pairs.paragraphs]
        writers += [squad.part, facts.geoquery_forms]
        facts.geobase()
        wikitext()
        tag_grammar()
    for write in writers:
        for split in SPLITS:
            write(split)


def wikitext() -> None:
    """Its <unk> becomes an ordinary word. Its sections, a line each, do without it."""
    for split in ("train", "valid", "test"):
        text = find(f"assets/wikitext-2/wiki.{split}.tokens").read_text("utf-8")
        (scratch("wikitext") / f"lines-{split}.txt").write_text(
            text.replace("<unk>", "UNKNOWN"), "utf-8"
        )
        text = re.sub(r"<unk>|@(.)@", r"\1", text)
        sections = filter(None, map(str.split, re.split(r"(?m)^ = .* = $", text)))
        lines = "".join(f"{' '.join(words)}\n" for words in sections)
        (scratch("wikitext") / f"sections-{split}.txt").write_text(lines, "utf-8")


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
    (scratch("tags") / "grammar.cfg").write_text("".join(lines), "utf-8")
    for split in ("dev", "test"):
        short = (str(tree) for tree in _trees(split) if len(tree.leaves()) <= MAX_TAGS)
        text = re.sub(r"\(([^ ()]+) [^ ()]+\)", r"(\1 \1)", "\n".join(short))
        (scratch("tags") / f"{split}.ptb").write_text(text, "utf-8")


def _trees(split: str) -> list[Tree]:
    path = find(f"training/treebanks/gum/{split}.ptb")
    trees = (get_tree(doc[:]) for doc in read_penn(path, spacy.vocab.Vocab()))
    return [tree for tree in trees if tree and not re.search(r"\(-[LR].B- ", str(tree))]


def _symbol(node: Tree) -> str:
    """The grammar's format allows no punctuation in a name."""
    return re.sub(r"\W", lambda match: f"_{ord(match[0])}", node.label)


if __name__ == "__main__":
    main()
