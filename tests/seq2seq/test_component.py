"""classic_seq2seq on small made-up tasks, which it must really learn."""

from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
import spacy
from spacy.cli.train import train as spacy_train
from spacy.training import Example

from devices import DEVICES, on
from helpers import ROOT, invoke
from spacy_classic import ClassicError
from spacy_classic.seq2seq import LSTMSettings, Search, TransformerSettings, train
from spacy_classic.seq2seq.batches import MARKS, UNKNOWN
from spacy_classic.seq2seq.coding import Coding
from spacy_classic.seq2seq.model import SPARE
from spacy_classic.seq2seq.scorer import score_rouge
from spacy_classic.seq2seq.units import Units, join, learn_subwords
from spacy_classic.seq2seq.unknown import with_unknown_units

SMALL = {"width": 24, "hidden": 24, "epochs": 5, "learn_rate": 0.03, "dropout": 0.0}
NUMBERS = {"eins": "one", "zwei": "two", "drei": "three", "vier": "four", "fünf": "<5>"}


def reversed_numbers(n, seed):
    random = np.random.default_rng(seed)
    sources = [random.choice([*NUMBERS], random.integers(1, 5)).tolist() for _ in range(n)]
    return [(words, [NUMBERS[word] for word in reversed(words)]) for words in sources]


@cache
def model(**changes):
    return train(reversed_numbers(600, 0), LSTMSettings(**SMALL | changes))


@pytest.fixture
def nlp():
    nlp = spacy.blank("de")
    nlp.add_pipe("classic_seq2seq").restore(dict(model(max_length=6).state))
    return nlp


def share_right(model, pairs):
    found = model.generate([source for source, _ in pairs])
    return np.mean(
        [best.words == target for (best,), (_, target) in zip(found, pairs, strict=True)]
    )


@pytest.mark.parametrize(
    "settings",
    [
        LSTMSettings(**SMALL, attention="bahdanau", source_units="subwords", subwords=25),
        LSTMSettings(**SMALL | {"hidden": 48}, attention="none", target_units="characters"),
        TransformerSettings(**SMALL | {"learn_rate": 0.02, "epochs": 8}, depth=1, heads=2),
    ],
)
def test_each_kind_learns(settings):
    pairs = [(source[:2], target[-2:]) for source, target in reversed_numbers(400, 0)]
    assert share_right(train(pairs, settings), pairs[:50]) > 0.9


def test_it_translates_each_sentence_and_draws_its_attention(nlp):
    pipe = nlp.get_pipe("classic_seq2seq")
    assert share_right(pipe.get_model(), reversed_numbers(100, 1)) > 0.95
    doc = nlp("eins fünf\n\nzwei drei vier")
    assert doc._.translation == "<5> one four three two"
    assert [span.text for span in doc.spans["translation"]] == ["eins fünf", "zwei drei vier"]
    picture = pipe.attention("zwei fünf vier")
    assert picture.project_tags("text") == ["vier", "fünf", "zwei"]
    assert "<5>" in [*ElementTree.fromstring(picture.to_svg()).itertext()]


def test_nbest_log_prob_and_samples_agree(nlp):
    pipe, source = nlp.get_pipe("classic_seq2seq"), ["eins", "zwei"]
    outputs, scores = zip(*pipe.nbest(source, 8), strict=True)
    assert (outputs[0].text, len({output.text for output in outputs})) == ("two one", 8)
    assert [*scores] == sorted(scores, reverse=True)
    for output in (*outputs, *pipe.sample(source, 5, temperature=2)):
        assert pipe.log_prob(source, output.words) == pytest.approx(output.log_prob, abs=1e-3)
    (doc := nlp.make_doc("eins zwei"))._.target = "two one"
    assert pipe.log_prob(doc) == pytest.approx(outputs[0].log_prob, abs=1e-3)
    first, again, other = (
        [*map(repr, pipe.sample(source, 9, seed=s, temperature=3))] for s in (1, 1, 2)
    )
    assert first == again != other
    for call in (
        lambda: pipe.nbest(source, 0),
        lambda: pipe.log_prob(source),
        lambda: pipe.sample(source, temperature=0),
    ):
        with pytest.raises(ClassicError):
            call()


