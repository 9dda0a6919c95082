"""`spacy-classic pretrain`: teach a Transformer plain text."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated

import typer
from thinc.api import require_gpu

from ..errors import ClassicError
from ..io.files import STDIN, files_in
from ..io.progress import progress
from ..io.tables import is_table
from ..transformer import PretrainingSettings, check_model_folder, save_model
from ..transformer import pretrain as run_epochs
from .plain_text import text_lines
from .streams import EncodingOption
from .tables import TextColumnOption, read_texts

USUAL = PretrainingSettings()


def pretrain(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, allow_dash=True, help="Text files, folders, tables, or -."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the model.")],
    name: Annotated[
        str | None, typer.Option("--from", help="A published model or a folder to start from.")
    ] = None,
    depth: Annotated[int, typer.Option(help="A new model's blocks.")] = USUAL.depth,
    width: Annotated[int, typer.Option(help="The length of its vectors.")] = USUAL.width,
    vocabulary: Annotated[int, typer.Option(help="Its most word pieces.")] = USUAL.vocabulary,
    lowercase: Annotated[bool, typer.Option("--lowercase", help="It ignores case.")] = False,
    length: Annotated[int, typer.Option(help="The most pieces in a window.")] = USUAL.length,
    batch: Annotated[int, typer.Option(help="The pieces for one step.")] = USUAL.batch,
    epochs: Annotated[int | None, typer.Option(help="By default 10, or with --from 2.")] = None,
    learn_rate: Annotated[float | None, typer.Option(help="The rate after warming up.")] = None,
    next_sentence: Annotated[bool, typer.Option(help="Learn which text follows which.")] = True,
    seed: int = 0,
    gpu_id: Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")] = -1,
    text_column: TextColumnOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Teach a Transformer plain text, from nothing or from published weights.

    An empty line, a file or a table's row ends a document. The model is saved after each epoch.
    """
    given: dict = {key: value for key, value in locals().items() if key in USUAL.to_state()}
    settings = PretrainingSettings(**given)
    for key in ("depth", "width", "vocabulary", "lowercase"):
        if name and given[key] != getattr(USUAL, key):
            raise ClassicError(f"--{key} is for a new model. Leave out that or --from.")
    if output == STDIN or (name and Path(name).resolve() == output.resolve()):
        raise ClassicError(f"Cannot write to {output}. Name a new folder.")
    check_model_folder(output)
    if gpu_id >= 0:
        try:
            require_gpu(gpu_id)
        except ValueError as error:
            raise ClassicError(f"{error}. Leave out --gpu-id to use the CPU.") from None
    # The text is read twice, which a pipe cannot be.
    with TemporaryFile("w+", encoding="utf-8", newline="\n") as text:
        text.writelines(f"{line.rstrip()}\n" for line in _lines(files, text_column, encoding))

        def lines() -> Iterator[str]:
            text.seek(0)
            yield from progress(text, desc="reading", unit=" lines", unit_scale=True)

        for number, encoder, loss, accuracy in run_epochs(lines, settings):
            pairs = "" if accuracy is None else f", next sentence {accuracy:.1%}"
            print(f"Epoch {number}: held-out loss {loss:.3f}{pairs}", file=sys.stderr)
            if number:
                save_model(encoder, output)
    print(f"Wrote the model to {output}.", file=sys.stderr)


def _lines(files: list[Path], text_column: str | None, encoding: str) -> Iterator[str]:
    for path in (path for file in files for path in files_in(file)):
        if is_table(path) or (text_column and path in files):
            for cell in read_texts([path], text_column, encoding):
                yield from (*cell.splitlines(), "")
        else:
            yield from text_lines([path], encoding)
        yield ""
