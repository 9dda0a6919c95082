import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_classic
from helpers import ROOT, asset, chunks, entities, invoke, read_docs
from spacy_classic import ClassicError
from spacy_classic.formats.column_writer import column_text, to_cells
from spacy_classic.formats.iob import Encoding, decode, encode, split_tag

CLEAN = "Ann\tB-PER\nLee\tI-PER\nBob\tB-PER\n,\tO\n#rome\tB-LOC\n\n#\tO\n"
EXPECTED = [
    ("Ann Lee Bob , #rome ", [("Ann Lee", "PER"), ("Bob", "PER"), ("#rome", "LOC")]),
    ("# ", []),
]


def to_columns(docs, encoding):
    return "".join(column_text(to_cells(doc, encoding) for doc in docs))


@pytest.fixture
def read(tmp_path):
    def read(text, name="data.txt", **settings):
        (tmp_path / name).write_bytes(text.encode())
        return read_docs(tmp_path / name, **settings)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", " ", 1),
        CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("\n", "\t\n"),
        "\ufeff\n\n# a comment\n# text = Ann B-PER\n" + CLEAN.replace("\n\n", "\n\t\n\n# two\n"),
        CLEAN.replace("B-PER", "b-per").replace("\tO", "\to"),
        CLEAN.replace("I-PER", "I-Per"),
        CLEAN.replace("Ann\tB", "Ann\tI").replace("B-LOC", "I-LOC"),
        CLEAN.replace("I-PER", "L-PER").replace("Bob\tB", "Bob\tU").replace("B-LOC", "U-LOC"),
        CLEAN.replace("I-PER", "E-PER").replace("Bob\tB", "Bob\tS").replace("-LOC", "_LOC"),
        "Our corpus\n\nToken\tNER tag\n" + CLEAN,
        "word,label\n" + CLEAN.replace(",", '","').replace("\t", ",").replace("\n\n", "\n,\n"),
        CLEAN.replace("\t", ";"),
        "# id\n1\tAnn\tB-PER\t-\tx\n2\tLee\tI-PER\t-\tx\n3\tBob\tB-PER\t-\tx\n"
        "4\t,\tO\n5\t#rome\tB-LOC\t-\tx\n\n1\t#\tO",
    ],
)
def test_files_as_people_save_them(text, read):
    assert [(doc.text, entities(doc)) for doc in read(text)] == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "sentence_id,words,labels\n0,Ann,B-PER\n0,left,O\n1,Rome,B-LOC\n",
        "7 Ann B-PER\n7 left O\n8 Rome B-LOC\n",
        "Sentence #,Word,POS,Tag\nSentence: 1,Ann,NNP,B-PER\n,left,VBD,O\n"
        "Sentence: 2,Rome,NNP,B-LOC",
        "1-1\t0-3\tAnn\tB-PER\n1-2\t4-8\tleft\tO\n\n2-1\t9-13\tRome\tB-LOC\n",
        ",word,tag\n0,Ann,B-PER\n1,left,O\n,,\n2,Rome,B-LOC\n",
        "doc\tword\ttag\nx\tAnn\tB-PER\nx\tleft\tO\n\nx\tRome\tB-LOC\n",
        "B-PER\tAnn\nO\tleft\n\nB-LOC\tRome\n",
    ],
)
def test_the_word_need_not_come_first(text, read):
    expected = [("Ann left ", [("Ann", "PER")]), ("Rome ", [("Rome", "LOC")])]
    assert [(doc.text, entities(doc)) for doc in read(text)] == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# sent_id=1\n# comment\nAnn\tNNP\n#\t#\n", "Ann #"),
        ("# first sentence\nAnn NNP PROPN\n", "Ann"),
        ("Read VB\ntext content\nnow RB\n", "Read text now"),
        ("(\tO\nAnn\tB-PER\n)\tO\n", "( Ann )"),
    ],
)
def test_what_is_a_row(text, words, read):
    assert [doc.text.strip() for doc in read(text)] == [words]


@pytest.mark.parametrize(
    "text",
    [
        "Ann\tPER\nLee\tPER\nleft\tO\nfor\tO\nRome\tLOC\n",
        "Ann\tPER-B\nleft\t0\n",
        "Ann\tB-PER,B-ORG\nleft\tO\n",
    ],
)
def test_span_tags_of_another_kind_are_not_taken_for_parts_of_speech(text, read):
    with pytest.raises(ClassicError, match=r"line 1: .* has no known prefix"):
        read(text)


def test_documents_tags_chunks_and_entities(read):
    text = "-DOCSTART- -X- -X- O\n\nAnn NNP B-NP B-PER\nleft VBD B-VP O\n\n( ( O O\n\n"
    first, second = read(text + text.lower().replace("nnp", "NNP").replace("vbd", "VBD"))
    assert [[t.tag_ for t in sent] for sent in first.sents] == [["NNP", "VBD"], ["("]]
    assert chunks(first) == [("Ann", "NP"), ("left", "VP")]
    assert entities(second) == [("ann", "PER")]
    for encoding in Encoding:
        again = read(to_columns([first, second], encoding))
        assert [doc.to_json() for doc in again] == [first.to_json(), second.to_json()]


