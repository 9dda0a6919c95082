"""Cranfield and CISI, and the sentences of TrecQA."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from . import find

_FILES = {
    "Cranfield": ("cranfield", "cran.all.1400", "cran.qry", "cranqrel"),
    "CISI": ("cisi", "CISI.ALL", "CISI.QRY", "CISI.REL"),
}
COLLECTIONS = tuple(_FILES)


class Collection(NamedTuple):
    """Texts, the queries that have judgements, and those, with everything numbered from 1."""

    texts: dict[str, str]
    queries: dict[str, str]
    judgements: dict[str, dict[str, int]]


def collection(name: str) -> Collection:
    """Return a collection with binary judgements. Cranfield's abstracts repeat their titles."""
    folder, *files = _FILES[name]
    texts, queries, rows = ((find(f"assets/{folder}") / file).read_text("utf-8") for file in files)
    judgements: dict[str, dict[str, int]] = defaultdict(dict)
    for query, text, code, *_ in map(str.split, filter(str.strip, rows.splitlines())):
        if code != "-1":
            judgements[query][text] = 1
    asked = {i: text for i, text in _records(queries, "W").items() if i in judgements}
    return Collection(_records(texts, "TW" if name == "CISI" else "W"), asked, dict(judgements))


def trecqa(split: str) -> list[tuple[str, list[tuple[str, int]]]]:
    """Return the questions that have right and wrong sentences, with those shuffled."""
    text, found = find(f"assets/trecqa/{split}.xml").read_text("utf-8"), []
    for block in text.split("<QApairs")[1:]:
        (_, question), *rows = re.findall(r"<(question|positive|negative)>\n(.*)", block)
        pairs = [(" ".join(words.split()), int(kind == "positive")) for kind, words in rows]
        random.Random(len(found)).shuffle(pairs)
        if len({label for _, label in pairs}) == 2:
            found.append((" ".join(question.split()), pairs))
    return found


def trecqa_answers() -> list[tuple[str, list[str], dict[str, bool]]]:
    """Return all splits' questions, with their answers and whether each sentence has one."""
    texts = (find(f"assets/trecqa/{s}.xml").read_text("utf-8") for s in ("train", "dev", "test"))
    found = []
    for block in "".join(texts).split("<QApairs")[1:]:
        (_, question), *rows = re.findall(r"<(question|positive|negative)>\n(.*)", block)
        lines = re.findall(r"<positive>\n(?:.*\n){5}(.*)", block)
        answers = {" ".join(answer.split()) for line in lines for answer in line.split("#")}
        sentences = {" ".join(words.split()): kind == "positive" for kind, words in rows}
        found.append((" ".join(question.split()), sorted(answers - {""}), sentences))
    return found


def _records(text: str, wanted: str) -> dict[str, str]:
    found = {}
    for i, record in enumerate(re.split(r"(?m)^\.I .*\n", text)[1:], 1):
        _, *parts = re.split(r"(?m)^\.([A-Z]) *\n", record)
        fields = (
            body for name, body in zip(parts[::2], parts[1::2], strict=True) if name in wanted
        )
        found[str(i)] = " ".join(" ".join(fields).split())
    return found
