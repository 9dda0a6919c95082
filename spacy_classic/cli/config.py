"""`spacy-classic config`: print a training config."""

from importlib.resources import files
from typing import Annotated

import typer

from ..errors import ClassicError
from .streams import OutputOption, opened


def config(
    name: Annotated[
        str | None, typer.Argument(help="Such as ner or classic_ner. With none, list them.")
    ] = None,
    output: OutputOption = None,
) -> None:
    """Print a config for `spacy train`."""
    found = (
        file for file in files("spacy_classic.configs").iterdir() if file.name.endswith(".cfg")
    )
    configs = {file.name.removesuffix(".cfg"): file for file in found}
    if name is None:
        text = "".join(f"{known}\n" for known in sorted(configs)).encode()
    elif chosen := configs.get(name.lower().removeprefix("classic_").removesuffix(".cfg")):
        text = chosen.read_bytes()
    else:
        raise ClassicError(f"There is no config {name!r}, only {', '.join(sorted(configs))}.")
    with opened(output) as file:
        file.write(text)
