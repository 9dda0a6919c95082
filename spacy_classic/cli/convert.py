"""`spacy-classic convert`: rewrite a corpus in another format."""

from pathlib import Path
from typing import Annotated

import typer
from spacy.vocab import Vocab

from ..core.batch import batches
from ..formats.corpus import corpus_files, read_docs
from .output import Chunk, FormatOption, OutputOption, output_format, write_docs
from .streams import EncodingOption

CHUNK_DOCS = 200


def convert(
    files: Annotated[
        list[Path],
        typer.Argument(
            exists=True,
            allow_dash=True,
            help="CoNLL-U, bracket or .spacy files, folders of them, or - for CoNLL-U input.",
        ),
    ],
    output: OutputOption = None,
    format: FormatOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Check a corpus, and write it as CoNLL-U, brackets, JSONL or a .spacy file."""
    vocab = Vocab()
    chunks = (
        Chunk(docs, str(file), i == 0)
        for path in files
        for file in corpus_files(path)
        for i, docs in enumerate(batches(read_docs(file, vocab, encoding), CHUNK_DOCS))
    )
    write_docs(chunks, output, output_format(output, format))
