from itertools import product
from math import exp

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from helpers import DEMO, blank, chunks, entities, examples, sentence, train, trained
from spacy_classic import ClassicError
from spacy_classic.spans.bilou import Bilou


def labelled(nlp, *rows):
    """Each row is words and their BILUO tags, with - for an unlabelled word."""
    return [
        Example.from_dict(
            sentence(nlp, words), {"entities": [None if t == "-" else t for t in tags.split()]}
        )
        for words, tags in rows
    ]


def test_the_bundled_weights():
    doc = blank("classic_ner", "classic_chunker")(
        "Mary Smith of the United Nations flew to New\nYork."
    )
    assert entities(doc) == [
        ("Mary Smith", "PERSON"),
        ("the United Nations", "ORG"),
        ("New\nYork", "GPE"),
    ]
    assert [label for _, label in chunks(doc)] == ["NP", "PP", "NP", "VP", "PP", "NP"]
    assert chunks(doc)[2] == ("the United Nations", "NP")


def test_the_paths_are_exactly_the_well_formed_ones():
    scheme, counts = Bilou(["A", "B"]), []
    for n in range(1, 5):
        paths = [
            p for p in product(range(9), repeat=n) if not scheme.forbidden[[9, *p], [*p, 9]].any()
        ]
        counts.append(len({tuple(map(tuple, scheme.segments(np.array(p)))) for p in paths}))
        assert counts[-1] == len(paths)
    assert counts == [3, 11, 41, 153]  # the ways to lay segments of two types over n words


@pytest.mark.parametrize("factory", ["classic_ner", "classic_chunker"])
def test_confidences_and_marginals_are_sums_over_the_nbest(factory):
    nlp = blank(factory)
    pipe, doc = nlp.get_pipe(factory), nlp("It rained. Anna\nleft Paris")
    best, found = pipe.nbest(doc[3:], 5000), doc.ents or doc.spans["chunks"]
    assert sum(exp(log_prob) for _, log_prob in best) == pytest.approx(1, abs=1e-3)
    assert best[0][0] == [span for span in found if span.start >= 3]
    for span in {span for spans, _ in best[:5] for span in spans}:
        summed = sum(exp(log_prob) for spans, log_prob in best if span in spans)
        assert pipe.confidence(span) == pytest.approx(summed, abs=1e-3)
    outside = sum(exp(lp) for spans, lp in best if all(span.start > 3 for span in spans))
    assert pipe.marginals(doc[3:])[0]["O"] == pytest.approx(outside, abs=1e-3)
    assert pipe.confidence(Span(doc, 0, 1, "UNHEARD_OF")) == 0


@pytest.mark.parametrize("overwrite", [False, True])
def test_what_a_ruler_set(overwrite):
    nlp = blank("classic_ner", overwrite=overwrite)
    patterns = [
        {"label": "SHIP", "pattern": "Smith", "id": "s1"},
        {"label": "ORG", "pattern": "Wow! Ltd"},
    ]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    doc = nlp("Mary Smith flew to Paris with Wow! Ltd today.")
    assert (
        (("Smith", "SHIP") in entities(doc)) == (("Wow! Ltd", "ORG") in entities(doc)) != overwrite
    )
    assert ("Paris", "GPE") in entities(doc)
    assert doc[1].ent_id_ == ("" if overwrite else "s1")


def test_blocked_tokens_and_presets_with_whitespace_stay():
    nlp = blank("classic_ner")
    doc = nlp.make_doc("Paris and New\nYork and\nthen London")
    doc.set_ents(
        [Span(doc, 3, 4, "GAP"), Span(doc, 6, 8, "LOC")], blocked=[doc[:1]], default="missing"
    )
    assert entities(nlp(doc))[-2:] == [("\nthen", "LOC"), ("London", "GPE")]
    assert ("\n", "GAP") in entities(doc)
    assert doc[0].ent_type_ == ""


