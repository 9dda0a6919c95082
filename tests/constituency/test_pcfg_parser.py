import math
from collections import Counter
from functools import cache
from itertools import pairwise

import pytest
from spacy.tokens import Doc, Span
from spacy.training import Example

from helpers import assert_constituents, asset, blank, examples, sentence, trained
from spacy_classic import ClassicError
from spacy_classic.constituency.analysis import Query
from spacy_classic.constituency.steps import to_analysis, to_steps
from spacy_classic.constituency.tree import Tree
from trees import random_treebank

NAME = "classic_pcfg_parser"
KINDS = ["treebank", "lexicalized", "latent"]
AMBIGUOUS = "She saw the man on the boat with a book ."


@cache
def demo(kind):
    return trained(NAME, kind=kind)


@pytest.fixture(params=[*KINDS, "bundled"])
def nlp(request):
    return blank(NAME) if request.param == "bundled" else demo(request.param)


def trained_on(treebank, **config):
    nlp, docs = blank(NAME, lang="xx", **config), []
    for words, analysis in treebank:
        docs.append(Doc(nlp.vocab, words))
        docs[-1][:]._.tree = Tree.from_steps(to_steps(words, analysis))
    nlp.initialize(lambda: [Example(nlp.make_doc(doc.text), doc) for doc in docs])
    return nlp, docs


def spans(doc):
    return [(span.start, span.end, span.label_) for span in doc.spans["constituents"]]


