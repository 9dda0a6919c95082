"""The entries of a lexicon's table. Its header, or else its cells, show which layout it has.

values     a term and a number: VADER, AFINN, SentiWS, NRC-VAD, Warriner et al.
long       a term, a polarity or an emotion, and perhaps 1 or 0, or a strength: NRC EmoLex
wide       a column for each polarity and emotion: EmoLex, Loughran and McDonald, General Inquirer
list       only terms, whose polarity is in the file's name: Hu and Liu
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..errors import ClassicError, line_error
from ..io.tables import to_number
from . import lexicon_columns as columns
from .lexicon_columns import POLARITIES, holds_no_values
from .lexicon_scales import stated_range, to_values
from .lexicon_table import CATEGORIES, NUMBER, SAMPLE, LexiconTable

YEARS = range(1900, 2200)  # in which Loughran and McDonald added a word, or if negative removed it

_MARKS = dict.fromkeys(["x", "y", "yes", "true", "positiv", "negativ", "positive", "negative"], "1")
_MARKS |= dict.fromkeys(["", "n", "no", "false"], "0")
_DECIMAL_COMMA = re.compile(r"[-+−]?(0,\d+|\d+,(\d\d?|\d{4,}))")
_SENTIWS = re.compile(r"(.+)\|(NN|ADJX|VVINF|ADV)")
_NAME_THEM = "Give the file a header that names its columns term and value."


class LexiconEntry(NamedTuple):
    """What one line of a file says about a term."""

    line: int
    term: str
    value: float | None
    emotion: str | None = None


def entries(table: LexiconTable, polarity: float, lang: str) -> Iterator[LexiconEntry]:
    """Yield the entries of a table in any layout. `polarity` is that of the file's name, or 0."""
    term = _term_column(table, lang)
    positive, negative = table.find(columns.POSITIVE), table.find(columns.NEGATIVE)
    others = [i for i in range(table.width) if i != term]
    numeric = [i for i in others if _has_numbers(table, i)]
    category = _category_column(table, others)
    if positive is not None and negative is not None and table.find([columns.AS_GIVEN]) is None:
        return _wide(table, term, positive, negative)
    if category is not None:
        return _long(table, term, category, _beside_category(table, category, numeric))
    if (value := _value_column(table, numeric, polarity)) is not None:
        return _valued(table, term, value, polarity)
    return _listed(table, term, polarity)


def _term_column(table: LexiconTable, lang: str) -> int:
    """The NRC's translations have "English Word" and such a column as "German Word"."""
    words = [i for i, name in enumerate(table.names) if name.endswith(" word")]
    if lang != "en" and len(words) == 2 and table.names[words[0]] == "english word":
        return words[1]
    if (named := table.find(columns.TERMS)) is not None:
        return named
    if table.names:
        texts = (i for i in range(table.width) if not _has_numbers(table, i))
        if (first := next(texts, None)) is None:
            raise ClassicError(f"{table.path} has only numbers. Name its column of terms term.")
        return first
    if table.width > 2 and all(cell.isdecimal() for cell in table.column(0)):
        raise line_error(table.path, table.rows[0][0], f"the rows are numbered. {_NAME_THEM}")
    return 0


def _filled(table: LexiconTable, column: int) -> list[str]:
    return [cells[column] for _, cells in table.rows[:SAMPLE] if cells[column]]


def _has_numbers(table: LexiconTable, column: int) -> bool:
    cells = _filled(table, column)
    return bool(cells) and 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) >= len(cells)


def _category_column(table: LexiconTable, others: list[int]) -> int | None:
    """Return the column of polarities or emotions. Without a header it is the second."""
    found = []
    for i in others if table.names else others[:1]:
        cells = [cell.lower() for cell in _filled(table, i)]
        is_flagged = i + 1 < table.width and {*_filled(table, i + 1)} == {"0", "1"}
        may_be_emotions = not table.names or table.names[i] in ("emotion", "category", "affect")
        if 2 * sum(cell in CATEGORIES for cell in cells) >= max(len(cells), 1) or (
            is_flagged and may_be_emotions and all(map(str.isalpha, cells))
        ):
            found.append((sum(cell in POLARITIES for cell in cells), -i))
    return -max(found)[1] if found else None


def _is_value_name(name: str) -> bool:
    return name in columns.VALUES or stated_range(name) is not None


