"""Aspects and their polarity, on MAMS and on Hu and Liu's product reviews."""

from collections.abc import Iterator
from functools import partial

from spacy.language import Language
from spacy.tokens import Span

import spacy_classic
from corpora import find, ratings
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from pipelines import assess, fit
from spacy_classic.formats.corpus import Corpus

ASPECTS = "classic_aspects"
UNUSED = [f"classic_{name}" for name in ("chunker", "pcfg_parser", "wsd", "coref")]


@table(decimals=1)
def reviews() -> Iterator[Row]:
    """The trained model and the rules."""
    load, cost = fit({ASPECTS: {}}, _mams("train"))
    yield {"Aspects": "Trained on MAMS"} | assess(load, _on_both) | cost
    load = partial(spacy_classic.load, exclude=UNUSED)
    yield {"Aspects": "Rules"} | assess(load, _on_both)
    counting = partial(_on_products, count=True)
    yield {"Aspects": "Rules, with each product's frequent aspects"} | assess(load, counting)


def _mams(split: str, *, gold_preproc: bool = False) -> Corpus:
    return Corpus(find(f"assets/mams-absa/MAMS-ATSA/raw/{split}.xml"), gold_preproc=gold_preproc)


def _on_both(nlp: Language) -> Row:
    right = []
    for example in _mams("test", gold_preproc=True)(nlp):
        doc, gold = example.predicted.copy(), example.reference.spans["aspects"]
        doc.spans["aspects"] = [Span(doc, span.start, span.end) for span in gold]
        right += [a.label == b.label for a, b in zip(nlp(doc).spans["aspects"], gold, strict=True)]
    terms = 100 * nlp.evaluate(list(_mams("test")(nlp)))["spans_aspects_f"]
    return {"MAMS polarity": accuracy(right), "MAMS terms, F1": terms} | _on_products(nlp)


def _on_products(nlp: Language, *, count: bool = False) -> Row:
    """Compare the aspects that have a polarity with the rated features that their sentence has."""
    finder, n_found, n_gold, signs = nlp.get_pipe(ASPECTS), 0, 0, []
    for product in ratings.products():
        docs = list(nlp.pipe((text for text, _ in product), disable=[ASPECTS]))
        if count:
            finder.count(docs)
        for doc, (text, rated) in zip(finder.pipe(docs), product, strict=True):
            gold = {f.removesuffix("s"): r for f, r in rated.items() if f in text.lower()}
            spans = (span for span in doc.spans["aspects"] if span.label_ != "neutral")
            found = {span.text.lower().removesuffix("s"): span.label_ for span in spans}
            n_found, n_gold = n_found + len(found), n_gold + len(gold)
            signs += [(found[f] == "positive") == (gold[f] > 0) for f in found.keys() & gold.keys()]
    return {
        "Products, P": 100 * len(signs) / n_found,
        "R": 100 * len(signs) / n_gold,
        "F1": 200 * len(signs) / (n_found + n_gold),
        "Polarity": accuracy(signs),
    }
