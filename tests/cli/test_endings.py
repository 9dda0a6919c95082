"""A command that is stopped, or cannot write, ends cleanly and leaves earlier output whole."""

import os
import signal
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen

import psutil
import pytest

from helpers import DEMO, STORY, command, invoke, wait_until

resource = pytest.importorskip("resource", reason="these are POSIX's signals and limits")


@pytest.fixture
def long_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "long.txt"
    path.write_text(f"{STORY}\n\n" * 5000, "utf-8")
    return path


@contextmanager
def started(*arguments, prepare=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), stdout=PIPE):
    line = command("spacy_classic", *arguments)
    with Popen(line, stdout=stdout, stderr=PIPE, preexec_fn=prepare, process_group=0) as process:
        try:
            yield process
        finally:
            process.kill()


def is_writing(folder):
    return any(path.stat().st_size for path in folder.glob(".*.part"))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run(stop, jobs, long_text, tmp_path):
    (output := tmp_path / "out").write_text("earlier")
    with started("annotate", long_text, "-o", output, "--jobs", jobs) as process:
        wait_until(lambda: is_writing(tmp_path))
        os.killpg(process.pid, stop)  # as a terminal does
        assert process.communicate(timeout=60)[1].strip() == b""
        assert process.returncode == 128 + stop
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_killed_worker_is_an_error(long_text, tmp_path):
    with started("annotate", long_text, "-o", tmp_path / "out", "--jobs", 2) as process:
        wait_until(lambda: is_writing(tmp_path))
        psutil.Process(process.pid).children(recursive=True)[-1].kill()
        assert process.communicate(timeout=60)[1].startswith(b"Error: A worker was killed")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("option", ["--output", "--output-dir"])
def test_a_rerun_removes_the_draft_of_a_killed_run_and_no_other(option, long_text, tmp_path):
    place = tmp_path / "long.conllu" if option == "--output" else tmp_path
    with started("annotate", long_text, option, place) as process:
        wait_until(lambda: is_writing(tmp_path))
        process.send_signal(signal.SIGSTOP)
        long_text.write_text("Hello.")
        invoke("annotate", long_text, option, place)
        assert is_writing(tmp_path)
    invoke("annotate", long_text, option, place)
    assert not any(tmp_path.glob(".*.part"))


def test_workers_do_not_outlive_a_killed_parent(long_text, tmp_path):
    with started("annotate", long_text, "-o", tmp_path / "out", "--jobs", 2) as process:
        wait_until(lambda: is_writing(tmp_path))
        process.kill()
        output, errors = process.communicate(timeout=60)  # they too hold these pipes open
    assert (output, b"Traceback" in errors) == (b"", False)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_closed_pipe(jobs, long_text):
    with started("annotate", long_text, "--jobs", jobs) as process:
        assert process.stdout.readline().startswith(b"# newdoc")
        process.stdout.close()
        process.wait(60)
        assert process.stderr.read() == b""


WRITERS = [
    ("annotate", DEMO / "story.txt", "--jobs", 2),
    ("convert", DEMO / "train.conllu", "-f", "docbin"),
    ("align", "-i", DEMO / "corpus.en-fr"),
]


@pytest.mark.parametrize("arguments", WRITERS, ids=lambda arguments: arguments[0])
def test_a_file_that_cannot_grow(arguments, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    (output := tmp_path / "out").write_text("earlier")
    with started(*arguments, "--output", output, prepare=limit) as process:
        errors = process.communicate(timeout=120)[1].decode()
    assert (process.returncode, errors) == (1, f"Error: Cannot write {output}: File too large.\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", WRITERS, ids=lambda arguments: arguments[0])
def test_a_full_disk_behind_standard_output(arguments):
    with Path("/dev/full").open("wb") as full, started(*arguments, stdout=full) as process:
        errors = process.communicate(timeout=120)[1].decode()
    assert errors == "Error: Cannot write standard output: No space left on device.\n"
    assert process.returncode == 1
