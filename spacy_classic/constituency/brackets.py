"""Penn Treebank brackets, in and out."""

import re
from collections.abc import Iterable, Iterator
from operator import itemgetter

from ..errors import ClassicError, line_error
from .steps import CLOSE, Open, Step, is_root, with_depths

MAX_STEPS = 1_000_000  # in one tree

_TOKEN = re.compile(r"[()]|[^\s()]+", re.ASCII)
_COMMENTS = ("#", "%", ";", "//", "*x*")
_MARKUP = re.compile(r"^\s*(<[^<>]*>\s*)+(?=\(|$)|(?<=\))(\s*</\w+>)+\s*$")  # <s> (S ...) </s>
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPE = re.compile("|".join(_ESCAPES), re.IGNORECASE)


def escape(text: str) -> str:
    return "_".join(text.replace("(", "-LRB-").replace(")", "-RRB-").split())


def unescape(word: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0].upper()], word) if "-" in word else word


def write(steps: Iterable[Step]) -> str:
    return "".join(map(_text, steps))[1:]


def write_indented(steps: Iterable[Step]) -> str:
    """A phrase of words and their tags has one line. Any other has a line for each child."""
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
    trees = [steps for steps, _ in read(text.split("\n"), "The tree")]
    if len(trees) != 1:
        raise ClassicError(f"The text has {len(trees)} trees in brackets, not one.")
    return trees[0]


def read(lines: Iterable[str], source: str) -> Iterator[tuple[list[Step], int]]:
    """Yield each tree with the number of its first line. Titles and comments are skipped."""
    steps: list[Step] = []
    depth = first = n_roots = 0  # the last counts the root nodes that the tree starts with
    unlabelled = False  # whether the last token opened a node
    for number, line in enumerate(lines, 1):
        line = _MARKUP.sub("", line) if "<" in line and ")" in line else line
        if not depth and _is_remark(line):
            continue
        for token in map(itemgetter(0), _TOKEN.finditer(line)):
            if token == "(":
                if unlabelled and n_roots < len(steps):
                    raise _unclosed(source, first, f"a bracket on line {number} has no label")
                first = first if depth else number
                n_roots += n_roots == len(steps)
                steps.append(Open(""))
                depth += 1
            elif not depth:
                cause = (
                    "a ) closes nothing" if token == ")" else f"{token!r} is outside the brackets"
                )
                raise line_error(source, number, f"{cause}. Is a ( missing, or a ) too many?")
            elif token == ")":
                steps.append(CLOSE)
                if not (depth := depth - 1):
                    yield steps, first
                    steps, n_roots = [], 0
            elif unlabelled:
                steps[-1] = Open(token)
                n_roots -= n_roots == len(steps) and not is_root(steps[-1])
                if token in ("ROOT", "TOP") and 0 < n_roots < len(steps):
                    raise _unclosed(source, first, f"another {token} opens on line {number}")
            else:
                steps.append(unescape(token))
            unlabelled = token == "("
            if len(steps) > MAX_STEPS:
                raise _unclosed(source, first, f"it has passed {MAX_STEPS:,} brackets and words")
    if depth:
        raise _unclosed(source, first, "the text ends")


def _is_remark(line: str) -> bool:
    """A comment, or words whose brackets, if any, are not nested: "Sentence 2 (9 tokens):"."""
    line = line.strip()
    return line.startswith(_COMMENTS) or bool(re.fullmatch(r"([^()]++(\([^()]*\))?[^()]*+)?", line))


def _unclosed(source: str, line: int, event: str) -> ClassicError:
    return line_error(
        source, line, f"the tree that starts here is still open when {event}. Is a ) missing?"
    )
