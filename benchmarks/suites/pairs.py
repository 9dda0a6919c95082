"""The architectures of `classic_pairs`, each on the corpus that it is known for."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language

from corpora import pairs, retrieval
from harness.measure import one_pass
from harness.results import Row
from harness.tables import table
from pipelines import Load, assess, blank, train
from spacy_classic.formats.pair_corpus import PairCorpus
from spacy_classic.search import Index, evaluate_run

WARM_UP = 50
PUBLISHED = {
    "@architectures": "spacy_classic.TransformerPairs.v1",
    "name": "cross-encoder/ms-marco-MiniLM-L6-v2",
}


@table(decimals=1)
def entailment() -> Iterator[Row]:
    """InferSent on SICK, and on 20,000 pairs of SNLI."""
    for name, corpus in {"SICK": pairs.sick, "SNLI": pairs.snli}.items():
        load, cost = _trained("pairs", corpus)
        scores = partial(_scores, corpus("test"), {"Accuracy": "pairs_acc"})
        yield {"InferSent on": name} | assess(load, scores) | cost


@table(decimals=1)
def answers() -> Iterator[Row]:
    """Ranking the sentences of TrecQA's clean test set."""
    scores = partial(_scores, pairs.trecqa("test"), {"MAP": "pairs_map", "MRR": "pairs_mrr"})
    load, cost = _trained("conv_ranker", pairs.trecqa)
    yield {"Ranker": "Convolutional"} | assess(load, scores) | cost
    load = partial(blank, {"classic_pairs": {"model": PUBLISHED}})
    yield {"Ranker": "ms-marco-MiniLM-L6, untrained"} | assess(load, scores)
    yield {"Ranker": "BM25"} | _bm25()


@table(decimals=3)
def titles() -> Iterator[Row]:
    """Finding a Stack Exchange question by its title, among those that were held out."""
    load, cost = _trained("dssm", pairs.title_table)
    yield {"Search": "BM25"} | assess(load, partial(_found, 0))
    yield {"Search": "DSSM"} | assess(load, partial(_found, 1)) | cost
    yield {"Search": "Both, fused"} | assess(load, partial(_found, 0.3))


def _trained(config: str, corpus: Callable[[str], Path]) -> tuple[Load, Row]:
    return train(f"{config}.cfg", config, {f"paths.{s}": corpus(s) for s in ("train", "dev")})


def _scores(path: Path, keys: dict[str, str], nlp: Language) -> Row:
    examples = list(PairCorpus(path)(nlp))
    docs = [example.predicted for example in examples]
    seconds = one_pass(nlp.pipe, docs[:WARM_UP], docs[WARM_UP:])
    scores = nlp.get_pipe("classic_pairs").score(examples)
    row: Row = {heading: 100 * scores[key] for heading, key in keys.items()}
    return row | {"Pairs/s": (len(docs) - WARM_UP) / seconds}


def _found(weight: float, nlp: Language) -> Row:
    asked, bodies = zip(*pairs.titles("test"), strict=True)
    index = Index.build(bodies, vectors=nlp if weight else None)
    searches = (index.search(title, feedback=False, vector_weight=weight) for title in asked)
    run = {str(i): {hit.id: hit.score for hit in hits} for i, hits in enumerate(searches)}
    return {"MRR at 10": evaluate_run(run, {str(i): {i: 1} for i in range(len(asked))})["MRR"]}


def _bm25() -> Row:
    questions = retrieval.trecqa("test")
    texts = {
        f"{q}-{i}": text for q, (_, own) in enumerate(questions) for i, (text, _) in enumerate(own)
    }
    index, run, judged = Index.build(texts), {}, {}
    for q, (question, own) in enumerate(questions):
        found = {hit.id: hit.score for hit in index.search(question, len(texts), feedback=False)}
        judged[str(q)] = {f"{q}-{i}": label for i, (_, label) in enumerate(own)}
        run[str(q)] = {id: found.get(id, 0) for id in judged[str(q)]}
    scores = evaluate_run(run, judged)
    return {name: 100 * scores[name] for name in ("MAP", "MRR")}
