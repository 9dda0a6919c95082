"""A Griffe extension for the site: a docstring's "name: meaning" lines become a Markdown list."""

import re
from typing import Any

import griffe

DEFINITION = re.compile(r"(?m)^([a-z_]\w*(?:, \w+)*): ")


class DocstringLists(griffe.Extension):
    """Keeps those lines from running together as one paragraph."""

    def on_instance(self, *, obj: griffe.Object, **kwargs: Any) -> None:
        if obj.docstring:
            paragraphs = obj.docstring.value.split("\n\n")
            obj.docstring.value = "\n\n".join(map(as_list, paragraphs))


def as_list(paragraph: str) -> str:
    """Return a paragraph that opens with a definition as a list, and any other as it is."""
    return DEFINITION.sub(r"- `\1`: ", paragraph) if DEFINITION.match(paragraph) else paragraph
