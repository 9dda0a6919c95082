"""Names of people, organisations and places that people have labelled.

A pipeline's types are mapped to those three. OntoNotes takes a leading "the" and a trailing "'s"
into a name and these corpora seldom do, so both are cut from every name.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import iob_to_biluo
from spacy.training.iob_utils import tags_to_entities

from harness.results import Row

from . import find
from .spans import UNER

TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}
Name = tuple[int, int, str]


class Document(NamedTuple):
    """Its sentences' words, and its names as places among all the words."""

    sentences: list[list[str]]
    names: set[Name]

    def doc(self, nlp: Language) -> Doc:
        """Return the words and sentences, without labels."""
        starts = [i == 0 for words in self.sentences for i in range(len(words))]
        return Doc(nlp.vocab, [w for words in self.sentences for w in words], sent_starts=starts)


def wikigold() -> Iterator[Document]:
    """Yield the articles of WikiGold."""
    text = find("assets/wikigold/wikigold.conll.txt").read_text("utf-8")
    for article in filter(str.strip, text.split("-DOCSTART- O")):
        blocks = filter(str.strip, article.split("\n\n"))
        sentences = [[line.split() for line in block.strip().split("\n")] for block in blocks]
        tags = [tag for rows in sentences for tag in iob_to_biluo([tag for _, tag in rows])]
        names = {(first, last + 1, type) for type, first, last in tags_to_entities(tags)}
        yield Document([[word for word, _ in rows] for rows in sentences], names)


def re_docred(split: str = "test") -> Iterator[Document]:
    """Yield the documents of a file of Re-DocRED."""
    for record in srsly.read_jsonl(find(f"assets/re-docred/{split}.jsonl")):
        starts = list(accumulate(map(len, record["sents"]), initial=0))
        mentions = (mention for entity in record["vertexSet"] for mention in entity)
        names = {(*(starts[m["sent_id"]] + i for i in m["pos"]), m["type"]) for m in mentions}
        yield Document(record["sents"], names)


def universal_ner() -> Iterator[Document]:
    """Yield each test sentence of Universal NER as a document."""
    for doc in UNER.docs(spacy.blank("en"), "test"):
        names = {(span.start, span.end, span.label_) for span in doc.ents}
        yield Document([[token.text for token in doc]], names)


def name_scores(nlp: Language, documents: list[Document], nationalities: str = "") -> Row:
    """Return F1 for the three types together, and for each. `nationalities` is the type of NORP."""
    types = TYPES | {"NORP": nationalities}
    docs = list(nlp.pipe(document.doc(nlp) for document in documents))
    gold = {
        (i, *_bare(docs[i][start:end]), type)
        for i, document in enumerate(documents)
        for start, end, type in document.names
    }
    found = {
        (i, *_bare(entity), types.get(entity.label_))
        for i, doc in enumerate(docs)
        for entity in doc.ents
    }

    def f1(*wanted: str) -> float:
        ours, theirs = ({name for name in names if name[-1] in wanted} for names in (found, gold))
        return 200 * len(ours & theirs) / (len(ours) + len(theirs))

    return {"F1": f1("PER", "ORG", "LOC")} | {type: f1(type) for type in ("PER", "ORG", "LOC")}


def _bare(entity: Span) -> tuple[int, int]:
    has_article, is_owner = entity[0].lower_ == "the", entity[-1].text in ("'s", "’s", "'")
    return entity.start + has_article, entity.end - is_owner
