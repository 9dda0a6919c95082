import pickle
from xml.etree import ElementTree

import nltk
import pytest
import spacy
from spacy.tokens import Doc, Span

import spacy_classic
from helpers import assert_constituents, blank
from spacy_classic import ClassicError
from spacy_classic.constituency import Tree, treebank_docs
from spacy_classic.constituency.steps import to_steps
from trees import random_treebank

TEXT = "(S (NP (DT The) (NN dog)) (VP (VBD saw) (NP (NP (NNS cats)))) (. .))"


@pytest.fixture
def doc():
    spacy_classic.register_extensions()
    doc = spacy.blank("en")("The dog\nsaw cats.")
    doc[:]._.tree = f"( {TEXT} )"
    return doc


def test_a_tree_on_a_doc(doc):
    tree = doc[:]._.tree
    subject, predicate, _ = tree.children
    assert (str(tree), tree.parent, predicate.parent) == (TEXT, None, tree)
    assert (predicate.label, predicate.span.text, predicate.span.label_) == ("VP", "saw cats", "VP")
    assert (tree.head, subject.head) == (doc[3], doc[1])
    assert [token.tag_ for token in doc] == ["DT", "NN", "", "VBD", "NNS", "."]
    assert [span.label_ for span in doc.spans["constituents"]] == ["S", "NP", "VP", "NP", "NP"]


def test_a_span_has_the_node_over_its_words(doc):
    assert doc[3:5]._.tree.parent == doc[:]._.tree
    assert str(doc[4:5]._.tree) == "(NP (NP (NNS cats)))"
    assert str(Span(doc, 4, 5, "NNS")._.tree) == "(NNS cats)"
    assert [doc[1:4]._.tree, doc[2:3]._.tree] == [None, None]


def test_any_tree_survives_the_doc(doc):
    for words, analysis in random_treebank(0, 200):
        tree, copy = Tree.from_steps(to_steps(words, analysis)), Doc(doc.vocab, words)
        copy[:]._.tree = tree
        assert copy[:]._.tree == tree == Tree.from_brackets(tree.pretty())
        assert list(map(str, Tree.from_nltk(tree.to_nltk()).subtrees())) == list(
            map(str, tree.subtrees())
        )


def test_spans_in_any_order_are_a_tree(doc):
    doc.spans["constituents"] = [Span(doc, 3, 5, "VP"), Span(doc, 0, 3, "NP"), Span(doc, 0, 6, "S")]
    assert str(doc[:]._.tree) == "(S (NP (DT The) (NN dog)) (VP (VBD saw) (NNS cats)) (. .))"
    doc.spans["constituents"] = list(doc.spans["constituents"])[:2]
    assert doc[:]._.tree.label == "ROOT"


def test_setting_one_sentence_leaves_the_others():
    doc = blank("classic_pcfg_parser")("It rained. We left. They stayed.")
    before = [sent._.tree for sent in doc.sents]
    _, second, _ = doc.sents
    second._.tree = nltk.Tree("A", [("We", "B"), ("left", "C"), (".", "D")])
    assert [s._.tree for s in doc.sents] == [
        before[0],
        Tree.from_brackets("(A (B We) (C left) (D .))"),
        before[2],
    ]
    assert_constituents(doc)
    with pytest.raises(ClassicError, match="The tree's words"):
        second._.tree = "(A (B We) (C went) (D .))"
    with pytest.raises(ClassicError, match="whole sentence"):
        second[:1]._.tree = "(B We)"
    second._.tree = None
    assert [sent._.tree for sent in doc.sents] == [before[0], None, before[2]]


def test_a_boundary_inside_a_tree_is_an_error(doc):
    assert doc[:]._.tree
    doc[3].is_sent_start = True
    with pytest.raises(ClassicError, match="overwrite=True"):
        _ = doc[:]._.tree
    assert_constituents(blank("classic_pcfg_parser", overwrite=True)(doc))


def test_the_view_follows_changes_to_the_group(doc):
    group = doc.spans["constituents"]
    assert doc[0:1]._.tree.label == "DT"
    group[len(group) - 1] = Span(doc, 0, 1, "NEW")
    assert doc[0:1]._.tree.label == "NEW"


def test_sentences_can_be_given_their_trees_in_turn():
    doc = blank("sentencizer")("It rained. " * 3000)
    for sent in doc.sents:
        sent._.tree = "(S (NP (PRP It)) (VBD rained) (. .))"
    assert_constituents(doc)


def test_pretty():
    assert Tree.from_brackets(TEXT).pretty().split("\n") == [
        "(S",
        "  (NP (DT The) (NN dog))",
        "  (VP",
        "    (VBD saw)",
        "    (NP",
        "      (NP (NNS cats))))",
        "  (. .))",
    ]


def test_words_stay_text():
    words = ["(", "f(x)", "New York", "<script>&amp;", "]]>", "\x00", "猫"]
    tree = Tree("<S>", [Tree("$(", [word]) for word in words])
    assert nltk.Tree.fromstring(str(tree)).leaves()[:3] == ["-LRB-", "f-LRB-x-RRB-", "New_York"]
    assert Tree.from_brackets(str(tree)).leaves()[:2] == words[:2]
    assert tree.to_nltk() == nltk.Tree.fromstring(str(tree))
    texts = ElementTree.fromstring(tree._repr_svg_()).findall("{*}text")
    assert [t.text for t in texts[::2]] == ["<S>", *words[:5], "\ufffd", "猫"]
    places = [float(t.get("x")) for t in texts[2::2]]
    assert places == sorted(places)


def test_a_deep_tree():
    text = "(A " * 3000 + "a" + ")" * 3000
    tree = Tree.from_brackets(text)
    assert (str(tree), tree.head, tree.to_svg().count("<text")) == (text, "a", 3001)
    assert pickle.loads(pickle.dumps(tree)) == tree


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"(NP (NN smile) (SYM :\)))", ["smile", ":)"]),
        (r"(NP (PUNCT \() (NN note))", ["(", "note"]),
        (r"(NP (PUNCT \() (NN a) (PUNCT \)))", ["(", "a", ")"]),
        (r"(NP (NN friend\(s\)) (SYM \\))", ["friend(s)", "\\"]),
        (r"(NP (SYM \) (NN one\))", ["\\", "one\\"]),
        (r"(NP (CD 1\/2) (SYM \\))", [r"1\/2", r"\\"]),
    ],
)
def test_a_backslash_escapes_a_bracket_or_is_a_word(text, words):
    tree = Tree.from_brackets(text)
    assert tree.leaves() == words
    assert Tree.from_brackets(text.replace(" (", "\n (")).leaves() == words
    assert Tree.from_brackets(str(tree)).leaves() == words
    docs = treebank_docs([text, "(NP (NN end))"], "t.ptb", spacy.blank("xx").vocab)
    assert [[token.text for token in doc] for doc in docs] == [words, ["end"]]


def test_an_escape_that_a_file_does_not_show_in_time_is_named():
    lines = ["(S", r"  (NP (SYM :\)))", "  (VP (VBZ works)))"]
    with pytest.raises(ClassicError, match="on line 2 is a bracket in a word, write -RRB-"):
        list(treebank_docs(lines, "t.ptb", spacy.blank("xx").vocab))
