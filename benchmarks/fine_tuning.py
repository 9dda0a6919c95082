"""Print what the bundled models gain and lose when they are fine-tuned.

Usage: python benchmarks/fine_tuning.py [SUITE...]
The suites are domain and new_types. docs/benchmarks.md has the method.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example

from measure import ROOT, cpu_seconds, treebank
from report import header, row, run_suites
from spacy_classic.formats.corpus import Corpus

EPOCHS, BATCH = 10, 8
ATIS = ROOT / "assets" / "ud-english-extra"
WNUT = ROOT / "assets" / "wnut-17"
NEW_TYPES = ["product", "creative-work"]


def tuned(factory: str, path: Path, n: int, **reading: object) -> tuple[Language, float]:
    """Return a bundled component after some sentences of a corpus, and the CPU seconds it took."""
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    docs = Corpus(path, **reading).docs(path, nlp)
    sentences = [sent.as_doc() for doc in docs for sent in doc.sents]
    reader, shuffler = Corpus(path, gold_preproc=True), random.Random(0)
    examples = [reader.example(nlp, doc) for doc in shuffler.sample(sentences, n)]

    def teach() -> None:
        for _ in range(EPOCHS):
            shuffler.shuffle(examples)
            for batch in spacy.util.minibatch(examples, BATCH):
                nlp.update(batch)

    return nlp, cpu_seconds(teach)[0]


def read(nlp: Language, path: Path, ignore: Sequence[str] = ()) -> list[Example]:
    return list(Corpus(path, gold_preproc=True, ignore=ignore)(nlp))


def domain() -> None:
    train, test = (next(ATIS.rglob(f"*atis*-{split}.conllu")) for split in ("train", "test"))
    header("Sentences of ATIS", "Score", "On ATIS", "On EWT", "Seconds")
    for factory, title, key in [
        ("classic_crf_tagger", "UPOS", "pos_acc"),
        ("classic_dep_parser", "LAS", "dep_las"),
    ]:
        for n in (0, 20, 500):
            nlp, seconds = tuned(factory, train, n)
            paths = test, treebank("ud-english-ewt", "test")
            scores = (f"{100 * nlp.evaluate(read(nlp, path))[key]:.1f}" for path in paths)
            row(n, title, *scores, f"{seconds:.1f}")


def new_types() -> None:
    others = ["person", "location", "corporation", "group"]
    header("Sentences of WNUT-17", "New types, F1", "Old types on UNER, F1", "Seconds")
    for n in (0, 300, 3000):
        nlp, seconds = tuned("classic_ner", WNUT / "wnut17train.conll", n, ignore=others)
        new = read(nlp, WNUT / "emerging.test.annotated", others)
        old = read(nlp, ROOT / "assets/uner-english-ewt/en_ewt-ud-test.iob2", ["OTH"])
        scores = _f1(nlp, new, NEW_TYPES), _f1(nlp, old, ["PER", "LOC", "ORG"])
        row(n, *(f"{score:.1f}" for score in scores), f"{seconds:.1f}")


def _f1(nlp: Language, examples: list[Example], types: Sequence[str]) -> float:
    found, gold = (
        {(i, e.start, e.end, e.label_) for i, doc in enumerate(docs) for e in doc.ents}
        for docs in (nlp.pipe(eg.predicted for eg in examples), (eg.reference for eg in examples))
    )
    found, gold = ({row for row in rows if row[3] in types} for rows in (found, gold))
    return 200 * len(found & gold) / (len(found) + len(gold))


if __name__ == "__main__":
    run_suites([domain, new_types], __doc__)
