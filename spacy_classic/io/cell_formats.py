"""The text that a spreadsheet shows for a cell's value under its number format.

The format codes are those of ECMA-376, part 1, 18.8.31, shown as in English. A date in the
computer's own format is given as in ISO 8601, and a number under a fraction or a condition as it
is under "General".
"""

import calendar
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any

_PIECE = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|e[+-]0+|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
)
_DIGITS = ("0", "#", "?")
_LOCAL_DATES = ("mm-dd-yy", "m/d/yy h:mm")  # as openpyxl names the built-in formats 14 and 22
_MAX_CODE = 255  # characters, as in Excel
_ROUNDING = Context(prec=2000, rounding=ROUND_HALF_UP)


def general(value: Any) -> str:
    """Return a value's text without any format. A spreadsheet keeps 15 digits of a number."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def shown(value: Any, code: str) -> str:
    """Return a value's text under a format code such as "0.00", "#,##0" or "mmm-yy"."""
    if isinstance(value, bool | str | None) or code in _LOCAL_DATES or len(code) > _MAX_CODE:
        return general(value)
    sections = _sections(code)
    if isinstance(value, date | time | timedelta):
        return _date(value, sections[0])
    if re.search(r"\[[<>=]|[?#]/", code):
        return general(value)
    if value < 0 and len(sections) > 1:
        return _number(-value, sections[1])
    if value == 0 and len(sections) > 2:
        return _number(value, sections[2])
    return ("-" if value < 0 else "") + _number(abs(value), sections[0])


@lru_cache(1000)
def _sections(code: str) -> list[list[str]]:
    """Split a code into its pieces for positive numbers, negative numbers, zero and text."""
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(code or "General"):
        if piece == ";":
            sections.append([])
        else:
            sections[-1].append(piece)
    return sections


def _literal(piece: str) -> str:
    if piece.startswith("[$"):  # a currency sign and a locale
        return piece[2:-1].partition("-")[0]
    if piece[0] in "[_*":  # a colour, or padding
        return ""
    return piece.strip('"') if piece[0] == '"' else piece.removeprefix("\\")


def _number(value: float, pieces: list[str]) -> str:
    places = [i for i, piece in enumerate(pieces) if piece in _DIGITS]
    if not places:
        texts = (general(value) if p.lower() in ("general", "@") else _literal(p) for p in pieces)
        return "".join(texts).strip()
    point = pieces.index(".") if "." in pieces else len(pieces)
    whole, fraction = [i for i in places if i < point], [i for i in places if i > point]
    commas = [i for i, piece in enumerate(pieces) if piece == "," and i > places[0]]
    n_thousands = sum(i > places[-1] for i in commas)
    number = Decimal(general(value)).scaleb(2 * pieces.count("%") - 3 * n_thousands)
    texts_at = dict.fromkeys([*places, *commas], "")
    for i, piece in enumerate(pieces):
        if piece.lower().startswith(("e+", "e-")):
            exponent = int(f"{number:.{len(fraction)}e}".partition("e")[2]) if number else 0
            number, texts_at[i] = number.scaleb(-exponent), f"E{exponent:+0{len(piece) - 1}}"
    number = _ROUNDING.quantize(number, Decimal(1).scaleb(-len(fraction)))
    before, _, after = f"{number:f}".partition(".")
    before = before.lstrip("0").zfill(sum(pieces[i] == "0" for i in whole))
    after = after.rstrip("0").ljust(sum(pieces[i] == "0" for i in fraction), "0")
    if len(commas) > n_thousands:
        before = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", before)
    texts_at |= zip(fraction, after, strict=False)
    texts_at |= zip(reversed(whole), reversed(before), strict=False)
    if not whole:
        texts_at[point] = f"{before}."
    elif len(before) > len(whole):
        texts_at[whole[0]] = before[: len(before) - len(whole) + 1]
    return "".join(texts_at.get(i, _literal(piece)) for i, piece in enumerate(pieces)).strip()


def _date(value: date | time | timedelta, pieces: list[str]) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if not isinstance(value, datetime):
        day, clock = (value, time()) if isinstance(value, date) else (date(1900, 1, 1), value)
        value = datetime.combine(day, clock)
    codes = [piece.lower() for piece in pieces]
    hour = (value.hour % 12 or 12) if "am/pm" in codes else value.hour
    numbers = {"y": value.year % 100, "m": value.month, "d": value.day, "h": hour}
    numbers["s"] = value.second
    names = {"m": calendar.month_name[value.month], "d": calendar.day_name[value.weekday()]}
    fields = [i for i, code in enumerate(codes) if code[0] in numbers]
    letters = "".join(codes[i][0] for i in fields)
    half = "AM" if value.hour < 12 else "PM"
    texts = [half if piece.lower() == "am/pm" else _literal(piece) for piece in pieces]
    for n, i in enumerate(fields):
        letter, width = letters[n], len(codes[i])
        if width > 2 and letter in names:
            texts[i] = names[letter][:3] if width == 3 else names[letter]
        elif width > 2 and letter == "y":
            texts[i] = str(value.year)
        elif letter == "m" and (letters[:n].endswith("h") or letters[n:].startswith("ms")):
            texts[i] = f"{value.minute:0{width}}"
        else:
            texts[i] = f"{numbers[letter]:0{width}}"
    return "".join(texts).strip()
