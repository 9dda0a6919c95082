"""The neural tagger, entity recogniser and parser, with each architecture."""

from math import exp

import numpy as np
import pytest
import spacy
from spacy.cli.debug_model import debug_model
from spacy.tokens import Doc, Span
from spacy.training import Example

import helpers
from helpers import STORY, annotations, blank, entities, examples, train, trained
from spacy_classic import ClassicError

PARSER = "classic_neural_dep_parser"
FACTORIES = {"classic_neural_tagger": "tag_acc", "classic_neural_ner": "ents_f", PARSER: "dep_las"}
TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 32, "depth": 1, "embed_size": 500, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": True, "pretrained_vectors": None},
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}
MODELS = {
    "window": {"@architectures": "spacy_classic.WindowClassifier.v1", "width": 24, "hidden": 32},
    "bilstm": {"width": 24, "hidden": 16, "depth": 2},
    "tok2vec": {"@architectures": "spacy_classic.Tok2VecCRF.v1", "tok2vec": TOK2VEC},
    "listener": {"@architectures": "spacy_classic.Tok2VecCRF.v1", "tok2vec": LISTENER},
}
PARSERS = {
    "window": {"@architectures": "spacy_classic.ChenManningParser.v1", "width": 24, "hidden": 32},
    "bilstm": {"width": 24, "lstm": 16, "hidden": 32},
    "tok2vec": {
        "@architectures": "spacy_classic.Tok2VecParser.v1",
        "tok2vec": TOK2VEC,
        "hidden": 32,
    },
    "listener": {
        "@architectures": "spacy_classic.Tok2VecParser.v1",
        "tok2vec": LISTENER,
        "hidden": 32,
    },
}


@pytest.fixture(params=FACTORIES)
def factory(request):
    return request.param


def pipeline(factory, model):
    nlp = blank(factory, model=(PARSERS if factory == PARSER else MODELS)[model])
    if model == "listener":
        nlp.add_pipe("tok2vec", first=True, config={"model": TOK2VEC})
    return nlp


@pytest.mark.parametrize("model", MODELS)
def test_it_overfits_and_reloads(factory, model, tmp_path):
    nlp = pipeline(factory, model)
    train(nlp, examples(nlp), steps=60)
    assert nlp.evaluate(examples(nlp))[FACTORIES[factory]] > 0.95
    nlp.to_disk(tmp_path)
    texts = [STORY, "", "\n", "Hi"]
    expected = [annotations(nlp(text)) for text in texts]
    assert list(map(annotations, spacy.load(tmp_path).pipe(texts))) == expected
    sent = nlp("It rained. Anna left Bristol.")[3:]
    best = nlp.get_pipe(factory).nbest(sent, 5)
    assert 0.1 < sum(exp(log_prob) for _, log_prob in best) < 1.001


def test_a_listener_trains_the_shared_layer():
    nlp = pipeline("classic_neural_tagger", "listener")
    data, shared = examples(nlp), nlp.get_pipe("tok2vec").model
    optimizer = nlp.initialize(lambda: data)
    before = shared.to_bytes()
    for _ in range(2):  # spaCy applies a shared gradient at the next step
        nlp.update(data, sgd=optimizer)
    assert shared.to_bytes() != before
    with pytest.raises(ClassicError, match="listens to a tok2vec"):
        nlp("Some text.", disable=["tok2vec"])


def test_a_tok2vec_learns_from_the_words_that_the_tokenizer_gets_right():
    nlp = pipeline("classic_neural_tagger", "tok2vec")
    gold = Doc(nlp.vocab, ["we", "use", "e-mail", "daily"], tags=["A", "B", "C", "D"])
    train(nlp, [Example(nlp.make_doc(gold.text), gold)])
    assert [t.tag_ for t in nlp(gold.text) if len(t) not in (1, 4)] == ["A", "B", "D"]


def test_pretrained_vectors_tell_unseen_words_apart(tmp_path):
    nlp = blank("classic_neural_ner", lang="xx", model={"attributes": ["shape"], "width": 8})
    for i, word in enumerate(["aa", "bb", "cc", "dd"]):
        nlp.vocab.set_vector(word, np.array([i % 2, 1 - i % 2], np.float32))
    data = [
        Example.from_dict(nlp.make_doc(word), {"entities": [tag]})
        for word, tag in [("aa", "U-X"), ("bb", "O")]
    ]
    train(nlp, data).to_disk(tmp_path)
    assert [entities(spacy.load(tmp_path)(word)) for word in ("cc", "dd")] == [[("cc", "X")], []]


def test_it_trains_again_with_other_labels():
    nlp = trained("classic_neural_ner", model=MODELS["bilstm"])
    doc = nlp.make_doc("take aspirin daily")
    doc.ents = [Span(doc, 1, 2, "DRUG")]
    with pytest.raises(ClassicError, match=r"Cannot update .* no label 'DRUG'"):
        nlp.update([Example(nlp.make_doc(doc.text), doc)])
    train(nlp, [Example(nlp.make_doc(doc.text), doc)])
    assert entities(nlp(doc.text)) == [("aspirin", "DRUG")]


def test_an_untrained_one_says_how_to_train(factory):
    with pytest.raises(ClassicError, match=rf"configs/{factory[8:]}.cfg.*nlp\.update"):
        blank(factory)("Some text.")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"depth": 0}, "depth is 0"),
        ({"attributes": ["colour"]}, "no attribute 'colour'"),
        ({"@architectures": "spacy_classic.CRFTagger.v1"}, "must be spacy_classic.BiLSTMCRF.v1"),
    ],
)
def test_bad_settings(model, message):
    with pytest.raises(ClassicError, match=message):
        blank("classic_neural_tagger", model=model)


@pytest.mark.parametrize("name", ["neural_tagger", "neural_ner", "neural_dep_parser", "coref"])
def test_spacy_debug_model(name, capsys):
    data = str(helpers.training_file([f"classic_{name}"]))
    config = spacy.util.load_config(
        helpers.ROOT / "configs" / f"{name}.cfg", {"paths.train": data, "paths.dev": data}
    )
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    config = nlp.config.interpolate()
    debug_model(config, config["training"], nlp, nlp.get_pipe(f"classic_{name}"))
    assert "model looks good" in capsys.readouterr().out
