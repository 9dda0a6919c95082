"""Every example in the manual runs, in a folder with the demo samples and the configs."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from confection import Config

from helpers import DEMO, ROOT, blank

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TEXTS = {page: page.read_text("utf-8") for page in PAGES}

# The samples that play the files of the examples' users.
STAND_INS = {
    "aspects.xml": ["train.xml", "dev.xml"],
    "coref.conllu": ["train/a.conllu", "dev/a.conllu", "ontonotes/a.conllu"],
    "corpus.en-fr": ["new.en-fr", "train.de-en", "dev.de-en"],
    "dev.conllu": ["test.conllu", "few.conllu"],
    "dev.iob2": ["train.iob2", "train.txt", "dev.txt", "test.txt"],
    "dev.ptb": ["dev.mrg", "test.mrg"],
    "reviews.csv": ["train.csv", "dev.csv", "new.csv"],
    "story.txt": ["text.txt", "test.de", "texts/a.txt", "my_texts/a.txt"],
    "train.jsonl": ["dev.jsonl", "export.jsonl"],
    "train.ptb": ["train.mrg", "wsj/a.mrg"],
}
# Commands that are left out, and what runs them instead.
ELSEWHERE = {
    r"pip install|pytest": ".ci/run and scripts/check_packages.sh",
    r"^dask |--scheduler": "tests/cli/test_cluster.py",
    r"^spacy project run": "tests/test_workflows.py, for the workflow that needs no corpus",
    r"benchmarks/|semcor|--gpu-id": "nothing here: they need a corpus or a GPU",
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", TEXTS[page], re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _samples(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    shutil.copytree(DEMO, tmp_path / "assets" / "demo")
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)


@pages_with("python")
def test_python(page):
    exec("\n".join(blocks(page, "python")), {})


@pages_with("sh")
def test_shell(page):
    for sample, names in STAND_INS.items():
        for name in map(Path, names):
            name.parent.mkdir(exist_ok=True)
            shutil.copy(sample, name)
    pairs = [line.split(" ||| ") for line in Path("corpus.en-fr").read_text("utf-8").splitlines()]
    for lang, side in zip(("en", "fr"), zip(*pairs, strict=True), strict=True):
        Path(f"corpus.{lang}.gz").write_bytes(gzip.compress("\n".join(side).encode()))
    Path("tags.txt").write_text("the DT\nferry NN\nhad VBD\n")
    blank("sentencizer").to_disk("my_model")

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if not any(re.search(pattern, line) for pattern in ELSEWHERE):
            brief = "--training.max_steps 1" if line.startswith("spacy train") else ""
            result = subprocess.run(
                ["bash", "-o", "pipefail", "-c", line],
                env=os.environ | {"PATH": path, "SPACY_CONFIG_OVERRIDES": brief},
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
            assert result.returncode == 0, f"{line}\n{(result.stdout + result.stderr).decode()}"


@pages_with("ini")
def test_config(page):
    """Each is a change to the tagger's config."""
    for block in blocks(page, "ini"):
        config = spacy.util.load_config("configs/neural_tagger.cfg")
        parents = "[components]\n[components.classic_neural_tagger]\n"
        changed = Config().from_str(parents + block)
        config["nlp"]["pipeline"] = list(changed["components"])
        nlp = spacy.util.load_model_from_config(config.merge(changed), auto_fill=True)
        assert nlp.pipe_names == list(changed["components"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", TEXTS[page]):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
