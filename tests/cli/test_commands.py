import json
import signal
import subprocess
import sys
import time
from importlib import import_module

import pytest
from spacy.tokens import Doc, DocBin
from typer.testing import CliRunner

from helpers import DEMO, STORY, assert_valid_conllu, blank, run
from spacy_classic.cli import make_app

STORY_FILE, TREEBANK = DEMO / "story.txt", DEMO / "dev.conllu"


def invoke(*arguments):
    result = CliRunner().invoke(make_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def column(conllu, i):
    return [line.split("\t")[i] for line in conllu.splitlines() if line[:1].isdigit()]


def test_annotate_files_and_standard_input(tmp_path):
    invoke("annotate", STORY_FILE, STORY_FILE, "-o", tmp_path / "out.conllu")
    assert_valid_conllu(tmp_path / "out.conllu")
    piped = run("spacy_classic", "annotate", input=STORY.encode(), cwd=tmp_path).stdout.decode()
    assert column(piped, 7) * 2 == column((tmp_path / "out.conllu").read_text("utf-8"), 7)
    assert "".join(column(piped, 1)) == "".join(STORY.split())


def test_all_formats_hold_the_same_annotation(english, tmp_path):
    lines = invoke("annotate", STORY_FILE, "--format", "jsonl").splitlines()
    invoke("annotate", STORY_FILE, "-o", tmp_path / "out.spacy")
    lemmas = column(invoke("annotate", STORY_FILE), 2)
    for docs in (
        [Doc(english.vocab).from_json(json.loads(line)) for line in lines],
        DocBin().from_disk(tmp_path / "out.spacy").get_docs(english.vocab),
    ):
        assert [token.lemma_ for doc in docs for token in doc if not token.is_space] == lemmas


def test_forgetting_words_between_chunks_changes_nothing(monkeypatch):
    expected = invoke("annotate", STORY_FILE, TREEBANK)
    module = import_module("spacy_classic.cli.pipelines")
    monkeypatch.setattr(module, "KEPT_STRINGS", 0)
    monkeypatch.setattr(module, "CHUNK_CHARACTERS", 1)
    assert invoke("annotate", STORY_FILE, TREEBANK) == expected


def test_any_pipeline_on_conllu_input(tmp_path):
    blank("sentencizer").to_disk(tmp_path)
    gold = TREEBANK.read_text("utf-8")
    afresh = invoke("annotate", TREEBANK, "--model", tmp_path)
    assert column(afresh, 1) == column(gold, 1)
    assert set(column(afresh, 3)) == {"_"}
    kept = invoke("annotate", TREEBANK, "--keep")
    assert [column(kept, i) == column(gold, i) for i in range(10)] == [i != 5 for i in range(10)]
    assert invoke("annotate", TREEBANK, "--keep", "--model", tmp_path) == gold


def test_convert_there_and_back(tmp_path):
    invoke("convert", TREEBANK, "-o", tmp_path / "dev.spacy")
    assert invoke("convert", tmp_path) == TREEBANK.read_text("utf-8")


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    path, output = tmp_path / "old.txt", tmp_path / "out.conllu"
    path.write_bytes("Fine.\n\nA café.".encode("cp1252"))
    result = run("spacy_classic", "annotate", path, "-o", output, check=False)
    assert result.returncode == 1
    assert result.stderr.decode().startswith(f"Error: {path}, line 3: this is not utf-8 text.")
    assert list(tmp_path.iterdir()) == [path]
    assert "café" in column(invoke("annotate", path, "--encoding", "cp1252"), 1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_file(tmp_path, stop):
    command = [sys.executable, "-P", "-m", "spacy_classic", "annotate", "-o", tmp_path / "out"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(STORY.encode() * 200)
        process.stdin.flush()
        while process.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.05)
        process.send_signal(stop)
        assert process.wait(60) != 0
        assert b"Traceback" not in process.stderr.read()
    assert list(tmp_path.iterdir()) == []


def test_columns_that_annotate_replaces_may_hold_anything(tmp_path):
    rows = (f"{i}\t{word}\t_\tTODO\t_\t_\t0\t_\t_\t_\n" for i, word in [(1, "We"), (2, "ran")])
    (tmp_path / "draft.conllu").write_text("".join(rows))
    assert column(invoke("annotate", tmp_path / "draft.conllu"), 6) == ["2", "0"]
