"""What is particular to the neural parser. layers/ has what it shares with other networks."""

import numpy as np
import pytest
from spacy.training import Example
from thinc.api import fix_random_seed

from helpers import STORY, annotations, assert_trees, blank, examples, sentence, train, trained
from spacy_classic import ClassicError
from spacy_classic.dependency import network, neural_parser
from spacy_classic.dependency._search import Search
from spacy_classic.dependency.systems import SYSTEMS, Arcs

NAME = "classic_neural_dep_parser"
SMALL = {"width": 16, "lstm": 8, "depth": 1, "hidden": 32}
TOK2VEC = {
    "@architectures": "spacy_classic.Tok2VecParser.v1",
    "tok2vec": {
        "@architectures": "spacy.HashEmbedCNN.v2",
        **{"width": 32, "depth": 1, "embed_size": 500, "window_size": 1, "maxout_pieces": 2},
        **{"subword_features": True, "pretrained_vectors": None},
    },
}


@pytest.fixture(scope="module")
def nlp():
    return trained(NAME, model=SMALL, beam=4)


def arcs(doc):
    return [(token.head.i, token.dep_) for token in doc]


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_learns_crossing_arcs_and_partial_trees(system):
    nlp = blank(NAME, lang="xx", model=SMALL | {"system": system})
    deps = ["det", "nsubj", "ROOT", "case", "nmod"]
    crossing = sentence(nlp, "a hearing is on it", heads=[1, 2, 2, 4, 1], deps=deps)
    partial = sentence(nlp, "we saw them", heads=[1, 1, 2], deps=["nsubj", "ROOT", ""])
    train(nlp, [Example(nlp.make_doc(gold.text), gold) for gold in (crossing, partial)], steps=40)
    assert arcs(nlp(crossing.text)) == arcs(crossing)
    assert nlp(partial.text)[0].dep_ == "nsubj"


def test_the_kernel_and_the_layers_give_one_probability_and_its_gradient(nlp):
    """With the kernel's own choices as the right ones, the loss is -log p(its sequence)."""
    parser, doc = nlp.get_pipe(NAME), nlp("Tom sold the old boat in Bristol")
    model = parser.get_model()
    batch, words, _ = parser._read([doc], model, constrained=False)
    ((scorer, _, _),) = parser.run_network(batch, model.inputs(words))
    table = scorer.table / 20  # so that no action is certain
    unknown = Arcs.unknown(len(doc))

    def machine():
        arguments = model.arguments(words.offsets, unknown)
        return network.machine(parser.model, scorer._replace(table=table), arguments)

    *_, scores, actions = Search(machine(), 2, 0.0001).parse(1)
    keys, legal, _ = Search(machine(), 1, 0).walk(1, 0)
    right = np.eye(len(model.actions), dtype=bool)[actions[0, :-1]]
    stacks = machine().replay(actions[0, :-1].tolist())[:-1]
    right = right[[bool(stack) for stack, *_ in stacks]]
    states = network.VisitedStates(keys, legal, right)

    def loss(table):
        return network.action_loss(parser.model.ops, scorer._replace(table=table), states)

    assert loss(table.astype(np.float64))[0] == pytest.approx(-scores[0, 0], rel=1e-4)
    gradient = loss(table)[1].table
    step = np.random.default_rng(0).normal(scale=1e-7, size=table.shape)
    above, below = (loss(table + s)[0] for s in (step, -step))
    assert (gradient * step).sum() == pytest.approx((above - below) / 2, rel=1e-3)


def test_runs_change_nothing_and_keep_presets(nlp, monkeypatch):
    def parsed():
        doc = nlp.make_doc(STORY)
        for token, start in zip(doc, nlp(STORY), strict=True):
            token.is_sent_start = start.is_sent_start
        doc[-4].head = doc[-3]
        doc[-4].dep_ = "mine"
        return nlp(doc)

    expected = annotations(parsed())
    monkeypatch.setattr(neural_parser, "RUN_WORDS", 10)
    doc = parsed()
    assert annotations(doc) == expected
    assert (doc[-4].head, doc[-4].dep_) == (doc[-3], "mine")
    assert_trees(doc)


