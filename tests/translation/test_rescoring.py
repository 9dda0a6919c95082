import math
import pickle
import shutil

import numpy as np
import pytest
import spacy
import srsly

from helpers import blank, examples, invoke, trained
from spacy_classic import ClassicError
from spacy_classic.io import storage

NAME = "classic_translator"


class Liking:
    """A language model that likes one word, which it saves."""

    def __init__(self):
        self.word = ""

    def __call__(self, doc):
        return doc

    def log_probs(self, sentences):
        return np.array([-1.0 if self.word in words else -9.0 for words in sentences])

    def to_bytes(self, **_):
        return self.word.encode()

    def from_bytes(self, data, **_):
        self.word = data.decode()

    def to_disk(self, path, **_):
        srsly.write_json(path, self.word)

    def from_disk(self, path, **_):
        self.word = srsly.read_json(path)


class SameLength(Liking):
    def log_probs(self, sources, targets):
        return -np.array([abs(len(a) - len(b)) for a, b in zip(sources, targets, strict=True)])


@spacy.Language.factory("rescoring_stand_in", default_config={"reads_source": False})
def make_stand_in(nlp, name, reads_source: bool):
    return SameLength() if reads_source else Liking()


def stand_in(word="", **config):
    nlp = spacy.blank("xx")
    nlp.add_pipe("rescoring_stand_in", "judge", config=config).word = word
    return nlp


def wanting(nlp, source, target):
    """A dev set whose right answer is not the decoder's first."""
    gold = nlp.make_doc(source)
    gold._.target = target
    return [spacy.training.Example(nlp.make_doc(source), gold)] * 30


@pytest.fixture
def rescoring():
    nlp, source = trained(NAME), "the boat is red"
    translator = nlp.get_pipe(NAME)
    first, *others = (found.words for found, _ in translator.nbest(nlp(source), 20))
    wanted = next(words for words in others if set(words) - set(first))
    judges = [stand_in(min(set(wanted) - set(first))), stand_in(reads_source=True)]
    translator.rescore_with(judges, wanting(nlp, source, wanted))
    return nlp, source, " ".join(wanted)


def test_rescoring_ranks_the_decoders_candidates_by_all_features(rescoring):
    nlp, source, wanted = rescoring
    translator, doc = nlp.get_pipe(NAME), nlp(source)
    assert doc._.translation == wanted
    assert list(translator.weights)[-2:] == translator.rescorers == ["judge", "judge 2"]
    ranked, weights = translator.nbest(doc, 1000), list(translator.weights.values())
    assert ranked[0][0].text == wanted
    scores = [score for _, score in ranked]
    assert scores == sorted(scores, reverse=True)
    assert scores == pytest.approx([found.features @ weights for found, _ in ranked])
    for found, _ in ranked:
        assert found.features[-1] * math.log(10) == pytest.approx(-abs(len(found.words) - 4))
    translator.rescore_with([])
    plain = translator.nbest(doc, translator.search.candidates)
    assert {found.text for found, _ in ranked} == {found.text for found, _ in plain}
    assert nlp(source)._.translation != wanted


def test_any_text_is_rescored_alike_alone_and_in_a_batch(rescoring):
    nlp, source, _ = rescoring
    texts = ["", source, " ", "old boat , " * 25, f"{source} . The Zorblax is old ."]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        assert doc.spans["translation"].attrs == nlp(text).spans["translation"].attrs
    ((empty, _),) = nlp.get_pipe(NAME).nbest(nlp(""), 2)
    assert len(empty.features) == len(nlp.get_pipe(NAME).weights)


def test_a_saved_translator_holds_its_rescorers(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    stand_in("rouge").to_disk(paths[0]), stand_in(reads_source=True).to_disk(paths[1])
    nlp = blank(NAME, model={"tuning_rounds": 0})
    data, names = examples(nlp), ",".join(map(str, paths))
    with pytest.raises(ClassicError, match="needs dev pairs"):
        nlp.get_pipe(NAME).initialize(lambda: data, nlp=nlp, rescore=names)
    nlp.get_pipe(NAME).initialize(lambda: data, nlp=nlp, dev=lambda _: data[:5], rescore=names)
    nlp.to_disk(tmp_path / "translator")
    list(map(shutil.rmtree, paths))
    expected = nlp("the boat is red").spans["translation"].attrs
    for copy in (spacy.load(tmp_path / "translator"), pickle.loads(pickle.dumps(nlp))):
        assert len(copy.get_pipe(NAME).rescorers) == 2
        assert copy("the boat is red").spans["translation"].attrs == expected
    (tmp_path / "text").write_text("the boat is red\n")
    options = ["translate", tmp_path / "translator", tmp_path / "text", "--nbest", 9]
    assert len(invoke(*options, "--candidates", 3).splitlines()) == 3


def test_what_cannot_rescore_is_refused(rescoring, tmp_path, monkeypatch):
    nlp, source, wanted = rescoring
    translator, dev = nlp.get_pipe(NAME), wanting(nlp, source, wanted)
    for pipeline, message in [(tmp_path / "none", "Cannot rescore with"), (nlp, "has no classic")]:
        with pytest.raises(ClassicError, match=message):
            translator.rescore_with(pipeline, dev)
    state = storage.loads(NAME, translator.to_bytes())
    state["rescoring"]["weights"] = np.zeros(3)
    with pytest.raises(ClassicError, match="damaged"):
        blank(NAME).get_pipe(NAME).from_bytes(storage.dumps(NAME, state))
    monkeypatch.setattr(Liking, "log_probs", lambda _, sentences: np.full(len(sentences), np.nan))
    with pytest.raises(ClassicError, match="judge did not give a log probability"):
        nlp(source)


@pytest.fixture(scope="module")
def network():
    return trained("classic_seq2seq")


def test_the_neural_pipes_rescore(network):
    nlp, lm = trained(NAME), trained("classic_neural_lm")
    nlp.get_pipe(NAME).rescore_with([network, lm], examples(nlp)[:3])
    copy = blank(NAME).from_bytes(nlp.to_bytes())
    ((found, _),) = copy.get_pipe(NAME).nbest(source := "the boat is red", 1)
    expected = [
        network.get_pipe("classic_seq2seq").log_prob(source, found.words),
        lm.get_pipe("classic_neural_lm").log_prob(found.words),
    ]
    assert found.features[-2:] * math.log(10) == pytest.approx(expected, abs=1e-3)
    with pytest.raises(ClassicError, match="not trained"):
        nlp.get_pipe(NAME).rescore_with(blank("classic_seq2seq"), examples(nlp))


def test_the_command_runs_a_network(network, tmp_path):
    network.to_disk(model := tmp_path / "model")
    (text := tmp_path / "text").write_text("the boat is red\n\n")
    assert invoke("translate", model, text) == f"{network('the boat is red')._.translation}\n\n"
    lines = invoke("translate", model, text, "--nbest", 2, "--beam", 3).splitlines()
    assert [line[0] for line in lines] == list("001")
    for options in (["--word-by-word"], ["--transfer"], ["--glossary", text], ["--candidates", 2]):
        with pytest.raises(ClassicError, match=f"{options[0]} is for classic_translator"):
            invoke("translate", model, text, *options)
