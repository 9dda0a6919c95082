import mmap
from typing import Annotated, Literal, NotRequired, TypedDict

import numpy as np
import pytest
from numpy import ndarray

from spacy_classic import ClassicError
from spacy_classic.core.model import Model
from spacy_classic.io import storage
from spacy_classic.io.schema import Array, Offsets, Rule

STATE = {
    "small": np.arange(6, dtype=np.int16).reshape(2, 3),
    "inner": {"odd": np.arange(1001, dtype=np.uint8), "wide": np.ones((40, 9)).T, "name": "a"},
}


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "LARGE", 1000)
    storage.save("toy", STATE, tmp_path / "toy.model")
    return tmp_path / "toy.model"


def buffer_of(array):
    while isinstance(array, ndarray) and array.base is not None:
        array = array.base
    return getattr(array, "obj", array)


def test_large_arrays_are_mapped_and_aligned(path):
    state = storage.load("toy", path)
    np.testing.assert_equal(state, STATE)
    np.testing.assert_equal(storage.loads("toy", path.read_bytes()), STATE)
    assert storage.dumps("toy", state) == path.read_bytes()
    assert not isinstance(buffer_of(state["small"]), mmap.mmap)
    assert isinstance(buffer_of(wide := state["inner"]["wide"]), mmap.mmap)
    assert wide.ctypes.data % storage.ALIGNMENT == 0


def test_a_mapped_model_and_its_file_do_not_change_each_other(path):
    state = storage.load("toy", path)
    state["inner"]["odd"][:] = 0
    np.testing.assert_equal(storage.load("toy", path), STATE)
    storage.save("toy", {}, path)
    assert state["inner"]["wide"].sum() == 360


def test_damage_to_the_arrays_is_found(path):
    good = path.read_bytes()
    for data, cause in [
        (good[:-64], "wrong length"),
        (good[:-100] + b"\1" + good[-99:], "checksum"),
        (good[:50], "damaged"),
    ]:
        path.write_bytes(data)
        with pytest.raises(ClassicError, match=cause), storage.reading(path):
            storage.load("toy", path)


def test_the_kind_of_a_file(path, tmp_path):
    (tmp_path / "text").write_text("\\data\\\nngram 1=3\n")
    files = (path, tmp_path / "text", tmp_path / "none")
    assert list(map(storage.is_model_file, files)) == [True, False, False]
    assert [storage.is_model_file(path, kind) for kind in ("toy", "to")] == [True, False]


class Inner(TypedDict):
    kind: Literal["a", "b"]


class ToyState(TypedDict):
    words: list[str]
    ids: Annotated[ndarray, Array(np.int32, None, below="words")]
    rows: Annotated[ndarray, Offsets("words", "ids")]
    weights: Annotated[ndarray | None, Array(np.float32, lambda state: len(state["words"]) + 1)]
    order: Annotated[int, Rule(lambda state: state["order"] > 0, "is not above 0")]
    inner: NotRequired[Inner | None]
    extra: NotRequired[Annotated[ndarray, Array(bool, 1)]]


class Toy(Model):
    state: ToyState


TOY = {
    "words": ["a", "b"],
    "ids": np.array([1, 0, 1], np.int32),
    "rows": np.array([0, 1, 3]),
    "weights": np.zeros(3, np.float32),
    "order": 1,
}


@pytest.mark.parametrize(
    ("name", "value", "fault"),
    [
        ("words", ["a", 1], "wrong kind of value"),
        ("ids", np.array([2, 0, 1], np.int32), "out of range"),
        ("ids", np.array([1, 0, 1]), "wrong kind of array"),
        ("rows", np.array([0, 4, 3]), "out of order"),
        ("weights", np.zeros(2, np.float32), "wrong shape"),
        ("weights", np.full(3, np.nan, np.float32), "out of range"),
        ("order", 0, "is not above 0"),
        ("inner", {"kind": "c"}, "wrong kind of value"),
        ("extra", np.zeros(2, bool), "wrong shape"),
    ],
)
def test_a_state_is_held_to_its_declaration(name, value, fault):
    Toy(TOY), Toy(TOY | {"weights": None, "inner": {"kind": "a"}})
    with pytest.raises(ValueError, match=fault):
        Toy(TOY | {name: value})
