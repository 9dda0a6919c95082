"""Glossaries, training, and senses from few or no labels."""

import json

import numpy as np
import pytest
import spacy
from spacy.training import Example

from helpers import DEMO, blank, examples, train
from spacy_classic import ClassicError
from spacy_classic.wsd import _overlap, bootstrap, induce_senses

GLOSSARY = str(DEMO / "glossary.csv")


def keys(doc):
    return [(span.text, span.label_) for span in doc.spans["senses"]]


@pytest.mark.parametrize("factory", ["classic_lesk", "classic_wsd"])
def test_a_glossary_needs_no_tags_and_is_saved_whole(factory, tmp_path):
    (path := tmp_path / "g.csv").write_bytes((DEMO / "glossary.csv").read_bytes())
    blank(factory, glossary=str(path)).to_disk(tmp_path / "nlp")
    path.unlink()
    nlp = spacy.load(tmp_path / "nlp")
    assert keys(nlp("Pour me a sweet Port")) == [("Port", "wine")]
    doc = nlp("Our ETA, not eta, at the port with the cargo. A sea leg.")
    assert keys(doc) == [("ETA", "arrival"), ("port", "harbour"), ("sea leg", "balance")]
    assert doc[1]._.sense.definition == "estimated time of arrival"
    assert doc[8]._.sense.examples == ["The ferry docked in the port."]


def test_terms_match_however_they_are_cut(tmp_path):
    terms = [
        "I/O",
        "A/B test",
        "km/h",
        "C#",
        "401(k)",
        "b.i.d.",
        "Crohn's disease",
        "e-mail",
        "API",
    ]
    (tmp_path / "g.csv").write_text(
        "term,sense,definition\n" + "".join(f"{t},x,y\n" for t in terms)
    )
    nlp = blank("classic_lesk", glossary=str(tmp_path / "g.csv"))
    for text in [*terms, "Crohn’s Disease", "E mail", "APIs"]:
        assert keys(nlp(f"The {text} here")) == [(text, "x")]
    assert keys(nlp("i/o api email")) == []


def test_chinese(tmp_path):
    rows = "term,sense,definition\n苹果,fruit,可以吃的水果\n苹果,firm,生产手机的公司\n"
    (tmp_path / "g.csv").write_text(rows, "utf-8")
    nlp = blank("classic_lesk", lang="zh", glossary=str(tmp_path / "g.csv"))
    assert keys(nlp("苹果公司生产手机")) == [("苹果", "firm")]


def test_labels_in_capitals_stay_so():
    nlp = blank("classic_wsd")
    train(
        nlp, [Example.from_dict(nlp.make_doc("IT works"), {"spans": {"senses": [(0, 2, "tech")]}})]
    )
    assert keys(nlp("it is IT")) == [("IT", "tech")]


def test_glossaries_in_german_as_people_save_them(tmp_path):
    rows = [
        ("Bank", "Möbel", "zum Sitzen im Park"),
        ("Bank", "Geld", "verwaltet Konten; gibt Kredite"),
    ]
    sheet = "\r\n".join(f'{a};{b};"{c}"\r\n;;' for a, b, c in rows)
    (tmp_path / "g.csv").write_text(f"\ufeffGlossar\r\nTerm;Sense;Definition\r\n{sheet}", "utf-8")
    records = (dict(zip(("term", "sense", "definition"), row, strict=True)) for row in rows)
    (tmp_path / "g.jsonl").write_text("\n".join(map(json.dumps, records)))
    for name in ("g.csv", "g.jsonl"):
        nlp = blank("classic_lesk", lang="de", glossary=str(tmp_path / name))
        texts = ("Ein Kredit von der Bank", "Wir sitzen auf der Bank", "Bank")
        assert [keys(nlp(text))[0][1] for text in texts] == ["Geld", "Möbel", "Möbel"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,definition\na,b\n", "no column 'sense'"),
        ("term,sense,definition\na,x,b\nc,x,d\n\na,X,e\n", "line 5: 'a' already has .* on line 2"),
        ("term,sense,definition\na,,b\n", "line 2: the sense is empty"),
        ("term,sense,definition\n", "no rows"),
    ],
)
def test_bad_glossaries(text, message, tmp_path):
    (tmp_path / "g.csv").write_text(text)
    with pytest.raises(ClassicError, match=message):
        blank("classic_lesk", glossary=str(tmp_path / "g.csv"))("a")


