"""How Docs are written in each format of catalogue.py.

Writing has two steps. A group of Docs is encoded as plain data, in any process. Joining then adds
what runs through the whole output: the numbers of sentences, the choice of columns, a header.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, repeat, starmap
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..constituency import bracket_lines
from ..coref import Character, Triple, get_coref, get_triples
from ..io.tables import table_text
from ..topics.view import named_shares
from ..vectors.view import get_keywords
from . import iob
from .column_writer import column_text, to_cells
from .conll2012 import to_conll2012
from .conllu import Sentence
from .conllu_writer import Draft, drafts, numbered, to_sentences
from .corefud import to_corefud
from .docbin import docbin_part, join_docbins
from .fields import Fields, in_conllu, in_docbin, in_json
from .offsets import to_offsets, unlabelled
from .results import results
from .score_table import TablePart, join_tables, scored_row

# The bundled pipes that each kind of result needs.
TAGS = ("classic_senter", "classic_crf_tagger")
SYNTAX = (*TAGS, "classic_lemmatizer", "classic_dep_parser")
OPINIONS = (*SYNTAX, "classic_ner", "classic_sentiment", "classic_aspects")
COREFERENCE = (*SYNTAX, "classic_ner", "classic_speakers", "classic_coref")


class DocGroup(NamedTuple):
    """Some consecutive Docs from one source."""

    docs: list[Doc]
    fields: list[Fields]  # those that each Doc came with
    source: str
    number: int  # of the Docs before them in the output
    title: str | None  # the source's name, if these Docs are its first

    def with_fields(self) -> Iterator[tuple[Doc, Fields]]:
        """Pair each Doc with its fields."""
        return zip(self.docs, self.fields, strict=True)


class Writer(NamedTuple):
    """The two steps of writing a format, and what it wants of the Docs.

    pipes: the bundled pipes whose work it holds. None is all.
    whole_texts: whether a text is one Doc, as coreference needs, and not one for each paragraph.
    """

    encode: Callable[[DocGroup], Any]
    join: Callable[[Iterator[Any]], Iterable[str | bytes]] = iter
    pipes: tuple[str, ...] | None = None
    whole_texts: bool = False
    is_table: bool = False
    has_header: bool = False


def columns(encoding: str) -> Writer:
    """Return the writer of columns whose span tags are in this one of `iob.Encoding`."""
    return Writer(
        lambda group: [to_cells(doc, iob.Encoding(encoding)) for doc in group.docs],
        lambda parts: column_text(chain.from_iterable(parts)),
        (*TAGS, "classic_ner", "classic_chunker"),
    )


def table(delimiter: str) -> Writer:
    """Return the writer of tables of scores with this delimiter."""
    return Writer(
        lambda group: TablePart(group.source, list(starmap(scored_row, group.with_fields()))),
        partial(join_tables, delimiter=delimiter),
        OPINIONS,
        is_table=True,
        has_header=True,
    )


def _conllu(group: DocGroup) -> list[Draft]:
    if not any(group.fields):
        return drafts(to_sentences(group.docs, opens=group.title))
    sentences: list[Sentence] = []
    for doc, fields in group.with_fields():
        title = None if sentences else group.title
        sentences += in_conllu(to_sentences([doc], opens=title), doc, fields)
    return drafts(sentences)


def _corefud(group: DocGroup) -> list[Draft]:
    return drafts(
        sentence
        for number, (doc, fields) in enumerate(group.with_fields(), group.number + 1)
        for sentence in in_conllu(to_corefud(doc, group.source, number), doc, fields)
    )


def _number_sentences(parts: Iterable[list[Draft]]) -> Iterator[str]:
    return map(numbered, parts, repeat(count(1)))


def _conll2012(group: DocGroup) -> str:
    name = Path(group.source).stem
    return "".join(to_conll2012(doc, name, n) for n, doc in enumerate(group.docs, group.number))


def _brackets(group: DocGroup) -> str:
    return "".join(line for doc in group.docs for line in bracket_lines(doc))


def _offsets(group: DocGroup) -> str:
    return _json_lines(in_json(to_offsets(doc), fields) for doc, fields in group.with_fields())


def _doc_json(group: DocGroup) -> str:
    records = (in_json(_whole(doc), fields) for doc, fields in group.with_fields())
    return _json_lines(r | {"source": r.get("source", group.source)} for r in records)


def _whole(doc: Doc) -> Fields:
    """A Doc's JSON has its `._` attributes under "_"."""
    found = {"keywords": get_keywords(doc), "topics": list(named_shares(doc).values()) or None}
    attributes = {
        name: value for name, value in (found | results(doc)).items() if value is not None
    }
    return doc.to_json() | unlabelled(doc) | ({"_": attributes} if attributes else {})


def _json_lines(records: Iterable[Fields]) -> str:
    encoder = json.JSONEncoder(separators=(",", ":"), default=float)  # scores may be numpy's
    return "".join(f"{encoder.encode(record)}\n" for record in records)


def _records(group: DocGroup) -> str:
    rows = starmap(scored_row, group.with_fields())
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)


def _characters(group: DocGroup) -> list[Sequence]:
    return [
        (group.source, number, *character.row().values())
        for number, doc in enumerate(group.docs, group.number + 1)
        for character in get_coref(doc).characters
    ]


def _triples(group: DocGroup) -> list[Sequence]:
    return [
        (group.source, number, *triple[:-1], " ".join(doc[triple.i].sent.text.split()))
        for number, doc in enumerate(group.docs, group.number + 1)
        for triple in get_triples(doc)
    ]


def _listing(encode: Callable[[DocGroup], list[Sequence]], columns: Sequence[str]) -> Writer:
    """The writer of a CSV table with any number of rows for a text."""

    def join(parts: Iterator[list[Sequence]]) -> Iterator[str]:
        header: list[Sequence] = [("source", "text", *columns)]
        return map(table_text, chain([header], parts))

    return Writer(encode, join, COREFERENCE, whole_texts=True)


def _sections(group: DocGroup) -> str:
    from .page import section  # it imports every task, and reading a corpus needs few

    return "".join(
        map(section, group.docs, chain([group.title], repeat(None)), count(group.number))
    )


def _page(sections: Iterable[str]) -> Iterator[str]:
    from .page import whole_page

    return whole_page(sections)


CONLLU = Writer(_conllu, _number_sentences, SYNTAX)
COREFUD = Writer(_corefud, _number_sentences, COREFERENCE, whole_texts=True)
CONLL2012 = Writer(_conll2012, pipes=COREFERENCE, whole_texts=True)
BRACKETS = Writer(_brackets, pipes=(*TAGS, "classic_pcfg_parser"))
OFFSETS = Writer(_offsets, pipes=("classic_senter", "classic_ner"))
DOC_JSON = Writer(_doc_json)
RECORDS = Writer(_records, pipes=OPINIONS, is_table=True)
DOCBIN = Writer(lambda group: docbin_part(starmap(in_docbin, group.with_fields())), join_docbins)
CHARACTERS = _listing(_characters, Character._fields)
TRIPLES = _listing(_triples, (*Triple._fields[:-1], "sentence"))
HTML = Writer(_sections, _page, whole_texts=True)
