import gzip

import pytest
from typer.testing import CliRunner

from helpers import DEMO, blank, run, trained
from spacy_classic import ClassicError
from spacy_classic.cli import make_app

CORPUS = (DEMO / "corpus.en-fr").read_text()


@pytest.fixture
def align(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*options, text=CORPUS, name="in"):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        arguments = ["align", "-i", name, *options]
        result = CliRunner().invoke(make_app(), arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout.split("\n")[:-1]

    return command


def test_every_form_of_input_gives_the_same_links(align, tmp_path):
    expected = align()
    assert expected[5] == "0-0 1-2 2-1"
    sources, targets = zip(*(line.split(" ||| ") for line in CORPUS.splitlines()), strict=True)
    (tmp_path / "fr").write_text("\n".join(targets))
    assert align("--target", "fr", text="\n".join(sources) + "\n", name="en.gz") == expected
    for text in (
        CORPUS.replace(" ||| ", "\t").replace("\n", "\t\n"),
        "\ufeff" + CORPUS.replace("\n", "\r\n"),
        CORPUS.replace(" ", " \t "),
    ):
        assert align(text=text) == expected


def test_line_numbers_and_positions_are_those_of_other_tools(align):
    odd = "a\u00a0b\u2028c\x0c\r\x85 \ufeff boat ||| a\u00a0b\u2028c\x0c\r\x85 \ufeff bateau\n"
    lines = align("-s", text=f"\n{odd}boat |||\n ||| bateau\n \t\n{CORPUS}|||")
    assert [bool(line) for line in lines] == [False, True, *[False] * 3, *[True] * 24, False]
    assert lines[1].startswith("0-0 1-1 2-2 ||| -")
    assert (align(text=""), align("-dov", text="\n\n")) == ([], ["", ""])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a ||| b\na|||b\n", "in, line 2: there is no separator"),
        ("\na ||| b ||| c\n", "in, line 2: there are 2 separators"),
        ("a ||| ||| c\n", "in, line 1: there are 2 separators"),
        ("a\tb\na b\n", r"in, line 2: there is no separator \(tab\)"),
        ("a\tb\tc\n", "in, line 1: there are 2 separators"),
    ],
)
def test_a_bad_line_is_named(align, text, message):
    with pytest.raises(ClassicError, match=message):
        align(text=text)


def test_files_of_different_lengths_and_broken_gzip(align, tmp_path):
    (tmp_path / "fr").write_text("x\n")
    with pytest.raises(ClassicError, match="in, line 2: fr has only 1 line"):
        align("--target", "fr", text="a\nb\n")
    (tmp_path / "fr.gz").write_bytes(gzip.compress(b"x\n" * 100)[:-12])
    with pytest.raises(ClassicError, match="not a whole gzip file"):
        align("--target", "fr.gz", text="a\n" * 100)


def test_fast_aligns_flags_give_one_direction(align):
    text = CORPUS + "boat boat boat ||| bateau\nboat ||| bateau bateau bateau\n"
    forward, reverse = align("-d", "-o", "-v", "-I", "8", text=text), align("-dovr", text=text)
    assert [len(line.split()) for line in forward[-2:] + reverse[-2:]] == [1, 3, 3, 1]
    assert align("-dov", "--symmetrize", "union", text=text)[-2:] == ["0-0 1-0 2-0", "0-0 0-1 0-2"]
    assert align("-dov", "--symmetrize", "reverse", text=text) == reverse


@pytest.mark.parametrize("options", [[], ["-dr"], ["-dov", "--symmetrize", "grow-diag-final-and"]])
def test_a_saved_model_gives_the_same_links(align, options, tmp_path):
    links = align(*options, "-s", "--pair-scores", "--save", "model", "--dictionary", "words")
    assert align("--model", "model", "-s", "--pair-scores") == links
    assert "boat\tbateau\t" in (tmp_path / "words").read_text()
    nlp = blank("classic_aligner")
    nlp.get_pipe("classic_aligner").load(tmp_path / "model")
    doc = nlp.make_doc("the wug is red")
    doc._.target = "le blick est rouge"
    assert nlp(doc)._.links == [(k, k) for k in range(4)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set colour=red", "no setting 'colour'"),
        ("--set iterations=many", "iterations cannot be 'many'"),
        ("--set models=model1,model4", "must list some of"),
        ("--symmetrize gdfa", "must be one of posterior"),
        ("--output in", "in is named twice"),
        ("--save x --dictionary x", "x is named twice"),
        ("--dictionary in/words", "Cannot write in/words"),
        ("--model in", "Cannot load in"),
        ("--model in -r", "trained already"),
    ],
)
def test_bad_options(align, options, message):
    with pytest.raises(ClassicError, match=message):
        align(*options.split())


def test_a_pipeline_is_a_model_with_its_own_symmetrisation(align, tmp_path):
    nlp = trained("classic_aligner", symmetrize="union")
    nlp.rename_pipe("classic_aligner", "mine")
    nlp.to_disk(tmp_path / "pipeline")
    align("--model", "pipeline", "--output", "links.gz")
    lines = gzip.decompress((tmp_path / "links.gz").read_bytes()).decode().splitlines()
    assert lines == align("--symmetrize", "union") != align()


def test_junk_that_was_trained_on_scores_lowest(align):
    lines = align("--pair-scores", text=CORPUS + "xqzzy wvkoo ||| грм длк\n")
    *real, junk = (line.split(" ||| ")[1] for line in lines)
    assert junk < min(real)


def test_a_lopsided_pair_keeps_all_its_words(align):
    text = CORPUS + "boat ||| bateau " + "le " * 1200
    assert len(align("-d", "--set", "null=0", text=text)[-1].split()) == 1201


def test_long_pairs_are_counted_on_standard_error():
    text = CORPUS + " ||| ".join([" ".join(f"w{k}" for k in range(800))] * 2)
    result = run("spacy_classic", "align", "-i", "-", input=text.encode())
    assert result.stdout.splitlines()[-1].endswith(b" 798-798 799-799")
    assert result.stderr.endswith(b"aligned in pieces: 1\n")
