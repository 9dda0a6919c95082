"""No command writes over what it reads."""

import subprocess
import sys
from pathlib import Path

import pytest

from helpers import blank, command, invoke
from spacy_classic import ClassicError
from spacy_classic.cli import make_app

TEXT = "a b ||| c d\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blank("sentencizer").to_disk("model")
    Path("lists").mkdir()
    for name in ("in", "code.py", "lists/positive.txt", "a.data.xml", "a.gold.key.txt"):
        Path(name).write_text(TEXT)
    Path("link").symlink_to("in")
    Path("twin").hardlink_to("in")


@pytest.mark.parametrize(
    "line",
    [
        "annotate -o in",
        "annotate - -o link",
        "convert - -o in",
        "summarize - -o in",
        "translate model -o in",
        "words - -o in",
        "lm train - -o in",
        "lexicon induce --method pmi - -o in",
        "align -i - --output in",
        "align -i - --save in",
        "align -i - --dictionary twin",
        "annotate in -o twin",
        "annotate in -m model -o model/config.cfg",
        "annotate in --code code.py -o code.py",
        "annotate in --lexicon lists -o lists/positive.txt",
        "summarize in -m model -o model/meta.json",
        "translate model in -o model/vocab/strings.json",
        "evaluate model in -o model/meta.json",
        "evaluate model in --code code.py -o code.py",
        "evaluate model a.data.xml -o a.gold.key.txt",
        "convert a.data.xml -o a.gold.key.txt",
        "align -i in --model model --output model/tokenizer",
        "lexicon induce --method vectors --knowledge in -o in",
        "lexicon induce --method wordnet --wordnet lists -o lists/positive.txt",
        "lexicon induce --method vectors -m model -o model/config.cfg",
        "lm convert model -o model/config.cfg",
        "lexicon induce --method pmi in --seeds lists -o lists/positive.txt",
    ],
)
def test_an_output_that_is_read_is_refused(line, monkeypatch):
    output = Path(line.split()[-1])
    before = output.read_bytes()
    with Path("in").open() as stdin, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stdin)
        with pytest.raises(ClassicError, match="is also an input"):
            make_app()(line.split(), standalone_mode=False)
    assert output.read_bytes() == before


@pytest.mark.parametrize("line", ["annotate in", "align -i link", "lm score model in"])
def test_standard_output_may_not_be_added_to_an_input(line):
    with Path("in").open("a") as stdout:
        arguments = command("spacy_classic", *line.split())
        result = subprocess.run(arguments, stdout=stdout, stderr=subprocess.PIPE, text=True)
    assert result.stderr == "Error: Standard output is also an input. Write to another file.\n"
    assert Path("in").read_text() == TEXT


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="needs /dev/stdout")
def test_standard_output_by_name_adds_to_its_file():
    with Path("in").open("a") as stdout:
        subprocess.check_call(
            command("spacy_classic", "config", "-o", "/dev/stdout"), stdout=stdout
        )
    assert Path("in").read_text() == TEXT + invoke("config")


def test_outputs_may_be_kept_in_the_folder_of_a_pipeline():
    Path("model/out.conllu").write_text("earlier")
    invoke("annotate", "in", "-m", "model", "-o", "model/out.conllu")
    assert "# text = a b" in Path("model/out.conllu").read_text()
