from math import exp

import numpy as np
import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from helpers import annotations, assert_trees, blank, examples, sentence, train, trained
from spacy_classic import ClassicError
from spacy_classic.dependency import linear_parser
from spacy_classic.dependency.systems import SYSTEMS


def test_english(english):
    doc = english("Mary went to the bank.")
    assert [(token.dep_, token.head.text) for token in doc] == [
        ("nsubj", "went"),
        ("ROOT", "went"),
        ("case", "bank"),
        ("det", "bank"),
        ("obl", "went"),
        ("punct", "went"),
    ]


def test_whitespace_changes_no_arc(english):
    def arcs(text):
        return [(t.text, t.dep_, t.head.text) for t in english(text) if not t.is_space]

    assert arcs("\n We\nsaw  the\tboat.\n It sank.\n") == arcs("We saw the boat. It sank.")


def test_a_sentence_of_whitespace_keeps_its_boundaries():
    nlp, starts = blank("classic_dep_parser"), [True, True, False, True, False]
    doc = nlp(Doc(nlp.vocab, ["Go", "\n", "\t", "\n", "home"], sent_starts=starts))
    assert [token.is_sent_start for token in doc] == starts
    assert_trees(doc)


def test_a_whole_parse_stays_even_with_crossing_arcs():
    nlp, heads, deps = blank("classic_dep_parser"), [2, 3, 2, 2], ["x", "y", "ROOT", "z"]
    doc = nlp(sentence(nlp, "a b c d", heads=heads, deps=deps))
    assert [(token.head.i, token.dep_) for token in doc] == list(zip(heads, deps, strict=True))


def preset(nlp, text, arcs):
    doc = sentence(nlp, text)
    for child, head in arcs.items():
        doc[child].head = doc[head]
    for child, head in arcs.items():
        doc[child].dep_ = "ROOT" if child == head else "dep"
    return doc


@pytest.mark.parametrize(
    ("text", "arcs", "message"),
    [
        ("a b c d", {0: 0, 2: 2}, "the root '.' does not fit"),
        ("I saw \n the man", {4: 2}, "whitespace token"),
        ("I saw \n the man", {2: 2}, "whitespace token"),
    ],
)
def test_presets_that_no_tree_has_are_an_error(text, arcs, message):
    nlp = blank("classic_dep_parser")
    with pytest.raises(ClassicError, match=message):
        nlp(preset(nlp, text, arcs))


def test_a_crossing_arc_is_made_traced_and_kept_as_a_preset(english):
    doc = english("What are you looking for?")
    heads = [token.head.i for token in doc]
    assert heads[4] == 0
    assert english.get_pipe("classic_dep_parser").trace(doc)[-1][2:] == ("LOWER", ("What", "for"))
    doc[-1].dep_ = ""
    assert [token.head.i for token in english(doc)] == heads


def test_a_preset_root_does_not_cut_its_sentence():
    nlp, none = blank("classic_dep_parser"), [None] * 4
    arcs = {"heads": [*none, 4, None, 4], "deps": [*none, "ROOT", None, "obj"]}
    doc = nlp(Doc(nlp.vocab, ["Yesterday", "the", "old", "man", "saw", "a", "dog"], **arcs))
    assert [sent.root.text for sent in doc.sents] == ["saw"]


def test_a_span_whose_head_is_outside_it(english):
    doc = english("I saw the old man with a telescope.")
    ((arcs, _),) = english.get_pipe("classic_dep_parser").nbest(doc[5:8], 1, constrained=True)
    assert arcs == [(7, "case"), (7, "det"), (7, "ROOT")]


def test_a_beam_out_of_range_never_reaches_the_kernel():
    nlp = blank("classic_dep_parser")
    nlp.get_pipe("classic_dep_parser").beam = 0
    with pytest.raises(ClassicError, match="beam is 0"):
        nlp("Hi there")


