"""What the commands do to start and run quickly."""

import subprocess
import sys

import numpy as np
import srsly
import typer.main

from spacy_classic.cli import COMMANDS, make_app
from spacy_classic.cli.packing import remember_msgpack_hooks


def test_the_listed_summaries_are_the_commands_own():
    commands = typer.main.get_command(make_app()).commands
    found = [(name, command.help.partition("\n")[0]) for name, command in commands.items()]
    assert found == list(COMMANDS.items())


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
