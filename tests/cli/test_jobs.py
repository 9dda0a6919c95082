"""`annotate` on several processes, and into a folder."""

import os
import subprocess
import sys
from importlib import import_module

import pytest

from helpers import DEMO, STORY, invoke, run
from spacy_classic import ClassicError
from spacy_classic.cli.jobs import Job
from spacy_classic.formats.catalogue import WRITERS

STORY_FILE = DEMO / "story.txt"


@pytest.mark.parametrize("format", WRITERS)
def test_neither_jobs_nor_chunks_change_the_output(format, tmp_path, monkeypatch):
    is_table = WRITERS[format].is_table
    files = [DEMO / "reviews.csv"] * 2 if is_table else [STORY_FILE, DEMO / "dev.ptb", STORY_FILE]

    def written(*options):
        invoke("annotate", *files, "-f", format, "-o", tmp_path / "out", *options)
        return (tmp_path / "out").read_bytes()

    whole = written()
    monkeypatch.setattr(import_module("spacy_classic.cli.pipelines"), "CHUNK_CHARACTERS", 300)
    in_chunks = written()
    assert written("--jobs", 2) == in_chunks
    assert in_chunks == whole or format == "docbin"  # each chunk lists its own strings


def test_workers_that_start_afresh_do_the_same():
    program = (
        "import multiprocessing as m, spacy_classic.cli as c; m.set_start_method('spawn'); c.main()"
    )
    line = [sys.executable, "-P", "-c", program, "annotate", STORY_FILE, "--jobs", "2"]
    assert subprocess.check_output(line).decode() == invoke("annotate", STORY_FILE)


@pytest.fixture
def texts(tmp_path):
    paths = [tmp_path / "in" / name for name in ("a/one.txt", "b/one.txt", "b/two.1")]
    for i, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(STORY[: 100 * (i + 1)], "utf-8")
    return paths


def test_a_rerun_does_only_what_is_missing_or_out_of_date(texts, tmp_path):
    names = ("a/one.conllu", "b/one.conllu", "b/two.1.conllu")
    outputs = [tmp_path / "out" / name for name in names]

    def rewritten(*options):
        for path in filter(os.path.exists, outputs):
            os.utime(path, (0, 0))
        invoke("annotate", *texts, "--output-dir", tmp_path / "out", *options)
        return [path.stat().st_mtime > 0 for path in outputs]

    assert rewritten("--jobs", 2) == [True] * 3
    assert [path.read_text("utf-8") for path in outputs] == [invoke("annotate", t) for t in texts]
    assert rewritten() == [False] * 3
    texts[0].write_text("Another text.")
    assert rewritten() == [True, False, False]
    outputs[2].unlink()
    assert rewritten() == [False, False, True]
    assert rewritten("--beam", 1) == [True] * 3


@pytest.mark.parametrize("format", ["conllu", "docbin", "csv"])
@pytest.mark.parametrize("added", [b"", b"a note"], ids=["at the same size", "longer"])
def test_a_corrected_output_is_never_replaced(format, added, texts, tmp_path):
    arguments = "annotate", *texts[:2], "--output-dir", tmp_path / "out", "-f", format
    invoke(*arguments)
    output, other = sorted(tmp_path.glob("out/*/one.*"))
    made = output.stat()
    output.write_bytes(corrected := b"X" + output.read_bytes()[1:] + added)
    os.utime(output, ns=(made.st_atime_ns, made.st_mtime_ns))
    for _ in ("with the same input", "with another"):
        other.unlink()
        with pytest.raises(ClassicError, match=rf"1 of 2 .*\n.*{output.name} has been changed"):
            invoke(*arguments)
        assert (output.read_bytes(), other.exists()) == (corrected, True)
        texts[0].write_text("Another text.")
    output.unlink()
    invoke(*arguments)
    assert output.exists()


def test_what_is_saved_during_a_run_is_not_replaced(texts, tmp_path, monkeypatch):
    arguments = "annotate", *texts, "--output-dir", tmp_path / "out"
    invoke(*arguments)
    outputs, write = sorted(tmp_path.rglob("*.conllu")), Job.write

    def write_while_somebody_edits(*arguments, **options):
        for path in outputs:
            path.write_text("corrected")
        write(*arguments, **options)

    monkeypatch.setattr(Job, "write", write_while_somebody_edits)
    with pytest.raises(ClassicError, match="3 of 3 files failed"):
        invoke(*arguments, "--beam", 1)
    assert [path.read_text() for path in outputs] == ["corrected"] * 3


def test_a_stamp_without_a_hash_of_the_output_never_lets_it_be_replaced(texts, tmp_path):
    arguments = "annotate", texts[0], "--output-dir", tmp_path / "out"
    invoke(*arguments)
    stamp = tmp_path / "out" / ".one.conllu.done"
    stamp.write_text(stamp.read_text().rpartition("\n")[0])
    with pytest.raises(ClassicError, match="may have been changed"):
        invoke(*arguments)


def test_a_bad_file_does_not_stop_the_others(texts, tmp_path):
    texts[0].write_bytes(b"caf\xe9")
    with pytest.raises(ClassicError, match=r"1 of 3 files failed.\n.*one.txt, line 1: this is not"):
        invoke("annotate", *texts, "--output-dir", tmp_path / "out")
    assert len(list(tmp_path.rglob("*.conllu"))) == 2


def test_a_file_that_something_else_made_is_not_replaced(texts, tmp_path):
    invoke("annotate", texts[0], "--output-dir", tmp_path / "out")
    (gold := texts[0].with_suffix(".conllu")).write_text("gold")
    for text, folder in [(texts[1], tmp_path / "out"), (texts[0], gold.parent)]:
        with pytest.raises(ClassicError, match=r"one.conllu is there already, and was not made"):
            invoke("annotate", text, "--output-dir", folder)
    assert gold.read_text() == "gold"


def test_a_failed_rerun_leaves_nothing_out_of_date(texts, tmp_path):
    invoke("annotate", texts[0], "--output-dir", tmp_path / "out")
    texts[0].write_bytes(b"caf\xe9")
    with pytest.raises(ClassicError, match="1 of 1 files failed"):
        invoke("annotate", texts[0], "--output-dir", tmp_path / "out")
    assert not any(tmp_path.glob("out/*.conllu"))


def test_what_comes_before_a_fault_is_written_with_any_jobs(texts):
    texts[2].write_bytes(b"caf\xe9")
    one, two = (run("spacy_classic", "annotate", *texts, "-j", n, check=False) for n in (1, 2))
    assert (one.stdout, one.stderr, 1) == (two.stdout, two.stderr, two.returncode)
    assert one.stdout.count(b"# newdoc") == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8(tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("Hello.")
    invoke("annotate", path, "--output-dir", tmp_path)
    assert "caf?.txt" in path.with_suffix(".conllu").read_text("utf-8")


def test_outputs_never_take_the_place_of_inputs_or_of_each_other(tmp_path):
    paths = [tmp_path / name for name in ("a.txt", "a", "a.conllu")]
    for path in paths:
        path.touch()
    with pytest.raises(ClassicError, match="would both be written"):
        invoke("annotate", *paths[:2], "--output-dir", tmp_path / "out")
    with pytest.raises(ClassicError, match="is also an input"):
        invoke("annotate", paths[0], paths[2], "--output-dir", tmp_path)
    (link := tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(ClassicError, match="is also an input"):
        invoke("annotate", link / "a.txt", link / "a.conllu", "--output-dir", link)