def test_a_head_without_a_relation_teaches_the_head_alone(tmp_path):
    rows = "1\twe\t_\t_\t_\t_\t2\t{}\t_\t_\n2\tleft\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    (tmp_path / "t.conllu").write_text("".join(map(rows.format, ["nsubj", *"_" * 5])))
    nlp = blank("classic_dep_parser", lang="xx")
    data = examples(nlp, tmp_path / "t.conllu", gold_preproc=True)
    assert train(nlp, data)("we left")[0].dep_ == "nsubj"
    assert nlp.evaluate(data)["dep_las"] == 1
    assert data[0].reference._.conllu.count("\t2\t_\t") == 5


@pytest.fixture
def training_tags(monkeypatch):
    """The TAG column that the parser was last trained on."""
    seen, fit = [], linear_parser.fit_parser

    def spy(sentences, *args, **kwargs):
        seen[:] = sentences.spell(sentences.columns["TAG"])
        return fit(sentences, *args, **kwargs)

    monkeypatch.setattr(linear_parser, "fit_parser", spy)
    return seen


@pytest.mark.parametrize(
    "before", [["classic_crf_tagger"], ["classic_hmm_tagger"], ["tagger"], []], ids=str
)
def test_it_learns_from_jackknifed_tags(before, training_tags, monkeypatch):
    monkeypatch.setattr("spacy_classic.tagging.taggers.JACKKNIFE_WORDS", 1)
    nlp = trained(*before, "classic_dep_parser")
    gold = [token.tag_ for example in examples(nlp) for token in example.reference]
    assert 0.6 < np.mean(np.array(training_tags) == gold) < 0.95


def test_a_frozen_tagger_is_run_as_it_is(training_tags):
    nlp = blank("classic_crf_tagger", "classic_dep_parser")
    with nlp.select_pipes(disable="classic_crf_tagger"):
        nlp.initialize(lambda: examples(nlp))
    inputs = (example.predicted for example in examples(nlp, gold_preproc=True))
    assert training_tags == [token.tag_ for doc in nlp.pipe(inputs) for token in doc]


def test_trained_alone_it_keeps_a_tagger(tmp_path):
    nlp = trained("classic_dep_parser")
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("The boat left the harbour.")
    assert doc.has_annotation("TAG")
    assert annotations(doc) == annotations(nlp(doc.text))


def test_trained_after_a_tagger_it_names_the_missing_pipe():
    with pytest.raises(ClassicError, match=r"needs (TAG|POS).*classic_crf_tagger"):
        trained("classic_crf_tagger", "classic_dep_parser")("Hi", disable=["classic_crf_tagger"])


def test_it_trains_without_any_tags():
    nlp = blank("classic_dep_parser", lang="xx")
    data = examples(nlp)
    for gold in (example.reference for example in data):
        gold.from_array(["TAG", "POS"], np.zeros((len(gold), 2), np.uint64))
    nlp.initialize(lambda: data)
    assert nlp.evaluate(data)["dep_las"] > 0.8


@pytest.mark.parametrize("before", [["classic_crf_tagger"], []], ids=str)
def test_it_fits_a_handful_of_sentences(before):
    nlp = blank(*before, "classic_dep_parser")
    data = examples(nlp, gold_preproc=True)[:2]
    nlp.initialize(lambda: data)
    assert nlp.evaluate(data)["dep_las"] == 1


def test_a_relation_without_a_head_is_not_a_root():
    nlp = blank("classic_dep_parser")
    doc = nlp.make_doc("She saw the dog.")
    doc[0].dep_ = "agent"
    assert (nlp(doc)[0].dep_, doc[0].head.text, doc[1].dep_) == ("agent", "saw", "ROOT")


def test_a_few_tags_of_the_users_own_are_not_another_scheme():
    nlp = blank("classic_dep_parser")
    assert_trees(nlp(sentence(nlp, "Acme Acme Acme", tags=["BRAND"] * 3)))


