import math
from functools import cache

import pytest
from spacy.tokens import Doc, Span
from spacy.training import Example

from helpers import assert_constituents, blank, sentence
from spacy_classic import ClassicError
from spacy_classic.constituency import Tree
from spacy_classic.constituency.analysis import Analysis, Phrase
from spacy_classic.constituency.steps import to_steps
from trees import random_treebank

NAME = "classic_history_parser"
AMBIGUOUS = "She saw the man on the boat with a book ."


@cache
def english():
    return blank(NAME)


def phrases(doc):
    return [(span.start, span.end, span.label_) for span in doc.spans["constituents"]]


def test_a_plain_sentence():
    assert str(english()("The teacher walked to the station.")[:]._.tree) == (
        "(S (NP (DT The) (NN teacher)) (VP (VBD walked) (PP (IN to) (NP (DT the) (NN station))))"
        " (. .))"
    )


def test_it_learns_chains_flat_phrases_and_trees_with_several_tops():
    templates = ["lower[b0] lower[b0.prev] lower[s0.start] relation[s0] lower[s1.start]"]
    nlp, docs = blank(NAME, lang="xx", model={"templates": templates, "l1": 0, "epochs": 12}), []
    for s, (words, analysis) in enumerate(random_treebank(1, 30, longest=7)):
        words = [f"w{chr(97 + s // 26)}{chr(97 + s % 26)}{chr(97 + i)}" for i in range(len(words))]
        docs.append(Doc(nlp.vocab, words))
        docs[-1][:]._.tree = Tree.from_steps(to_steps(words, analysis))
    nlp.initialize(lambda: [Example(nlp.make_doc(doc.text), doc) for doc in docs])
    assert [phrases(nlp(doc.text)) for doc in docs] == list(map(phrases, docs))


def test_sentences_without_a_tree_are_not_learned_from():
    nlp = blank(NAME, lang="xx", model={"templates": ["lower[s0] lower[b0]", "lower[s0.start]"]})
    doc = Doc(nlp.vocab, list("xyzabc"), sent_starts=[1, 0, 0, 1, 0, 0])
    analysis = Analysis(["T"] * 3, [Phrase(0, 3, "S"), Phrase(1, 3, "VP")])
    doc[3:]._.tree = Tree.from_steps(to_steps("abc", analysis))
    nlp.initialize(lambda: [Example(nlp.make_doc(doc.text), doc)])
    assert phrases(nlp("a b c")) == [(0, 3, "S"), (1, 3, "VP")]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("beam", [1, 8])
def test_required_phrases_are_in_the_tree_however_odd(seed, beam):
    nlp = blank(NAME, beam=beam)
    doc = sentence(nlp, AMBIGUOUS)
    (_, analysis), *_ = random_treebank(seed, 1, longest=len(doc))
    doc.spans["constituents"] = [Span(doc, *phrase) for phrase in analysis.phrases]
    assert_constituents(nlp(doc))
    assert set(analysis.phrases) <= set(phrases(doc))


def test_the_n_best_share_out_the_probability_and_give_the_marginals():
    parser, doc = english().get_pipe(NAME), english()(AMBIGUOUS)
    ranked = parser.nbest(doc, 64)
    scores = [score for _, score in ranked]
    assert len({tree for tree, _ in ranked}) == len(ranked) > 5
    assert scores == sorted(scores, reverse=True)
    assert sum(map(math.exp, scores)) == pytest.approx(1)
    assert parser.log_prob(doc) == scores[0]
    has_it = (p for tree, p in ranked if "(NP (NP (DT the) (NN man)) (PP (IN on)" in str(tree))
    marginals = parser.marginals(doc)
    longer = sum(p for (i, j, y), p in marginals.items() if (i, y) == (2, "NP") and j in (7, 10))
    assert 0 < sum(map(math.exp, has_it)) <= longer + 1e-9


def test_an_explanation_is_of_the_decision_that_made_the_phrase():
    parser, doc = english().get_pipe(NAME), english()("She walked to the station.")
    explanation = parser.explain(doc[2:5])
    assert explanation.label == "RIGHT PP"
    assert explanation.margin == pytest.approx(sum(r.weight for r in explanation.reasons))
    assert explanation.margin > 0
    assert any("lower[s1]=to" in reason.feature for reason in explanation.reasons)
    with pytest.raises(ClassicError, match="one node of 'to the'"):
        parser.explain(doc[2:4])


def test_the_trace_of_a_short_sentence():
    trace = english().get_pipe(NAME).trace(english()("She left."))
    assert [step.action for step in trace] == [
        *("SHIFT NP", "SHIFT VP", "SHIFT", "RIGHT S…", "LEFT S")
    ]
    assert (trace[2].stack, trace[2].buffer) == (["NP", "VP"], ["."])


def test_a_very_long_sentence_is_one_tree():
    doc = english()(sentence(english(), "the cat saw a dog and " * 400 + "left"))
    assert_constituents(doc)
    assert not doc[:]._.tree.in_pieces


def test_a_required_phrase_is_explained_as_it_was_made():
    doc = sentence(english(), "Put the box on the table .")
    doc.spans["constituents"] = [Span(doc, 1, 6, "NP")]
    assert english().get_pipe(NAME).explain(english()(doc)[1:6]).label == "RIGHT NP"
