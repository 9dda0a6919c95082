import pytest
import spacy
from spacy.tokens import DocBin

from helpers import DEMO, STORY, assert_valid_conllu, read_docs
from spacy_classic import ClassicError
from spacy_classic.core.words import form
from spacy_classic.formats.conllu_writer import to_conllu

SAMPLE = """\
# newdoc id = d
# sent_id = a
# text = I can't, Bo can.
# a free comment
1	I	I	PRON	PRP	Case=Nom|Person=1	2	nsubj	2:nsubj	_
2-3	can't	_	_	_	_	_	_	_	SpaceAfter=No
2	ca	can	AUX	MD	_	0	root	0:root	_
3	n't	not	PART	RB	_	2	advmod	2:advmod	_
4	,	,	PUNCT	,	_	6	punct	6:punct	_
5	Bo	Bo	PROPN	NNP	_	6	nsubj	6.1:nsubj	Gloss=name
6	can	can	AUX	MD	_	2	conj	2:conj	SpaceAfter=No
6.1	go	go	VERB	VB	_	_	_	2:conj	_
7	.	.	PUNCT	.	_	2	punct	2:punct	_

# sent_id = b
# text = du vin 10 000 #
1-2	du	_	_	_	_	_	_	_	_
1	de	de	ADP	_	_	3	case	_	_
2	le	le	DET	_	_	_	_	_	_
3	vin	_	NOUN	_	_	0	root	_	_
4	10 000	10 000	NUM	_	Number=Plur|NumType=Card	_	nummod	_	_
5	#	#	SYM	_	_	3	dep	_	_

"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "t.conllu").write_bytes(text.encode())
        return list(read_docs(tmp_path / "t.conllu"))

    return read


def test_what_the_doc_holds(read):
    (doc,) = read(SAMPLE)
    assert [sent.text for sent in doc.sents] == ["I can't, Bo can.", "du vin 10 000 #"]
    assert (doc[0].tag_, doc[0].pos_, str(doc[0].morph)) == ("PRP", "PRON", "Case=Nom|Person=1")
    assert (doc[1].lemma_, doc[1].dep_, doc[2].head.text) == ("can", "ROOT", "ca")
    assert not doc[8].has_head()


@pytest.mark.parametrize("first", ["a", "A", "à"])
def test_a_fused_word_keeps_its_letter_case_and_its_sentence_the_comments(read, first):
    rows = [("1-2", "Al"), ("1", first), ("2", "il"), ("3", "mare")]
    text = "# sent_id = x\n# text = Al mare\n"
    text += "".join("\t".join([*row, *"_" * 8]) + "\n" for row in rows) + "\n"
    (doc,) = read(text)
    assert list(map(form, doc)) == [first, "il", "mare"]
    assert to_conllu(doc) == text


def test_a_round_trip_through_a_docbin_loses_nothing(read):
    packed = DocBin(docs=read(SAMPLE)).to_bytes()
    docs = list(DocBin().from_bytes(packed).get_docs(spacy.blank("xx").vocab))
    assert to_conllu(*docs) == SAMPLE


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.replace("\n", "\r\n"),
        "\ufeff" + SAMPLE,
        SAMPLE.rstrip("\n"),
        "\n\n" + SAMPLE.replace("\n\n", "\n\n \n\t\t\n"),
        SAMPLE.replace("\n", "\t \n"),
        SAMPLE.replace("PRON", "pron"),
    ],
    ids=["crlf", "bom", "no last line", "blank lines", "trailing space", "lower case"],
)
def test_how_it_was_saved_changes_nothing(read, saved):
    assert to_conllu(*read(saved)) == SAMPLE


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("\tnot\t", "\t", 8, "expected 10 columns separated by tabs, but found 9"),
        ("RB\t_\t2", "RB\t_\t9", 8, "the head 9 is out of range"),
        ("RB\t_\t2", "RB\t_\t-1", 8, "the head -1 is out of range"),
        ("RB\t_\t2", "RB\t_\tx", 8, "the head 'x' is not a number"),
        ("RB\t_\t2", "RB\t_\t3", 8, "cycle: 3 -> 3"),
        ("MD\t_\t2", "MD\t_\t5", 11, "cycle: 6 -> 5 -> 6"),
        ("RB\t_\t2", "RB\t_\t0", 8, "second root"),
        ("3\tn't", "4\tn't", 8, "the ID is '4', but word 3 comes next"),
        ("3\tn't", "3\t", 8, "FORM column is empty"),
        ("PART", "RB", 8, "not a universal part of speech"),
        ("Case=Nom|", "Nom|", 5, "FEATS"),
        ("2-3", "2-9", 6, "runs past the last word"),
        ("2-3", "3-4", 6, "must cover the next words"),
        ("\n\n# sent_id = b", "\n# sent_id = b", 14, "blank line missing"),
    ],
)
def test_a_fault_gives_the_file_the_line_and_the_cause(read, old, new, line, cause):
    with pytest.raises(ClassicError, match=rf"t\.conllu, line {line}: .*{cause}"):
        read(SAMPLE.replace(old, new))


def test_paragraphs_become_docs():
    path = DEMO / "train.conllu"
    docs = list(read_docs(path))
    assert len(docs) == path.read_text(encoding="utf-8").count("# newpar")


def test_after_retokenizing_kept_lines_never_point_at_other_words(read):
    (doc,) = read(SAMPLE.split("# sent_id = b")[0])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    text = to_conllu(doc)
    assert "2\tcan't\t" in text
    assert "2-3" not in text
    assert "6.1" not in text


def test_after_retokenizing_the_comments_and_other_words_fields_stay(read):
    rows = ["1\tNew", "2\tYork", "3\tsleeps"]
    (doc,) = read(
        "# sent_id = s77\n# note\n" + "".join(r + "\t_" * 7 + "\tGloss=x\n" for r in rows)
    )
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    lines = to_conllu(doc).splitlines()
    assert lines[:3] == ["# sent_id = s77", "# note", "# text = New York sleeps"]
    assert [line.split("\t")[9] for line in lines[3:5]] == ["_", "Gloss=x"]


@pytest.mark.parametrize(
    "text",
    [STORY, "\n  Odd\u00a0 spaces\there.\r\n\r\n#1 _ | cafe\u0301\u2028end\x0c.\n"],
    ids=["story", "odd"],
)
def test_what_we_write_is_valid(english, text, tmp_path):
    (tmp_path / "out.conllu").write_text(english(text)._.conllu, encoding="utf-8")
    assert_valid_conllu(tmp_path / "out.conllu")


PLUS = """\
# global.columns = ID FORM UPOS HEAD DEPREL
1	Ann	PROPN	2	nsubj
2	left	VERB	0	root
"""


@pytest.mark.parametrize("name", ["t.conllu", "t.conllup", "t.cupt", "t.conll", "t.txt"])
@pytest.mark.parametrize(
    "text",
    [
        PLUS,
        "# global.columns = deprel head form upos\nnsubj\t2\tAnn\tPROPN\nroot\t0\tleft\tVERB\n",
        "# global.columns = ID FORM LEMMA UPOS HEAD FEATS XPOS DEPREL DEPS MISC\n"
        "1\tAnn\t_\tPROPN\t2\t_\t_\tnsubj\t_\t_\n2\tleft\t_\tVERB\t0\t_\t_\troot\t_\t_\n",
    ],
    ids=["fewer", "no ids", "another order"],
)
def test_conllu_plus_names_its_columns(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    (doc,) = read_docs(tmp_path / name)
    found = [(token.text, token.pos_, token.tag_, token.head.i, token.dep_) for token in doc]
    assert found == [("Ann", "PROPN", "", 1, "nsubj"), ("left", "VERB", "", 1, "ROOT")]
    assert "global.columns" not in to_conllu(doc)


def test_a_projects_column_is_kept_in_misc(read):
    (doc,) = read("# global.columns = FORM MISC X:MWE\n#a\tSpaceAfter=No\t1|2\nb\t_\t_\n")
    assert doc.text == "#ab "
    assert "\tSpaceAfter=No|X:MWE=1\\p2\n" in to_conllu(doc)


@pytest.mark.parametrize(("third", "settings"), [("LEMMA", {}), ("HEAD", {"spans": "entities"})])
def test_conllu_plus_gives_its_span_tags(third, settings, tmp_path):
    rows = "1-2\tAnn's\t_\t_\n1\tAnn\t0\tB-PER\n2\t's\t1\tO\n"
    (tmp_path / "t.conllup").write_text(f"# global.columns = ID FORM {third} X:NE\n# a\n{rows}")
    (doc,) = read_docs(tmp_path / "t.conllup", **settings)
    found = [(token.text, token.tag_, token.ent_type_) for token in doc]
    assert found == [("Ann", "", "PER"), ("'s", "", "")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("FORM", "WORD", "line 1: global.columns must name FORM"),
        ("\troot", "", "line 3: global.columns names 5 columns, but this row has 4"),
    ],
)
def test_a_fault_of_conllu_plus(read, old, new, message):
    with pytest.raises(ClassicError, match=message):
        read(PLUS.replace(old, new))