@pytest.mark.parametrize("overwrite", [False, True])
def test_preset_chunks(overwrite):
    nlp = blank("classic_chunker", overwrite=overwrite)
    doc = nlp.make_doc("She gave up the old boat.")
    doc.spans["chunks"] = [Span(doc, 1, 3, "IDIOM", kb_id="k")]
    assert (("gave up", "IDIOM") in chunks(nlp(doc))) != overwrite
    assert chunks(doc)[0 :: len(chunks(doc)) - 1] == [("She", "NP"), ("the old boat", "NP")]
    assert doc.spans["chunks"][1].kb_id_ == ("" if overwrite else "k")


def test_chunks_follow_merged_tokens_and_may_not_overlap():
    nlp = blank("classic_chunker")
    doc = nlp("Mary Smith sold the old boat")
    expected = chunks(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert chunks(nlp(doc)) == expected
    doc.spans["chunks"].append(Span(doc, 0, 2, "NP"))
    with pytest.raises(ClassicError, match="'Mary Smith sold' overlaps"):
        nlp(doc)


@pytest.mark.parametrize("factory", ["classic_ner", "classic_neural_ner"])
def test_an_unlabelled_word_is_not_taught_as_outside(factory):
    def found(gap):
        nlp = blank(factory, lang="xx")
        rows = [("take aspirin now", "O U-DRUG O")] * 3 + [("take aspirin now", f"O {gap} O")] * 9
        return entities(train(nlp, labelled(nlp, *rows))("take aspirin now"))

    assert (found("-"), found("O")) == ([("aspirin", "DRUG")], [])


@pytest.mark.parametrize("partly", ["B-PER _", "_ I-PER", "_ L-PER"])
def test_a_span_may_go_on_into_an_unlabelled_word(partly, tmp_path):
    rows = ["B-PER I-PER"] * 3 + [partly] * 30
    text = "".join("Anna {}\nHolt {}\nleft O\n\n".format(*row.split()) for row in rows)
    (tmp_path / "train.iob").write_text(text)
    nlp = blank("classic_ner", lang="xx")
    data = examples(nlp, tmp_path / "train.iob")
    assert entities(train(nlp, data)("Anna Holt left")) == [("Anna Holt", "PER")]
    assert nlp.evaluate(data)["ents_f"] == 1


def test_probabilities_of_a_doc_keep_to_its_sentences():
    nlp = blank("classic_ner")
    ner, doc = nlp.get_pipe("classic_ner"), nlp("I met Mary Smith\n\nJohn Brown is here.")
    first, second = (ner.nbest(part, 6) for part in (doc[:5], doc[5:]))
    products = sorted((a + b for _, a in first for _, b in second), reverse=True)
    assert [log_prob for _, log_prob in ner.nbest(doc, 6)] == pytest.approx(products[:6], abs=1e-4)
    assert ner.nbest(doc, 1)[0][0] == list(doc.ents)


def test_wrong_arguments():
    nlp = blank("classic_ner")
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "DRUG", "pattern": "aspirin"}])
    ner, doc = nlp.get_pipe("classic_ner"), nlp("Take aspirin.")
    for method, argument, message in [
        (ner.explain, doc.ents[0], "takes a Token"),
        (ner.explain, doc[1], "has no label 'DRUG'"),
        (ner.confidence, doc[:2], "a Span with a label"),
        (ner.marginals, doc[0], "A sentence is a string"),
    ]:
        with pytest.raises(ClassicError, match=message):
            method(argument)


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ("O O", "no entities at all; every word is O"),
        ("U-X U-X", "only one label, X"),
        ("U-X -", "no word that is known to be outside"),
    ],
)
@pytest.mark.parametrize("factory", ["classic_ner", "classic_neural_ner"])
def test_data_that_teaches_nothing(factory, tags, message):
    nlp = blank(factory)
    with pytest.raises(ClassicError, match=message):
        train(nlp, labelled(nlp, ("a b", tags)))


