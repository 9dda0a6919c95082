"""Which column of a file holds what, worked out from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from ..errors import ClassicError
from ..spans import CHUNK_TYPES, Layer
from .conllu import UPOS
from .conllu_plus import STANDARD, check_columns, declared_columns
from .iob import UNLABELLED, split_tag

DOCUMENT = "-DOCSTART-"
ROLES = ("word", "tag", "pos", "chunks", "entities", "sentence", "_")

Column = Sequence[str]

_LAYERS = frozenset(Layer)
_SEPARATORS = ("\t", " ", ",", ";", "|")
_WORD_HEADING = re.compile(r"(word|token|form|text)s?", re.IGNORECASE)
_TAG_HEADING = re.compile(
    r"(\w+[ _-])?(tag|label|chunk|ner|entity|iob2?|bio|[ux]?pos)s?", re.IGNORECASE
)
_NUMBERING = re.compile(r"[0-9]+([-.:][0-9]+)*")
_NO_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # the ID of a multiword token or an empty node
_PLUS_ROLES = {"FORM": "word", "UPOS": "pos", "XPOS": "tag"}
_COMMENT = re.compile(r"#+( |$)")


@dataclass(frozen=True)
class ColumnLayout:
    """A file's separator, each column's role from ROLES, and the ID column of CoNLL-U Plus."""

    separator: str
    roles: tuple[str, ...]
    word_ids: int | None = None

    def split(self, line: str) -> list[str]:
        """Return the cells of a line, or none if it is blank."""
        return _split(line, self.separator)

    def fault(self, cells: Sequence[str]) -> str | None:
        """Return what is wrong with a row, or None."""
        # Universal NER numbers its words, and leaves out the columns after an O.
        is_cut = cells[-1] == "O" and {self.roles[0], *self.roles[len(cells) :]} == {"_"}
        if len(cells) != len(self.roles) and not (is_cut and len(cells) < len(self.roles)):
            count = "1 column" if len(cells) == 1 else f"{len(cells)} columns"
            return f"this row has {count}, and the others have {len(self.roles)}."
        for role, cell in zip(self.roles, cells, strict=False):
            if not cell and role not in ("_", "sentence"):
                return f"the column of the {role} is empty."
            if role == "pos" and cell != "_" and cell.upper() not in UPOS:
                return f"{cell!r} is not a universal part of speech."
            if role in _LAYERS and not split_tag(cell):
                return (
                    f"{cell!r} has no known prefix. A tag is O, or one type after B-, I-, L-, U-, "
                    "E- or S-, or _ for a word that is not labelled."
                )
        return None

    def is_word(self, cells: Sequence[str]) -> bool:
        """Say whether a row is a word, and no multiword token or empty node."""
        ids = [] if self.word_ids is None else cells[self.word_ids : self.word_ids + 1]
        return not any(map(_NO_WORD.fullmatch, ids))

    def is_comment(self, line: str) -> bool:
        """Say whether a line starts with #, as a word may, and is not shaped as a row."""
        if not line.lstrip().startswith("#"):
            return False
        cells = self.split(line)
        if self.roles[0] in ("_", "sentence") or len(cells) != len(self.roles):
            return len(cells) > 1 or not re.fullmatch(r"#\w+", cells[0])
        is_prose = _LAYERS.isdisjoint(self.roles) and cells[-1] != cells[-1].upper()
        return bool(_COMMENT.match(line) and (is_prose or self.fault(cells)))


def find_layout(
    lines: Sequence[str], columns: str | None, layer: Layer | None
) -> tuple[ColumnLayout, int] | None:
    """Return the layout and the number of lines before the data. None if this is no column file.

    `columns` names the roles, between commas. `layer` is what a lone column of spans holds.
    """
    named = _named_roles(columns) if columns else None
    for skipped, line in enumerate(takewhile(_is_preamble, lines), 1):
        if (names := declared_columns(line)) is not None:
            roles = named or _declared_roles(names, lines[skipped:], layer)
            word_ids = names.index("ID") if "ID" in names else None
            return ColumnLayout("\t", tuple(roles), word_ids), skipped
    headers = {
        separator: (i, cells)
        for separator in _SEPARATORS
        for i, line in reversed(list(enumerate(lines[:20], 1)))
        if _is_header(cells := _split(line, separator))
    }
    for separator in sorted(_SEPARATORS, key=lambda separator: separator not in headers):
        skipped, header = headers.get(separator, (0, []))
        table = (_split(line, separator) for line in lines[skipped:])
        rows = [cells for cells in table if cells and not is_document_mark(cells)]
        rows = [cells for cells in rows if not cells[0].startswith("#")] or rows
        widths = Counter(map(len, rows))
        width = max(widths, key=lambda width: (widths[width], width > 1), default=0)
        if width < 2 or 2 * widths[width] < len(rows):
            continue
        if named:
            return ColumnLayout(separator, tuple(named)), skipped
        regular = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
        if guessed := _guess_roles(regular, header, layer):
            extra = max(widths) - width if guessed[0] == "_" and "O" in regular[-1] else 0
            return ColumnLayout(separator, (*guessed, *"_" * extra)), skipped
    return None


def is_document_mark(cells: Sequence[str]) -> bool:
    """Say whether a row is the -DOCSTART- between two documents."""
    return cells[0].upper().startswith(DOCUMENT)