def test_a_cycle_of_presets_is_an_error():
    nlp = blank("classic_dep_parser")
    doc = sentence(nlp, "a b c d", heads=[1, 0, 2, 3], deps=["x", "x", "", ""])
    with pytest.raises(ClassicError, match=r"cycle: '(a' → 'b' → 'a|b' → 'a' → 'b)'"):
        nlp(doc)


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_learns_crossing_arcs_and_partial_trees(system):
    nlp = blank("classic_dep_parser", lang="xx", model={"system": system})
    crossing = sentence(
        nlp,
        "a hearing is on it",
        heads=[1, 2, 2, 4, 1],
        deps=["det", "nsubj", "ROOT", "case", "nmod"],
    )
    partial = sentence(nlp, "we saw them", heads=[1, 1, 2], deps=["nsubj", "ROOT", ""])
    train(nlp, [Example(nlp.make_doc(gold.text), gold) for gold in (crossing, partial)])
    assert [(t.head.i, t.dep_) for t in nlp(crossing.text)] == [
        (t.head.i, t.dep_) for t in crossing
    ]
    assert nlp(partial.text)[0].dep_ == "nsubj"
    assert nlp.get_pipe("classic_dep_parser").labels == ("ROOT", "case", "det", "nmod", "nsubj")


def test_probabilities(english):
    parser = english.get_pipe("classic_dep_parser")
    doc = english("It rained. I saw the\nman with a telescope.")
    sent = list(doc.sents)[1]
    best = parser.nbest(sent, 64)
    assert best[0][1] == parser.log_prob(sent)
    written = [(t.head.i, t.dep_) for t in sent]  # by a narrower beam
    assert written in [arcs for arcs, _ in best[:2]]
    assert len({tuple(arcs) for arcs, _ in best}) == len(best) > 5
    assert {doc[arcs[-2].head].text for arcs, _ in best} >= {"saw", "man"}
    for i, marginal in enumerate(parser.marginals(sent)):
        assert sum(marginal.values()) == pytest.approx(1)
        summed = sum(exp(log_prob) for arcs, log_prob in best if arcs[i] == written[i])
        assert parser.confidence(sent[i]) == pytest.approx(summed)
    assert parser.nbest(sent, 3, constrained=True) == [(written, pytest.approx(0, abs=1e-9))]
    with pytest.raises(ClassicError, match="2 sentences"):
        parser.nbest(doc, 1)


@pytest.mark.parametrize("text", ["", "\n", "Hi"])
def test_probabilities_and_traces_of_next_to_nothing(english, text):
    parser, doc = english.get_pipe("classic_dep_parser"), english(text)
    assert parser.nbest(doc, 2) == [([(0, "ROOT")] * len(doc), 0)]
    assert len(parser.trace(doc)) == len(text.strip()) // 2


def test_a_trace(english):
    parser = english.get_pipe("classic_dep_parser")
    assert str(parser.trace(english("Mary sold it"))).splitlines() == [
        "Step    Stack | Buffer        Action      Arc",
        "   1          | Mary sold it  SHIFT",
        "   2     Mary | sold it       LEFT nsubj  sold → Mary",
        "   3          | sold it       SHIFT",
        "   4     sold | it            SHIFT",
        "   5  sold it |               RIGHT obj   sold → it",
    ]
    html = parser.trace(sentence(english, "<script> sold it"))._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html


def test_spacys_own_features(english):
    doc = english("Mary Smith's big, old dog chased the cat into New York City.")
    assert [chunk.text for chunk in english("There are bids for 20%.").noun_chunks] == [
        "bids",
        "20%",
    ]
    expected = ["Mary Smith's big, old dog", "the cat", "New York City"]
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(english.vocab)
    for copy in (doc, doc.copy(), saved, doc[:]):
        assert [chunk.text for chunk in copy.noun_chunks] == expected
    matcher = DependencyMatcher(english.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "chase"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "thing", "RIGHT_ATTRS": {"DEP": "obj"}}
    matcher.add("chase", [[verb, thing]])
    ((_, (_, cat)),) = matcher(doc)
    assert [token.text for token in doc[cat].subtree][:2] == ["the", "cat"]
    assert ">nsubj<" in displacy.render(doc)


def test_noun_chunks_of_another_scheme_are_still_spacys(english):
    annotation = {"pos": ["VERB", "ADP", "NOUN", "NOUN"], "heads": [0, 0, 3, 1]}
    doc = sentence(english, "go to town hall", deps=["ROOT", "prep", "nmod", "pobj"], **annotation)
    assert [chunk.text for chunk in doc.noun_chunks] == ["town hall"]
