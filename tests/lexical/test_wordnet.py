import os
import pickle
import sys
import zipfile

import nltk
import pytest

from helpers import asset
from spacy_classic import ClassicError
from spacy_classic.lexical import WordNet, load_wordnet
from spacy_classic.lexical.wordnet_files import nltk_folders


@pytest.fixture(scope="module")
def wordnet():
    return load_wordnet(asset("wordnet-3.0"))


def test_keys_and_their_order_are_those_of_the_sense_index(wordnet):
    for line in asset("wordnet-3.0/dict/index.sense").read_text().splitlines()[::20]:
        key, _, number, _ = line.split()
        lemma, synset = key.partition("%")[0], wordnet.synset_of(key)
        assert wordnet.synsets(lemma, synset.part)[int(number) - 1] == synset


def test_a_synset(wordnet):
    dog = wordnet.synsets("Dog")[0]
    assert (dog.name, dog.examples) == ("dog.n.01", ["the dog barked all night"])
    assert dog.definition.endswith("occurs in many breeds")
    assert [synset.name for synset in dog.hypernyms] == ["canine.n.02", "domestic_animal.n.01"]
    assert dog in dog.hypernyms[0].hyponyms
    assert wordnet.synsets("good", "a")[0].related_words("good", "!") == ["bad"]
    assert wordnet.synset_of("dog%1:99:00::") is wordnet.synset_of("dog") is None
    assert pickle.loads(pickle.dumps(wordnet)).synsets("dog")[0].gloss == dog.gloss


@pytest.mark.parametrize(
    ("text", "part", "form"),
    [
        ("geese", "n", "goose"),
        ("Hot dogs", "n", "hot_dog"),
        ("gave up", "v", "give_up"),
        ("attorneys general", "n", "attorney_general"),
        ("happier", "a", "happy"),
        ("well known", "a", "well-known"),
    ],
)
def test_base_forms(wordnet, text, part, form):
    assert form in wordnet.base_forms(text, part)


def test_a_zip_with_other_line_ends(tmp_path):
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as file:
        file.writestr("wordnet/index.noun", "  1 licence\r\ncat n 1 0 1 0 00000009\r\n")
        file.writestr("wordnet/data.noun", "  1 licence\r\n00000009 05 n 01 Cat 2 000 | a pet\r\n")
    assert WordNet(tmp_path / "wordnet.zip").synset_of("cat%1:05:02::").definition == "a pet"
    with pytest.raises(ClassicError, match="is not WordNet"):
        WordNet(tmp_path)


def small_zip(path, *folders):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as file:
        for folder in folders:
            file.writestr(f"{folder}index.noun", "\ufeffcat n 1 0 1 0 00000009\n")
            file.writestr(f"{folder}data.noun", "00000009 05 n 01 cat 2 000 | a pet\n")
    return path


@pytest.mark.parametrize("folder", ["", "oewn2024/", "WordNet-3.1/dict/", "a/b/c/", "wn\\dict\\"])
def test_any_top_folder(folder, tmp_path):
    path = small_zip(tmp_path / "w.zip", folder)
    assert WordNet(path).synsets("cat", "n")[0].definition == "a pet"
    if "\\" not in folder:
        with zipfile.ZipFile(path) as file:
            file.extractall(tmp_path / "unpacked")
        assert WordNet(tmp_path / "unpacked").synsets("cat", "n")[0].definition == "a pet"


def test_two_wordnets_and_another_kind_of_archive(tmp_path):
    with pytest.raises(ClassicError, match="more than one WordNet, in wn30 and in wn31"):
        WordNet(small_zip(tmp_path / "w.zip", "wn30/", "wn31/"))
    (tmp_path / "w.tar.gz").write_bytes(b"\x1f\x8b\x08")
    with pytest.raises(ClassicError, match="Unpack"):
        WordNet(tmp_path / "w.tar.gz")


def test_the_folders_are_those_of_nltk():
    folders = [os.path.normpath(os.path.expanduser(f)) for f in nltk_folders()]  # noqa: PTH111
    assert folders == list(map(os.path.normpath, nltk.data.path))


def test_nltks_folder_on_windows(tmp_path, monkeypatch):
    path = small_zip(tmp_path / "Roaming/nltk_data/corpora/wordnet.zip", "wordnet/")
    for name in ("WNSEARCHDIR", "NLTK_DATA"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.setattr("spacy_classic.lexical.wordnet.DOWNLOADS", tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "win32")
    assert load_wordnet().path == path
