"""The `spacy-classic` command."""

import os
import signal
import sys
from collections.abc import Container
from contextlib import suppress
from importlib import import_module

import typer

from ..errors import ClassicError

# Each command's first line of help, for listing it without importing it.
COMMANDS = {
    "annotate": (
        "Find the sentences, tags, entities, syntax, sentiment, senses and coreference of text."
    ),
    "convert": (
        "Check a corpus, and write it as CoNLL-U, brackets, columns, JSONL or a .spacy file."
    ),
    "config": "Print a config for `spacy train`.",
    "evaluate": (
        "Score a pipeline, and write its scores as JSON. The file is read as its dev set was."
    ),
    "align": "Write a line of links, such as 0-0 1-2, for each pair of sentences.",
    "translate": "Write a line of translation for each line of text.",
    "words": "Learn word clusters and vectors from plain text, for a model's `knowledge` setting.",
    "vectors": "Learn word vectors from plain text, by word2vec, GloVe or an SVD.",
    "pretrain": "Teach a Transformer plain text, from nothing or from published weights.",
    "topics": "Find the topics of some texts, with their words and typical documents.",
    "summarize": "Count the opinions on each aspect of some reviews, and quote examples.",
    "index": "Make a search index of some texts, or add to one and remove from it.",
    "search": "Find the documents of an index that best fit a query, and show why.",
    "ask": "Answer a question from an index of texts or from facts, and show the evidence.",
    "download": "Fetch the 29 MB of WordNet 3.0, and verify them.",
    "lm": "N-gram language models. Text has one tokenised sentence a line.",
    "lexicon": "Sentiment lexicons.",
}


def make_app(names: Container[str] = COMMANDS) -> typer.Typer:
    """Return the command line. Only these commands are imported, and the rest are just listed."""
    app = typer.Typer(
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
