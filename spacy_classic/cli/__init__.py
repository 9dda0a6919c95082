"""The `spacy-classic` command."""

import signal
import sys

import typer

from ..errors import ClassicError
from .annotate import annotate
from .convert import convert

app = typer.Typer(
    help="The classic models of NLP, for spaCy.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(annotate)
app.command()(convert)


def main() -> None:
    # Unwind when asked to stop, so that an unfinished output file is removed.
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, frame: sys.exit(128 + number))
    try:
        app(prog_name="spacy-classic")
    except (ClassicError, OSError) as error:
        sys.exit(f"Error: {error}")
