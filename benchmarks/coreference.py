"""Print the accuracy, speed and memory of coreference.

Usage: python benchmarks/coreference.py [SUITE...]
The suites are corpora, architectures and bundled. docs/benchmarks.md has the method.
"""

import re
from collections import Counter, deque
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

import spacy_classic
import spacy_peer
from measure import ROOT, Result, cpu_seconds, in_new_process, peak_megabytes, speeds
from report import header, row, run_suites
from spacy_classic.formats.corpus import Corpus

DATA, GAP = ROOT / "training" / "coref", ROOT / "assets" / "gap-coreference" / "gap-validation.tsv"
PIPES = ["classic_crf_tagger", "classic_dep_parser", "classic_coref"]
KEYS = ("muc", "b3", "ceafe", "conll", "lea")
HEADINGS = ("MUC", "B³", "CEAF-e", "CoNLL", "LEA", "Words/s", "Training, s", "Peak MB")


def examples_of(nlp: Language, corpus: str, split: str = "test") -> list[Example]:
    return list(Corpus(DATA / corpus / split, gold_preproc=True, coref=True)(nlp))


def figures(nlp: Language, examples: list[Example], *, given: bool = False) -> list[str]:
    """The scores, and the speed on parsed Docs."""
    coref = nlp.get_pipe("classic_coref")
    parsed = list(nlp.pipe((eg.predicted.copy() for eg in examples), disable=["classic_coref"]))
    for doc, example in zip(parsed, examples, strict=True) if given else ():
        doc.spans["coref"] = [Span(doc, s.start, s.end) for s in example.reference.spans["coref"]]
    docs = coref.pipe(doc.copy() for doc in parsed)
    scores = coref.score(
        [Example(doc, eg.reference) for doc, eg in zip(docs, examples, strict=True)]
    )
    n_words = sum(map(len, parsed))
    _, best = speeds(
        lambda own: deque(coref.pipe(own), 0), lambda: [d.copy() for d in parsed], n_words
    )
    return [*(f"{100 * scores[f'coref_{key}_f']:.1f}" for key in KEYS), f"{best:,.0f}"]


def trained(corpus: str, architecture: str) -> tuple[Language, list[str]]:
    folder = ROOT / "training" / "benchmarks" / f"{corpus}-{architecture}"
    cost = spacy_peer.run_training(
        *(ROOT / "configs" / "coref.cfg", folder),
        *(f"--paths.{split}={DATA / corpus / split}" for split in ("train", "dev")),
        f"--components.classic_coref.model.@architectures=spacy_classic.{architecture}.v1",
    )
    return spacy.load(folder / "model-best"), [f"{n:,.0f}" for n in cost.values()]


def corpora() -> None:
    header("Mention ranking", *HEADINGS)
    nlp, cost = trained("litbank", "MentionRanker")
    row("LitBank", *figures(nlp, examples_of(nlp, "litbank")), *cost)
    row("LitBank, gold mentions", *figures(nlp, examples_of(nlp, "litbank"), given=True))
    nlp, cost = trained("ontogum", "MentionRanker")
    examples = examples_of(nlp, "ontogum")
    row("OntoGUM", *figures(nlp, examples), *cost)
    for example in examples:
        example.predicted.spans.pop("speakers", None)
    row("OntoGUM, without its speakers", *figures(nlp, examples))


def architectures() -> None:
    header("On LitBank", *HEADINGS)
    for name in ("EntityRanker", "EndToEndCoref", "MentionPair"):
        nlp, cost = trained("litbank", name)
        row(name, *figures(nlp, examples_of(nlp, "litbank")), *cost)


def bundled() -> None:
    header("Bundled", *HEADINGS[:6])
    for corpus, singletons in (("ontogum", False), ("litbank", True)):
        config: Any = {"components.classic_coref.singletons": singletons}
        nlp = spacy_classic.load(enable=PIPES, config=config)
        row(f"{corpus}, `singletons={singletons}`", *figures(nlp, examples_of(nlp, corpus)))
    nlp = spacy_classic.load(enable=["classic_senter", *PIPES])
    examples, gap = list(Corpus(GAP)(nlp)), {}
    for name, pronouns in {
        "all": "",
        "masculine": "he|him|his",
        "feminine": "she|her|hers",
    }.items():
        own = [eg for eg in examples if re.fullmatch(pronouns or ".*", _pronoun(eg.reference))]
        gap[name] = f"{100 * nlp.evaluate(own)['coref_gap_f']:.1f}"
    print(f"\n- GAP validation, F1: {', '.join(map(' '.join, gap.items()))}")
    for n in (15_000, 150_000):
        result = in_new_process(book, n)
        print(
            f"- One Doc of {n:,} words: {result.speed:,.0f} words/s, {result.megabytes:,.0f} MB "
            f"at the peak of the whole process; {srsly.json_dumps(result.scores)}"
        )


def book(n_words: int) -> Result:
    """LitBank's excerpts end to end, with one character's name put into every fiftieth sentence."""
    nlp = spacy_classic.load(enable=PIPES)
    sentences = (
        s.text for eg in Corpus(DATA / "litbank" / "train")(nlp) for s in eg.reference.sents
    )
    texts = (f"Hester Vane smiled . {s}" if i % 50 == 0 else s for i, s in enumerate(sentences))
    doc = nlp(" ".join(" ".join(texts).split()[:n_words]), disable=["classic_coref"])
    nlp("She is here to load the weights.")
    seconds, _ = cpu_seconds(nlp.get_pipe("classic_coref"), doc)
    hers = Counter(span.label_ for span in doc.spans["coref"] if span.text == "Hester Vane")
    counts = {"mentions of the name": hers.total(), "their clusters": len(hers)}
    return Result(counts, len(doc) / seconds, megabytes=peak_megabytes())


def _pronoun(doc: Doc) -> str:
    return doc.text[slice(*doc.spans["coref"].attrs["partial"])].lower()


if __name__ == "__main__":
    run_suites([corpora, architectures, bundled], __doc__)
