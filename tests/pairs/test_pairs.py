import numpy as np
import pytest
import spacy

from devices import DEVICES
from helpers import DEMO, examples, invoke, train
from spacy_classic import ClassicError
from spacy_classic.formats.pair_corpus import PairCorpus
from spacy_classic.search import Index
from tiny_models import tiny
from two_texts import assert_gradient, assert_same_on

NAME = "classic_pairs"
SMALL = {"width": 16, "rows": 200, "knowledge": None}
MATCHES = {"cheap ferry tickets": "fares for boats", "dog food": "kibble", "rain today": "weather"}


def pipeline(name, /, **settings):
    small = {
        "DSSM": {"width": 16, "rows": 200},
        "InferSent": SMALL | {"hidden": 8},
        "ConvRanker": SMALL | {"filters": 16, "attributes": ["lower"]},
    }.get(name)
    if small is None and not settings:
        encoder = {"name": tiny(), "dropout": 0, "learn_rate": 0.003, "warmup": 0}
        small = {"tok2vec": {"@architectures": "spacy_classic.Transformer.v1", **encoder}}
    model = {"@architectures": f"spacy_classic.{name}.v1", **(small or settings)}
    (nlp := spacy.blank("en")).add_pipe(NAME, config={"model": model})
    return nlp


@pytest.fixture(params=["DSSM", "InferSent", "ConvRanker", "TransformerPairs"])
def name(request):
    return request.param


@pytest.fixture
def data(name, tmp_path):
    (tmp_path / "m.csv").write_text(
        "text,target\n" + "".join(f"{a},{b}\n" for a, b in MATCHES.items())
    )
    return lambda nlp: examples(nlp, tmp_path / "m.csv" if name == "DSSM" else None)


def test_gradients(name, data):
    nlp = pipeline(name)
    train(nlp, data(nlp), steps=1 if name == "DSSM" else 6)
    assert_gradient(nlp.get_pipe(NAME), data(nlp))


def test_each_learns_is_saved_and_takes_empty_texts(name, data, tmp_path):
    nlp = pipeline(name)
    train(nlp, data(nlp), steps=80).to_disk(tmp_path / "out")
    loaded = spacy.load(tmp_path / "out")
    assert loaded.evaluate(data(loaded))["pairs_score"] > 0.9
    texts, targets = ["", "a dog", " ", "sea " * 5000], ["a dog", "", "", "sea"]
    p = loaded.get_pipe(NAME).probabilities(texts, targets)
    one_by_one = [
        nlp.get_pipe(NAME).probabilities([a], [b])[0] for a, b in zip(texts, targets, strict=True)
    ]
    np.testing.assert_allclose(p, one_by_one, atol=1e-4)
    assert loaded("no target").cats == {}


@pytest.mark.parametrize("device", DEVICES)
def test_a_device_gives_the_loss_of_the_cpu(name, data, device):
    nlp = pipeline(name)
    saved = train(nlp, data(nlp), steps=2).to_bytes()
    assert_same_on(device, lambda: pipeline(name).from_bytes(saved), data, NAME)


@pytest.mark.parametrize("name", ["DSSM"])
def test_towers_fill_an_index_and_rerank(name, data, tmp_path):
    nlp = pipeline(name)
    train(nlp, data(nlp), steps=40).to_disk(tmp_path / "model")
    assert Index.build(MATCHES.values(), vectors=nlp).search("dog food")[0].text == "kibble"
    assert nlp("dog food").similarity(nlp("kibble")) > nlp("dog food").similarity(nlp("weather"))
    Index.build(["food food weather", "food kibble kibble kibble"]).save(tmp_path / "index")
    first = invoke("search", tmp_path / "index", "dog food", "--rerank", tmp_path / "model")
    assert first.startswith(" 1. 1 ")
    assert "(reranker) 100%" in first


def test_a_published_classifier_needs_no_training(tmp_path):
    nlp = pipeline("TransformerPairs", name=tiny(head="texts"))
    (doc := nlp.make_doc("the boat"))._.target = "a ferry"
    assert sorted(nlp(doc).cats) == ["bad", "good"]
    nlp.to_disk(tmp_path / "model")
    Index.build(["a boat"]).save(tmp_path / "index")
    command = "search", tmp_path / "index", "boat", "--rerank", tmp_path / "model"
    assert "(reranker)" in invoke(*command, "--label", "good")
    assert nlp.get_pipe(NAME).marginals("the boat", "a ferry") == pytest.approx(doc.cats)
    assert nlp.get_pipe(NAME).marginals("a ferry", "the boat") != pytest.approx(doc.cats)


@pytest.mark.parametrize(
    ("labels", "cats"),
    [
        ("Yes no", [{"match": 1}, {"match": 0}]),
        ("4.5 1", [{"match": 0.875}, {"match": 0}]),
        ("2 0", [{"0": 0, "2": 1}, {"0": 1, "2": 0}]),
    ],
)
def test_labels(labels, cats, tmp_path):
    (tmp_path / "p.tsv").write_text(
        "Text\tTarget\tLabel\n" + "".join(f"a\tb\t{y}\n" for y in labels.split())
    )
    assert [eg.reference.cats for eg in PairCorpus(tmp_path / "p.tsv")(spacy.blank("en"))] == cats


def test_a_label_column_under_another_name_is_not_taken_for_matches():
    with pytest.raises(ClassicError, match="no column 'gold'"):
        list(PairCorpus(DEMO / "pairs.csv", label_column="gold")(spacy.blank("en")))