@pytest.mark.parametrize("algorithm", ["logistic", "svm", "nb"])
@pytest.mark.parametrize("glossary", [None, GLOSSARY])
def test_training_on_the_users_own_senses(algorithm, glossary):
    nlp = blank("classic_wsd", glossary=glossary, model={"algorithm": algorithm})
    data = examples(nlp)
    assert train(nlp, data).evaluate(data)["spans_senses_f"] == 1
    assert keys(nlp("Now turn to port"))[0] == ("port", "left")
    assert keys(nlp("ETA")) == [("ETA", "arrival")] * bool(glossary)


def test_a_label_that_the_glossary_lacks():
    nlp = blank("classic_wsd", glossary=GLOSSARY)
    example = Example.from_dict(nlp.make_doc("a port"), {"spans": {"senses": [(2, 6, "usb")]}})
    with pytest.raises(ClassicError, match="in the glossary, 'port' has no sense 'usb'"):
        train(nlp, [example])


def test_the_overlap_is_the_sum_over_the_nearest_words():
    random = np.random.default_rng(0)
    words, terms = random.integers(9, size=(2, 30), dtype=np.int32)
    weights, near = random.random(30, np.float32), np.array([1, 0.5, 0.25], np.float32)
    around, bounds = np.array([[0, 1, 2, 5], [7, 10, 12, 13]]), np.array([[0, 9], [9, 9], [9, 30]])
    arrays = (words, np.arange(31), around, words[[1, 11]], near, np.array([0, 2, 3]), bounds)

    def plain(t, target, start, end):
        left, before, after, right = around[t]
        pairs = [
            (words[w], near[max(before - 1 - w, w - after)])
            for w in (*range(left, before), *range(after, right))
        ]
        return sum(
            weights[i] * max([0, *(n for term, n in pairs if term == terms[i] != words[target])])
            for i in range(start, end)
        )

    expected = [plain(0, 1, 0, 9), 0, plain(1, 11, 9, 30)]
    np.testing.assert_allclose(_overlap.overlaps(*arrays, terms, weights, 9), expected, rtol=1e-5)


@pytest.fixture
def corpus():
    """Docs, and the sense of "plant" in each."""
    topics = {
        "living": ["flower", "leaf", "soil", "root", "garden", "seed", "water", "tree"],
        "factory": ["worker", "steel", "machine", "company", "engine", "power", "union", "coal"],
    }
    random, nlp, gold = np.random.default_rng(0), blank(), ["living"] * 60 + ["factory"] * 40
    return [nlp("the {} {} plant {}".format(*random.choice(topics[y], 3))) for y in gold], gold


def test_bootstrapping_spreads_from_the_seeds_and_can_teach_a_classifier(corpus):
    docs, gold = corpus
    result = bootstrap(docs, "Plant", {"living": ["flower"], "factory": ["worker"]})
    assert [sense for _, sense in result.labels] == gold
    assert ("near: steel", "factory") in [rule[:2] for rule in result.rules]
    result.write()
    nlp = blank("classic_wsd")
    train(nlp, [Example(nlp.make_doc(doc.text), doc) for doc in docs])
    assert keys(nlp("a coal plant")) == [("plant", "factory")]
    with pytest.raises(ClassicError, match="seeds of the sense 'spy'"):
        bootstrap(docs, "plant", {"living": ["flower"], "spy": ["agent"]})


@pytest.mark.parametrize("knowledge", ["bundled", None])
def test_induction(corpus, knowledge):
    docs, _ = corpus
    living, factory = induce_senses(docs, "plant", 2, knowledge=knowledge)
    assert {id(token.doc) for token in living.tokens} == set(map(id, docs[:60]))
    assert ("soil" in living.words, "soil" in factory.words) == (True, False)
    factory.write()
    assert docs[-1][3]._.sense.key == "plant#2"
    with pytest.raises(ClassicError, match="does not occur"):
        induce_senses(docs, "bank")
