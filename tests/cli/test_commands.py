import json
from importlib import import_module

import pytest
from spacy.tokens import Doc, DocBin

from helpers import DEMO, ROOT, STORY, assert_valid_conllu, blank, invoke, run
from spacy_classic import ClassicError
from spacy_classic.formats.catalogue import WRITERS

STORY_FILE, TREEBANK = DEMO / "story.txt", DEMO / "dev.conllu"


def column(conllu, i):
    rows = (line.split("\t") for line in conllu.splitlines())
    return [row[i] for row in rows if row[0].isdigit()]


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


def test_pipes_can_be_left_out_and_the_beam_narrowed():
    fewer = invoke("annotate", STORY_FILE, "--exclude", "classic_lemmatizer", "--beam", 1)
    assert set(column(fewer, 2)) == {"_"}
    assert "root" in column(fewer, 7)
    with pytest.raises(ClassicError, match=r"names 'ner'.*Here it is 'classic_ner'"):
        invoke("annotate", STORY_FILE, "--exclude", "ner")
    with pytest.raises(ClassicError, match="--beam has no use"):
        invoke("annotate", STORY_FILE, "-f", "offsets", "--beam", 1)


@pytest.mark.parametrize("format", ["conllu", "offsets", "brackets", "csv"])
def test_the_pipes_that_a_format_leaves_out_would_change_nothing(format, monkeypatch):
    fewer = invoke("annotate", STORY_FILE, "-f", format)
    monkeypatch.setitem(WRITERS, format, WRITERS[format]._replace(pipes=None))
    assert invoke("annotate", STORY_FILE, "-f", format) == fewer


def test_evaluate_reads_a_file_as_training_did(tmp_path):
    data = [f"--paths.{name}={DEMO / 'reviews.csv'}" for name in ("train", "dev")]
    config = ROOT / "configs" / "textcat.cfg"
    run("spacy", "train", config, "-o", tmp_path, "--vars.label_column=topic", *data)
    scores = json.loads(invoke("evaluate", tmp_path / "model-best", DEMO / "reviews.csv"))
    meta = json.loads((tmp_path / "model-best" / "meta.json").read_text("utf-8"))
    assert scores["cats_macro_f"] == pytest.approx(meta["performance"]["cats_macro_f"])
    assert scores["cats_macro_f"] > 0.5


def test_evaluate_keeps_its_gold_and_needs_some(tmp_path):
    (gold := tmp_path / "dev.conllu").write_bytes(TREEBANK.read_bytes())
    with pytest.raises(ClassicError, match="is also an input"):
        invoke("evaluate", "en", tmp_path, "-o", gold)
    assert json.loads(invoke("evaluate", "en", tmp_path))["dep_las"] > 0.7
    blank("classic_ner").to_disk(tmp_path / "ner")
    with pytest.raises(ClassicError, match="has none of the annotation"):
        invoke("evaluate", tmp_path / "ner", gold)


def test_gold_coreference_is_kept_and_drawn():
    gold = DEMO / "coref.conllu"
    kept, converted = (
        invoke(*command, gold, "-f", "corefud") for command in (["annotate", "--keep"], ["convert"])
    )
    assert [column(kept, 9), column(kept, 1)] == [column(converted, 9), column(converted, 1)]
    assert ">Coreference</h2>" in invoke("convert", gold, "-f", "html")
    assert ">Coreference</h2>" not in invoke("convert", TREEBANK, "-f", "html")


def test_config_prints_each_training_config():
    names = invoke("config").split()
    assert names == sorted(path.stem for path in ROOT.glob("configs/*.cfg"))
    assert invoke("config", "classic_ner") == (ROOT / "configs" / "ner.cfg").read_text("utf-8")
    with pytest.raises(ClassicError, match="no config 'tagger', only aligner, "):
        invoke("config", "tagger")


def test_columns_that_annotate_replaces_may_hold_anything(tmp_path):
    rows = (f"{i}\t{word}\t_\tTODO\t_\t_\t0\t_\t_\t_\n" for i, word in [(1, "We"), (2, "ran")])
    (tmp_path / "draft.conllu").write_text("".join(rows))
    assert column(invoke("annotate", tmp_path / "draft.conllu"), 6) == ["2", "0"]