def _beside_category(table: LexiconTable, category: int, numeric: list[int]) -> int | None:
    """Return the column that says whether, or how strongly, a term is in its category."""
    named = [i for i, name in enumerate(table.names) if i in numeric and _is_value_name(name)]
    flags = [i for i, name in enumerate(table.names) if name in columns.ASSOCIATION]
    if flags or named:
        return _only(table, flags or named)
    after = category + 1
    if after not in numeric or (table.names and holds_no_values(table.names[after])):
        return None
    has_emotions = any(cell.lower() in columns.EMOTIONS for cell in _filled(table, category))
    return after if has_emotions or {*_filled(table, after)} <= {"0", "1"} else None


def _only(table: LexiconTable, candidates: list[int]) -> int | None:
    candidates = [i for i in candidates if table.names[i] == columns.AS_GIVEN] or candidates
    if len(candidates) > 1:
        names = ", ".join(repr(table.names[i]) for i in candidates[:10])
        raise ClassicError(
            f"{table.path} has more than one column that may hold the values: {names}. Name the "
            "right one value."
        )
    return next(iter(candidates), None)


def _value_column(table: LexiconTable, numeric: list[int], polarity: float) -> int | None:
    if table.names:
        named = [i for i, name in enumerate(table.names) if _is_value_name(name)]
        unknown = [i for i in numeric if not holds_no_values(table.names[i])]
        return _only(table, [i for i in named if i in numeric] or named or unknown)
    if not numeric or (polarity and 2 * len(_filled(table, 1)) < len(table.rows[:SAMPLE])):
        return None
    if numeric != [1] and not _is_vad(table) and not _is_second_signed(table, numeric):
        line = next(n for n, cells in table.rows if cells[numeric[-1]])
        cause = f"without a header it is not clear which number is the value. {_NAME_THEM}"
        raise line_error(table.path, line, cause)
    return 1


def _is_vad(table: LexiconTable) -> bool:
    """Some of NRC-VAD's files have no header, so that only their names say what they hold."""
    words = set(re.findall("[a-z]+", table.path.name.lower()))
    if "vad" in words and words & columns.AFFECT and columns.VALENCE not in words:
        raise ClassicError(f"{table.path} holds arousal or dominance. Use the file of valence.")
    return not words.isdisjoint(("vad", columns.VALENCE))


def _is_second_signed(table: LexiconTable, numeric: list[int]) -> bool:
    """So it is in VADER, where the standard deviation and then the list of ratings follow it."""
    if table.width > 3 and all(cell.startswith("[") for cell in _filled(table, 3) or [""]):
        return numeric[0] == 1
    signed = [i for i in numeric if any(cell.startswith(("-", "−")) for cell in table.column(i))]
    may_be_split = table.delimiter == "," and not any("." in cell for cell in table.column(1))
    return signed == [1] and not may_be_split  # "gut,2,5" may have a decimal comma


def _numbers(table: LexiconTable, column: int, term: int, marks: bool = False) -> list[float]:
    """With `marks`, a cell may also say yes or no. A column shows what its commas mean."""
    has_decimal_comma = any(map(_DECIMAL_COMMA.fullmatch, table.column(column)))
    numbers = []
    for line, cells in table.rows:
        cell = _MARKS.get(cells[column].lower(), cells[column]) if marks else cells[column]
        try:
            numbers.append(to_number(cell.replace(",", ".") if has_decimal_comma else cell))
        except ValueError:
            if cell.lower() not in POLARITIES:
                raise _no_entry(table, line, cells[term], cell) from None
            numbers.append(POLARITIES[cell.lower()])
    return numbers


def _no_entry(table: LexiconTable, line: int, term: str, cell: str) -> ClassicError:
    text = f"{term},{cell}".removesuffix(",")[:60]
    cause = f"{text!r} is not a term and then a number, or positive or negative."
    if NUMBER.fullmatch(cell) and "," in cell:
        cause = f"the comma in {cell} may mark thousands or decimals. Write a point, or nothing."
    return line_error(table.path, line, cause)


def _valued(table: LexiconTable, term: int, column: int, polarity: float) -> Iterator[LexiconEntry]:
    name = table.names[column] if table.names else columns.VALENCE if _is_vad(table) else ""
    values = to_values(_numbers(table, column, term), name, table.column(term), table, polarity)
    for (line, cells), value in zip(table.rows, values, strict=True):
        forms = [cells[term]]
        if match := _SENTIWS.fullmatch(cells[term]):  # its third column has the inflections
            forms = [match[1], *filter(None, "".join(cells[2:3]).split(","))]
        yield from (LexiconEntry(line, form, value) for form in forms)