def _split(line: str, separator: str) -> list[str]:
    """Nothing for a blank line, which a spreadsheet saves as separators alone."""
    if separator == " ":
        return re.findall(r"[^ \t\n]+", line) if line.strip() else []
    if separator == "\t":
        cells = line.split("\t") if "\t" in line.strip() else _split(line, " ")
    else:
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_header(cells: Sequence[str]) -> bool:
    if sum(bool(_WORD_HEADING.fullmatch(cell)) for cell in cells) != 1 or cells[0] == "#":
        return False
    is_row = any(split_tag(cell) for cell in cells) or cells[1:] == ["POS"]
    return any(map(_TAG_HEADING.fullmatch, cells)) and not (is_row and cells[0].islower())


def _is_preamble(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _declared_roles(names: Sequence[str], lines: Sequence[str], layer: Layer | None) -> list[str]:
    """The names of CoNLL-U Plus say what the standard columns hold. Any other may hold spans."""
    check_columns(names)
    rows = (_split(line, "\t") for line in lines if not _is_preamble(line))
    columns = list(zip(*(cells for cells in rows if len(cells) == len(names)), strict=True))
    roles = [_PLUS_ROLES.get(name, "_") for name in names]
    spans = [
        i for i, cells in enumerate(columns) if names[i] not in STANDARD and _holds_spans(cells)
    ]
    for i, role in _span_roles(columns, spans, layer):
        roles[i] = role.value
    return roles


def _guess_roles(
    columns: Sequence[Column], header: Sequence[str], layer: Layer | None
) -> list[str] | None:
    """The word comes after any numbers. Chunks come before entities, and tags before both."""
    roles, last = ["_"] * len(columns), len(columns) - 1
    word = next((i for i, name in enumerate(header) if _WORD_HEADING.fullmatch(name)), None)
    if word is None or len(header) != len(columns):
        numbers = (_mostly(_NUMBERING.fullmatch, column) for column in columns[: last - 1])
        word = [*numbers, False].index(False)
        tags_first = any(cell[1:2] == "-" for cell in columns[0]) and _holds_spans(columns[0])
        word += tags_first and not _holds_spans(columns[last])
    for i in reversed(range(word)):
        if _marks_sentences(columns[i], header[i] if i < len(header) else ""):
            roles[i] = "sentence"
            break
    roles[word] = "word"
    spans = [i for i, role in enumerate(roles) if role == "_" and _holds_spans(columns[i])]
    # A column that ought to hold spans is taken as one, so that its first bad tag is reported.
    outside = _mostly(("O", "0", *UNLABELLED).__contains__, columns[last], share=0.3)
    if not spans and word < last and (layer or outside):
        spans = [last]
    for i, role in _span_roles(columns, spans, layer):
        roles[i] = role.value
    for i in range(word + 1, next((i for i in spans if i > word), len(columns))):
        if _mostly(lambda cell: cell.upper() in UPOS, columns[i], share=0.99):
            roles[i] = "_" if "pos" in roles else "pos"
        elif word == last - 1 or _holds_tags(columns[i]):
            roles[i] = "_" if "tag" in roles else "tag"
    return roles if set(roles) - {"_", "word", "sentence"} else None


def _span_roles(
    columns: Sequence[Column], spans: list[int], layer: Layer | None
) -> list[tuple[int, Layer]]:
    if len(spans) == 1 and layer:
        return [(spans[0], layer)]
    chunks = [i for i in spans if _holds_phrases(columns[i])]
    others = sorted(set(spans) - set(chunks))
    if len(others) > 1 and not (chunks and layer == Layer.chunks):
        raise ClassicError(
            f"Columns {others[0] + 1} and {others[1] + 1} both hold spans. Say which to read "
            "with --columns or the reader's `columns`, such as word,entities,_"
        )
    return [(i, Layer.chunks) for i in chunks[:1]] + [(i, Layer.entities) for i in others[:1]]


def _marks_sentences(cells: Column, heading: str) -> bool:
    """A table without blank lines has the sentence's id beside each word, or beside its first."""
    repeats = [after in ("", before) for before, after in pairwise(cells)]
    return "sent" in heading.lower() or (not heading and _mostly(bool, repeats, share=0.4))


def _holds_spans(cells: Column) -> bool:
    """A tagset may have one-letter tags, so a bare prefix counts only among nothing but B, I, O."""
    labelled = [cell for cell in cells if cell not in UNLABELLED]
    if labelled and {cell.upper() for cell in labelled} <= {"B", "I", "O"}:
        return True
    typed = sum(bool(split_tag(cell)) and (len(cell) > 1 or cell in "Oo") for cell in labelled)
    return 2 * typed >= len(labelled) > 0


def _holds_tags(cells: Column) -> bool:
    """Heads, offsets and a column that is left unfilled have no small letters either."""
    is_other = _mostly(lambda cell: cell in UNLABELLED or _NUMBERING.fullmatch(cell), cells)
    return not is_other and _mostly(lambda cell: cell == cell.upper(), cells)


def _holds_phrases(cells: Column) -> bool:
    types = [tag[1] for tag in map(split_tag, cells) if tag and tag[1]]
    return _mostly(CHUNK_TYPES.__contains__, types)


def _mostly(test: Callable, cells: Sequence, share: float = 0.8) -> bool:
    return sum(map(bool, map(test, cells))) > share * len(cells)


def _named_roles(columns: str) -> list[str]:
    roles = [role.strip().lower() for role in columns.split(",")]
    named = [role for role in roles if role != "_"]
    if set(roles) - set(ROLES) or "word" not in roles or len(set(named)) < max(len(named), 2):
        raise ClassicError(
            f"columns is {columns!r}, but must name each column as one of {', '.join(ROLES)}, "
            "with a word, an annotation and no name twice, such as word,tag,_,entities"
        )
    return roles