def test_a_plain_sentence(nlp):
    assert str(nlp("The teacher walked to the station.")[:]._.tree) == (
        "(S (NP (DT The) (NN teacher)) (VP (VBD walked) (PP (IN to) (NP (DT the) (NN station))))"
        " (. .))"
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("markov_order", [0, 2])
def test_every_training_tree_comes_back_exactly(kind, markov_order):
    model = {"markov_order": markov_order, "cycles": markov_order // 2, "grammars": 1}
    nlp, docs = trained_on(random_treebank(0, 40), kind=kind, model=model)
    for doc in docs:
        gold = to_analysis(list(doc[:]._.tree.steps()))
        ranked = nlp.get_pipe(NAME).get_model().ranked(Query([t.text for t in doc], *gold))
        assert gold in (analysis for analysis, _ in ranked)


@pytest.mark.parametrize("seed", range(4))
def test_the_treebank_grammars_queries_agree_with_all_its_trees(seed):
    nlp, _ = trained_on(random_treebank(seed, 10), kind="treebank")
    parser, doc = nlp.get_pipe(NAME), sentence(nlp, "a b new")
    ranked = parser.nbest(doc, 10**6)
    assert len({tree for tree, _ in ranked}) == len(ranked) > 1
    expected = Counter()
    for tree, score in ranked:
        for phrase in to_analysis(list(tree.steps())).phrases:
            expected[phrase] += math.exp(score - parser.log_prob(doc))
    assert sum(math.exp(score) for _, score in ranked) == pytest.approx(
        math.exp(parser.log_prob(doc))
    )
    assert parser.marginals(doc) == pytest.approx({k: min(p, 1) for k, p in expected.items()})

    doc.spans["constituents"] = [Span(doc, 1, 3, "NP")]
    having = [(t, s) for t, s in ranked if (1, 3, "NP") in to_analysis(list(t.steps())).phrases]
    assert dict(parser.nbest(doc, 10**6, constrained=True)) == pytest.approx(dict(having))


def test_the_treebank_grammar_has_relative_frequencies():
    long, short = "(S (A a) (S (A a) (A a)))", "(S (A a) (A a))"
    trees = [to_analysis(list(Tree.from_brackets(t).steps())) for t in (long, short, short)]
    treebank = [(["a"] * len(tree.tags), tree) for tree in trees]
    nlp, _ = trained_on(treebank, kind="treebank", model={"parent_annotation": False})
    two, three, four = (
        nlp.get_pipe(NAME).log_prob(sentence(nlp, " ".join("a" * n))) for n in (2, 3, 4)
    )
    word = two - math.log(3 / 4)
    assert [three - two, four - three] == pytest.approx([math.log(1 / 4) + word / 2] * 2)


def test_probabilities(nlp):
    parser, doc = nlp.get_pipe(NAME), nlp(sentence(nlp, "\n " + AMBIGUOUS))
    ranked, marginals = parser.nbest(doc, 10), parser.marginals(doc)
    assert ranked[0][0] == doc[:]._.tree
    assert len({tree for tree, _ in ranked}) == 10
    assert all(a >= b for (_, a), (_, b) in pairwise(ranked))
    assert 0.3 < sum(math.exp(score - parser.log_prob(doc)) for _, score in ranked) <= 1
    assert marginals[1, 2, "NP"] > 0.9
    assert all(0 < marginals[span] <= 1 for span in spans(doc))
    assert parser.log_prob(doc, constrained=True) < parser.log_prob(doc) < 0
    assert parser.log_prob(sentence(nlp, "the She man saw . the on a with boat book")) < (
        parser.log_prob(doc)
    )


@pytest.mark.parametrize(
    "required",
    [
        [(2, 10, "NP")],
        [(1, 4, "VP"), (4, 10, "")],
        [(3, 6, "PP")],
        [(0, 2, "CLAUSE"), (0, 11, "S"), (0, 11, "SBAR"), (8, 9, "")],
    ],
)
def test_required_brackets_are_in_the_tree(nlp, required):
    doc = nlp.make_doc(AMBIGUOUS)
    doc.spans["constituents"] = [Span(doc, *span, kb_id="mine") for span in required]
    found = spans(nlp(doc))
    assert_constituents(doc)
    for start, end, label in required:
        assert any(span[:2] == (start, end) and label in ("", span[2]) for span in found)
    assert sum(s.kb_id_ == "mine" for s in doc.spans["constituents"]) == sum(
        bool(label) for *_, label in required
    )


def test_the_shares_of_all_trees_do_not_pass_one():
    parser, words = blank(NAME).get_pipe(NAME), ["He", "waved", "."]
    ranked = parser.nbest(words, 200)
    assert len(ranked) > 10
    assert sum(math.exp(s - parser.log_prob(words)) for _, s in ranked) == pytest.approx(
        1, abs=1e-3
    )


def test_brackets_that_cross_are_an_error():
    nlp = blank(NAME)
    doc = nlp.make_doc(AMBIGUOUS)
    doc.spans["constituents"] = [doc[0:3], doc[2:4]]
    with pytest.raises(ClassicError, match="'She saw the' and 'the man' cross"):
        nlp(doc)


def test_a_required_bracket_holds_a_sentence_together():
    nlp = blank(NAME)
    doc = nlp.make_doc("We saw Wham! Live in May. It rained.")
    doc.spans["constituents"] = [Span(doc, 2, 5, "NP")]
    assert [sent.text for sent in nlp(doc).sents] == ["We saw Wham! Live in May.", "It rained."]


def test_preset_tags_steer_the_parse_and_stay():
    nlp = blank(NAME)
    for tag, phrase in (("NN", (2, 4, "NP")), ("VB", (3, 4, "VP"))):
        doc = nlp(sentence(nlp, "I saw her duck .", tags=["", "", "", tag, "NOVEL"]))
        assert phrase in spans(doc)
        assert [doc[i].tag_ for i in (0, 3, 4)] == ["PRP", tag, "NOVEL"]
    with pytest.raises(ClassicError, match="another scheme of TAG"):
        nlp(sentence(nlp, "Der Hund bellt", tags=["ART", "NOMEN", "VVFIN"]))


def test_a_long_sentence_is_parsed_in_pieces_and_says_so(nlp):
    clause = "the old man sold a boat and "
    whole, cut = (nlp(sentence(nlp, clause * n + "left")) for n in (17, 50))
    assert [doc[:]._.tree.in_pieces for doc in (whole, cut)] == [False, True]
    assert_constituents(cut)
    assert sum(span[2] == "VP" for span in spans(cut)) > 40
    assert -math.inf < nlp.get_pipe(NAME).log_prob(whole) < -300
    with pytest.raises(ClassicError, match="351 words"):
        nlp.get_pipe(NAME).marginals(cut)


@pytest.mark.parametrize("kind", KINDS)
def test_a_sentence_that_the_grammar_cannot_make_still_has_a_tree(kind):
    tree = to_analysis(list(Tree.from_brackets("(S (A a) (B b))").steps()))
    nlp, _ = trained_on([(["a", "b"], tree)], kind=kind)
    doc = sentence(nlp, "a b a b a")
    doc.spans["constituents"] = [Span(doc, 0, 4, "P")]
    assert str(nlp(doc)[:]._.tree) == "(X (P (S (A a) (B b)) (S (A a) (B b))) (A a))"
    assert doc[:]._.tree.in_pieces
    parser = nlp.get_pipe(NAME)
    assert (parser.nbest(doc, 2), parser.marginals(doc), parser.log_prob(doc)) == (
        [],
        {},
        -math.inf,
    )


def test_head_rules_are_a_setting():
    nlp = trained(NAME, kind="lexicalized", model={"head_rules": {"S": "right NP"}})
    assert nlp("The boat left.").copy()[:]._.tree.head.text == "The"
    with pytest.raises(ClassicError, match="head rule of S"):
        blank(NAME, model={"head_rules": {"S": "VP"}})
    with pytest.raises(ClassicError, match="kind is 'neural'"):
        blank(NAME, kind="neural")


def test_the_bundled_grammar_on_a_document_of_gum():
    nlp = blank(NAME)
    gold = examples(nlp, asset("gum/const/GUM_bio_byron.ptb"), gold_preproc=True)
    assert nlp.evaluate(gold)["spans_constituents_f"] > 0.78