def _long(
    table: LexiconTable, term: int, category: int, column: int | None
) -> Iterator[LexiconEntry]:
    categories = [cell.lower() for cell in table.column(category)]
    numbers = [1.0] * len(categories) if column is None else _numbers(table, column, term)
    are_flags, is_signed = {*numbers} <= {0, 1}, min(numbers) < 0
    name = table.names[column] if table.names and column is not None else ""
    # A 0 beside "negative" may be that label's code, and not a denial of it.
    may_be_codes = name not in columns.ASSOCIATION and POLARITIES.keys() >= {*categories}
    may_be_codes &= len({*table.column(term)}) == len(categories)
    for (line, cells), kind, number in zip(table.rows, categories, numbers, strict=True):
        if may_be_codes and not number and POLARITIES[kind] and not is_signed:
            cause = f"{cells[term]!r} is {kind} and also 0. Keep only one of the two columns."
            raise line_error(table.path, line, cause)
        if kind in POLARITIES:
            sign = POLARITIES[kind] / 2
            if number or not are_flags or not sign:
                value = number if is_signed else sign * (2 if are_flags else number)
                yield LexiconEntry(line, cells[term], value)
        elif column is None and NUMBER.fullmatch(kind):
            (value,) = _numbers(replace(table, rows=[(line, cells)]), category, term)
            yield LexiconEntry(line, cells[term], value)
        elif kind not in CATEGORIES and (column is None or not kind.isalpha()):
            raise _no_entry(table, line, cells[term], cells[category])
        elif number and kind not in columns.OTHER_LISTS:
            yield LexiconEntry(line, cells[term], number if is_signed else None, kind)


def _is_year(number: float) -> bool:
    return number.is_integer() and abs(int(number)) in YEARS


def _emotion_columns(table: LexiconTable, taken: tuple[int, ...]) -> Iterator[int]:
    for i, name in enumerate(table.names):
        is_free = i not in taken and not holds_no_values(name)
        if name in columns.EMOTIONS or (is_free and {*table.column(i)} <= {"0", "1", ""}):
            yield i


def _wide(table: LexiconTable, term: int, positive: int, negative: int) -> Iterator[LexiconEntry]:
    """A term that is neither positive nor negative gets no value."""
    good, bad = (_numbers(table, column, term, marks=True) for column in (positive, negative))
    has_years = any(map(_is_year, good + bad))
    emotions = () if has_years else _emotion_columns(table, (term, positive, negative))
    flags = {table.names[i]: _numbers(table, i, term, marks=True) for i in emotions}
    for i, (line, cells) in enumerate(table.rows):
        word = re.sub(r"(?<=\w)#\d+$", "", cells[term])  # the General Inquirer numbers its senses
        shares = [float(n > 0) if _is_year(n) else n for n in (good[i], bad[i])]
        if not all(0 <= share <= 1 for share in shares):
            cause = (
                f"positive is {good[i]:g} and negative is {bad[i]:g}, but each must be from 0 to "
                "1. To give other numbers, put them in one column named value."
            )
            raise line_error(table.path, line, cause)
        if any(shares):
            yield LexiconEntry(line, word, 2 * (shares[0] - shares[1]))
        yield from (LexiconEntry(line, word, None, name) for name in flags if flags[name][i])


def _listed(table: LexiconTable, term: int, polarity: float) -> Iterator[LexiconEntry]:
    if not polarity:
        names = ", ".join(map(repr, filter(None, table.names[:30])))
        lack = f"column of values, only {names}" if names else "row with a term and then its value"
        raise ClassicError(
            f'{table.path} has no {lack}. A plain list of words needs "positive" or "negative" in '
            "the name of its file."
        )
    for line, cells in table.rows:
        if not table.names and any(map(str.isalnum, "".join(cells[1:]))):
            cause = (
                "a list has one term on each line, but this has several cells. Put a term with "
                f"{table.delimiter!r} in quotes, or add a header that names the column of terms."
            )
            raise line_error(table.path, line, cause)
        text = cells[term] if table.names else table.delimiter.join(cells).rstrip(table.delimiter)
        yield LexiconEntry(line, text, polarity)
