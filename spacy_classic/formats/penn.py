"""Files of trees in Penn Treebank brackets."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..constituency import treebank_docs
from ..core.files import read_lines, source_name
from ..errors import line_error

SUFFIXES = (".ptb", ".mrg", ".tree", ".trees", ".penn", ".parse", ".brackets")
MAX_LINE = 20_000_000  # characters


def read_penn(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    def lines() -> Iterator[str]:
        for number, line in enumerate(read_lines(path, encoding, limit=MAX_LINE), 1):
            if len(line) == MAX_LINE:
                raise line_error(name, number, f"a line may have {MAX_LINE:,} characters at most.")
            yield line

    name = source_name(path)
    return treebank_docs(lines(), name, vocab)


def holds_trees(path: Path, encoding: str = "utf-8") -> bool:
    """Go by the suffix, or else by whether a tree comes before the first row of CoNLL-U."""
    if path.suffix.lower() in (*SUFFIXES, ".conllu") or not path.is_file():
        return path.suffix.lower() in SUFFIXES
    lines = islice(read_lines(path, encoding, limit=1000), 1000)
    return (
        next((m[1] for line in lines if (m := re.match(r"\s*(?:<[^<>]*>\s*)?(\(|1\t)", line))), "")
        == "("
    )
