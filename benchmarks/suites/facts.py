"""Questions to a knowledge base: GeoQuery from forms, and MetaQA from answers alone."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language

from corpora import facts, find
from harness.measure import one_pass
from harness.results import Row
from harness.tables import table
from pipelines import assess, fit
from spacy_classic.formats.fact_questions import FactQuestionCorpus

WARM_UP = 20


@table(decimals=1)
def geoquery() -> Iterator[Row]:
    """The 600 training questions with their forms, and the test questions that have an answer."""
    pipes = {"classic_kb_qa": {"facts": str(facts.geobase())}}
    load, cost = fit(pipes, FactQuestionCorpus(facts.geoquery("train")))
    yield {"Questions": "GeoQuery"} | assess(load, partial(_scores, facts.geoquery("test"))) | cost


@table(decimals=1)
def metaqa() -> Iterator[Row]:
    """One model for all three kinds, trained on the corpus's dev files."""
    pipes = {"classic_kb_qa": {"facts": str(find("assets/metaqa/kb.txt"))}}
    load, cost = fit(pipes, FactQuestionCorpus(facts.metaqa("train", (1, 2, 3))))
    for name, hops, brackets in [
        *((f"MetaQA, {n} step{'s' * (n > 1)}", [n], True) for n in (1, 2, 3)),
        ("The same, 2 steps, with no brackets around the name", [2], False),
    ]:
        path = facts.metaqa("test", hops, brackets=brackets)
        yield {"Questions": name} | assess(load, partial(_scores, path)) | cost
        cost = {}


def _scores(path: Path, nlp: Language) -> Row:
    examples, pipe = list(FactQuestionCorpus(path)(nlp)), nlp.get_pipe("classic_kb_qa")
    docs = [example.predicted for example in examples]
    seconds = one_pass(nlp.pipe, docs[:WARM_UP], docs[WARM_UP:])
    scores = pipe.score(examples)
    return {
        "All right": 100 * scores["answers_acc"],
        "First right": 100 * scores["answers_first"],
        "Questions/s": (len(docs) - WARM_UP) / seconds,
    }
