"""Word vectors on Wikipedia and document vectors on 20 Newsgroups, beside their peers."""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from spacy.tokens import Doc

from corpora import find, scratch
from corpora.newsgroups import posts
from corpora.similarity import word_similarity
from harness.measure import cpu_seconds, in_new_process, peak_megabytes, run_python
from harness.results import Row
from harness.tables import table
from pipelines import blank
from spacy_classic.vectors import Vectors

EPOCHS = 5
GENSIMS_DEFAULTS = {
    "window": 5,
    "sample": 1e-3,
    "learn_rate": 0.025,
    "epochs": EPOCHS,
    "add_contexts": False,
}
FACTORY = "classic_doc_vectors"


@table(peers=["gensim"], beside=["Words/s", "gensim"], decimals=1)
def skipgram() -> Iterator[Row]:
    """Skip-gram with gensim's default settings on both sides."""
    return _beside_gensim("Skip-gram", "skipgram")


@table(peers=["gensim"], beside=["Words/s", "gensim"], decimals=1)
def cbow() -> Iterator[Row]:
    """CBOW with gensim's default settings on both sides."""
    return _beside_gensim("CBOW", "cbow")


@table(decimals=1)
def methods() -> Iterator[Row]:
    """The whole command with each method's default settings."""
    output = scratch("vectors") / "vectors.bin"
    for options in ("", "cbow", "glove", "ppmi", "tfidf", "skipgram --subwords --epochs 3"):
        given = ["--method", *options.split()] if options else []
        command = ("-m", "spacy_classic", "vectors", _wikipedia(), "--pretokenized", "-o", output)
        cost = run_python(*command, *given).of_training()
        name = f"`{options}`" if options else "The default, `skipgram`"
        yield {"Method": name} | _scores(Vectors.load(output)) | cost


@table(cores=2)
def threads() -> Iterator[Row]:
    """Wall time on one thread and on two. The machine must be doing nothing else."""
    for name, settings in [
        ("Skip-gram", {"epochs": 8}),
        ("CBOW", {"method": "cbow", "epochs": 8}),
        ("CBOW, `--hogwild`", {"method": "cbow", "epochs": 8, "hogwild": True}),
        ("GloVe", {"method": "glove", "epochs": 8}),
    ]:
        one, two = (in_new_process(_wall_seconds, threads=n, **settings) for n in (1, 2))
        yield {
            "Method": name,
            "One thread, s": one,
            "Two threads, s": two,
            "Times as fast": one / two,
        }


@table()
def growth() -> Iterator[Row]:
    """Time and memory of two epochs of skip-gram, on a tenth of the text and on all of it."""
    for step in (10, 1):
        yield in_new_process(_on_part, step)


@table(peers=["gensim", "scikit-learn"], decimals=1)
def documents() -> Iterator[Row]:
    """A linear classifier on each kind of document vector, all from the same words."""
    for name, model in [
        ("LSA, the default", {}),
        ("Average", {"method": "average"}),
        ("NMF", {"method": "nmf"}),
        ("doc2vec, `dbow`", {"method": "doc2vec"}),
        ("doc2vec, `dm`", {"method": "doc2vec", "form": "dm"}),
        ("TF-IDF, sparse", {"method": "tfidf"}),
    ]:
        yield {"System": name} | in_new_process(_our_documents, model)
    yield {"System": "LSA, from raw text"} | in_new_process(_our_documents, {}, is_raw=True)
    yield {"System": "scikit-learn's LSA"} | in_new_process(_sklearn_lsa)
    yield {"System": "gensim's doc2vec, `dbow`"} | in_new_process(_gensim_doc2vec, 0)
    yield {"System": "gensim's doc2vec, `dm`"} | in_new_process(_gensim_doc2vec, 1)


def _wikipedia() -> Path:
    """The sample as runs of letters in lower case, with a paragraph on each line."""
    if not (path := scratch("vectors") / "wikipedia.txt").exists():
        files = sorted(find("assets/enwiki-sample/AA").iterdir())
        lines = (line for file in files for line in file.read_text("utf-8").lower().splitlines())
        words = (re.findall("[a-z]+", x) for x in lines if not x.startswith(("<doc", "</doc")))
        path.write_text("".join(f"{' '.join(line)}\n" for line in words if line))
    return path


