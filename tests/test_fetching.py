"""The workflows of project.yml get and verify their corpora on a machine that has none."""

import re
import shutil
import subprocess
from importlib import import_module
from pathlib import Path

import pytest
from weasel.util import load_project_config

from helpers import ROOT, asset

PROJECT = load_project_config(ROOT)
NAMES = ["GUM_bio_a", "GUM_news_b"]
# The model card says where these go. The teacher makes the silver, if it is not there.
_GENRES = "fiction government magazine news nonfiction qa science travel wikipedia"
WITHOUT_DOWNLOAD = [Path("assets", name) for name in ("english-silver", "few-nerd")]
WITHOUT_DOWNLOAD.append(Path("assets/squad-1.1/train-v1.1.json"))
WITHOUT_DOWNLOAD += [Path("assets/english-text", genre) for genre in _GENRES.split()]
UNUSED = ["GUM_reddit_c", "GENTLE_poetry_d"]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module


@pytest.mark.parametrize("workflow", PROJECT["workflows"])
def test_a_workflow_fetches_all_that_it_reads(workflow, script):
    commands = {command["name"]: command for command in PROJECT["commands"]}
    there = [Path("assets/demo", path.name) for path in ROOT.glob("assets/demo/*")]
    there += WITHOUT_DOWNLOAD if workflow == "bundle" else []
    for command in map(commands.get, PROJECT["workflows"][workflow]):
        for line in [*command["script"], *command.get("deps", [])]:
            if "project assets" in line:
                wanted = (a for a in PROJECT["assets"] if "--extra" in line or not a.get("extra"))
                there += [Path(each["dest"]) for each in wanted]
            elif "fetch_folders.py" in line:
                names = line.split()[2:]
                assert set(names) <= script("fetch_folders").FOLDERS.keys()
                there += [Path("assets", name) for name in names]
            elif "fetch_wikipedia.py" in line:
                there.append(script("fetch_wikipedia").FOLDER.relative_to(ROOT))
            for read in re.findall(r"assets/\S+", line):
                assert any(path.is_relative_to(read) for path in there), read
            assert set(re.findall(r"python\b.* -m (\w+)", line)) <= {"spacy", "spacy_classic"}


def write_gum(folder, names, line_end):
    folder.mkdir(parents=True)
    for name in names:
        (folder / f"{name}.ptb").write_bytes(f"(ROOT{line_end}(NN {name})){line_end}".encode())


@pytest.fixture
def const(script, tmp_path):
    """The entry of GUM's trees, with the checksum of a trimmed copy."""
    write_gum(tmp_path / "trimmed", NAMES, "\n")
    checksum = script("checksums").checksum((tmp_path / "trimmed").iterdir())
    return script("fetch_folders").FOLDERS["gum/const"]._replace(checksum=checksum)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_only_the_text_of_the_files_that_are_read_is_verified(line_end, const, script, tmp_path):
    verify, place = script("fetch_folders").verify, tmp_path / "const"
    write_gum(place, NAMES + UNUSED, line_end)
    verify(const, place)
    (place / "GUM_bio_a.ptb").write_text("(ROOT)")
    with pytest.raises(SystemExit, match="const differs from"):
        verify(const, place)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_folder_is_fetched_at_its_commit(const, script, tmp_path, monkeypatch):
    source = tmp_path / "hub" / const.repository
    (config := tmp_path / "gitconfig").write_text(
        f'[url "{(tmp_path / "hub").as_uri()}/"]\ninsteadOf = https://github.com/\n'
        "[core]\nautocrlf = true\n[user]\nname = A\nemail = a@example.org\n"
        "[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))

    def git(line):
        return subprocess.check_output(["git", *line.split()], cwd=source, text=True).strip()

    write_gum(source / "const", NAMES + UNUSED, "\n")
    for line in ("init", "add .", "commit -m first", "rm -r const", "commit -m second"):
        git(line)
    fetching = script("fetch_folders")
    monkeypatch.setattr(fetching, "ASSETS", tmp_path / "assets")
    monkeypatch.setitem(fetching.FOLDERS, "gum/const", const)
    with pytest.raises(SystemExit, match="Cannot fetch const"):
        fetching.main(["gum/const"])
    assert not any((tmp_path / "assets/gum").iterdir())
    fetching.FOLDERS["gum/const"] = const._replace(commit=git("rev-parse HEAD~"))
    fetching.main(["gum/const"])
    assert b"\r" not in (tmp_path / "assets/gum/const/GUM_bio_a.ptb").read_bytes()
    source.rename(tmp_path / "gone")
    fetching.main(["gum/const"])


def test_gum_is_trained_on_just_the_files_that_are_verified(script):
    fetching, gum = script("fetch_folders"), script("split_treebanks").gum
    for name in ("const", "dep", "coref/ontogum/conllu"):
        folder, place = fetching.FOLDERS[f"gum/{name}"], asset(f"gum/{name}")
        fetching.verify(folder, place)
        read = {path for split in ("train", "dev", "test") for path in gum(split, name)}
        assert read == set(place.glob(*folder.used))