def test_which_column_holds_what(read):
    assert [t.pos_ for t in read("we PRON\nrun VERB\n")[0]] == ["PRON", "VERB"]
    assert [t.tag_ for t in read("we S\nrun V\nup L\n")[0]] == ["S", "V", "L"]
    assert chunks(read("we B-NP\n")[0]) == entities(read("we B-NP\n", spans="entities")[0])
    assert entities(read("B-X we\nO run\n", columns="entities, word")[0]) == [("we", "X")]
    assert entities(read("we B-X\nrun B-Y\nup B-O\n", ignore=["X"])[0]) == [("run", "Y")]
    with pytest.raises(ClassicError, match=r"Columns 2 and 3 both hold spans.*--columns"):
        read("we B-X B-Y\n")


def test_unlabelled_words_are_kept_apart_from_outside(read):
    (doc,) = read("a B-X\nb _\nc O\nd ?\n")
    assert [token.ent_iob_ for token in doc] == ["B", "", "O", ""]
    assert to_columns([doc], Encoding.iob2) == "a\tB-X\nb\t_\nc\tO\nd\t_\n\n"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("New York B-LOC", "line 3: this row has 3 columns, and the others have 2"),
        ("York", "line 3: this row has 1 column,"),
        ("York X-LOC", "line 3: 'X-LOC' has no known prefix"),
        ("#york LOC", "line 3: 'LOC' has no known prefix"),
    ],
)
def test_a_bad_row(row, message, read):
    with pytest.raises(ClassicError, match=f"data.txt, {message}"):
        read(f"We O\nsaw O\n{row}\n. O\n")


def test_prose_is_not_a_corpus(read):
    with pytest.raises(ClassicError, match="For plain text"):
        read("It was a dark night.\nNobody came.\nThe end of it all.\n")


@given(st.lists(st.sampled_from(["O", "_", "B-X", "I-X", "B-Y", "I-Y"])), st.sampled_from(Encoding))
def test_every_encoding_gives_the_segments_back(tags, encoding):
    expected = decode(list(map(split_tag, tags)))
    assert decode(list(map(split_tag, encode(len(tags), *expected, encoding)))) == expected


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ("conll-2000/test.txt", (2012, 47377, 23852)),
        ("wnut-17/wnut17train.conll", (3394, 62730, 1975)),
        ("uner-english-ewt/prerelease-2022-12-02/en_ewt-ud-train.iob2", (12543, 204579, 7005)),
    ],
)
def test_public_corpora_have_their_published_counts(path, counts):
    docs = read_docs(asset(path), ignore=["OTH"])
    n_spans = sum(len(doc.ents or doc.spans.get("chunks", ())) for doc in docs)
    assert (len(docs), sum(map(len, docs)), n_spans) == counts


def test_the_commands_read_and_write_columns(tmp_path):
    dev = ROOT / "assets" / "demo" / "dev.iob2"
    invoke("convert", dev, "-o", tmp_path / "dev.jsonl", "-f", "offsets")
    invoke("convert", tmp_path / "dev.jsonl", "-o", tmp_path / "dev.biluo")
    assert list(map(entities, read_docs(tmp_path / "dev.biluo"))) == list(
        map(entities, read_docs(dev))
    )
    output = invoke("annotate", dev, "-f", "iob2")
    assert "New\tNNP\tB-NP\tB-GPE\nYork\tNNP\tI-NP\tI-GPE\n" in output
    with pytest.raises(ClassicError, match="is also an input"):
        invoke("convert", tmp_path / "dev.biluo", "-o", tmp_path / "dev.biluo")


@pytest.mark.parametrize(
    ("rows", "tags"),
    [
        ("Ann PROPN 2 nsubj\nleft VERB 0 root\n", ["", ""]),
        ("Ann _ 0 NNP B-PER\nleft _ 4 VBD O\n", ["NNP", "VBD"]),
    ],
)
def test_heads_offsets_and_unfilled_columns_are_no_tags(rows, tags, tmp_path):
    (tmp_path / "t.conll").write_text(rows)
    assert [token.tag_ for token in read_docs(tmp_path / "t.conll")[0]] == tags


def test_what_the_whole_pipeline_writes_is_read_back_as_its_entities(tmp_path):
    doc = spacy_classic.load(exclude="classic_pcfg_parser")("Anna loves the food in Rome.")
    (tmp_path / "a.iob2").write_text(to_columns([doc], Encoding.iob2))
    assert entities(read_docs(tmp_path / "a.iob2")[0]) == [("Anna", "PERSON"), ("Rome", "GPE")]
    (tmp_path / "b.iob2").write_text("Rome NNP B-rome%1 B-NP B-LOC\n")
    with pytest.raises(ClassicError, match="Columns 3 and 5 both hold spans"):
        read_docs(tmp_path / "b.iob2")
