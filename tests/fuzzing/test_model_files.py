"""A model file whose checksum is right and whose state is wrong is refused, or does no harm."""

import zlib
from functools import cache, partial

import numpy as np
import pytest
import srsly

from fuzzing import samples
from fuzzing.damage import damages, replaced, some
from fuzzing.subjects import NAMES, Subject
from spacy_classic import ClassicError
from spacy_classic.io import storage
from spacy_classic.lm import NgramModel


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    return cache(partial(Subject, folder=samples.write(tmp_path_factory.mktemp("samples"))))


@pytest.mark.parametrize("name", NAMES)
def test_damage_is_refused_or_harmless(subjects, name):
    subject = subjects(name)
    subject.load(subject.state)
    subject.use()
    for damage, make in some(damages(subject.state)):
        print(damage)  # the last is the one that failed
        refusal = subject.outcome(make())
        assert refusal is None or refusal.startswith(f"Cannot load {subject.factory}: ")


@pytest.mark.parametrize(
    "name",
    [f"classic_{own}" for own in ("coref", "neural_dep_parser", "neural_ner", "neural_tagger")],
)
def test_a_damaged_network_is_refused_or_harmless(subjects, name):
    subject = subjects(name)
    network = srsly.msgpack_loads(subject.state["network"])
    layers = [(key, i) for key in ("params", "attrs") for i in range(len(network[key]))]
    cases = [(key, i, *own) for key, i in layers for own in damages(network[key][i])]
    for key, i, damage, make in some(cases):
        print(key, i, damage)
        damaged = srsly.msgpack_dumps(replaced(network, (key, i), make()))
        refusal = subject.outcome(subject.state | {"network": damaged})
        assert refusal is None or refusal.startswith(f"Cannot load {subject.factory}: ")


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("classic_lesk", "lesk/signatures/gaps: all = 0"),
        ("classic_lesk", "lesk/inventory/sizes: first = 0"),
        ("classic_translator", "longest: 2147483647"),
        ("classic_translator", "table/firsts: middle = 0"),
        ("classic_translator", "weights: first = 1.7976931348623157e+308"),
        ("classic_aligner", "levels/1/targets: last = 27"),
        ("classic_aligner", "positions: empty"),
        ("classic_crf_tagger", "emissions/unit: 1e+300"),
        ("classic_crf_tagger", "labels/0/1: 'x'"),
        ("classic_crf_tagger", "morphology: gone"),
        ("classic_hmm_tagger", "word_counts: first = nan"),
        ("classic_ner", "gazetteers: empty"),
        ("classic_ner", "forbidden: all = False"),
        ("classic_ngram_lm", "spellings: last = 255"),
        ("classic_pcfg_parser", "skeleton/rules: last = 2147483647"),
        ("classic_pcfg_parser", "grammars: empty"),
        ("classic_senter", "parts: wider"),
        ("classic_sentiment", "settings/scope: 2147483647"),
        ("classic_textcat", "b: twice"),
        ("lexicalized", "modifier tag/link tag/contexts/values: one row"),
        ("morphology", "morphology/weights/outputs: None"),
        ("treebank", "counts: first = -1"),
    ],
)
def test_this_damage_is_refused_on_loading(subjects, name, damage):
    subject = subjects(name)
    with pytest.raises(ClassicError, match=f"Cannot load {subject.factory}: "):
        subject.load(dict(damages(subject.state))[damage]())


def test_the_root_of_a_latent_grammar_has_no_binary_rule(subjects):
    subject = subjects("classic_pcfg_parser")
    rules = subject.state["skeleton"]["rules"].copy()
    rules[-1, 1] = 0
    with pytest.raises(ClassicError, match="rules that do not fit its symbols"):
        subject.load(subject.state | {"skeleton": subject.state["skeleton"] | {"rules": rules}})


def test_a_treebank_grammar_has_no_unary_cycle(subjects):
    subject = subjects("treebank")
    rules = subject.state["rules"].copy()
    rules[0, 1:3] = -1, rules[0, 0]
    with pytest.raises(ClassicError, match="rules that do not fit its symbols"):
        subject.load(subject.state | {"rules": rules})


def test_a_payload_may_not_unpack_to_any_size(monkeypatch):
    monkeypatch.setattr(storage, "MIN_ROOM", 1000)
    data = srsly.msgpack_dumps({"format": 1, "kind": "a", "payload": zlib.compress(bytes(10**6))})
    with pytest.raises(ClassicError, match="unpacks to too much"), storage.reading("it"):
        storage.loads("a", data)


def test_a_mapped_language_model_is_refused_or_harmless(subjects, tmp_path):
    state, path = subjects("classic_ngram_lm").state, tmp_path / "model.bin"
    arrays = {name: state[name] for name in ("nodes", "words", "counts", "spellings")}
    nan = arrays["nodes"].copy()
    nan[5, 0] = np.float32(np.nan).view(np.int32)
    others = [make() for _, make in some(damages(arrays))]
    refused = []
    for other in [arrays | {"nodes": nan}, *others]:
        if all(isinstance(other.get(name), np.ndarray) for name in arrays):
            storage.save("classic_ngram_lm", other, path)
            try:
                model = NgramModel.load(path)
            except ClassicError as error:
                refused.append((other["nodes"] is nan, str(error)))
            else:
                model.score(["the old man", ""]), model.next_words("the"), model.sample()
    assert refused[0][0]
    assert all(str(path) in message for _, message in refused)
