import pickle
import random
from collections import Counter
from math import log, log1p

import numpy as np
import pytest
import spacy

from spacy_classic import ClassicError
from spacy_classic.io import storage
from spacy_classic.search import Index, folder
from spacy_classic.search.analysis import passages

TEXTS = ["The cat sat on the mat.", "Dogs chase cats, and cats run.", "A ferry left Cork.", ""]


def corpus(n, seed=0):
    draw = random.Random(seed)
    words = [f"w{i}" for i in range(300)]
    weights = [1 / (i + 1) for i in range(300)]
    return [" ".join(draw.choices(words, weights, k=draw.randint(1, 12))) for _ in range(n)]


def results(index, query, k=10, **options):
    return [(hit.id, round(hit.score, 4)) for hit in index.search(query, k, **options)]


@pytest.mark.parametrize("scoring", ["bm25", "tfidf"])
def test_pruned_search_gives_the_formulas_scores(scoring):
    texts = corpus(5000)
    index, bags = Index.build(texts, scoring=scoring), [Counter(text.split()) for text in texts]
    df, mean = Counter(word for bag in bags for word in bag), np.mean([b.total() for b in bags])
    idf = {word: log1p((len(bags) - n + 0.5) / (n + 0.5)) for word, n in df.items()}

    def score(bag, query):
        if scoring == "bm25":
            norm = 1.5 * (0.25 + 0.75 * bag.total() / mean)
            return sum(n * idf[w] * bag[w] / (bag[w] + norm) for w, n in query.items())
        a = {w: (1 + log(n)) * idf[w] for w, n in query.items()}
        b = {w: 1 + log(n) for w, n in bag.items()}
        dot = sum(a[w] * b.get(w, 0) for w in a)
        return dot / np.linalg.norm(list(a.values())) / np.linalg.norm(list(b.values()))

    for query in corpus(12, 1):
        scores = [score(bag, Counter(query.split())) for bag in bags]
        hits = index.search(query, 7, feedback=False)
        assert [h.score for h in hits] == pytest.approx(sorted(scores)[::-1][:7], rel=1e-5)
        assert [h.score for h in hits] == pytest.approx([scores[h.id] for h in hits], rel=1e-5)


@pytest.mark.parametrize("feedback", [False, True])
def test_an_updated_index_equals_one_built_afresh(feedback, tmp_path):
    texts, index = dict(enumerate(corpus(600))), Index()
    for first, end in [(0, 500), (500, 590), (590, 599), (599, 600)]:
        index.add([texts[i] for i in range(first, end)])
        index.remove(gone := list(range(first, end - 1, 7)))
        texts = {i: text for i, text in texts.items() if i not in gone}
        index.save(tmp_path)
        index = Index.load(tmp_path)
    fresh = Index.build(texts)
    assert (index.ids, len(index)) == (list(texts), len(texts))
    assert len(list(tmp_path.iterdir())) > 2
    for query in corpus(20, 1):
        expected = results(fresh, query, feedback=feedback)
        assert results(index, query, feedback=feedback) == expected
        assert results(pickle.loads(pickle.dumps(index)), query, feedback=feedback) == expected


def test_hits_explain_themselves():
    index = Index.build(TEXTS)
    first, second = index.search("running cats", feedback=False)
    assert (first.id, first.text, first.words, second.words) == (
        1,
        TEXTS[1],
        ["cats", "run"],
        ["cat"],
    )
    assert list(first.shares) == ["run", "cats"]
    for hit in index.search("running cats"):
        assert sum(hit.shares.values()) == pytest.approx(1)
        assert "(similar hits)" in hit.shares
    assert [hit.id for hit in index.search("running cats")] == [1, 0]


def test_the_first_hits_do_not_depend_on_k():
    index = Index.build(corpus(500))
    many = results(index, "w3 w40", 200)
    assert many[:5] == results(index, "w3 w40", 5)
    assert [score for _, score in many] == sorted((score for _, score in many), reverse=True)


