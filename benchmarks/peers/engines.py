"""bm25s and tantivy, each with Snowball's stems and on one thread."""

from time import process_time
from typing import Any

import Stemmer

from harness.results import Row


def bm25s_run(texts: dict[str, str], queries: dict[str, str]) -> dict[str, dict]:
    """Return the scores of each query's ten best texts."""
    ids, engine = list(texts), _bm25s(list(texts.values()), "numpy")
    rows = zip(queries, *_retrieve(engine, list(queries.values())), strict=True)
    return {i: dict(zip((ids[n] for n in best), s.tolist(), strict=True)) for i, best, s in rows}


def bm25s_speed(texts: list[str], warm_up: list[str], timed: list[str]) -> Row:
    """Its queries come as one batch, after numba has compiled."""
    _retrieve(_bm25s(warm_up, "numba"), warm_up)
    start = process_time()
    engine = _bm25s(texts, "numba")
    row: Row = {"Passages/s": len(texts) / (process_time() - start)}
    for queries in (warm_up, timed):
        start = process_time()
        _retrieve(engine, queries)
    return row | {"Queries/s": len(timed) / (process_time() - start)}


def tantivy_speed(texts: list[str], warm_up: list[str], timed: list[str]) -> Row:
    """It stores neither positions nor texts, and its queries lose their stop words."""
    import tantivy
    from bm25s.stopwords import STOPWORDS_EN

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
    start = process_time()
    writer = (index := tantivy.Index(schema.build())).writer(500_000_000, 1)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    row: Row = {"Passages/s": len(texts) / (process_time() - start)}
    searcher, stop_words = index.searcher(), set(STOPWORDS_EN)
    for queries in (warm_up, timed):
        start = process_time()
        for query in queries:
            words = [w for w in query.lower().split() if w.isalnum() and w not in stop_words]
            searcher.search(index.parse_query(" ".join(words), ["text"]), 10, count=False)
    return row | {"Queries/s": len(timed) / (process_time() - start)}


def _tokens(texts: list[str]) -> Any:
    import bm25s

    stemmer = Stemmer.Stemmer("english")
    return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)


def _bm25s(texts: list[str], backend: str) -> Any:
    import bm25s

    engine = bm25s.BM25(backend=backend)
    engine.index(_tokens(texts), show_progress=False)
    return engine


def _retrieve(engine: Any, queries: list[str]) -> Any:
    return engine.retrieve(_tokens(queries), k=10, show_progress=False, n_threads=1)
