"""Who speaks in fiction, by model-labelled passages on which nothing was tuned.

corpora/speakers.jsonl gives each passage's lines, and for the line of a paragraph with speech the
words by which its speaker may be called. A star marks a name that stands in a speech tag.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from spacy.language import Language

import spacy_classic
from corpora import find
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from pipelines import blank

LABELS = Path(__file__).parents[1] / "corpora" / "speakers.jsonl"
BEFORE = ["classic_senter", "classic_crf_tagger", "classic_dep_parser", "classic_ner"]


@table(decimals=1)
def fiction() -> Iterator[Row]:
    """The speaker of each paragraph's first quotation."""
    for name, nlp in {
        "In `load()`": spacy_classic.load(enable=[*BEFORE, "classic_speakers"]),
        "Alone": blank({"classic_speakers": {}}),
    }.items():
        answers = list(_answers(nlp))
        yield {
            "Speakers": name,
            "Paragraphs": len(answers),
            "Named in a tag": accuracy(is_right for is_named, is_right in answers if is_named),
            "The others": accuracy(is_right for is_named, is_right in answers if not is_named),
            "All": accuracy(is_right for _, is_right in answers),
        }


def _answers(nlp: Language) -> Iterator[tuple[bool, bool]]:
    for passage in map(json.loads, LABELS.read_text("utf-8").splitlines()):
        path, (first, last) = (
            find(f"assets/english-text/fiction/{passage['file']}"),
            passage["lines"],
        )
        lines = path.read_text("utf-8").splitlines(keepends=True)[first - 1 : last]
        if crc32((text := "".join(lines)).encode()) != passage["crc32"]:
            raise ValueError(f"{path} is not the text that was labelled.")
        doc = nlp(text)
        spans = list(doc.spans["speakers"])
        ends = [span.end_char for span in spans]
        for line, speaker in passage["speakers"].items():
            i = bisect_right(ends, sum(map(len, lines[: int(line) - first])))
            words = re.findall(r"\w+", spans[i].label_) if i < len(spans) else []
            yield speaker[0] == "*", bool(set(words) & set(speaker.lstrip("*").split("|")))
