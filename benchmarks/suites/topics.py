"""Topics of 20 Newsgroups, beside tomotopy."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from statistics import mean
from typing import Any

import numpy as np
from sklearn.metrics import normalized_mutual_info_score
from spacy.tokens import Doc

from corpora import scratch
from corpora.newsgroups import posts
from harness.measure import cpu_seconds, in_new_process, run_python
from harness.results import Row
from harness.tables import table
from pipelines import blank
from spacy_classic.features.document_terms import presence_matrix
from spacy_classic.io.tables import table_text
from spacy_classic.topics.coherence import npmi

SEEDS = (10, 11, 12)  # the defaults were chosen with others


@table(peers=["tomotopy"], decimals=3)
def newsgroups() -> Iterator[Row]:
    """Twenty topics from the same words. Each row is the mean of three seeds."""
    for name, measure, setting in [
        ("LDA", _ours, {}),
        ("NMF", _ours, {"method": "nmf"}),
        ("tomotopy, 200 sweeps", _tomotopy, 200),
        ("tomotopy, 1,000 sweeps", _tomotopy, 1000),
    ]:
        runs = [in_new_process(measure, setting, seed) for seed in SEEDS]
        yield {"System": name} | {key: mean(run[key] for run in runs) for key in runs[0]}


@table()
def growth() -> Iterator[Row]:
    """The cost of LDA with more topics and more text, and that of the whole command."""
    for name, n_topics, step in [
        ("20 topics, a tenth of the posts", 20, 10),
        ("20 topics", 20, 1),
        ("200 topics", 200, 1),
    ]:
        cells = in_new_process(_ours, {"n_topics": n_topics}, 0, step)
        yield {"Job": name} | {key: cells[key] for key in ("Training, s", "New texts/s")}
    source, page = (scratch("topics") / name for name in ("posts.csv", "topics.html"))
    source.write_text(table_text([["text"], *([text] for text in posts("train").texts)]), "utf-8")
    cost = run_python("-m", "spacy_classic", "topics", source, "-o", page)
    yield {"Job": "The command, from raw text to the page"} | cost.of_training()


@cache
def _documents() -> tuple[list[list[str]], list[str]]:
    """The posts that have a word which is in at least 5 of them, with only those words."""
    _, texts, labels = posts("train")
    counts = Counter(word for words in texts for word in set(words))
    kept = ([word for word in words if counts[word] >= 5] for words in texts)
    pairs = [(words, label) for words, label in zip(kept, labels, strict=True) if words]
    return [words for words, _ in pairs], [label for _, label in pairs]


def _coherence(topics: list[list[tuple[str, float]]]) -> float:
    X, terms = presence_matrix(_documents()[0])
    columns = {term: i for i, term in enumerate(terms)}
    return float(npmi(X, np.array([[columns[word] for word, _ in top] for top in topics])).mean())


def _agreement(shares: Any, step: int = 1) -> float:
    return float(normalized_mutual_info_score(_documents()[1][::step], np.argmax(shares, axis=1)))


def _ours(model: dict[str, Any], seed: int, step: int = 1) -> Row:
    """It has no stop words or phrases of its own here. Making the Docs is not timed."""
    nlp = blank({}, {"training.seed": seed})
    model = model | {"phrases": False, "keep_words": sorted(nlp.Defaults.stop_words)}
    pipe = nlp.add_pipe("classic_topics", config={"model": model})
    train, test = (
        [Doc(nlp.vocab, words) for words in texts]
        for texts in (_documents()[0][::step], posts("test").words)
    )
    seconds, _ = cpu_seconds(pipe.learn, train, nlp)
    topics = range(pipe.n_topics)
    return {
        "NPMI": _coherence([pipe.top_words(topic, relevance=1) for topic in topics]),
        "NPMI, as shown": _coherence([pipe.top_words(topic) for topic in topics]),
        "NMI": _agreement(pipe.shares(train), step),
        "Training, s": seconds,
        "New texts/s": len(test) / cpu_seconds(list, nlp.pipe(test))[0],
    }


def _tomotopy(sweeps: int, seed: int) -> Row:
    import tomotopy

    model, texts = tomotopy.LDAModel(k=20, seed=seed), _documents()[0]

    def train() -> None:
        for words in texts:
            model.add_doc(words)
        model.train(sweeps, workers=1)

    seconds, _ = cpu_seconds(train)
    return {
        "NPMI": _coherence([model.get_topic_words(topic) for topic in range(20)]),
        "NMI": _agreement([doc.get_topic_dist() for doc in model.docs]),
        "Training, s": seconds,
    }
