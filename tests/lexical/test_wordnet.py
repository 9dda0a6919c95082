import pickle
import zipfile

import pytest

from helpers import asset
from spacy_classic import ClassicError
from spacy_classic.lexical import WordNet, load_wordnet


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
    assert [own.name for own in dog.hypernyms] == ["canine.n.02", "domestic_animal.n.01"]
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
