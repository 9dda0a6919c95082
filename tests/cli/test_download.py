from helpers import asset, run
from spacy_classic.cli.download import FILES
from spacy_classic.lexical import WordNet


def download(folder, output):
    options = ["--source", folder.as_uri(), "-o", output]
    return run("spacy_classic", "download", "wordnet", *options, check=False)


def test_a_true_copy_is_saved(tmp_path):
    assert download(asset("wordnet-3.0/dict").resolve(), tmp_path / "w.zip").returncode == 0
    assert WordNet(tmp_path / "w.zip").synsets("dog")[0].name == "dog.n.01"


def test_any_other_is_not(tmp_path):
    assert b"Cannot fetch" in download(tmp_path, tmp_path / "w.zip").stderr
    for name in FILES:
        (tmp_path / name).write_text("x")
    assert b"is not WordNet 3.0" in download(tmp_path, tmp_path / "w.zip").stderr
    assert not list(tmp_path.glob("*w.zip*"))