@pytest.mark.parametrize(
    ("lang", "text", "query"),
    [
        ("en", "Ada’s CAFÉ", "ada cafe"),
        ("en", "co\u00adoperation—now", "cooperate"),
        ("en", "I like C++.", 'c++ AND "(*'),
        ("de", "Die Häuser", "Haus"),
        ("tr", "ISPARTA", "ısparta"),
        ("xx", "我喜欢自然语言", "语言"),
        ("xx", "हिन्दी भाषा", "हिन्दी"),
    ],
)
def test_words_match_however_they_are_written(lang, text, query):
    assert [hit.id for hit in Index.build(["c x", text], lang=lang).search(query)] == [1]


@pytest.mark.parametrize(
    ("query", "cause"), [("", "no words"), ("the of?", "stop words"), ("zebra", "No document")]
)
def test_a_query_without_hits_says_why(query, cause):
    for index in (Index.build(TEXTS), Index()):
        assert index.search(query) == []
        assert cause in index.why_no_hits(query)


def test_a_long_document_is_found_by_its_best_passage():
    long = "The sea was calm. " * 300 + "Then a zebra came. " + "The sea was calm. " * 300
    index = Index.build({"long": long, "short": "The sea."})
    (hit,) = index.search("zebra")
    assert long[hit.start :].startswith(hit.text)
    assert (hit.id, hit.text[-2:], index["long"]) == ("long", ". ", long)
    assert len(hit.text) < 2500
    assert sorted(hit.id for hit in index.search("calm sea", 2)) == ["long", "short"]
    assert len(index.search("calm", all_passages=True)) > 3
    assert "".join(text for _, text in passages("x" * 1000, 10)) == "x" * 1000


def test_ids():
    index = Index.build({"a": "cat", 7: "dog"})
    assert index.add(["bird"]) == [8]
    index.add({"a": "fish"})
    assert (index.search("cat"), index.search("fish")[0].id, len(index)) == ([], "a", 3)
    for wrong, cause in [
        (lambda: index.remove("b"), "no document with the id 'b'"),
        (lambda: index.add(["x", "y"], [1, 1]), "Two texts"),
        (lambda: index.add("text"), "list of texts"),
        (lambda: index.add([None]), "string or a Doc"),
    ]:
        with pytest.raises(ClassicError, match=cause):
            wrong()


def test_relevant_documents_bring_others_without_the_querys_words():
    index = Index.build(["jaguar engine wheels", "jaguar jungle prey", "wheels and engine"])
    assert [hit.id for hit in index.search("jaguar", relevant=[0])] == [0, 1, 2]


def test_vectors_find_what_words_miss_and_are_saved(tmp_path):
    nlp = spacy.blank("en")
    for word, vector in {"boat": [1, 0], "ferry": [1, 0.1], "cat": [0, 1]}.items():
        nlp.vocab.set_vector(word, np.array(vector, "f"))
    Index.build(TEXTS, vectors=nlp).save(tmp_path)
    index = Index.load(tmp_path)
    (hit,) = index.search("boat")
    assert (hit.id, hit.shares) == (2, {"(vectors)": 1})
    assert index.search("boat", vector_weight=0) == []
    index.add(["a boat"])
    index.save(tmp_path)
    assert [hit.id for hit in Index.load(tmp_path).search("boat")] == [4, 2]


def test_a_killed_update_leaves_the_index_whole(tmp_path, monkeypatch):
    Index.build(TEXTS).save(tmp_path)
    (index := Index.load(tmp_path)).add(["zebra"] * 9)
    with monkeypatch.context() as patch:
        patch.setattr(folder, "write_list", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            index.save(tmp_path)
    assert Index.load(tmp_path).ids == [0, 1, 2, 3]
    Index.load(tmp_path).save(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2


def test_nobodys_work_is_overwritten(tmp_path):
    Index.build(TEXTS).save(tmp_path / "index")
    one, other = Index.load(tmp_path / "index"), Index.load(tmp_path / "index")
    one.save(tmp_path / "index")
    with pytest.raises(ClassicError, match="Another program"):
        other.save(tmp_path / "index")
    with pytest.raises(ClassicError, match="no index"):
        other.save(tmp_path)


def test_a_segment_that_points_outside_itself_is_damage(tmp_path):
    Index.build(TEXTS).save(tmp_path)
    (file,) = tmp_path.glob("1-*")
    state = storage.load("search_segment", file)
    storage.save("search_segment", state | {"passages": state["passages"] + 9}, file)
    with pytest.raises(ClassicError, match="damaged"):
        Index.load(tmp_path)
