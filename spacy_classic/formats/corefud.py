"""CorefUD: CoNLL-U with mention brackets as `Entity=` in MISC, and a Doc for each `newdoc`."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.batch import Batch
from ..core.files import read_lines, source_name, suffix
from ..coref import GROUP, set_mentions, set_speakers
from ..errors import ClassicError
from .conll2012 import first_owners, word_brackets
from .conllu import Sentence, read_conllu
from .conllu_docs import documents, to_doc
from .conllu_writer import to_sentences
from .mention_brackets import Brackets

KEY = "Entity="
CLUSTERS = 1_000_000  # the numbers that each document has for them
_OUTDATED = (KEY, "Bridge=", "SplitAnte=")  # by new mentions
_MENTION = re.compile(rf"[\t|]{KEY}")
_SPEAKER = re.compile(r"#\s*speaker\s*=\s*(.*)")


def read_corefud(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    """A mention of nothing but empty nodes is left out, since a Doc has no token for it."""
    return (_doc(vocab, own, source_name(path)) for own in documents(read_conllu(path, encoding)))


def has_mentions(path: Path, encoding: str) -> bool:
    """Of a CoNLL-U file. What can be read only once is not looked into."""
    lines = read_lines(path, encoding, limit=100_000) if suffix(path) == ".conllu" else ()
    return path.is_file() and any(_MENTION.search(line) for line in lines)


def to_coref_doc(vocab: Vocab, sentences: list[Sentence], source: str) -> Doc:
    """A document without mentions is one whose coreference is not known."""
    is_marked = any(_MENTION.search(f"|{row.misc}") for own in sentences for row in own.rows)
    return _doc(vocab, sentences, source) if is_marked else to_doc(vocab, sentences)


def to_corefud(doc: Doc, source: str, number: int) -> list[Sentence]:
    """The Doc is the document with this number, which keeps its clusters apart from the others'."""
    if GROUP not in doc.spans:
        raise ClassicError("There is no coreference to write as CorefUD.")
    marks = iter(
        word_brackets(Batch([doc]), "", (f"e{n}" for n in count((number - 1) * CLUSTERS + 1)))
    )
    sentences = to_sentences([doc], opens=f"{source}-{number}")
    for sentence in sentences:
        sentence.comments = [c for c in sentence.comments if "global.Entity" not in c]
        for i, row in enumerate(sentence.rows):
            items = [item for item in row.misc.split("|") if item != "_"]
            others = [item for item in items if not item.startswith(_OUTDATED)]
            mark = next(marks) if row.is_word else ""
            sentence.rows[i] = row._replace(
                misc="|".join([KEY + mark] * bool(mark) + others) or "_"
            )
    for first in sentences[:1]:
        if not first.has_comment("newdoc"):
            first.comments.insert(0, f"# newdoc id = {source}-{number}")
        first.comments.insert(1, "# global.Entity = eid")
    return sentences


def _doc(vocab: Vocab, sentences: list[Sentence], source: str) -> Doc:
    doc, brackets, at, turns = to_doc(vocab, sentences), Brackets(source), 0, []
    for sentence in sentences:
        start = at
        for line, row in enumerate(sentence.rows, sentence.line):
            for item in row.misc.split("|"):
                if item.startswith(KEY):
                    brackets.read(item.removeprefix(KEY), at, at + row.is_word, line)
            at += row.is_word
        turns += [(start, at, m[1]) for m in map(_SPEAKER.match, sentence.comments) if m]
    set_mentions(doc, first_owners(brackets.finish()))
    set_speakers(doc, turns)
    return doc
