"""spaCy's own commands, on our configs and pipelines."""

import re
import shutil
from importlib import import_module

import pytest
import spacy
import srsly
from weasel.util import load_project_config

import spacy_classic
from helpers import DEMO, ROOT, STORY, annotations, assert_valid_conllu, run, trained


def test_the_demo_runs(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copytree(DEMO, tmp_path / "assets" / "demo")
    run("spacy", "project", "run", "demo", cwd=tmp_path)
    assert srsly.read_json(tmp_path / "training/demo/scores.json")["dep_las"] > 0.5
    assert_valid_conllu(tmp_path / "training/demo/story.conllu")
    assert (tmp_path / "training/demo/story.ptb").read_text(encoding="utf-8").count("(S (NP") > 5
    assert "Vance\tI-PER\n" in (tmp_path / "training/demo/story.iob2").read_text(encoding="utf-8")
    assert "p_ferry" in (tmp_path / "training/demo/topics.csv").read_text(encoding="utf-8")
    again = run("spacy", "project", "run", "demo", cwd=tmp_path).stdout.decode()
    assert "Skipping" in again
    assert "Running command" not in again


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--paths.train", "bad.conllu", "bad.conllu, line 1: the head 7 is out of range"),
        ("--paths.dev", "absent.conllu", "Cannot read absent.conllu"),
        ("--components.classic_crf_tagger.model.algorithm", "adam", "algorithm is 'adam'"),
    ],
)
def test_spacy_train_stops_without_a_traceback(option, value, message, tmp_path):
    (tmp_path / "bad.conllu").write_text("1\tHi\t_\tINTJ\t_\t_\t7\troot\t_\t_\n")
    options = dict.fromkeys(["--paths.train", "--paths.dev"], DEMO / "dev.conllu") | {option: value}
    arguments = [f"{name}={setting}" for name, setting in options.items()]
    config = ROOT / "configs" / "dep_parser.cfg"
    result = run("spacy", "train", config, *arguments, cwd=tmp_path, check=False)
    assert result.returncode == 1
    assert result.stderr.decode().startswith(f"Error: {message}")


def test_assemble_keeps_a_sourced_model_and_package_requires_us(tmp_path):
    nlp = trained("classic_crf_tagger")
    nlp.to_disk(tmp_path / "source")
    config = nlp.config.copy()
    config["components"]["classic_crf_tagger"] = {"source": str(tmp_path / "source")}
    config.to_disk(tmp_path / "config.cfg")
    run("spacy", "assemble", tmp_path / "config.cfg", tmp_path / "assembled")
    assert annotations(spacy.load(tmp_path / "assembled")(STORY)) == annotations(nlp(STORY))
    run("spacy", "package", tmp_path / "assembled", tmp_path, "--build", "none")
    meta = srsly.read_json(next(tmp_path.glob("xx_*/meta.json")))
    assert any(re.match("spacy.classic", requirement) for requirement in meta["requirements"])


def test_load_takes_the_keywords_of_spacy_load():
    config = {"components.classic_crf_tagger.overwrite": True, "nlp": {"batch_size": 7}}
    nlp = spacy_classic.load(
        exclude=[
            "classic_dep_parser",
            "classic_ner",
            "classic_chunker",
            "classic_pcfg_parser",
            "classic_speakers",
            "classic_coref",
        ],
        disable="classic_senter",
        config=config,
    )
    assert nlp.pipe_names == [
        "classic_crf_tagger",
        "classic_lemmatizer",
        "classic_sentiment",
        "classic_aspects",
        "classic_wsd",
    ]
    assert (nlp.get_pipe("classic_crf_tagger").overwrite, nlp.batch_size) == (True, 7)
    with pytest.raises(spacy_classic.ClassicError, match="only 'en'"):
        spacy_classic.load("tlh")


def test_the_workflows_cover_every_config():
    project = srsly.read_yaml(ROOT / "project.yml")
    names = {path.stem for path in ROOT.glob("configs/*.cfg")} - {"speakers"}  # it learns nothing
    names -= set(project["workflows"]["long"])
    assert names <= set(project["workflows"]["all"])
    assert names == set(
        re.findall(r"(?m)^\| `(\w+)`", (ROOT / "docs/results.md").read_text("utf-8"))
    )
    steps = {step for workflow in project["workflows"].values() for step in workflow}
    assert steps == {command["name"] for command in project["commands"]}


def test_the_configs_and_their_steps_are_those_of_the_recipes(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    files = import_module("write_recipes").files()
    assert {path: path.read_text("utf-8") for path in files} == files
    assert set(ROOT.glob("configs/*.cfg")) < files.keys()


def test_filling_in_the_variables_joins_no_two_lines():
    written, filled = srsly.read_yaml(ROOT / "project.yml"), load_project_config(ROOT)
    for key in ("script", "deps", "outputs"):
        sizes = ([len(step.get(key, ())) for step in p["commands"]] for p in (written, filled))
        assert next(sizes) == next(sizes)
