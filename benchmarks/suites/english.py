"""The bundled pipelines beside en_core_web: names, agreement with the teacher, and vectors."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import spacy
from spacy.language import Language
from spacy.tokens import Doc

import spacy_classic
from corpora import find, names, similarity
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from peers.spacy_models import LARGE, SMALL
from pipelines import assess, blank
from spacy_classic.formats.corpus import Corpus
from spacy_classic.vectors import Vectors


@table(peers=[SMALL, LARGE], decimals=1)
def entities() -> Iterator[Row]:
    """Names that people labelled, in text that no system learned from."""
    systems = {
        "Bundled": partial(blank, {"classic_ner": {}}),
        "Bundled, `whole_doc=false`": partial(blank, {"classic_ner": {"whole_doc": False}}),
        **{f"`{name}`": partial(spacy.load, name, enable="ner") for name in (SMALL, LARGE)},
    }
    for name, load in systems.items():
        yield {"System": name} | assess(load, _on_names)


@table(decimals=1)
def recall() -> Iterator[Row]:
    """What the setting `recall` trades, against the teacher's entities."""
    for value in (-2, -1, 0, 1, 2):
        nlp = blank({"classic_ner": {"recall": value}})
        theirs = _teachers_docs(nlp)
        found, right = (_items(docs, _ents) for docs in (nlp.pipe(map(_words, theirs)), theirs))
        shares = {"Precision": found, "Recall": right}
        yield {"`recall`": value} | {
            k: 100 * len(found & right) / len(v) for k, v in shares.items()
        }


@table(peers=[SMALL, LARGE, "textacy"], decimals=1)
def teacher() -> Iterator[Row]:
    """Agreement with en_core_web_trf on the silver's test set."""
    ours = partial(spacy_classic.load, "en_web")
    for name, load, given in [
        ("`en_web`", ours, False),
        ("`en_web`, given the teacher's sentences", ours, True),
        *((f"`{name}`", partial(spacy.load, name), False) for name in (SMALL, LARGE)),
    ]:
        yield {"System": name} | assess(load, partial(_agreement, with_sentences=given))


@table(peers=[LARGE], decimals=1)
def vectors() -> Iterator[Row]:
    """The bundled word vectors."""
    for name, nlp in [("Bundled", spacy_classic.load("en_web")), (f"`{LARGE}`", spacy.load(LARGE))]:
        rows, width = nlp.vocab.vectors.shape
        scores = similarity.word_similarity(Vectors.from_vocab(nlp.vocab))
        yield {"Vectors": name, "Words": rows, "Dimensions": width} | scores


def _on_names(nlp: Language) -> Row:
    scores = {
        "WikiGold": names.name_scores(nlp, list(names.wikigold())),
        "Re-DocRED": names.name_scores(nlp, list(names.re_docred()), nationalities="LOC"),
    }
    return {
        corpus if key == "F1" else f"{corpus}, {key}": score
        for corpus, row in scores.items()
        for key, score in row.items()
    }


def _teachers_docs(nlp: Language) -> list[Doc]:
    return list(Corpus(None).docs(find("training/silver/web/test"), nlp))


def _words(doc: Doc, with_sentences: bool = False) -> Doc:
    starts = [token.is_sent_start for token in doc] if with_sentences else None
    spaces = [bool(token.whitespace_) for token in doc]
    return Doc(doc.vocab, [token.text for token in doc], spaces, sent_starts=starts)


def _agreement(nlp: Language, with_sentences: bool) -> Row:
    theirs = _teachers_docs(nlp)
    ours = list(nlp.pipe(_words(doc, with_sentences) for doc in theirs))
    pairs = [pair for docs in zip(ours, theirs, strict=True) for pair in zip(*docs, strict=True)]
    arcs = [(a, b) for a, b in pairs if b.dep_ != "punct"]
    row: Row = {
        "Tags": accuracy(a.tag == b.tag for a, b in pairs),
        "Lemmas": accuracy(a.lemma == b.lemma for a, b in pairs),
        "UAS": accuracy(a.head.i == b.head.i for a, b in arcs),
        "LAS": accuracy((a.head.i, a.dep) == (b.head.i, b.dep) for a, b in arcs),
    }
    kinds = {"Sentences": _sents, "Entities": _ents, "Noun chunks": _chunks, "Triples": _triples}
    for heading, read in kinds.items():
        found, right = _items(ours, read), _items(theirs, read)
        row[heading] = 200 * len(found & right) / (len(found) + len(right))
    return row


def _items(docs: Iterable[Doc], read: Callable[[Doc], Iterable[tuple]]) -> set[tuple]:
    return {(i, *item) for i, doc in enumerate(docs) for item in read(doc)}


def _sents(doc: Doc) -> Iterable[tuple]:
    return ((span.start, span.end) for span in doc.sents)


def _ents(doc: Doc) -> Iterable[tuple]:
    return ((span.start, span.end, span.label_) for span in doc.ents)


def _chunks(doc: Doc) -> Iterable[tuple]:
    return ((span.start, span.end) for span in doc.noun_chunks)


def _triples(doc: Doc) -> Iterable[tuple]:
    from textacy.extract import subject_verb_object_triples

    triples = subject_verb_object_triples(doc)
    return (tuple(tuple(token.i for token in part) for part in triple) for triple in triples)
