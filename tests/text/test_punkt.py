from random import Random

import pytest

from helpers import blank, examples
from spacy_classic import ClassicError
from spacy_classic.text.punkt import count_text

NOUNS = [first + last for first in ("ba", "ko", "mi", "tu") for last in ("len", "rom", "sik", "t")]
NAMES = ["Anna", "Boris", "Clara", "Dima"]


@pytest.fixture
def text(tmp_path):
    random, sentences = Random(0), []
    for _ in range(2000):
        words = random.choices(NOUNS, k=8)
        name = random.choice(NAMES)
        words.insert(3, random.choices([name, f"Kpt. {name}", "cca.", "cca"], [30, 1, 1, 2])[0])
        sentences.append(" ".join(words).replace(words[0], words[0].title(), 1) + ".")
    (tmp_path / "text.txt").write_text(" ".join(sentences))
    return tmp_path


def test_it_finds_abbreviations_and_no_ordinary_word(text):
    counts = count_text([], str(text), {}, "xx")
    assert counts.abbreviations() == ["Kpt.", "cca."]
    assert counts.followers("Kpt.") == (0, 1)
    assert (counts.capital_shares()["anna"], counts.capital_shares()["balen"]) == (1, 0)


def test_a_listed_abbreviation_is_dropped_if_it_is_a_plain_word(text):
    counts = count_text([], str(text), {}, "xx")
    assert counts.abbreviations(["bat.", "zzz."]) == ["Kpt.", "cca.", "zzz."]


def test_the_senter_keeps_what_the_text_taught(text):
    nlp = blank("classic_senter", lang="xx")
    data = examples(nlp)
    senter = nlp.get_pipe("classic_senter")
    senter.initialize(lambda: data, nlp=nlp, text=str(text))
    assert {"kpt.", "kpt", "cca."} <= set(senter.get_model().state["lexicons"]["shortening"])
    with pytest.raises(ClassicError, match="no such file or folder"):
        senter.initialize(lambda: data, nlp=nlp, text=str(text / "none"))
