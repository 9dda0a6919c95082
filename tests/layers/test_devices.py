"""Every network on a device: a stand-in everywhere, and a real GPU under `pytest -m gpu`."""

import multiprocessing
import pickle

import numpy as np
import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin
from thinc.api import fix_random_seed

import spacy_classic
from devices import DEVICES, on
from fake_cupy import calls
from helpers import ROOT, STORY, annotations, blank, examples, train, training_file

TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 32, "depth": 1, "embed_size": 500, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": True, "pretrained_vectors": None},
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}
TAGGER, NER, PARSER = "classic_neural_tagger", "classic_neural_ner", "classic_neural_dep_parser"
COREF = "classic_coref"
SCORES = {TAGGER: "tag_acc", NER: "ents_f", PARSER: "dep_las", COREF: "coref_conll_f"}
SMALL = {"width": 16, "hidden": 32}
NETWORKS = [
    *(
        (factory, *model)
        for factory in (TAGGER, NER)
        for model in [
            ("WindowClassifier", SMALL),
            ("BiLSTMCRF", SMALL | {"depth": 2}),
            ("Tok2VecCRF", {"tok2vec": TOK2VEC}),
        ]
    ),
    (TAGGER, "Tok2VecCRF", {"tok2vec": LISTENER}),
    (PARSER, "ChenManningParser", SMALL),
    (PARSER, "BiLSTMParser", SMALL | {"lstm": 16}),
    (PARSER, "Tok2VecParser", {"tok2vec": TOK2VEC, "hidden": 32}),
    (PARSER, "Tok2VecParser", {"tok2vec": LISTENER, "hidden": 32}),
    *(
        (COREF, name, SMALL | {"lstm": 16})
        for name in ("MentionRanker", "MentionPair", "EntityRanker", "EndToEndCoref")
    ),
    ("textcat", "TextCNN", SMALL | {"rows": 500}),
    ("textcat", "TextBiLSTM", SMALL | {"rows": 500}),
    ("textcat_multilabel", "TextCNN", SMALL | {"rows": 500, "exclusive_classes": False}),
]
TEXTS = [STORY, "", "\n", "Hi"]


def listens(network):
    return network[2].get("tok2vec") == LISTENER


def name_of(network):
    return f"{network[0].split('_')[-1]}-{network[1]}{'-listener' * listens(network)}"


@pytest.fixture(params=NETWORKS, ids=name_of)
def network(request):
    return request.param


@pytest.fixture(params=DEVICES)
def device(request):
    with on(request.param):  # to skip early
        pass
    return request.param


def pipeline(network, **placed):
    factory, name, settings = network
    before = ["classic_crf_tagger", "classic_dep_parser"] * (factory == COREF)
    model = {"@architectures": f"spacy_classic.{name}.v1", **settings}
    config = {"model": model, **placed} if factory in SCORES else {"model": model | placed}
    nlp = blank(*before, factory, **config)
    if listens(network):
        nlp.add_pipe("tok2vec", first=True, config={"model": TOK2VEC})
    return nlp


def trained(network, steps, **placed):
    """With pretrained vectors, which spaCy moves to the device."""
    nlp, random = pipeline(network, **placed), np.random.default_rng(0)
    for word in ("the", "The", "boat", "was", "."):
        nlp.vocab.set_vector(word, random.normal(size=4).astype(np.float32))
    with nlp.select_pipes(enable=["tok2vec", network[0]]):
        return train(nlp, examples(nlp), steps)


