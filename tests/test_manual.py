"""The manual's examples run, its links lead somewhere, and its lists of pages and names are whole.

The examples run in a folder with the demo samples and the configs.
"""

import gzip
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from confection import Config

from helpers import DEMO, ROOT, assert_readable, blank
from tiny_models import tiny

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The site has these too, under these names. Their examples are not run.
OUTSIDE = {
    ROOT / "spacy_classic/models/en/README.md": "model-card.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    ROOT / "CHANGELOG.md": "changelog.md",
}
TEXTS = {page: page.read_text("utf-8") for page in [*PAGES, *OUTSIDE]}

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
# Tiny models play the published ones, in folders of their names.
ENCODERS = {
    "sentence-transformers/all-MiniLM-L6-v2": {},
    "sentence-transformers/all-MiniLM-L12-v2": {"width": 384},
    "distilbert/distilbert-base-uncased": {"family": "distilbert"},
    "dslim/bert-base-NER": {"head": "tokens"},
    "google-bert/bert-base-cased": {},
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
def _samples(tmp_path, monkeypatch, request):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    shutil.copytree(DEMO, tmp_path / "assets" / "demo")
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    for name, settings in ENCODERS.items() if "transformer" in request.node.name else ():
        shutil.copytree(tiny(**settings), tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pages_with("python")
def test_python(page):
    exec("\n".join(blocks(page, "python")), names := {})
    for value in names.values():
        if type(value).__module__.startswith("spacy_classic."):
            assert_readable(value)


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
            if brief and "seq2seq.cfg" in line:
                brief += " --components.classic_seq2seq.model.epochs 1"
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


@pytest.mark.parametrize("page", TEXTS, ids=lambda page: OUTSIDE.get(page, page.name))
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", TEXTS[page]):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page_under_its_title_and_as_the_site_does():
    manual = TEXTS[ROOT / "README.md"].partition("\n## Manual\n")[2]
    outline, titles = [], {}
    for group, title, path in re.findall(r"(?m)^### (.*)|^\| \[(.*?)\]\((.*?)\)", manual):
        outline.append(group or OUTSIDE.get(ROOT / path, Path(path).name))
        if path:
            titles[ROOT / path] = f"# {title}"
    pages = TEXTS.keys() - {ROOT / "README.md"}
    assert titles == {page: TEXTS[page].splitlines()[0] for page in pages}

    nav = (ROOT / "mkdocs.yml").read_text("utf-8").partition("\nnav:\n")[2].partition("\n\n")[0]
    assert outline == re.findall(r"(?m)^ +- (\S+?):?$", nav)


def test_the_api_reference_has_every_name_that_the_examples_import():
    listed = re.findall(r"(?m)^::: (.*)", TEXTS[ROOT / "docs/api.md"])
    objects = [pkgutil.resolve_name(name) for name in listed]
    code = "\n".join(block for page in PAGES for block in blocks(page, "python"))
    imports = re.findall(r"(?m)^from (spacy_classic\S*) import (\w.*)", code)
    names = {f"{module}.{name}" for module, names in imports for name in names.split(", ")}
    assert names
    assert [name for name in sorted(names) if pkgutil.resolve_name(name) not in objects] == []
