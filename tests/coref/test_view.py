"""What users see of clusters that are set by hand."""

import pytest
from spacy.tokens import Doc, DocBin

from helpers import blank
from spacy_classic.coref import set_mentions


@pytest.fixture(scope="module")
def nlp():
    return blank("classic_crf_tagger")


def marked(nlp, text):
    """As in "[1 Mary ] lost [1 her ] key"."""
    words, opened, found = [], [], []
    for word in text.split():
        if word[0] == "[":
            opened.append((len(words), word[1:]))
        elif word == "]":
            found.append((opened[-1][0], len(words), opened.pop()[1]))
        else:
            words.append(word)
    doc = nlp(Doc(nlp.vocab, words, [word[0] not in ".,'" for word in [*words[1:], "."]]))
    set_mentions(doc, found)
    return doc


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1 Mary ] paid [1 her ] loan . I saw [1 her ] .", "Mary paid Mary's loan. I saw Mary."),
        (
            "[1 The dog ] ate . I fed [1 it ] . [1 It ] slept .",
            "The dog ate. I fed the dog. The dog slept.",
        ),
        ("I saw [1 a dog ] . [1 Its ] tail wagged .", "I saw a dog. The dog's tail wagged."),
        (
            "[1 The boys ] lost [1 their ] ball . [1 They ] 're sad .",
            "The boys lost the boys' ball. The boys are sad.",
        ),
        (
            "[1 Ann ] met [2 [1 her ] father ] . [2 He ] left .",
            "Ann met Ann's father. Ann's father left.",
        ),
        (
            "[1 Tom 's ] car is [1 his ] . [1 He ] hurt [1 himself ] .",
            "Tom's car is Tom's. Tom hurt himself.",
        ),
        ("[1 Ann , my aunt ] , came . [1 She ] sang .", "Ann, my aunt, came. Ann sang."),
        (
            "[1 She ] said [1 I ] am [1 Ann Lee ] , so [1 Lee ] is .",
            "Ann Lee said I am Ann Lee, so Lee is.",
        ),
        (
            "[1 A man with [1 his ] dog ] ran . [2 He ] fed [2 his ] cat .",
            "A man with his dog ran. He fed his cat.",
        ),
    ],
)
def test_resolved_text(nlp, text, expected):
    assert marked(nlp, text)._.coref.resolved_text() == expected


def test_mentions_that_hold_each_other_do_not_run_on(nlp):
    doc = marked(nlp, "[1 [2 His ] wife ] met [2 [1 her ] husband ] .")
    assert len(doc._.coref.resolved_text().split()) < 12


def test_clusters_of_tokens_and_spans_also_after_a_merge(nlp):
    doc = marked(nlp, "[1 Ann Lee ] met [2 [1 her ] father ] . [2 He ] left .")
    ann, father = doc._.coref.clusters
    assert (ann.main.text, father.main.text) == ("Ann Lee", "her father")
    found = map(doc._.coref.cluster_of, (doc[3], doc[4], doc[3:5], doc[2]))
    assert list(found) == [ann, father, father, None]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert str(doc._.coref) == "Ann Lee: Ann Lee, her\nher father: her father, He"


def test_html_nests_and_keeps_text_as_text(nlp):
    doc = marked(nlp, '[1 <b>"Ann ] met [2 [1 her ] father ] . [2 He ] left [3 me ]')
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    html = saved._.coref._repr_html_()
    assert "<b>" not in html
    assert "her<sub>1</sub></mark> father<sub>2</sub></mark>" in html
    assert html.count("<mark") == html.count("</mark>") == 4
