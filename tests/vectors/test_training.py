import tracemalloc
from collections import Counter
from tempfile import TemporaryFile

import numpy as np
import pytest
import spacy
from spacy.training.initialize import load_vectors_into_model

from helpers import invoke
from planted import planted, subject_of
from spacy_classic import ClassicError
from spacy_classic.vectors import METHODS, Vectors, cooccurrence, corpus
from spacy_classic.vectors.corpus import SpooledCorpus

SMALL, LARGE = planted(300)[0], planted(1500, n_words=150)[0]  # the second has several strata
VARIANTS = [
    *({"method": method} for method in METHODS),
    *({"method": method, "subwords": True} for method in ("skipgram", "cbow")),
]


def purity(vectors):
    nearest = (vectors.neighbours(word, 1)[0][0] for word in vectors)
    return np.mean([subject_of(a) == subject_of(b) for a, b in zip(vectors, nearest, strict=True)])


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
@pytest.mark.parametrize("texts", [SMALL, LARGE], ids=["small", "large"])
def test_words_of_one_subject_are_neighbours(texts, settings):
    vectors = Vectors.train(iter(texts), dimensions=10, epochs=10, **settings)
    assert purity(vectors) > 0.97
    if settings["method"] not in ("ppmi", "tfidf"):
        assert len(vectors.losses) == 10
        assert vectors.losses[-1] < vectors.losses[0]


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_the_seed_decides_and_the_threads_do_not(settings):
    def table(**more):
        return Vectors.train(LARGE[:600], dimensions=8, epochs=2, **settings, **more).table

    assert (table() == table(threads=3)).all()
    assert (table() != table(seed=1)).any() or settings["method"] in ("ppmi", "tfidf")


def test_hogwild_learns_too():
    settings = {"method": "cbow", "dimensions": 10, "epochs": 10, "threads": 2, "hogwild": True}
    assert purity(Vectors.train(LARGE, **settings)) > 0.97


def test_the_loss_starts_at_that_of_guessing():
    losses = Vectors.train(LARGE, epochs=1, learn_rate=1e-6, negatives=3).losses
    assert losses == pytest.approx([4 * np.log(2)], rel=0.01)


def test_a_rate_that_diverges_is_an_error():
    with pytest.raises(ClassicError, match=r"diverged.*learn_rate"):
        Vectors.train(LARGE, method="cbow", learn_rate=1)


def test_an_unseen_word_is_near_those_that_are_spelled_like_it(tmp_path):
    vectors = Vectors.train(SMALL, dimensions=10, epochs=5, subwords=True)
    assert "bravozz" not in vectors
    assert subject_of(vectors.neighbours("bravozz")[0][0]) == "bravo"
    vectors.save(tmp_path / "out")
    loaded, doc = Vectors.load(tmp_path / "out"), spacy.load(tmp_path / "out")("Kiloab bravozz")
    assert loaded.words == vectors.words
    for token in doc:
        assert token.vector == pytest.approx(vectors[token.text], abs=1e-5)
        assert loaded[token.text] == pytest.approx(token.vector, abs=1e-5)


def test_counts_are_those_of_the_windows(monkeypatch):
    monkeypatch.setattr(corpus, "PIECE", 50)
    monkeypatch.setattr(corpus, "WRITTEN", 70)
    monkeypatch.setattr(cooccurrence, "PAIRS", 300)
    texts, weights, expected = [[], *SMALL[:20], ["kiloaa"]], [1, 0.5, 0.25], Counter()
    with TemporaryFile() as file:
        spooled = SpooledCorpus(texts, file, 3, 1000)
        X = cooccurrence.window_counts(spooled, weights).tocoo()
    for kept in ([word for word in text if word in spooled.words] for text in texts):
        for distance, weight in enumerate(weights, 1):
            for a, b in zip(kept, kept[distance:], strict=False):
                expected[a, b] += weight
                expected[b, a] += weight
    cells = zip(X.row, X.col, X.data, strict=True)
    assert {(spooled.words[w], spooled.words[c]): n for w, c, n in cells} == expected