@pytest.mark.parametrize("text", ["", "Hi", "Tom sold the boat"])
def test_probabilities_and_a_trace(nlp, text):
    parser, doc = nlp.get_pipe(NAME), nlp(text)
    assert parser.nbest(doc, 2)[0][0] == arcs(doc)
    assert [sum(own.values()) for own in parser.marginals(doc)] == pytest.approx([1] * len(doc))
    assert len(parser.trace(doc)) == max(0, 2 * len(doc) - 1)


def test_it_learns_from_jackknifed_tags_and_from_gold_ones_in_new_sentences(monkeypatch):
    monkeypatch.setattr("spacy_classic.tagging.taggers.JACKKNIFE_WORDS", 1)
    nlp, seen, inputs = (
        blank(NAME, lang="xx", model=SMALL),
        [],
        neural_parser.NeuralParserModel.inputs,
    )
    data = examples(nlp)
    nlp.initialize(lambda: data)

    def spy(model, sentences):
        seen[:] = sentences.spell(sentences.columns["TAG"])
        return inputs(model, sentences)

    monkeypatch.setattr(neural_parser.NeuralParserModel, "inputs", spy)
    nlp.update(data)
    assert 0.6 < np.mean(np.array(seen) == [t.tag_ for eg in data for t in eg.reference]) < 0.95

    def update(deps=("nsubj", "ROOT"), **annotation):
        gold = sentence(nlp, "cats purr", heads=[1, 1], deps=list(deps), **annotation)
        nlp.update([Example(nlp.make_doc(gold.text), gold)])

    update(tags=["NNS", "VBP"])
    assert seen == ["NNS", "VBP"]
    with pytest.raises(ClassicError, match="'cats purr' has none"):
        update()
    with pytest.raises(ClassicError, match="no label 'purrer'"):
        update(deps=["purrer", "ROOT"], tags=["NNS", "VBP"])


def test_a_tok2vec_learns_from_the_words_that_the_tokenizer_gets_right():
    nlp = blank(NAME, model=TOK2VEC)
    annotation = {"heads": [2, 2, 2, 2], "deps": ["obj", "nsubj", "ROOT", "advmod"]}
    golds = [sentence(nlp, f"{word} we use daily", **annotation) for word in ("e-mail", "it")]
    train(nlp, [Example(nlp.make_doc(gold.text), gold) for gold in golds * 2])
    assert arcs(nlp(golds[0].text))[3:] == [(4, "nsubj"), (4, "ROOT"), (4, "advmod")]


def test_weights_that_the_kernel_cannot_take_are_refused():
    fix_random_seed(0)
    nlp = blank(NAME, lang="xx", model=SMALL)
    nlp.initialize(lambda: examples(nlp)[:1])
    parser = nlp.get_pipe(NAME)
    scorer = parser.model.get_ref("scorer")
    scorer.set_param("b", scorer.get_param("b") * np.nan)
    with pytest.raises(ClassicError, match="diverged"):
        nlp("Hi there")
    scorer.set_param("b", scorer.get_param("b")[1:])
    with pytest.raises(ClassicError, match="damaged"):
        parser.from_bytes(parser.to_bytes())


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"hidden": 12}, "multiple of 8"),
        ({"system": "swap"}, "system is 'swap'"),
        ({"inputs": ["word[s0]", "TAG[s0]"]}, "'TAG.s0.' is not like"),
        ({"inputs": ["relation[s0.l]"]}, "must read a word"),
        ({"@architectures": "spacy_classic.BiLSTMCRF.v1"}, "must be spacy_classic.BiLSTMParser"),
    ],
)
def test_bad_settings(model, message):
    with pytest.raises(ClassicError, match=message):
        blank(NAME, model=model)
