"""Annotation as pieces of work that any process can do.

Docs never leave the process that made them. It sends back their text in the output's format, which
lacks only what depends on the Docs before, such as the numbers of sentences.
"""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple
from uuid import uuid4

from spacy.language import Language

from ..errors import ClassicError
from ..formats.catalogue import WRITERS
from ..formats.score_table import scored_row
from ..formats.writers import DocGroup
from ..io.parallel import Mapper
from ..io.tables import Row
from .inputs import Item, Source, fields_of, n_characters_in
from .output import Part, encode, header_part, write_parts
from .pipelines import PipelineSpec, annotating, groups

_per_thread = threading.local()  # a memory zone is not safe across threads


class Piece(NamedTuple):
    """Some consecutive items of one source, which one worker annotates."""

    source: Source
    items: list[Item]
    number: int  # of the items before it in the output
    is_first: bool  # in its source
    is_header: bool = False  # its source is empty, and its one item is a row of empty cells


@dataclass(frozen=True)
class Job:
    """A pipeline to run and the name of the format to write, which any process can be sent."""

    pipeline: PipelineSpec
    format: str
    id: str = field(default_factory=lambda: uuid4().hex, repr=False)

    def nlp(self) -> Language:
        """Return the pipeline, loaded once for each thread and job, since files may change."""
        if getattr(_per_thread, "job", None) != self.id:
            _per_thread.nlp, _per_thread.job = self.pipeline.load(), self.id
        return _per_thread.nlp

    def write(
        self,
        sources: Iterable[Source],
        file: BinaryIO,
        mapper: Mapper = map,
        *,
        quiet: bool = False,
    ) -> None:
        """Annotate the sources piece by piece through a Mapper, and write them to one file."""
        write_parts(self._parts(sources, mapper), file, self.format, quiet=quiet)

    def _parts(self, sources: Iterable[Source], mapper: Mapper) -> Iterator[Part]:
        """Reading runs ahead of the work, so its error waits for the pieces that came before."""
        errors: list[ClassicError] = []

        def pieces() -> Iterator[Piece]:
            try:
                yield from self._pieces(sources)
            except ClassicError as error:
                errors.append(error)

        yield from mapper(self._annotate, pieces())
        if errors:
            raise errors[0]

    def _pieces(self, sources: Iterable[Source]) -> Iterator[Piece]:
        number = 0
        for source in sources:
            start, header = number, list[str]()
            for items in groups(source.items(self.nlp(), header.extend), n_characters_in):
                yield Piece(source, items, number, number == start)
                number += len(items)
            if number == start and WRITERS[self.format].has_header:
                row = Row(1, dict.fromkeys(header or [source.column], ""))
                yield Piece(source, [row], number, True, is_header=True)

    def _annotate(self, piece: Piece) -> Part:
        inputs = piece.source.to_inputs(self.nlp(), piece.items)
        with annotating(self.nlp(), inputs) as docs:
            name, fields = piece.source.name, list(map(fields_of, piece.items))
            if piece.is_header:
                return header_part(name, scored_row(docs[0], fields[0]))
            title = name if piece.is_first else None
            return encode(DocGroup(docs, fields, name, piece.number, title), self.format)
