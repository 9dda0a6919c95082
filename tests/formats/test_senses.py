import pytest
from spacy.training import Example

from helpers import blank, read_docs, train
from spacy_classic import ClassicError

SEMCOR = """<contextfile concordance=brown>
<context filename=x paras=yes>
<p pnum=1>
<s snum=1>
<wf cmd=done rdf=person pos=NNP lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Ann_Lee</wf>
<wf cmd=done pos=VB lemma=give_up wnsn=1;2 lexsn=2:40:01::;2:40:00::>gave_up</wf>
<wf cmd=done pos=JJ lemma=several wnsn=1 lexsn=5:00:00:some(a):00>several</wf>
<wf cmd=done pos=NN lemma=lost wnsn=0 lexsn=1:00:00::>R&D</wf>
<punc>.</punc>
</s>
</p>
</context>
</contextfile>
"""
UNIFIED = """<corpus><text id="d0"><sentence id="d0.s0"><wf lemma="the" pos="DET">The</wf>
<instance id="t0" lemma="old_age" pos="NOUN">old age</instance><wf lemma="." pos=".">.</wf>
</sentence></text></corpus>"""


def senses(doc):
    return [(span.text, span.label_, span.kb_id_) for span in doc.spans["senses"]]


def test_semcor(tmp_path):
    (tmp_path / "tagfiles").mkdir()
    (path := tmp_path / "tagfiles" / "br-x").write_text(SEMCOR)
    (doc,) = read_docs(tmp_path, "en")
    assert doc.text == "Ann Lee gave up several R&D . "
    assert senses(doc) == [
        ("gave up", "give_up%2:40:01::", "give_up%2:40:00::"),
        ("several", "several%5:00:00:some:00", ""),
    ]
    path.write_text(SEMCOR.replace("</punc>", ""))
    with pytest.raises(ClassicError, match=r"line 9: .* is not a token of SemCor"):
        read_docs(tmp_path)


def test_the_unified_sets_train_and_any_of_their_keys_is_right(tmp_path):
    (path := tmp_path / "x.data.xml").write_text(UNIFIED)
    (tmp_path / "x.gold.key.txt").write_text("t0 old_age%1:28:00:: other%1:00\n")
    (doc,) = read_docs(path, "en")
    assert [(t.lemma_, t.pos_) for t in doc] == [
        ("the", "DET"),
        ("old_age", "NOUN"),
        (".", "PUNCT"),
    ]
    nlp = blank("classic_lesk")
    train(nlp, [Example(doc.copy(), doc)])
    for key, score in (("other%1:00", 1), ("wrong%1", 0)):
        found = doc.copy()
        found.spans["senses"] = [found.char_span(4, 11, key)]
        assert nlp.get_pipe("classic_lesk").score([Example(found, doc)])["spans_senses_f"] == score
    (tmp_path / "x.gold.key.txt").write_text("")
    with pytest.raises(ClassicError, match="no key for the instance t0"):
        read_docs(path)
