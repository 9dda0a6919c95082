"""A real Dask scheduler on this machine, with two workers of which one is killed midway."""

import json
import random
import socket
from contextlib import ExitStack
from subprocess import DEVNULL, PIPE, Popen

import pytest

from contract import every_pipe
from helpers import DEMO, STORY, command, invoke, wait_until
from spacy_classic import ClassicError

distributed = pytest.importorskip("distributed")


class Cluster:
    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        found = folder / "scheduler.json"
        self.scheduler = self.start(
            "dask", "scheduler", "--port=0", f"--scheduler-file={found}", *self._LOCAL
        )
        wait_until(lambda: found.exists() and found.read_text().endswith("}"))
        self.address = json.loads(found.read_text())["address"]
        options = ("--nthreads=1", "--no-nanny", f"--local-directory={folder}", *self._LOCAL)
        self.workers = {
            name: self.start("dask", "worker", self.address, f"--name={name}", *options)
            for name in ("first", "second")
        }
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False))
        self.client.wait_for_workers(2, timeout=120)

    _LOCAL = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")

    def start(self, *arguments, cwd=None, stderr=DEVNULL):
        process = Popen(command(*arguments), cwd=cwd or self._folder, stderr=stderr)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def run_and_kill_a_worker(self, *arguments, cwd, once=lambda: True):
        """One that has work in hand."""
        process = self.start(
            "spacy_classic", *arguments, "--scheduler", self.address, cwd=cwd, stderr=PIPE
        )
        names = {a: w["name"] for a, w in self.client.scheduler_info()["workers"].items()}
        busy = []

        def is_midway():
            assert process.poll() is None, process.stderr.read()
            tasks = self.client.processing().items()
            busy[:] = [names[a] for a, keys in tasks if any("run" in key for key in keys)]
            return busy and once()

        wait_until(is_midway)
        self.workers[busy[0]].kill()
        errors = process.communicate(timeout=240)[1]
        assert process.returncode == 0, errors
        assert len(self.client.nthreads()) == 1


@pytest.fixture
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("cluster"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_annotate(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # not the workers' folder
    names = [f"{i}.txt" for i in range(10)]
    for i, name in enumerate(names):
        (tmp_path / name).write_text(f"{STORY[i:]}\n\n" * 40, "utf-8")
    invoke("annotate", *names, "--output-dir", "local")
    arguments, folder = ("annotate", *names, "--output-dir", "spread"), tmp_path / "spread"
    cluster.run_and_kill_a_worker(
        *arguments, cwd=tmp_path, once=lambda: any(folder.glob("*.conllu"))
    )
    assert contents(folder) == contents(tmp_path / "local")

    (folder / "3.conllu").unlink()
    before = {path: path.stat().st_mtime_ns for path in folder.glob("*.conllu")}
    invoke(*arguments, "--scheduler", cluster.address)
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert contents(folder) == contents(tmp_path / "local")

    streamed = invoke("annotate", *names[:2], "--scheduler", cluster.address)
    assert streamed == invoke("annotate", *names[:2])

    nlp = every_pipe()
    for name in ("translation", "asking"):  # the table's columns take their place
        nlp.remove_pipe(name)
    nlp.to_disk("model")
    (tmp_path / "rows.csv").write_text(
        "text,question,target\nTom saw a boat.,Who saw it?,un bateau"
    )
    arguments = ("annotate", "rows.csv", "-m", "model", "-f", "records")
    record = invoke(*arguments, "--scheduler", cluster.address)
    assert record == invoke(*arguments)
    columns = {"answer", "answers", "keywords", "links", "perplexity", "translation"}
    assert columns < json.loads(record).keys()


def test_align(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = [
        line.split(" ||| ") for line in (DEMO / "corpus.en-fr").read_text("utf-8").splitlines()
    ]
    chosen = (zip(*random.Random(i).sample(pairs, 5), strict=True) for i in range(8000))
    lines = (f"{' '.join(source)} ||| {' '.join(target)}\n" for source, target in chosen)
    (tmp_path / "corpus").write_text("".join(lines), "utf-8")

    def arguments(folder):
        return "align", "-i", "corpus", "--output", f"{folder}/links", "--save", f"{folder}/model"

    invoke(*arguments("local"))
    cluster.run_and_kill_a_worker(*arguments("spread"), cwd=tmp_path)
    assert contents(tmp_path / "spread") == contents(tmp_path / "local")


def test_the_last_worker_and_then_the_scheduler_go(cluster, tmp_path):
    (text := tmp_path / "a.txt").write_text(f"{STORY}\n\n" * 5000, "utf-8")
    arguments = ("annotate", text, "-o", tmp_path / "out", "--scheduler", cluster.address)
    process = cluster.start("spacy_classic", *arguments, stderr=PIPE)
    wait_until(lambda: any(cluster.client.processing().values()))
    for worker in cluster.workers.values():
        worker.kill()
    assert process.stderr.readline().startswith(b"Waiting for the scheduler to have a worker.")
    cluster.scheduler.kill()
    errors = process.communicate(timeout=120)[1].decode()
    assert errors == f"Error: The Dask scheduler at {cluster.address} has gone.\n"
    assert list(tmp_path.iterdir()) == [text]


def test_an_address_where_no_scheduler_answers(monkeypatch):
    monkeypatch.setattr("spacy_classic.cli.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ClassicError, match="No Dask scheduler answers"):
            invoke("align", "-i", DEMO / "corpus.en-fr", "--scheduler", address)