@pytest.mark.parametrize("algorithm", ["lbfgs", "perceptron"])
def test_the_other_learners(algorithm):
    nlp = trained("classic_ner", model={"algorithm": algorithm, "l2": 0.1})
    assert nlp.evaluate(examples(nlp))["ents_f"] > 0.9


def test_a_gazetteer_finds_names_that_training_never_had(tmp_path):
    (tmp_path / "drugs.csv").write_bytes(
        b'\xef\xbb\xbfAA\r\nbb-cc,\r\n\r\n"dd, ee"\r\nff gg\r\nIran'
    )
    model = {"gazetteers": {"drugs": str(tmp_path / "drugs.csv")}, "templates": ["GAZETTEER[0]"]}
    nlp = blank("classic_ner", model=model)
    rows = [
        ("x aa y", "O U-D O"),
        ("bb - cc y", "B-D I-D L-D O"),
        ("x ff gg", "O B-D L-D"),
        ("x y", "O O"),
    ]
    train(nlp, labelled(nlp, *rows * 20)).to_disk(tmp_path / "saved")
    (tmp_path / "drugs.csv").unlink()
    nlp = spacy.load(tmp_path / "saved")
    doc = nlp("I ran for DD, Ee or ff in Iran now")
    assert entities(doc) == [("DD, Ee", "D"), ("Iran", "D")]
    reasons = nlp.get_pipe("classic_ner").explain(doc[-2]).reasons
    assert any(r.feature == "GAZETTEER_drugs[0]=whole" and r.weight > 0 for r in reasons)


@pytest.mark.parametrize(
    ("text", "message"), [("\n", "has no names"), ("aspirin\nibuprofen\tDRUG", "line 2: .*columns")]
)
def test_a_bad_gazetteer(text, message, tmp_path):
    (tmp_path / "drugs").write_text(text)
    with pytest.raises(ClassicError, match=message):
        trained("classic_ner", model={"gazetteers": {"drugs": str(tmp_path / "drugs")}})


def test_entities_use_the_tags_and_chunks_of_earlier_pipes():
    nlp = blank("classic_crf_tagger", "classic_chunker", "classic_ner")
    with nlp.select_pipes(enable="classic_ner"):
        train(nlp, examples(nlp, DEMO / "train.jsonl"))
    ner = nlp.get_pipe("classic_ner")
    why = ner.explain(nlp("Anna lives in Dover.")[0], against="O")
    assert {"TAG[0]=NNP", "CHUNK[0]=B-NP"} < {reason.feature for reason in why.reasons}
    assert entities(nlp("Anna lives in Dover.")) == [("Anna", "PER"), ("Dover", "LOC")]
    with pytest.raises(ClassicError, match=r"add_pipe\('classic_chunker'"):
        nlp("Anna left.", disable=["classic_chunker"])
    with pytest.raises(ClassicError, match=r"add_pipe\('classic_crf_tagger'"):
        ner(nlp.make_doc("Anna left."))


def test_a_chunker_learns_from_words_alone(tmp_path):
    (tmp_path / "train.txt").write_text("the B-X\ncat I-X\nsat B-Y\n. O\n\n" * 9)
    nlp = blank("classic_chunker", lang="xx")
    doc = train(nlp, examples(nlp, tmp_path / "train.txt"))("the cat sat.")
    assert chunks(doc) == [("the cat", "X"), ("sat", "Y")]
    assert not doc.has_annotation("TAG")


def test_the_chunker_refuses_another_tag_scheme():
    nlp = blank("classic_chunker")
    with pytest.raises(ClassicError, match="another scheme"):
        nlp(Doc(nlp.vocab, list("abcd"), tags=["ART", "NE1", "VVFIN", "APPR"], pos=["X"] * 4))


def test_marginals_of_entities_take_no_attribute():
    nlp = blank("classic_ner")
    with pytest.raises(ClassicError, match="attribute is for taggers"):
        nlp.get_pipe("classic_ner").marginals(nlp("Anna left."), attribute="pos")
