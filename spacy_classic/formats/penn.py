"""Files of trees in Penn Treebank brackets."""

from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..constituency import treebank_docs
from ..io.files import source_name, whole_lines
from ..spans import Layer, chunks_of, set_segments

MAX_LINE = 20_000_000  # characters


def read_penn(
    path: Path, vocab: Vocab, encoding: str = "utf-8", *, chunks: bool = False
) -> Iterator[Doc]:
    """Yield a Doc for each tree. With `chunks`, it also has those that follow from the tree."""
    lines = whole_lines(path, encoding, limit=MAX_LINE)
    for doc in treebank_docs(lines, source_name(path), vocab):
        if chunks:
            phrases = [(span.start, span.end, span.label_) for span in doc.spans["constituents"]]
            set_segments(doc, Layer.chunks, chunks_of([token.tag_ for token in doc], phrases))
        yield doc
