"""What we keep on a Doc follows merges and splits. The contract holds every factory to it too."""

import subprocess
import sys

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

import spacy_classic
from helpers import STORY, annotations, assert_constituents, blank, sentence
from spacy_classic.coref import set_mentions
from spacy_classic.spans import Layer, get_segments, set_segments

TEXT = "Mary Smith flew to New York. She loved the great book, but her old dog hated it."
MENTIONS = ["Mary Smith", "She", "the great book", "her", "it"]


@pytest.fixture(scope="module")
def nlp():
    return spacy_classic.load()


def texts(doc, name):
    return [span.text for span in doc.spans[name]]


def saved(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab))


def merged(doc, *extents):
    with doc.retokenize() as retokenizer:
        for start, end in extents:
            retokenizer.merge(doc[start:end])
    return doc


def test_merging_entities_leaves_every_span_on_its_words(nlp):
    before, doc = nlp(TEXT), saved(spacy.pipeline.merge_entities(nlp(TEXT)))
    assert len(doc) == len(before) - 2
    for name in ("coref", "aspects", "chunks", "sentiment", "constituents"):
        assert texts(doc, name) == texts(before, name) != []
    assert doc._.coref.resolved_text() == before._.coref.resolved_text()
    assert str(doc[4].sent._.tree).startswith("(S (NP (NNP Mary_Smith)) (VP")
    assert doc._.coref.antecedents(doc[5])[0].span.text == "Mary Smith"


def test_a_merged_noun_chunk_stands_for_its_head(nlp):
    before, doc = nlp(TEXT), saved(spacy.pipeline.merge_noun_chunks(nlp(TEXT)))
    assert texts(before, "coref") == MENTIONS
    assert [span.text for span in doc._.coref.clusters[0]] == ["Mary Smith", "She"]
    assert (texts(before, "aspects")[0], texts(doc, "aspects")[0]) == ("book", "the great book")
    assert doc._.sentiment.score == before._.sentiment.score


@given(st.data())
def test_any_merges_and_splits_leave_a_whole_doc(nlp, data):
    doc = nlp(STORY[:200])
    for _ in range(3):
        sent = data.draw(st.sampled_from(list(doc.sents)))
        start = data.draw(st.integers(sent.start, sent.end - 1))
        token = doc[start]
        with doc.retokenize() as retokenizer:
            if token.is_alpha and len(token) > 1 and data.draw(st.booleans()):
                heads = [(token, 1), (token, 1) if token.head == token else token.head]
                tags = {"TAG": [token.tag_] * 2, "DEP": ["dep", token.dep_]}
                retokenizer.split(token, [token.text[0], token.text[1:]], heads, attrs=tags)
            else:
                retokenizer.merge(doc[token.left_edge.i : token.i + 1])
    assert_constituents(doc)
    assert annotations(saved(doc)) == annotations(doc)
    assert annotations(nlp.get_pipe("classic_pcfg_parser")(doc.copy()))[1] == annotations(doc)[1]


def test_a_group_that_the_user_holds_follows_and_another_is_left_to_spacy():
    doc = sentence(blank(), "Ann Lee saw her")
    set_mentions(doc, [(0, 2, "0"), (1, 2, "1"), (3, 4, "0")])
    doc.spans["mine"], group = [doc[1:2]], doc.spans["coref"]
    merged(doc, (0, 2))
    assert [(span.text, span.label_) for span in group] == [("Ann Lee", "0"), ("her", "0")]
    assert doc.spans["mine"][0].start == 1


def test_a_written_grammars_tree_keeps_its_shape():
    nlp = blank("classic_cfg_parser")
    nlp.get_pipe("classic_cfg_parser").set_grammar(
        "S -> Name V\nName -> First Last\nFirst -> 'Ann'\nLast -> 'Lee'\nV -> 'left'"
    )
    assert (
        str(merged(nlp("Ann Lee left"), (0, 2))[:]._.tree) == "(S (Name (Last Ann_Lee)) (V left))"
    )


def test_unlabelled_tokens_stay_unlabelled():
    doc = sentence(blank(), "one twothree four")
    set_segments(doc, Layer.chunks, [], unknown=[1])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["two", "three"], [doc[0], doc[0]])
    assert get_segments(doc, Layer.chunks) == ([], [1, 2])


def test_a_doc_that_was_saved_with_stale_groups_still_has_its_clusters():
    doc = sentence(blank("classic_senter"), "Ann Lee saw her dog")
    set_mentions(doc, [(0, 2, "0"), (3, 4, "0")])
    stale = doc.spans.to_bytes()
    doc = Doc(doc.vocab, ["Ann Lee", "saw", "her", "dog"])
    doc.spans.from_bytes(stale)
    assert doc._.coref.clusters == [[Span(doc, 0, 1, "0"), Span(doc, 2, 3, "0")]]


def test_the_order_of_a_group_stays():
    doc = sentence(blank("classic_senter"), "big dog ran far away")
    doc.spans["aspects"] = [doc[1:2], doc[0:1]]
    assert texts(merged(doc, (3, 5)), "aspects") == ["dog", "big"]


def test_a_program_that_never_calls_us_has_only_our_docs_followed(nlp, tmp_path):
    DocBin(docs=[nlp(TEXT)]).to_disk(tmp_path / "d.spacy")
    code = """
import spacy
nlp = spacy.blank("en")
(ours,), theirs = spacy.tokens.DocBin().from_disk("d.spacy").get_docs(nlp.vocab), nlp("My old dog")
theirs.spans["coref"] = [theirs[:1]]
for doc in (ours, theirs):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    print([span.text for span in doc.spans["coref"]])
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.splitlines() == [str(MENTIONS), "['My old']"]