def test_memory_does_not_grow_with_the_text(monkeypatch):
    monkeypatch.setattr(corpus, "WRITTEN", 10_000)
    monkeypatch.setattr(corpus, "LONGEST", 10_000)

    def peak(copies):
        one_text = (word for _ in range(copies) for text in SMALL for word in text)
        tracemalloc.start()
        Vectors.train([one_text], dimensions=8, epochs=1, window=10, method="cbow")
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100) < 1.2 * peak(20)


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ([], {}, "empty"),
        ([["a", "b", "b", "a", "a"]], {}, r"lower min_count \(--min-count\) to 2"),
        ([["a"], ["b", "c"]] * 2 + [["a"], ["b"]], {"min_count": 3}, "No line has two"),
        (["not a list"], {}, "list of words"),
        (SMALL, {"method": "lsa"}, "skipgram, cbow"),
        (SMALL, {"dimensions": 0}, "dimensions is 0"),
        (SMALL, {"sample": float("nan")}, "sample is nan"),
        (SMALL, {"method": "glove", "subwords": True}, "skipgram or cbow"),
    ],
)
def test_bad_input(texts, settings, message):
    with pytest.raises(ClassicError, match=message):
        Vectors.train(texts, **settings)


@pytest.mark.parametrize("method", METHODS)
def test_the_least_text_gives_finite_vectors(method):
    vectors = Vectors.train([spacy.blank("en")("a  b")], method=method, min_count=1)
    assert (vectors.words, vectors.table.shape) == (["a", "b"], (2, 100))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], {"the", "dog", "barks", "n't", "does"}),
        (["--keep-case"], {"The", "the", "dog", "barks", "n't", "does"}),
        (["--pretokenized"], {"The", "the", "dog", "barks,", "doesn't", "dog?"}),
    ],
)
def test_the_commands_words(options, words, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text('<doc id="1">\nThe dog barks,\n')
    (tmp_path / "in/b.csv").write_text("id;Text\r\n1;doesn't the dog?\r\n")
    invoke("vectors", tmp_path / "in", "-o", tmp_path / "out.vec", "--min-count", 1, *options)
    assert set(Vectors.load(tmp_path / "out.vec")) == words


def test_spacy_train_takes_the_commands_pipeline(tmp_path):
    (text := tmp_path / "text.txt").write_text("\n".join(map(" ".join, SMALL)) + " KILOab")
    for name in ("out", "out", "out.bin"):
        invoke("vectors", text, "-o", tmp_path / name, "--dimensions", 10, "--epochs", 2)
    expected = Vectors.load(tmp_path / "out.bin")["kiloab"]
    load_vectors_into_model(nlp := spacy.blank("en"), tmp_path / "out")
    assert (np.array([t.vector for t in nlp("KILOab Kiloab KILOAB")]) == expected).all()
    assert Vectors.from_vocab(nlp.vocab).words == Vectors.load(tmp_path / "out.bin").words


def test_the_command_replaces_nothing_else(tmp_path):
    (text := tmp_path / "text.txt").write_text("a b\n" * 5)
    with pytest.raises(ClassicError, match="also an input"):
        invoke("vectors", text, "-o", text)
    with pytest.raises(ClassicError, match="something else"):
        invoke("vectors", text, "-o", tmp_path)
    spacy.blank("en").to_disk(tmp_path / "mine")
    with pytest.raises(ClassicError, match="something else"):
        invoke("vectors", text, "-o", tmp_path / "mine")


def test_each_spelling_finds_its_word(tmp_path):
    (text := tmp_path / "text.txt").write_text("İki iki IŞIK ışık iPhone cafe\u0301 café", "utf-8")
    invoke("vectors", text, "-o", tmp_path / "out", "--lang", "tr", "--min-count", 1)
    vectors = Vectors.load(tmp_path / "out")
    assert vectors.words == ["iki", "ışık", "café", "iphone"]
    assert "Işık" in vectors
    vectors.to_vocab((again := spacy.blank("tr")).vocab)
    for nlp in (spacy.load(tmp_path / "out"), again):
        assert all(token.has_vector for token in nlp(text.read_text("utf-8")))
        keys, *_ = nlp.vocab.vectors.most_similar(vectors.table[:1], n=4)
        assert {nlp.vocab.strings[key] for key in keys[0]} == set(vectors)


def test_pretokenized_text_needs_no_tokenizer(tmp_path):
    (text := tmp_path / "text.txt").write_text("แมว กิน ปลา\n" * 5, "utf-8")
    invoke("vectors", text, "-o", tmp_path / "out", "--lang", "th", "--pretokenized")
    assert spacy.load(tmp_path / "out")("แมว กิน")[1].has_vector
    assert "แมว" in invoke("topics", text, "-k", 1, "--lang", "th", "--pretokenized")