def test_empty_unknown_and_long_sources(nlp):
    pipe = nlp.get_pipe("classic_seq2seq")
    assert [doc._.translation for doc in nlp.pipe(["", "eins", " \n"])] == ["", "one", ""]
    assert [output.text for output, _ in pipe.nbest("", 3)] == [""]
    words = nlp("eins Oslo zwei 🎉")._.translation.split()
    assert words.count("Oslo") == words.count("🎉") == 1
    doc = nlp("eins zwei , " * 400)
    assert doc.spans["translation"].attrs["in_pieces"]
    assert doc._.translation.count(",") == 400
    with pytest.raises(ClassicError, match="in pieces"):
        pipe.attention(doc)


def test_a_model_of_one_letter_case_reads_both(nlp):
    assert nlp("Eins ZWEI")._.translation == "two one"
    coding = Coding(LSTMSettings(), None, [*MARKS, " A", " B"], MARKS)
    assert coding.source([" b", " A", " c"]).ids[:-1].tolist() == [3, 2, UNKNOWN]


def test_decoding_ends_even_if_the_network_never_would():
    stubborn = type(model(max_length=6))(model(max_length=6).state)
    head = stubborn.network.get_ref("targets").layers[0]
    head.set_param(
        "b", head.get_param("b") - 1000 * (np.arange(head.get_dim("nO")) == 0).astype("f")
    )
    ((output,),) = stubborn.generate([["eins"] * 3], Search(2))
    assert len(output.words) == 2 * 3 + SPARE


def test_the_pointer_copies_names_that_it_never_saw():
    def pair(i):
        return f"dear a{i} and b{i} hello " + "so " * (i % 3), f"to b{i}"

    settings = LSTMSettings(**SMALL, copy=True, coverage=0.5, summary=True, max_length=5)
    pointer = train(map(pair, range(300)), settings)
    (short,), (cut,) = pointer.generate([pair(1000)[0].split(), pair(1001)[0].split() * 99])
    assert (short.text, cut.text) == ("to b1000", "to b1001")
    assert short.attention[1].argmax() == 3


def test_where_unknown_units_go():
    weights = np.array([[0.7, 0.2, 0.1, 0], [0, 0.3, 0.4, 0.3], [0, 0, 0.1, 0.9]])
    ids, unknown = np.array([2, UNKNOWN, 3]), {1: "B", 2: "C", 3: "D"}
    units = ["a", "<unk>", "d"]
    assert with_unknown_units(units, ids, weights, unknown, keep_all=False)[0] == ["a", "C", "d"]
    assert with_unknown_units(units, ids, weights, unknown, keep_all=True) == (
        [*"aBCD"],
        [0, 1, 1, 2],
    )


@pytest.mark.parametrize("kind", ["words", "characters", "subwords"])
def test_units_spell_the_words_again(kind):
    units = Units(kind, learn_subwords(["lower", "lowest", "low"] * 2, 14))
    words = ["slower", "né", "🎉猫猫", "<unk>", "a\xa0b", "low"]
    assert join(units(words)) == words
    assert len(units(["low"])) == (3 if kind == "characters" else 1)


def test_raw_text_through_the_config_and_the_command(tmp_path, capsys):
    lines = [
        f"{' '.join(source)}!\t{', '.join(target).capitalize()}."
        for source, target in reversed_numbers(700, 0)
        if len(source) < 3 and "fünf" not in source
    ]
    (data := tmp_path / "pairs.tsv").write_text(
        "\r\n".join([*lines, "eins " * 300 + "\tOne."]), "utf-8"
    )
    overrides = {f"components.classic_seq2seq.model.{key}": value for key, value in SMALL.items()}
    overrides |= {"paths.train": str(data), "paths.dev": str(data)}
    spacy_train(ROOT / "configs/seq2seq.cfg", tmp_path, overrides=overrides)
    assert "1 pair is left out" in capsys.readouterr().err
    (text := tmp_path / "text.txt").write_text("zwei drei!\n\nvier!\n")
    assert invoke("translate", tmp_path / "model-best", text) == "Three, two.\n\nFour.\n"


def test_rouge_counts_words_of_any_script(nlp):
    gold, found = nlp.make_doc("x"), nlp("eins zwei")
    gold._.target = "Two три один"
    scores = score_rouge([Example(found, gold)])
    assert scores == {"rouge1": pytest.approx(0.4), "rouge2": 0, "rougeL": pytest.approx(0.4)}


@pytest.mark.parametrize("device", DEVICES)
def test_it_trains_on_a_device(device):
    pairs = [("eins", "one"), ("zwei", "two")]
    with on(device):
        found = train(pairs, LSTMSettings(**SMALL | {"epochs": 1, "learn_rate": 0.2}, copy=True))
        assert [best.text for (best,) in found.generate([["zwei"], ["eins"]])] == ["two", "one"]
