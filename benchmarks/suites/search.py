"""Ranked search, beside bm25s and tantivy."""

from collections.abc import Iterator
from functools import partial
from time import perf_counter, process_time
from typing import Any

from spacy.training import Example

from corpora import find, retrieval, scratch
from harness.measure import in_new_process
from harness.results import Row
from harness.tables import table
from peers import engines
from pipelines import blank
from spacy_classic.search import Index, evaluate_run

PASSAGES = 200_000
LUCENE = """a an and are as at be but by for if in into is it no not of on or such that the their
    then there these they this to was will with""".split()  # noqa: SIM905
AS_BM25S = {"stop_words": [*LUCENE, *"bcdefghijklmnopqrstuvwxyz0123456789"], "passage_words": None}


@table(peers=["bm25s"], decimals=3)
def ranking() -> Iterator[Row]:
    """nDCG at 10 on all the queries, and on the half that nothing was tuned on."""
    systems: dict[str, Any] = {
        "The default": _ours,
        "With LSA's vectors": partial(_ours, lsa=True),
        "BM25 without feedback": partial(_ours, feedback=False),
        "The same, with bm25s's stop words and no passages": partial(
            _ours, feedback=False, **AS_BM25S
        ),
        "TF-IDF without feedback": partial(_ours, feedback=False, scoring="tfidf"),
        "bm25s": engines.bm25s_run,
    }
    for system, search in systems.items():
        row: Row = {"System": system}
        for name in retrieval.COLLECTIONS:
            texts, queries, judged = retrieval.collection(name)
            run, half = search(texts, queries), dict(list(judged.items())[1::2])
            row[name] = evaluate_run(run, judged)["nDCG@10"]
            row[f"{name}, held out"] = evaluate_run(run, half)["nDCG@10"]
        yield row


@table(peers=["bm25s", "numba", "tantivy"], decimals=2)
def speed() -> Iterator[Row]:
    """Indexing Wikipedia's lines, and the ten best ids for questions that are each asked once."""
    for name in ("BM25 without feedback", "The default"):
        yield {"System": name} | in_new_process(_speed, name == "The default")
    for name, peer in {
        "bm25s, with numba": engines.bm25s_speed,
        "tantivy": engines.tantivy_speed,
    }.items():
        yield {"System": name} | in_new_process(peer, *_work())


def _ours(
    texts: dict[str, str],
    queries: dict[str, str],
    *,
    feedback: bool = True,
    lsa: bool = False,
    **settings: Any,
) -> dict[str, dict]:
    if lsa:
        nlp = settings["vectors"] = blank({"classic_doc_vectors": {"model": {"method": "lsa"}}})
        nlp.initialize(lambda: [Example(doc, doc) for doc in map(nlp.make_doc, texts.values())])
    index = Index.build(texts, **settings)
    return {
        i: {hit.id: hit.score for hit in index.search(query, feedback=feedback)}
        for i, query in queries.items()
    }


def _work() -> tuple[list[str], list[str], list[str]]:
    """The passages, and the questions to warm up on and to time."""
    files = sorted(path for path in find("assets/enwiki-sample").glob("*/wiki*"))
    lines = (line for path in files for line in path.read_text("utf-8").split("\n"))
    texts = [line for line in lines if line.strip() and not line.startswith("<")]
    rows = find("assets/trec-questions/train_5500.label").read_text("latin-1").splitlines()
    questions = list(dict.fromkeys(row.partition(" ")[2] for row in rows))
    return texts[:PASSAGES], questions[:500], questions[500:]


def _speed(feedback: bool) -> Row:
    texts, warm_up, timed = _work()
    Index.build(warm_up)
    start = process_time()
    index = Index.build(texts)
    row: Row = {"Passages/s": len(texts) / (process_time() - start)}
    index.save(path := scratch("search") / "index")
    start = perf_counter()
    (index := Index.load(path)).search(warm_up[0], feedback=feedback)
    opening = perf_counter() - start
    for queries in (warm_up, timed):
        start = process_time()
        for query in queries:
            [hit.id for hit in index.search(query, feedback=feedback)]
    return row | {
        "Queries/s": len(timed) / (process_time() - start),
        "To the first hit, s": opening,
    }
