"""The networks as spaCy's trainable pipes: their separate steps, given labels, and streams."""

import pickle

import numpy as np
import pytest
import spacy
import srsly
from spacy.cli.init_pipeline import init_labels_cli
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from helpers import ROOT, STORY, annotations, blank, entities, examples, train
from spacy_classic import ClassicError

TAGGER, NER, PARSER = "classic_neural_tagger", "classic_neural_ner", "classic_neural_dep_parser"
COREF = "classic_coref"
SMALL = {"width": 16, "hidden": 16, "attributes": ["lower"], "knowledge": None}
MODELS = {TAGGER: SMALL, NER: SMALL, PARSER: SMALL | {"lstm": 16}, COREF: SMALL | {"lstm": 16}}
FIRST = {
    "words": ["Ann", "saw", "it"],
    "tags": ["NNP", "VBD", "PRP"],
    "pos": ["PROPN", "VERB", "PRON"],
    "morphs": ["Number=Sing", "Tense=Past", "Case=Acc"],
    "heads": [1, 1, 1],
    "deps": ["nsubj", "ROOT", "obj"],
    "ents": ["B-PER", "O", "O"],
}
# These have new labels and features, an obj that points the other way, and only new words.
LATER = [
    {
        "words": ["aspirin", "helps", "daily"],
        "tags": ["NN", "VBZ", "RB"],
        "pos": ["NOUN", "VERB", "ADV"],
        "morphs": ["Number=Sing", "Tense=Pres", "Degree=Pos"],
        "heads": [1, 1, 1],
        "deps": ["obj", "ROOT", "advmod"],
        "ents": ["B-DRUG", "O", "O"],
    },
    FIRST | {"words": ["Tom", "met", "him"]},
]
NEW_LABELS = {TAGGER: ["NN/NOUN", "VBZ", "RB"], NER: ["DRUG"], PARSER: ["advmod"]}
WRITTEN = {TAGGER: ["TAG", "POS", "MORPH"], NER: ["ENT_TYPE"], PARSER: ["HEAD", "DEP"]}


def pipeline(factory):
    before = ["classic_crf_tagger", "classic_dep_parser"] if factory == COREF else []
    return blank(*before, factory, model=MODELS[factory])


def trained(factory):
    nlp = pipeline(factory)
    with nlp.select_pipes(enable=factory):
        return train(nlp, examples(nlp), 10)


def example(nlp, annotation):
    return Example(Doc(nlp.vocab, annotation["words"]), Doc(nlp.vocab, **annotation))


def start_stream(nlp, first):
    """Initialize the last pipe as `spacy train` does with max_epochs = -1."""
    fix_random_seed(0)
    nlp.config["training"]["max_epochs"] = -1
    with nlp.select_pipes(enable=nlp.pipe_names[-1]):
        return nlp.initialize(lambda: [first] * 100, sgd=Adam(0.02))


def assert_learned(nlp, factory):
    for annotation in (FIRST, *LATER):
        doc, gold = nlp(" ".join(annotation["words"])), Doc(nlp.vocab, **annotation)
        assert doc.to_array(WRITTEN[factory]).tolist() == gold.to_array(WRITTEN[factory]).tolist()


def gradients(pipe):
    return [node.get_grad(name).copy() for node in pipe.model.walk() for name in node.grad_names]


@pytest.mark.parametrize("factory", MODELS)
def test_predict_changes_nothing_and_set_annotations_does_the_rest(factory):
    nlp, texts = trained(factory), [STORY, "", "Hi \n there"]
    pipe, docs = nlp.get_pipe(factory), list(nlp.pipe(texts, disable=[factory]))
    before = [doc.to_bytes() for doc in docs]
    predictions = pipe.predict(docs)
    assert [doc.to_bytes() for doc in docs] == before
    copies = [doc.copy() for doc in docs]
    pipe.set_annotations(copies, predictions)
    assert list(map(annotations, copies)) == list(map(annotations, nlp.pipe(texts)))
    assert annotations(copies[0]) != annotations(docs[0])
    with pytest.raises(ClassicError, match="other Docs"):
        pipe.set_annotations(copies[1:], predictions)


@pytest.mark.parametrize("factory", MODELS)
def test_get_loss_changes_nothing_and_gives_the_gradient_of_update(factory):
    nlp = trained(factory)
    pipe, data = nlp.get_pipe(factory), examples(nlp)
    fix_random_seed(0)
    expected_loss, once = pipe.update(data)[factory], gradients(pipe)
    fix_random_seed(0)
    scores, backprop = pipe.model.begin_update(pipe.read_gold(data).words)
    loss, d_scores = pipe.get_loss(data, scores)
    assert loss == expected_loss > 0
    np.testing.assert_equal(gradients(pipe), once)
    backprop(d_scores)
    for found, expected in zip(gradients(pipe), once, strict=True):
        np.testing.assert_allclose(found, 2 * expected, atol=1e-4)
    with pytest.raises(ClassicError, match="The scores are of"):
        pipe.get_loss(data * 2, scores)


