"""A task's inside is its own. The order of the packages is held by `lint-imports`."""

import ast
from importlib.util import resolve_name

from helpers import ROOT

PACKAGE = ROOT / "spacy_classic"
TASKS = {"lexical", *(file.parent.name for file in ROOT.glob("tests/*/contract_profile.py"))}
# A task whose commands must not import spaCy cannot list these in its __init__.py.
PUBLIC_MODULES = {"view"}


def imported_modules(file):
    package = ".".join(file.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), package).split(".")


def test_others_import_only_the_public_names_of_a_task():
    found = [
        (file.relative_to(PACKAGE), module)
        for file in PACKAGE.rglob("*.py")
        for top, *module in imported_modules(file)
        if top == PACKAGE.name and module and module[0] in TASKS
        if not file.is_relative_to(PACKAGE / module[0])
    ]
    assert len(found) > 30
    assert [pair for pair in found if set(pair[1][1:]) - PUBLIC_MODULES] == []
