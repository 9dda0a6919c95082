import pytest
from spacy.training import Example

from helpers import blank, sentence, train

TAGGERS = [f"classic_{name}_tagger" for name in ("hmm", "memm", "crf", "neural")]


@pytest.mark.parametrize("factory", TAGGERS[:3])
def test_english(factory):
    doc = blank(factory)("She saw\nit and it fled.")
    assert doc.has_annotation("MORPH", require_complete=True)
    assert [doc[i].morph.get("Case") for i in (0, 3, 5)] == [["Nom"], ["Acc"], ["Nom"]]
    assert "\tCase=Nom|Gender=Fem|Number=Sing|Person=3|PronType=Prs\t" in doc._.conllu
    assert not blank(factory, morphology=False)("She left.").has_annotation("MORPH")


@pytest.mark.parametrize("overwrite", [False, True])
def test_presets(overwrite):
    nlp = blank("classic_crf_tagger", overwrite=overwrite)
    doc = nlp.make_doc("the boats")
    doc[1].set_morph("Mine=Yes")
    assert str(nlp(doc)[1].morph) == ("Number=Plur" if overwrite else "Mine=Yes")


@pytest.mark.parametrize("factory", TAGGERS)
def test_an_ending_carries_over_to_a_new_word(factory):
    nlp, data = blank(factory, lang="xx"), []
    for i, stem in enumerate(["lup", "serv", "domin", "equ", "mur", "hort"]):
        (a, first), (b, second) = [("us", "Case=Nom"), ("um", "Case=Acc")][:: (-1) ** i]
        annotation = {"pos": ["NOUN", "NOUN", "VERB"], "morphs": [first, second, ""]}
        gold = sentence(nlp, f"{stem}{a} {stem}{b} amat", **annotation)
        data.append(Example(nlp.make_doc(gold.text), gold))
    nlp = blank(factory, lang="xx").from_bytes(train(nlp, data).to_bytes())
    doc = nlp(sentence(nlp, "taurum taurus amat", pos=["NOUN", "NOUN", "VERB"]))
    assert [str(token.morph) for token in doc] == ["Case=Acc", "Case=Nom", ""]