def _scores(vectors: Vectors) -> Row:
    analogies = vectors.score_analogies(find("assets/word-similarity/questions-words.txt"))
    return word_similarity(vectors) | {"Analogies": 100 * analogies.accuracy}


def _train(**settings: Any) -> Vectors:
    with _wikipedia().open() as lines:
        return Vectors.train(map(str.split, lines), **settings)


def _beside_gensim(name: str, method: str) -> Iterator[Row]:
    n_words = EPOCHS * len(_wikipedia().read_text().split())
    for system, measure in [(name, _ours), (f"gensim's {name}", _gensim)]:
        seconds, megabytes, vectors = in_new_process(measure, method)
        cost = {"Words/s": n_words / seconds, "Training, s": seconds, "Peak MB": megabytes}
        yield {"System": system} | _scores(vectors) | cost


def _ours(method: str) -> tuple[float, float, Vectors]:
    seconds, vectors = cpu_seconds(lambda: _train(method=method, **GENSIMS_DEFAULTS))
    return seconds, peak_megabytes(), vectors


def _gensim(method: str) -> tuple[float, float, Vectors]:
    """It is fastest when it reads the file itself."""
    from gensim.models import Word2Vec

    options = {"corpus_file": str(_wikipedia()), "sg": int(method == "skipgram"), "workers": 1}
    seconds, model = cpu_seconds(lambda: Word2Vec(**options))
    return seconds, peak_megabytes(), Vectors(model.wv.index_to_key, model.wv.vectors)


def _wall_seconds(**settings: Any) -> float:
    _wikipedia()
    start = time.perf_counter()
    _train(**settings)
    return time.perf_counter() - start


def _on_part(step: int) -> Row:
    def texts() -> Iterator[list[str]]:
        with _wikipedia().open() as lines:
            yield from (line.split() for i, line in enumerate(lines) if i % step == 0)

    seconds, vectors = cpu_seconds(lambda: Vectors.train(texts(), epochs=2))
    cost = {"Training, s": seconds, "Peak MB": peak_megabytes()}
    return {"Words": sum(map(len, texts())), "Vocabulary": len(vectors)} | cost


def _classified(training: float, train: Any, inferring: float, test: Any) -> Row:
    classifier = LinearSVC().fit(normalize(train), posts("train").labels)
    accuracy = 100 * classifier.score(normalize(test), posts("test").labels)
    return {"Accuracy": accuracy, "Training, s": training, "New texts/s": test.shape[0] / inferring}


def _our_documents(model: dict[str, Any], *, is_raw: bool = False) -> Row:
    """Making Docs of given words is not timed, and tokenising raw text is."""
    nlp = blank(
        {FACTORY: {"model": model}}, {"nlp.tokenizer.@tokenizers": "spacy_classic.RuleTokenizer.v1"}
    )
    train, test = (
        posts(split).texts if is_raw else [Doc(nlp.vocab, words) for words in posts(split).words]
        for split in ("train", "test")
    )
    training, _ = cpu_seconds((pipe := nlp.get_pipe(FACTORY)).learn, train, nlp)
    inferring, docs = cpu_seconds(list, nlp.pipe(test))
    made = map(nlp.make_doc, train) if is_raw else train
    return _classified(training, pipe.matrix(made), inferring, pipe.matrix(docs))


def _sklearn_lsa() -> Row:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline

    weights = TfidfVectorizer(analyzer=list, sublinear_tf=True, min_df=5, max_df=0.5)
    lsa = make_pipeline(weights, TruncatedSVD(100, random_state=0))
    fitted = cpu_seconds(lsa.fit_transform, posts("train").words)
    return _classified(*fitted, *cpu_seconds(lsa.transform, posts("test").words))


def _gensim_doc2vec(dm: int) -> Row:
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    tagged = [TaggedDocument(words, [i]) for i, words in enumerate(posts("train").words)]
    training, model = cpu_seconds(lambda: Doc2Vec(tagged, dm=dm, epochs=20, workers=1))
    inferring, test = cpu_seconds(list, map(model.infer_vector, posts("test").words))
    return _classified(training, model.dv.vectors, inferring, np.array(test))
