"""The `spacy-classic` command."""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

import typer

from ..errors import ClassicError

COMMANDS = (
    "annotate",
    "convert",
    "config",
    "evaluate",
    "align",
    "lm",
    "translate",
    "words",
    "vectors",
    "topics",
    "lexicon",
    "summarize",
    "download",
)


def make_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Return the command line with these commands, whose modules alone are imported."""
    app = typer.Typer(
        callback=lambda: None,
        help="The classic models of NLP, for spaCy.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in names:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def main() -> None:
    """Run the command in `sys.argv`, and report a user's error without a traceback."""
    # Unwind when asked to stop, so that an unfinished output file is removed.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, frame: sys.exit(128 + number))
    if sys.argv[1:2] == ["annotate"]:  # its matrices are small, and it has --jobs
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # Only the command that is asked for is imported, since not all of them need spaCy.
        make_app(set(COMMANDS) & set(sys.argv[1:2]) or COMMANDS)(prog_name="spacy-classic")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (ClassicError, OSError) as error:
        with suppress(OSError):  # if this fails as Python ends, it complains
            sys.stdout.close()
        sys.exit(f"Error: {error}")
