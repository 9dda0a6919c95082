"""For each factory: how to read what it writes, and how to put something else there beforehand."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span, SpanGroup

from spacy_classic.lm.view import store as store_surprisal

TEXT = "the man saw the old boat in the harbour and she loved it"


class Written(NamedTuple):
    """`read` gives rows of a first token, an end and a value. `preset` is for a Doc of TEXT."""

    read: Callable
    preset: Callable


def on_tokens(*names, **values):
    def read(doc):
        return [(t.i, t.i + 1, [str(getattr(t, name)) for name in names]) for t in doc]

    def preset(doc):
        for name, value in values.items():
            setattr(doc[1], name, value)

    return Written(read, preset)


def in_group(name, *spans, **attrs):
    def read(doc):
        return sorted((span.start, span.end, span.label_) for span in doc.spans[name])

    def preset(doc):
        doc.spans[name] = SpanGroup(doc, attrs=attrs, spans=[Span(doc, *span) for span in spans])

    return Written(read, preset)


def _arcs(doc):
    return [(t.i, t.i + 1, (t.head.i - t.i, t.dep_)) for t in doc if t.dep]


def _preset_arc(doc):
    doc[1].head, doc[1].dep_ = doc[0], "appos"


def _entities(doc):
    return [(span.start, span.end, span.label_) for span in doc.ents]


def _surprisals(doc):
    return [(t.i, t.i + 1, round(t._.surprisal or 0, 3)) for t in doc]


def _preset_links(doc):
    doc._.target = ["le", *TEXT.split()]
    doc._.links = [(1, 9)]


def _set(attribute, make):
    return lambda doc: setattr(doc, attribute, make(doc))


def _only_set(written):
    """Leave out the tokens on which nothing is set."""
    return written._replace(read=lambda doc: [r for r in written.read(doc) if r[2][0] not in UNSET])


UNSET = ("", "None")
TAGS = _only_set(on_tokens("tag_", "pos_", tag_="VBP", pos_="VERB"))
ENTITIES = Written(_entities, _set("ents", lambda doc: [Span(doc, 1, 2, "PER")]))
ARCS = Written(_arcs, _preset_arc)
TREES = in_group("constituents", (1, 3, "NP"))
SENSES = in_group("senses", (1, 2, "man%1:06:00::"))
WRITTEN = {
    "classic_senter": _only_set(on_tokens("is_sent_start", is_sent_start=True)),
    "classic_hmm_tagger": TAGS,
    "classic_crf_tagger": TAGS,
    "classic_memm_tagger": TAGS,
    "classic_neural_tagger": TAGS,
    "classic_ner": ENTITIES,
    "classic_neural_ner": ENTITIES,
    "classic_chunker": in_group("chunks", (1, 3, "ADVP")),
    "classic_lemmatizer": _only_set(on_tokens("lemma_", lemma_="person")),
    "classic_dep_parser": ARCS,
    "classic_neural_dep_parser": ARCS,
    "classic_pcfg_parser": TREES,
    "classic_cfg_parser": TREES,
    "classic_aligner": Written(lambda doc: [(i, i + 1, j) for i, j in doc._.links], _preset_links),
    "classic_sentiment": in_group(
        "sentiment", (1, 2, "negative"), evidence=[[4, 7, -1, -1, 0]], room=[1, 1]
    ),
    "classic_aspects": in_group("aspects", (2, 3, "conflict")),
    "classic_textcat": Written(
        lambda doc: [(0, 1, pair) for pair in doc.cats.items()],
        _set("cats", lambda doc: {"negative": 0.125}),
    ),
    "classic_lesk": SENSES,
    "classic_wsd": SENSES,
    "classic_coref": in_group("coref", (2, 3, "0"), (6, 7, "0")),
    "classic_ngram_lm": Written(
        _surprisals, lambda doc: store_surprisal(doc, np.full(len(doc), 99.0), -1.0, 1)
    ),
    "classic_translator": in_group("translation", (0, 13, "tout"), text="tout"),
}
