"""What the commands do to start and run quickly."""

import re
import subprocess
import sys

import numpy as np
import pytest
import srsly
from typer.testing import CliRunner

from spacy_classic.cli import COMMANDS, GROUPS, make_app
from spacy_classic.cli.packing import remember_msgpack_hooks


@pytest.mark.parametrize("command", [[], ["lm"], ["lexicon"]])
def test_each_listed_command_has_its_whole_summary_on_one_line(command):
    result = CliRunner().invoke(make_app(), [*command, "--help"], terminal_width=78)
    listing = result.stdout.partition("Show this message and exit.\n")[2]
    rows = [line for line in listing.splitlines() if line.startswith(" ")]
    assert rows
    assert all(re.fullmatch(r"  [a-z]+ +[A-Z].*[^.]\.", row) for row in rows), listing
    if not command:
        assert re.findall(r"(?m)^(\w.*):$", listing) == list(GROUPS)
        assert [row.split()[0] for row in rows] == list(COMMANDS)


def test_help_imports_no_command():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_classic", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS)
    assert " typer\n" in result.stderr
    assert " numpy\n" not in result.stderr


def test_msgpack_hooks_are_looked_up_once_and_still_work(monkeypatch):
    registry, lookups = srsly.msgpack_encoders, []
    look_up = type(registry).get_all
    with monkeypatch.context() as patch:
        patch.setattr(type(registry), "get_all", lambda self: lookups.append(self) or look_up(self))
        remember_msgpack_hooks()
        for _ in range(3):
            assert srsly.msgpack_loads(srsly.msgpack_dumps(np.arange(2))).tolist() == [0, 1]
    remember_msgpack_hooks()
    assert len(lookups) == 2
