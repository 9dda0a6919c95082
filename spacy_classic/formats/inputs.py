"""The Doc that a pipeline is given for a gold one."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import ClassicError


def input_doc(nlp: Language, gold: Doc, source: str | Path | None) -> Doc:
    """Return a gold Doc's text as the pipeline tokenizes it. `source` is named in an error."""
    if len(text := gold.text) > nlp.max_length:
        raise ClassicError(
            f"In {source}, the text that starts {text[:40]!r} has {len(text):,} characters, which "
            "is over nlp.max_length. Split it."
        )
    return nlp.make_doc(text)
