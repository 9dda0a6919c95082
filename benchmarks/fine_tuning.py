"""Print what the bundled models gain and lose when they are fine-tuned.

Usage: python benchmarks/fine_tuning.py [SUITE...]
The suites are domain and new_types. docs/benchmarks.md has the method.
"""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from measure import ROOT, cpu_seconds, treebank
from report import header, row, run_suites
from spacy_classic.formats.corpus import Corpus

EPOCHS, BATCH = 10, 8
ATIS = ROOT / "assets" / "ud-english-extra"
FEW_NERD = ROOT / "assets" / "few-nerd" / "full.iob2"
NEW_TYPES = ["art", "event", "product"]


def bundled(factory: str) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    return nlp


def teach(nlp: Language, examples: list[Example]) -> None:
    shuffler = random.Random(0)
    for _ in range(EPOCHS):
        for batch in spacy.util.minibatch(shuffler.sample(examples, len(examples)), BATCH):
            nlp.update(batch)


def read(nlp: Language, path: Path, ignore: Sequence[str] = ()) -> list[Example]:
    """Return an example for each sentence, on the gold words."""
    reader = Corpus(path, gold_preproc=True, ignore=ignore)
    docs = (sent.as_doc() for doc in reader.docs(path, nlp) for sent in doc.sents)
    return [reader.example(nlp, doc) for doc in docs]


def domain() -> None:
    train, test = (next(ATIS.rglob(f"*atis*-{split}.conllu")) for split in ("train", "test"))
    header("Sentences of ATIS", "Score", "On ATIS", "On EWT", "Seconds")
    for factory, title, key in [
        ("classic_crf_tagger", "UPOS", "pos_acc"),
        ("classic_dep_parser", "LAS", "dep_las"),
    ]:
        for n in (0, 20, 500):
            nlp = bundled(factory)
            seconds, _ = cpu_seconds(teach, nlp, random.Random(0).sample(read(nlp, train), n))
            paths = test, treebank("ud-english-ewt", "test")
            scores = (f"{100 * nlp.evaluate(read(nlp, path))[key]:.1f}" for path in paths)
            row(n, title, *scores, f"{seconds:.1f}")


def new_types() -> None:
    nlp = spacy.blank("en")
    examples = read(nlp, FEW_NERD)
    for doc in (example.reference for example in examples):
        spans = (Span(doc, e.start, e.end, e.label_.partition("-")[0]) for e in doc.ents)
        doc.ents = [span for span in spans if span.label_ in NEW_TYPES]
    new = examples[-len(examples) // 10 :]
    old = read(nlp, ROOT / "assets/uner-english-ewt/en_ewt-ud-test.iob2", ["OTH"])
    header("Sentences of Few-NERD", "New types", "Trained from nothing", "Old types", "Seconds")
    for n in (0, 200, 2000):
        tuned, fitted = bundled("classic_ner"), bundled("classic_ner")
        seconds, _ = cpu_seconds(teach, tuned, examples[:n])
        fitted.initialize(partial(list, examples[:n]))
        scores = [_f1(nlp, new, NEW_TYPES) for nlp in (tuned, fitted)]
        scores.append(_f1(tuned, old, ["PER", "LOC", "ORG"]))
        row(n, *(f"{score:.1f}" for score in scores), f"{seconds:.1f}")


def _f1(nlp: Language, examples: list[Example], types: Sequence[str]) -> float:
    found, gold = (
        {(i, e.start, e.end, e.label_) for i, doc in enumerate(docs) for e in doc.ents}
        for docs in (
            nlp.pipe(eg.predicted.copy() for eg in examples),
            (eg.reference for eg in examples),
        )
    )
    found, gold = ({row for row in rows if row[3] in types} for rows in (found, gold))
    return 200 * len(found & gold) / (len(found) + len(gold))


if __name__ == "__main__":
    run_suites([domain, new_types], __doc__)
