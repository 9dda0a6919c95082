r"""Penn Treebank brackets, in and out.

A bracket in a word is -LRB- or -RRB-. Some tools write \( and \) instead, while in the treebanks
(SYM \) is a tagged backslash. So backslashes escape only in a text that shows them to: one that
has \(, or a tree whose brackets balance only if they do.
"""

import re
from collections.abc import Iterable, Iterator
from operator import itemgetter

from ..errors import ClassicError, line_error
from .steps import CLOSE, Open, Step, is_root, with_depths

MAX_STEPS = 1_000_000  # in one tree

_TOKEN = re.compile(r"[()]|[^\s()]+", re.ASCII)
_BACKSLASHED = re.compile(r"\\([()\\])")
_BACKSLASHED_TOKEN = re.compile(r"[()]|(?:\\[()\\]|[^\s()])++", re.ASCII)
_COMMENTS = ("#", "%", ";", "//", "*x*")
_MARKUP = re.compile(r"^\s*(<[^<>]*>\s*)+(?=\(|$)|(?<=\))(\s*</\w+>)+\s*$")  # <s> (S ...) </s>
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPE = re.compile("|".join(_ESCAPES), re.IGNORECASE)


def escape(text: str) -> str:
    """Return a word or a label with -LRB- and -RRB- for brackets, and _ for spaces."""
    return "_".join(text.replace("(", "-LRB-").replace(")", "-RRB-").split())


def unescape(word: str) -> str:
    """Return a word with brackets in place of -LRB- and its kin."""
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], word) if "-" in word else word


def write(steps: Iterable[Step]) -> str:
    """Return a tree's brackets on one line."""
    return "".join(map(_text, steps))[1:]


def write_indented(steps: Iterable[Step]) -> str:
    """Return indented brackets. Only a phrase of words and their tags stays on one line."""
    placed = list(with_depths(steps))
    broken: set[int] = set()  # the nodes whose children have their own lines
    parents, around = [], [-1]
    for i, (step, depth) in enumerate(placed):
        del around[depth + 1 :]
        parents.append(around[-1])
        if isinstance(step, Open):
            broken.update(around[1:][-2:-1])
            around.append(i)
    return "".join(
        "\n" + "  " * depth + _text(step)[1:]
        if parent in broken and step is not CLOSE
        else _text(step)
        for (step, depth), parent in zip(placed, parents, strict=True)
    )[1:]


def _text(step: Step) -> str:
    if isinstance(step, Open):
        return f" ({escape(step.label)}"
    return ")" if step is CLOSE else f" {escape(str(step))}"


def read_one(text: str) -> list[Step]:
    """Return the steps of a text that has exactly one tree."""
    trees = [steps for steps, _ in read(text.split("\n"), "The tree", _has_escapes(text))]
    if len(trees) != 1:
        raise ClassicError(f"The text has {len(trees)} trees in brackets, not one.")
    return trees[0]


def read(
    lines: Iterable[str], source: str, escapes: bool = False
) -> Iterator[tuple[list[Step], int]]:
    """Yield each tree with the number of its first line. Titles and comments are skipped.

    escapes: whether backslashes are known from the start to escape brackets.
    """
    steps: list[Step] = []
    depth = first = n_roots = 0  # the last counts the root nodes that the tree starts with
    unlabelled = False  # whether the last token opened a node
    hint = ""
    for number, line in enumerate(lines, 1):
        line = _MARKUP.sub("", line) if "<" in line and ")" in line else line
        if not depth and _is_remark(line):
            continue
        escapes = escapes or ("\\(" in line if depth else _has_escapes(line))
        if "\\)" in line:
            hint = (
                f" If the \\) on line {number} is a bracket in a word, write -RRB- for it, and "
                "-LRB- for \\(."
            )
        for token in map(itemgetter(0), (_BACKSLASHED_TOKEN if escapes else _TOKEN).finditer(line)):
            text = _BACKSLASHED.sub(r"\1", token) if escapes else token
            if token == "(":
                if unlabelled and n_roots < len(steps):
                    raise _unclosed(source, first, f"a bracket on line {number} has no label", hint)
                first = first if depth else number
                n_roots += n_roots == len(steps)
                steps.append(Open(""))
                depth += 1
            elif not depth:
                cause = (
                    "a ) closes nothing" if token == ")" else f"{token!r} is outside the brackets"
                )
                advice = hint or " Is a ( missing, or a ) too many?"
                raise line_error(source, number, f"{cause}.{advice}")
            elif token == ")":
                steps.append(CLOSE)
                if not (depth := depth - 1):
                    yield steps, first
                    steps, n_roots = [], 0
            elif unlabelled:
                steps[-1] = Open(text)
                n_roots -= n_roots == len(steps) and not is_root(steps[-1])
                if token in ("ROOT", "TOP") and 0 < n_roots < len(steps):
                    raise _unclosed(source, first, f"another {token} opens on line {number}", hint)
            else:
                steps.append(unescape(text))
            unlabelled = token == "("
            if len(steps) > MAX_STEPS:
                raise _unclosed(source, first, f"it has passed {MAX_STEPS:,} brackets and words")
    if depth:
        raise _unclosed(source, first, "the text ends", hint)


def _has_escapes(text: str) -> bool:
    """Say whether a text, which starts outside any tree, escapes brackets with backslashes."""
    surplus = text.count(")") - text.count("(")
    return "\\(" in text or 0 < surplus == _BACKSLASHED.findall(text).count(")")


def _is_remark(line: str) -> bool:
    """A comment, or words whose brackets, if any, are not nested: "Sentence 2 (9 tokens):"."""
    line = line.strip()
    return line.startswith(_COMMENTS) or bool(re.fullmatch(r"([^()]++(\([^()]*\))?[^()]*+)?", line))


def _unclosed(source: str, line: int, event: str, hint: str = "") -> ClassicError:
    cause = f"the tree that starts here is still open when {event}. Is a ) missing?"
    return line_error(source, line, cause + hint)
