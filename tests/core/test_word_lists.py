"""Headers and further columns in tag dictionaries, gazetteers and glossaries."""

import gzip

import pytest

from spacy_classic import ClassicError
from spacy_classic.spans.gazetteer_file import read_gazetteer
from spacy_classic.tagging.dictionary import read_dictionary
from spacy_classic.tagging.tagset import Tag
from spacy_classic.wsd.sources import from_glossary


@pytest.mark.parametrize(
    "text",
    [
        "word,tag,count\ncan,MD,12\ncan,NN,3\n",
        ",word,tags\n0,can,MD NN\n",
        "Form\tLemma\tXPOS\ncan\tcan\tMD\ncan\tcan\tNN\n",
        "tag;word\nMD;can\nNN;can\n",
        "word,tag 1,tag 2\ncan,MD,NN\n",
        "word tags\ncan MD NN\n",
        "can, MD, NN\n",
    ],
)
def test_only_the_tags_of_a_dictionary_are_tags(text, tmp_path):
    (tmp_path / "tags").write_text(text)
    assert read_dictionary(tmp_path / "tags", "utf-8") == {"can": [Tag("MD", ""), Tag("NN", "")]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("can MD 12\n", "line 1: '12' is not like the other tags"),
        ("cans\tNNS\tcan\n", "line 1: 'can' is not like"),
        ("My tags\ncan VERB\n", "line 1: 'tags' is not like"),
        ("0,can,MD\n1,fish,NN\n", "numbers the rows"),
        ("word,upos,xpos\ncan,AUX,MD\n", "line 1: more than one column"),
        ("word,tag\n,NN\n", "line 2: the tag 'NN' has no word"),
    ],
)
def test_an_unclear_dictionary_is_refused(text, message, tmp_path):
    (tmp_path / "tags").write_text(text)
    with pytest.raises(ClassicError, match=message):
        read_dictionary(tmp_path / "tags", "utf-8")


def test_a_gazetteer_in_a_table(tmp_path):
    (tmp_path / "a.csv").write_text("Name\nCork\n")
    assert read_gazetteer(tmp_path / "a.csv", "utf-8", "en") == ["cork"]
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"Cork,12\n"))
    with pytest.raises(ClassicError, match="several columns"):
        read_gazetteer(tmp_path / "a.csv.gz", "utf-8", "en")


def test_the_counts_of_a_glossary_are_whole(tmp_path):
    def state(count):
        (tmp_path / "g.csv").write_text(f"term;sense;definition;count\nport;wine;a drink;{count}\n")
        return repr(from_glossary(tmp_path / "g.csv", "en", "utf-8", ()))

    assert state("1.200") == state("1,200") == state("1200.0") != state("1")
    with pytest.raises(ClassicError, match=r"line 2: the count 0\.7 is not a whole number"):
        state("0.7")
