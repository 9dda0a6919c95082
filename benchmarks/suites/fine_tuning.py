"""What the bundled models gain and lose when they are fine-tuned."""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from corpora import EWT, find, treebank
from corpora.names import name_scores, universal_ner
from harness.measure import cpu_seconds
from harness.results import Row
from harness.tables import table
from pipelines import blank
from spacy_classic.formats.corpus import Corpus

EPOCHS, BATCH = 10, 8
NEW_TYPES = ["other-biologything", "other-chemicalthing", "other-disease"]


@table(decimals=1)
def domain() -> Iterator[Row]:
    """The tagger and the parser, taught the flight queries of ATIS."""
    train, test = (find(f"assets/ud-english-extra/**/*atis*-{s}.conllu") for s in ("train", "test"))
    for factory, title, key in [
        ("classic_crf_tagger", "UPOS", "pos_acc"),
        ("classic_dep_parser", "LAS", "dep_las"),
    ]:
        for n in (0, 20, 500):
            nlp = blank({factory: {}})
            cost = _teach(nlp, random.Random(0).sample(_read(nlp, train), n))
            paths = {"On ATIS": test, "On EWT": treebank(EWT, "test")}
            scores = {name: 100 * nlp.evaluate(_read(nlp, paths[name]))[key] for name in paths}
            yield {"Sentences of ATIS": n, "Score": title, **scores, **cost}


@table(decimals=1)
def new_types() -> Iterator[Row]:
    """The entity recogniser, taught three types of Few-NERD."""
    nlp = blank({})
    examples = _read(nlp, find("assets/few-nerd/full.iob2"))
    for doc in (example.reference for example in examples):
        doc.ents = [span for span in doc.ents if span.label_ in NEW_TYPES]
    new, old = examples[-len(examples) // 10 :], list(universal_ner())
    for n in (0, 200, 2000):
        tuned, fitted = blank({"classic_ner": {}}), blank({"classic_ner": {}})
        cost = _teach(tuned, examples[:n])
        fitted.initialize(partial(list, examples[:n]))
        yield {
            "Sentences of Few-NERD": n,
            "New types, F1": _f1(tuned, new, NEW_TYPES),
            "The same, trained from nothing": _f1(fitted, new, NEW_TYPES),
            "Old types on Universal NER, F1": name_scores(tuned, old)["F1"],
            **cost,
        }


def _teach(nlp: Language, examples: list[Example]) -> Row:
    def update() -> None:
        shuffler = random.Random(0)
        for _ in range(EPOCHS):
            for batch in minibatch(shuffler.sample(examples, len(examples)), BATCH):
                nlp.update(batch)

    return {"Training, s": cpu_seconds(update)[0]} if examples else {}


def _read(nlp: Language, path: Path) -> list[Example]:
    """Return an example for each sentence, on the gold words."""
    reader = Corpus(path, gold_preproc=True)
    docs = (sent.as_doc() for doc in reader.docs(path, nlp) for sent in doc.sents)
    return [reader.example(nlp, doc) for doc in docs]


def _f1(nlp: Language, examples: list[Example], types: Sequence[str]) -> float:
    def entities(docs: Iterable[Doc]) -> set[tuple[int, int, int, str]]:
        spans = ((i, span) for i, doc in enumerate(docs) for span in doc.ents)
        return {(i, span.start, span.end, span.label_) for i, span in spans if span.label_ in types}

    found = entities(nlp.pipe(example.predicted.copy() for example in examples))
    gold = entities(example.reference for example in examples)
    return 200 * len(found & gold) / (len(found) + len(gold))
