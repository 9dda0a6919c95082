"""SemCor's SGML, with a token on each line. No XML parser reads it."""

import re
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import line_error
from ..io.files import source_name, whole_lines

MAX_LINE = 10_000

_TOKEN = re.compile(r"<(wf|punc)\b([^>]*)>(.+)</\1>")
_FIELD = re.compile(r'(\w+)="?([^\s"]*)')


def read_semcor(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    """Yield each document, with its words, sentences and senses.

    A phrase becomes a token for each word, under one span. Names that are tagged only with their
    class, and senses that are marked as lost, get no span. Its tags and lemmas are partial, and
    are not read.
    """
    words: list[str] = []
    starts: set[int] = set()
    senses: list[tuple[int, int, list[str]]] = []
    for number, line in enumerate(whole_lines(path, encoding, limit=MAX_LINE), 1):
        line = line.strip()
        if match := _TOKEN.fullmatch(line):
            fields, first = dict(_FIELD.findall(match[2])), len(words)
            words += [word for word in match[3].split("_") if word] or [match[3]]
            if (
                {"lemma", "lexsn"} <= fields.keys()
                and "pn" not in fields
                and fields.get("wnsn") != "0"
            ):
                endings = re.sub(r"\(\w+\)", "", fields["lexsn"]).split(";")
                senses.append(
                    (first, len(words), [f"{fields['lemma']}%{e}".lower() for e in endings])
                )
        elif line.startswith(("<s ", "<s>")):
            starts.add(len(words))
        elif line == "</context>":
            yield _doc(vocab, words, starts, senses)
            words, starts, senses = [], set(), []
        elif line and not re.match(r"</?(s|p|context|contextfile)\b", line):
            raise line_error(source_name(path), number, f"{line[:60]!r} is not a token of SemCor.")
    if words:
        raise line_error(source_name(path), number, "the file ends before its </context>.")


def _doc(vocab: Vocab, words: list[str], starts: set[int], senses: list) -> Doc:
    doc = Doc(vocab, words, sent_starts=[i in starts or not i for i in range(len(words))])
    doc.spans["senses"] = [
        Span(doc, i, j, keys[0], kb_id=" ".join(keys[1:])) for i, j, keys in senses
    ]
    return doc
