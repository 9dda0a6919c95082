"""The `spacy-classic` command."""

import os
import signal
import sys
from collections.abc import Container
from contextlib import suppress
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from ..errors import ClassicError

# The commands by job, for listing them without importing them. A summary fits one line of 80.
GROUPS = {
    "Annotate text": {
        "annotate": "Find tags, entities, syntax, sentiment, coreference and more.",
        "summarize": "Count the opinions on each aspect of some reviews.",
        "topics": "Find the topics of some texts.",
    },
    "Search and answer": {
        "index": "Make a search index of some texts, or update one.",
        "search": "Find the documents of an index that best fit a query.",
        "ask": "Answer a question from an index of texts, or from facts.",
    },
    "Train on your own data": {
        "convert": "Check a corpus, and write it in another format.",
        "config": "Print a config for `spacy train`.",
        "evaluate": "Score a pipeline on a corpus.",
        "download": "Fetch WordNet 3.0.",
    },
    "Learn from plain text": {
        "lm": "Train a language model, and score text with it.",
        "vectors": "Learn word vectors by word2vec, GloVe or an SVD.",
        "words": "Learn word clusters and vectors as features for a model.",
        "lexicon": "Induce a sentiment lexicon.",
        "pretrain": "Pretrain a Transformer, or go on with a published one.",
    },
    "Align and translate": {
        "align": "Link the words of each pair of sentences.",
        "translate": "Translate each line of a text.",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}


class _GroupedCommands(TyperGroup):
    """Lists the commands under the headings of their jobs."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for heading, group in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), text) for name, text in group.items()])


def make_app(names: Container[str] = COMMANDS) -> typer.Typer:
    """Return the command line. Only these commands are imported, and the rest are just listed."""
    app = typer.Typer(
        cls=_GroupedCommands,
        callback=lambda: None,
        help="The classic models of NLP, for spaCy.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name, summary in COMMANDS.items():
        if name not in names:
            app.command(name, help=summary)(lambda: None)
            continue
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
        make_app([word for word in sys.argv[1:] if word != "--"][:1])(prog_name="spacy-classic")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (ClassicError, OSError) as error:
        with suppress(OSError):  # if this fails as Python ends, it complains
            sys.stdout.close()
        sys.exit(f"Error: {error}")
