"""The pipelines that commands make."""

from typing import Annotated

import spacy
import typer
from spacy.language import Language

from ..errors import ClassicError

LangOption = Annotated[str, typer.Option(help="The language, whose spaCy tokenizer cuts the text.")]


def blank(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise ClassicError(f"Cannot make a tokenizer for {lang!r}: {error}") from None