def labels(docs):
    """All but the scores, whose last digits depend on the device."""
    return [
        (
            doc.to_array(["SENT_START", "TAG", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE"]).tolist(),
            [(span.start, span.end, span.label_) for span in doc.spans.get("coref", ())],
            max(doc.cats, key=doc.cats.get) if doc.cats and doc.text.strip() else None,
        )
        for doc in docs
    ]


def test_no_architecture_is_left_out():
    pipes = [blank(factory).get_pipe(factory) for factory in SCORES]
    names = {name for pipe in pipes for name in pipe.architectures} | {"TextCNN", "TextBiLSTM"}
    assert {name for _, name, _ in NETWORKS} == names


def test_a_device_gives_the_losses_gradients_and_labels_of_the_cpu(network, device):
    def results():
        nlp = pipeline(network).from_bytes(saved)
        fix_random_seed(0)
        loss = nlp.update(examples(nlp), sgd=False)[network[0]]
        models = [pipe.model for _, pipe in nlp.pipeline if pipe.is_trainable]
        nodes = [(node, name) for m in models for node in m.walk() for name in node.grad_names]
        gradients = [node.ops.to_numpy(node.get_grad(name)) for node, name in nodes]
        return loss, labels(nlp.pipe(TEXTS)), gradients

    saved = trained(network, 3).to_bytes()
    loss, expected, gradients = results()
    with on(device):
        found = results()
    assert found[:2] == (pytest.approx(loss, rel=1e-3), expected)
    assert gradients
    for ours, theirs in zip(found[2], gradients, strict=True):
        assert ours.dtype == np.float32
        np.testing.assert_allclose(ours, theirs, atol=1e-5 + 1e-3 * np.abs(theirs).max())


def test_what_is_trained_on_a_device_loads_on_the_cpu(network, device, tmp_path):
    with on(device) as ops:
        nlp = trained(network, 60 if network[0] in (COREF, PARSER) else 30, device="gpu")
        nlp.to_disk(tmp_path)
        expected = labels(nlp.pipe(TEXTS))
        loaded = spacy.load(tmp_path)
        for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
            assert weights(copy, network[0]) == {ops.xp.ndarray}
            assert labels(map(copy, TEXTS)) == expected
    nlp = spacy.load(tmp_path)
    assert weights(nlp, network[0]) == {np.ndarray}
    assert labels(nlp.pipe(TEXTS)) == expected
    assert nlp.evaluate(examples(nlp))[SCORES.get(network[0], "cats_macro_f")] > 0.8


@pytest.mark.parametrize("network", [n for n in NETWORKS if "tok2vec" not in n[2]], ids=name_of)
def test_more_sentences_take_no_more_calls_to_the_device(network):
    """So no loop over words, mentions or sentences reaches it. A tok2vec has one over Docs."""

    def count(copies):
        data = [eg for _ in range(copies) for eg in examples(nlp)]
        calls.clear()
        nlp.update(data, drop=0.1, sgd=False)
        return calls.copy()

    with on("stand-in"):
        nlp = trained(network, 1)
        few, many = count(1), count(3)
    assert many == few
    assert few["downloads"] <= 6


def weights(nlp, name):
    """The types of a pipe's arrays."""
    nodes = nlp.get_pipe(name).model.walk()
    return {
        type(node.get_param(p)) for node in nodes for p in node.param_names if node.has_param(p)
    }


def test_the_bundled_pipeline_on_a_device_and_then_on_the_cpu(device):
    with on(device) as ops:
        nlp = spacy_classic.load(config={f"components.{COREF}.device": "gpu"})
        found = list(map(annotations, nlp.pipe(TEXTS)))
        assert weights(nlp, COREF) == {ops.xp.ndarray}
    nlp = spacy_classic.load()
    assert list(map(annotations, nlp.pipe(TEXTS))) == found
    assert weights(nlp, COREF) == {np.ndarray}


@pytest.mark.parametrize("network", [NETWORKS[1], NETWORKS[-2]], ids=name_of)
@pytest.mark.parametrize(("setting", "learns_there"), [("auto", True), ("cpu", False)])
def test_a_small_network_goes_to_a_device_only_to_learn(network, setting, learns_there, device):
    saved = train(nlp := pipeline(network), examples(nlp), 1).to_bytes()
    with on(device) as ops:
        nlp = pipeline(network, device=setting).from_bytes(saved)
        nlp(STORY)
        assert weights(nlp, network[0]) == {np.ndarray}
        nlp.update(examples(nlp))
        nlp(STORY)
        assert weights(nlp, network[0]) == {ops.xp.ndarray if learns_there else np.ndarray}


def test_a_large_network_is_used_on_a_device(device):
    network = (TAGGER, "WindowClassifier", {"width": 400, "hidden": 1000})
    saved = train(nlp := pipeline(network), examples(nlp), 0).to_bytes()
    with on(device) as ops:
        assert weights(pipeline(network).from_bytes(saved), TAGGER) == {ops.xp.ndarray}


def test_other_processes_are_spawned_once_a_network_may_have_started_cuda(device):
    pipeline(NETWORKS[0])
    assert spacy.language.mp is multiprocessing
    with on(device):
        nlp = blank("classic_crf_tagger", "classic_dep_parser", COREF)
        assert spacy.language.mp.get_start_method() == "spawn"
        if device == "gpu":
            assert labels(nlp.pipe(TEXTS, n_process=2)) == labels(nlp.pipe(TEXTS))


def test_linear_components_train_and_run_on_docs_whose_tensors_are_on_a_device(device, tmp_path):
    linear = ["classic_lemmatizer", "classic_dep_parser"]
    bundled = ["classic_ner", "classic_chunker", "classic_pcfg_parser", "classic_sentiment"]
    with on(device) as ops:
        nlp = pipeline((TAGGER, "Tok2VecCRF", {"tok2vec": LISTENER}))
        nlp.vocab.set_vector("boat", np.ones(4, np.float32))
        for name in linear:
            nlp.add_pipe(name)
        train(nlp, examples(nlp))
        for name in (*bundled, "classic_aspects", "classic_wsd", COREF):
            nlp.add_pipe(name)
        doc = nlp(STORY)
        assert type(doc.tensor) is type(nlp.vocab.vectors.data) is ops.xp.ndarray
        expected = annotations(doc)
        stored = next(DocBin(docs=[doc], store_user_data=True).get_docs(nlp.vocab))
        for copy in (doc.copy(), stored, Doc(nlp.vocab).from_bytes(doc.to_bytes())):
            assert annotations(copy) == expected
        sent = list(doc.sents)[1]
        best = nlp.get_pipe(TAGGER).nbest(sent, 2)
        assert best[0][1] > best[1][1]
        nlp.to_disk(tmp_path)
    assert annotations(spacy.load(tmp_path)(STORY)) == expected


@pytest.mark.parametrize(
    ("config", "factory"),
    [
        *((factory.removeprefix("classic_"), factory) for factory in SCORES),
        ("neural_textcat", "textcat"),
    ],
)
def test_spacy_train_with_a_gpu_id(config, factory, device, tmp_path):
    data = str(training_file([factory]))
    overrides = {"paths.train": data, "paths.dev": data}
    overrides |= {"training.max_steps": 3, "training.eval_frequency": 2}
    with on(device):
        spacy.require_cpu()
        spacy_train(ROOT / "configs" / f"{config}.cfg", tmp_path, use_gpu=0, overrides=overrides)
        assert spacy.blank("xx").vocab.vectors.data.__class__ is not np.ndarray
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"][f"{factory}_loss"] > 0
    assert labels([nlp(STORY)]) != labels([nlp.make_doc(STORY)])
