from pathlib import Path

import pytest

from spacy_classic import ClassicError
from spacy_classic.io.files import read_blocks, read_lines, remove_drafts, replacing, whole_lines


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")

    def interrupted():
        with replacing(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "old")]


def test_only_abandoned_drafts_of_the_same_file_are_removed(tmp_path):
    path = tmp_path / "out"
    others = {".other.0123abcd.part", ".out.my-notes.part"}
    for name in (".out.0123abcd.part", *others):
        (tmp_path / name).touch()
    with replacing(path) as slow:
        slow.write(b"slow")
        with replacing(path) as quick:
            quick.write(b"quick")
    assert path.read_text() == "slow"
    assert {file.name for file in tmp_path.iterdir()} == {"out", *others}


def test_a_draft_is_safe_before_its_lock_and_after_its_last_byte(tmp_path, monkeypatch):
    fcntl = pytest.importorskip("fcntl")
    path, flock, replace = tmp_path / "out", fcntl.flock, Path.replace

    def tidy_before_the_first_lock(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        remove_drafts([path])
        flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", tidy_before_the_first_lock)
    monkeypatch.setattr(Path, "replace", lambda *paths: remove_drafts([path]) or replace(*paths))
    with replacing(path) as file:
        file.write(b"new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]


def test_replacing_keeps_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with replacing(link) as file:
        file.write(b"new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (b"fine\n" * 5000 + "café".encode("latin-1"), 5001),
        ("hello".encode("utf-16"), 1),
        ("hello".encode("utf-16-le"), 1),
    ],
    ids=["latin-1", "utf-16", "utf-16 without a mark"],
)
def test_another_encoding_is_refused_with_its_line(tmp_path, data, line):
    path = tmp_path / "text.txt"
    path.write_bytes(data)
    with pytest.raises(ClassicError, match=rf"text\.txt, line {line}: .*--encoding"):
        list(read_lines(path, "utf-8", limit=100))


@pytest.mark.parametrize(
    "data",
    [
        b"",
        "\ufeffé\r\n\n\ufeff\ufeffb \ufeff\rc".encode(),
        ("é" * 37 + "\n").encode() * 3,
        b"a\n" * 9 + b"b" * 38 + b"\n",
        b"a\n" + b"b" * 200,
        b"a\n" * 9 + b"b\0\n",
        b"a\n" * 9 + b"b\xff\n",
        b"a\n" * 9 + b"b\xc3",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "hex"])
def test_blocks_have_the_text_and_the_errors_of_lines(data, encoding, tmp_path):
    def outcome(parts):
        try:
            return b"".join(part.removesuffix(b"\n") + b"\n" for part in parts)
        except ClassicError as error:
            return str(error)

    (path := tmp_path / "text").write_bytes(data)
    lines = map(str.encode, whole_lines(path, encoding, limit=40, exact=True))
    assert outcome(read_blocks(path, encoding, limit=40)) == outcome(lines)
