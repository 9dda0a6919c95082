"""Logical forms, in the manner of lambda DCS (Liang 2013). Each stands for a set, or a number.

    "Texas"  5  all        an entity, a number, and everything
    capital(X)             what the members of X have as their capital
    ~capital(X)            what has one of them as its capital
    `is in`(X)             a relation with spaces, or with an operator's name

OPERATORS has the rest, with their arguments: s for a set, and r for a relation.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import ClassicError

OPERATORS = {
    **dict.fromkeys(["and", "or"], "ss+"),
    "except": "ss",
    **dict.fromkeys(["not", "count"], "s"),
    **dict.fromkeys(["argmax", "argmin", "sum"], "sr"),
    **dict.fromkeys(["most", "fewest"], "srs"),
    **dict.fromkeys(["more", "less"], "rs"),
    "all": "",
}
# What a step leaves open: the form inside it, the question's first name, and another of its names
HOLES = INNER, OWN, OTHER = "_", "$1", "$2"
MAX_DEPTH, MAX_LENGTH = 40, 10_000

NUMBER = r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?"
_WORD = r"[^\W\d][\w.:/#-]*"
_TOKEN = re.compile(rf'\s*("(?:[^"\\]|\\.)*"|~?`(?:[^`]|``)+`|~?{_WORD}|{NUMBER}|\$[12]|\S)')


class Form(NamedTuple):
    """`kind` is entity, number, hole, operator, relation, or reverse for a relation with a ~."""

    kind: str
    name: str
    arguments: tuple["Form", ...] = ()

    def __str__(self) -> str:
        name = self.name
        if self.kind == "entity":
            return json.dumps(name, ensure_ascii=False)
        if self.is_relation and (name in (*OPERATORS, INNER) or not re.fullmatch(_WORD, name)):
            name = f"`{name.replace('`', '``')}`"
        inside = f"({', '.join(map(str, self.arguments))})" if self.arguments else ""
        return f"{'~' * (self.kind == 'reverse')}{name}{inside}"

    def __repr__(self) -> str:
        return f"Form({str(self)!r})"

    @property
    def is_relation(self) -> bool:
        """Whether it is a relation, with or without its argument."""
        return self.kind in ("relation", "reverse")

    def walk(self) -> Iterator["Form"]:
        """Yield it and all its parts."""
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def replaced(self, parts: dict["Form", "Form"]) -> "Form":
        """Return it with some parts in place of others."""
        if self in parts:
            return parts[self]
        return self._replace(arguments=tuple(part.replaced(parts) for part in self.arguments))


def hole(name: str) -> Form:
    """Return one of the HOLES."""
    return Form("hole", name)


def operator(name: str, *arguments: Form) -> Form:
    """Return an operator with its arguments."""
    return Form("operator", name, arguments)


OTHERS = operator("except", hole(INNER), hole(OWN))  # the step that leaves out the name itself


def parse_form(text: str, *, holes: bool = False) -> Form:
    """Read a form, or with `holes` a step."""
    if len(text) > MAX_LENGTH:
        raise ClassicError(f"A form may have up to {MAX_LENGTH:,} characters.")
    tokens = ["", *reversed(_TOKEN.findall(text.rstrip()))]
    try:
        form = _read(tokens, 0, "s")
        if tokens[-1]:
            raise ValueError(f"{tokens[-1]!r} follows its end")
        if not holes and (found := [part for part in form.walk() if part.kind == "hole"]):
            raise ValueError(f"it has {found[0].name}")
    except ValueError as error:
        raise ClassicError(f"Cannot read the form {text!r}: {error}.") from None
    return form


def _read(tokens: list[str], depth: int, wanted: str) -> Form:
    """It takes the tokens from the end of the list."""
    if depth > MAX_DEPTH:
        raise ValueError(f"it is over {MAX_DEPTH} deep")
    if not tokens[-1]:
        raise ValueError("it ends too soon")
    form = _atom(tokens.pop())
    if wanted == "r":
        if not form.is_relation:
            raise ValueError(f"{form} is no relation")
        return form
    kinds = "s" if form.is_relation else OPERATORS[form.name] if form.kind == "operator" else ""
    arguments: list[Form] = []
    for i, kind in enumerate(kinds):
        while kind == "+" and tokens[-1] == ",":
            tokens.pop()
            arguments.append(_read(tokens, depth + 1, "s"))
        if kind != "+":
            _expect(tokens, "," if i else "(", form)
            arguments.append(_read(tokens, depth + 1, kind))
    if kinds:
        _expect(tokens, ")", form)
    return form._replace(arguments=tuple(arguments))


def _expect(tokens: list[str], sign: str, form: Form) -> None:
    if tokens[-1] != sign:
        raise ValueError(f"{form} needs {sign!r} before {tokens[-1] or 'the end'}")
    tokens.pop()


def _atom(token: str) -> Form:
    if token in HOLES:
        return hole(token)
    if token in OPERATORS:
        return operator(token)
    if token.startswith('"') and len(token) > 1:
        return Form("entity", json.loads(token))
    if re.fullmatch(NUMBER, token):
        return Form("number", token)
    kind, name = "reverse" if token[0] == "~" else "relation", token.removeprefix("~")
    if name.startswith("`") and len(name) > 2:
        return Form(kind, name[1:-1].replace("``", "`"))
    if not re.fullmatch(_WORD, name):
        raise ValueError(f"{token!r} is out of place")
    return Form(kind, name)
