import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from helpers import DEMO, blank, invoke, mentions, read_docs, run
from spacy_classic import ClassicError
from spacy_classic.coref import set_mentions
from spacy_classic.formats.mention_brackets import Brackets, to_brackets

SAMPLE = DEMO / "coref.conllu"
GAP = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\n"
GAP += '1\t"Ann Lee" met Sue and her dog\ther\t22\tAnn Lee\t1\tFALSE\tSue\t14\tTRUE\n'


def clusters(docs):
    return [
        [[(s.start, s.end) for s in cluster] for cluster in doc._.coref.clusters] for doc in docs
    ]


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(1, 3), st.sampled_from("12"))))
def test_brackets_give_back_mentions_that_do_not_cross(rows):
    mentions = sorted({(i, i + n, y) for i, n, y in rows}, key=lambda m: (m[0], -m[1]))
    mentions = [
        m
        for m in mentions
        if not any(a < m[0] < b - 1 < m[1] - 1 and y == m[2] for a, b, y in mentions)
    ]
    brackets = Brackets("x")
    for i, text in enumerate(to_brackets(mentions, 9, "")):
        brackets.read(text, i, i)
    assert sorted(bracket[:3] for bracket in brackets.finish()) == sorted(mentions)


def test_conversion_there_and_back(tmp_path):
    blank("classic_coref")
    invoke("convert", SAMPLE, "-f", "conll2012", "-o", tmp_path / "t.conll")
    invoke(
        "convert",
        tmp_path / "t.conll",
        "-f",
        "corefud",
        "-o",
        tmp_path / "t.conllu",
    )
    found = [read_docs(path, coref=True) for path in (SAMPLE, *sorted(tmp_path.iterdir()))]
    assert clusters(found[0]) == clusters(found[1]) == clusters(found[2])
    assert [len(list(doc.sents)) for doc in found[1]] == [3, 4, 3, 2]


def test_annotate_links_across_paragraphs():
    text = b"Mary went home.\n\nShe slept."
    rows = run("spacy_classic", "annotate", "-f", "corefud", input=text).stdout.decode()
    assert rows.count("Entity=(e1--1)") == 2


def test_corefuds_fields_empty_nodes_and_speakers(tmp_path):
    row = "{}\t{}\t_\t_\t_\t_\t_\t_\t_\tEntity={}\n"
    rows = [
        ("1", "a", "(e1-person-1(e2[1/2]-thing-1)"),
        ("1.1", "_", "(e3-x-1)"),
        ("2", "b", "e1)"),
    ]
    (tmp_path / "t.conllu").write_text(
        "# speaker = Ann\n" + "".join(row.format(*cells) for cells in rows)
    )
    (doc,) = read_docs(tmp_path / "t.conllu", coref=True)
    assert (mentions(doc), doc.spans["speakers"][0].label_) == ([(0, 2, "e1"), (0, 1, "e2")], "Ann")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.conll", "#begin document\n0 a (1\n1 b -\n", "line 2: the mention of 1 is never closed"),
        (
            "t.conll",
            "#begin document\n0 a -\n1 b 2)\n",
            "line 3: the mention of 2 was never opened",
        ),
        (
            "t.conllu",
            "# x\n1\ta\t_\t_\t_\t_\t_\t_\t_\tEntity=(e1\n",
            "t.conllu, line 2: .*never closed",
        ),
        ("gap.tsv", GAP.replace("\t22", "\t21"), "line 2: 'her' is not at '21'"),
        ("gap.tsv", GAP.replace("TRUE", "WAHR"), "line 2: B-coref is 'WAHR'"),
    ],
)
def test_faults(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(ClassicError, match=message):
        read_docs(tmp_path / name, coref=True)


@pytest.mark.parametrize(("linked", "score"), [((5, 6), 1), ((1, 3), 0), ((2, 3), 0)])
def test_gap(linked, score, tmp_path):
    (tmp_path / "gap.tsv").write_text(GAP)
    (gold,) = read_docs(tmp_path / "gap.tsv", "en")
    set_mentions(found := gold.copy(), [(*linked, "0"), (7, 8, "0")])
    coref = blank("classic_coref").get_pipe("classic_coref")
    assert coref.score([Example(found, gold)])["coref_gap_f"] == score


def test_gap_as_pandas_saves_it(tmp_path):
    text = GAP.replace("\t22", "\t22.0").replace("FALSE", "0.0").replace("TRUE", "1.0")
    (tmp_path / "gap.tsv").write_text(text.replace("\tSue", "\tsue"))
    (doc,) = read_docs(tmp_path / "gap.tsv", "en")
    assert mentions(doc) == [(1, 3, "1"), (5, 6, "0"), (7, 8, "0")]


def test_gap_is_known_by_its_header_in_any_form(tmp_path):
    header, row = (line.split("\t")[::-1] for line in GAP.splitlines())
    quoted = (f'"{name.lower()}"' for name in header)
    (tmp_path / "t.tsv").write_text("\t".join(quoted) + "\n" + "\t".join(row))
    assert len(mentions(read_docs(tmp_path / "t.tsv", "en")[0])) == 3


@pytest.mark.parametrize(
    "rows",
    [
        "0\tAnn\t(1)\t\n1\t-\t_\t\n",
        "0\tAnn\t(1)\n1\t-\t\n",
        "d\t0\t0\tAnn\t_\t(1)\t\t\nd\t0\t1\t-\t_\t\t\t\n",
    ],
)
def test_an_empty_last_cell_of_conll2012(rows, tmp_path):
    (tmp_path / "t.conll").write_text(f"#begin document\n{rows}")
    (doc,) = read_docs(tmp_path / "t.conll")
    assert (doc.text, mentions(doc)) == ("Ann - ", [(0, 1, "1")])