@pytest.mark.parametrize("factory", NEW_LABELS)
def test_a_stream_teaches_what_its_start_did_not_show(factory):
    nlp = pipeline(factory)
    pipe = nlp.get_pipe(factory)
    assert {pipe.add_label(label) for label in NEW_LABELS[factory]} == {1}
    assert pipe.add_label(NEW_LABELS[factory][0]) == 0
    data = [example(nlp, annotation) for annotation in (FIRST, *LATER)]
    optimizer = start_stream(nlp, data[0])
    for _ in range(30):
        nlp.update(data, sgd=optimizer)
    for copy in (
        nlp,
        pipeline(factory).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ):
        assert_learned(copy, factory)
    with pytest.raises(ClassicError, match="its network is initialized"):
        pipe.add_label("other")


@pytest.mark.parametrize("factory", NEW_LABELS)
def test_labels_alone_initialize_a_network(factory):
    nlp, full = pipeline(factory), pipeline(factory)
    full.initialize(lambda: [example(full, annotation) for annotation in (FIRST, *LATER)])
    for label in full.get_pipe(factory).label_data:
        nlp.get_pipe(factory).add_label(label)
    fix_random_seed(0)
    optimizer = nlp.initialize(sgd=Adam(0.02))
    assert nlp.get_pipe(factory).labels == full.get_pipe(factory).labels
    for _ in range(30):
        nlp.update([example(nlp, annotation) for annotation in (FIRST, *LATER)], sgd=optimizer)
    nlp.initialize()  # which now changes nothing
    assert_learned(nlp, factory)


@pytest.mark.parametrize(
    ("factory", "later", "label"),
    [
        (TAGGER, LATER[0], "NN/NOUN"),
        (TAGGER, FIRST | {"pos": ["PRON", "VERB", "PRON"]}, "NNP/PRON"),
        (NER, LATER[0], "DRUG"),
        (PARSER, LATER[0], "advmod"),
    ],
)
def test_a_label_that_was_not_given_is_an_error(factory, later, label):
    nlp = pipeline(factory)
    start_stream(nlp, example(nlp, FIRST))
    with pytest.raises(ClassicError, match=rf"no label '{label}'.*initialize\.components"):
        nlp.update([example(nlp, later)])


def test_what_add_label_refuses():
    with pytest.raises(ClassicError, match="must be a string"):
        pipeline(NER).get_pipe(NER).add_label(3)
    with pytest.raises(ClassicError, match="takes no labels"):
        pipeline(COREF).get_pipe(COREF).add_label("1")


def test_a_streaming_parser_says_what_it_goes_without(caplog):
    nlp = pipeline(PARSER)
    start_stream(nlp, example(nlp, FIRST))
    assert "will read no tags" in caplog.text
    crossing = {"words": list("abcd"), "heads": [2, 1, 1, 1], "deps": ["obj", "ROOT", "obj", "obj"]}
    for _ in range(2):
        nlp.update([example(nlp, crossing)])
    assert caplog.text.count("crossing arcs") == 1


def test_a_streaming_parser_reads_the_pipelines_tags():
    nlp = blank("classic_crf_tagger", PARSER, model=MODELS[PARSER])
    start_stream(nlp, example(nlp, FIRST))
    assert nlp.get_pipe(PARSER).get_model().columns[:2] == ["TAG", "POS"]


def test_coreference_parses_a_stream_and_learns_its_conventions():
    def marked(text, *mentions):
        gold = nlp.make_doc(text)
        gold.spans["coref"] = [spacy.tokens.Span(gold, *mention) for mention in mentions]
        return Example(nlp.make_doc(text), gold)

    nlp = pipeline(COREF)
    optimizer = start_stream(nlp, marked("Ann saw herself.", (0, 1, "a"), (2, 3, "a")))
    later = marked("Tom sold his boat.", (0, 1, "t"), (2, 3, "t"), (2, 4, "b"))
    for _ in range(30):
        nlp.update([later], sgd=optimizer, exclude=nlp.pipe_names[:-1])
    nlp.get_pipe(COREF).singletons = True
    assert nlp.get_pipe(COREF).get_model().state["conventions"] == [False, True]
    assert [len(cluster) for cluster in nlp(later.text)._.coref.clusters] == [2, 1]


def test_spacy_train_streams_with_the_labels_of_spacy_init_labels(tmp_path):
    vocab, data = spacy.blank("en").vocab, str(tmp_path / "train.spacy")
    DocBin(docs=[Doc(vocab, **row) for row in [FIRST] * 100 + LATER * 50]).to_disk(data)
    config = spacy.util.load_config(ROOT / "configs" / "neural_ner.cfg")
    config["paths"] |= {"train": data, "dev": data}
    config["components"][NER]["model"] |= SMALL
    config.to_disk(path := tmp_path / "ner.cfg")
    context = type("Context", (), {"args": []})
    init_labels_cli(context, path, tmp_path, code_path=None, verbose=False, use_gpu=-1)
    labels = tmp_path / f"{NER}.json"
    assert srsly.read_json(labels) == ["DRUG", "PER"]
    reader = {"@readers": "spacy.read_labels.v1", "path": str(labels)}
    config["initialize"]["components"] = {NER: {"labels": reader}}
    config["training"] |= {"max_epochs": -1, "max_steps": 60, "eval_frequency": 30}
    config["training"]["optimizer"]["learn_rate"] = 0.02
    config.to_disk(path)
    spacy_train(path, tmp_path)
    assert entities(spacy.load(tmp_path / "model-last")("aspirin helps daily")) == [
        ("aspirin", "DRUG")
    ]
