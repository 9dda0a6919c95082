import pytest

from spacy_classic.formats import text


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "t.txt").write_bytes(content.encode())
        return list(text.read_paragraphs(tmp_path / "t.txt"))

    return read


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_paragraphs(read, end):
    assert read("\ufeff\none\ntwo\n \n\nthree".replace("\n", end)) == ["one\ntwo", "three"]


@pytest.mark.parametrize("unit", ["Mr. Lee went home. ", "word ", "line\n", "x"])
def test_an_endless_paragraph_is_cut_at_the_best_place(read, unit, monkeypatch):
    monkeypatch.setattr(text, "MAX_CHARACTERS", 100)
    pieces = read(unit * 500)
    assert max(map(len, pieces)) <= 100
    assert all(piece.endswith(unit.strip()) for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join((unit * 500).split())
