import conlleval
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from helpers import read_docs
from spacy_classic.formats.iob import decode, split_tag
from spacy_classic.spans import set_segments
from spacy_classic.spans.scorer import KEYS, score_spans

TAGS = st.sampled_from(["O", "O", "B-X", "I-X", "B-Y", "I-Y", "E-X", "S-Y"])


def doc_of(tags, layer, vocab):
    doc = Doc(vocab, ["w"] * len(tags))
    set_segments(doc, layer, *decode(list(map(split_tag, tags))))
    return doc


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1), min_size=1), st.sampled_from([*KEYS]))
def test_scores_agree_with_conlleval(sentences, layer):
    sentences, vocab = [*sentences, [("B-X", "B-X")]], Vocab()
    lines = [line for rows in sentences for line in (*(f"w {a} {b}" for a, b in rows), "")]
    theirs = conlleval.evaluate(lines)["overall"]["chunks"]["evals"]
    pairs = ([doc_of(tags, layer, vocab) for tags in zip(*rows, strict=True)] for rows in sentences)
    ours = score_spans([Example(found, gold) for gold, found in pairs], layer=layer)
    for our, their in [("p", "prec"), ("r", "rec"), ("f", "f1")]:
        assert ours[f"{KEYS[layer]}_{our}"] == pytest.approx(theirs[their])


@pytest.mark.parametrize("layer", KEYS)
def test_unlabelled_words_are_not_scored(layer):
    vocab = Vocab()
    found, gold = (doc_of(t.split(), layer, vocab) for t in ("B-X B-X I-X B-X", "B-X _ O O"))
    scores = score_spans([Example(found, gold)], layer=layer)
    assert scores[f"{KEYS[layer]}_per_type"]["X"] == pytest.approx({"p": 0.5, "r": 1, "f": 2 / 3})


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(S (NP (NP (DT The) (ADJP (RB very) (JJ old)) (NN man)) (PP (IN of) (NP (NN war))))"
            " (VP (MD could) (RB not) (ADVP (RB easily)) (VP (VB sleep))) (. .))",
            "NP The very old man|PP of|NP war|VP could not easily sleep",
        ),
        (
            "(S (NP (NP (NNP Ann) (POS 's)) (NN dog)) (VP (VBZ wants)"
            " (S (VP (TO to) (VP (VB go) (PRT (RP out)) (ADVP (RB now)))))))",
            "NP Ann|NP 's dog|VP wants to go|PRT out|ADVP now",
        ),
        (
            "(S (NP (NP (NNS cats)) (CC and) (NP (NNS dogs))) (VP (VBP say) (SBAR (IN that)"
            " (S (NP (PRP it)) (VP (VBZ is) (ADJP (ADVP (RB so)) (JJ wet)))))))",
            "NP cats|NP dogs|VP say|SBAR that|NP it|VP is|ADJP so wet",
        ),
        (
            "(S (NP (PRP We)) (VP (VP (VBD ate) (NP (NN fish))) (CC and) (VP (VBD left))))",
            "NP We|VP ate|NP fish|VP left",
        ),
    ],
)
def test_chunks_from_a_tree(tree, expected, tmp_path):
    (tmp_path / "t.ptb").write_text(tree)
    (doc,) = read_docs(tmp_path / "t.ptb", spans="chunks")
    assert "|".join(f"{span.label_} {span}" for span in doc.spans["chunks"]) == expected
