"""What stays one token whatever the treebank had: addresses, file names, hashtags and emoji.

The kernel keeps plain numbers whole. Those with an exponent or a leading point are found here.
"""

import re
from collections.abc import Iterator

from ..social_words import KINDS

# A name with a dot is a domain or a file, and not two sentences without a space between them, if it
# has a path, or one of these endings, or one of two letters that is no common word.
_ENDINGS = """app biz com dev edu gov info int mil net org xyz
avi bin bmp cfg cpp css csv dat dll docx? exe gif html? ini java jpe?g json log mov mp[34] pdf php
png pptx? sql svg tar tex tiff? toml txt wav xlsx? xml ya?ml zip"""
_WORDS = "al am an as at be by do eg go he hi ie if in is it me my no of oh ok on or so to up us we"
_ENDING = rf"(?:{'|'.join(_ENDINGS.split())}|(?!{'|'.join(_WORDS.split())})[a-z]{{2}})\b"
_NAME = r"(?<![\w.@-])[\w-]{2,63}(?:\.[\w-]{1,63}){0,6}"
_PATH = r"/[\w/%.~?=&#+-]*[\w/]"
_PATTERNS = (
    KINDS["url"],
    KINDS["email"],
    KINDS["handle"] + r"(?:\.[a-z]\w*)*",
    KINDS["hashtag"],
    rf"{_NAME}\.(?:[a-z]{{2,6}}{_PATH}|{_ENDING}(?:\.[a-z]{{2}}\b)?)",
    r"(?<![\w.)\]])(?:\.\d+|\d[\d.]{0,30}[eE][-+]?\d+\b)",
)
_WHOLE = re.compile("|".join(_PATTERNS))
# Each of those has one of these signs, which are far quicker to look for.
_SIGN = re.compile(r"[@#.:\d](?:(?<=[@#])|(?<=\.)\w(?<!\d\.\d)|//|(?<=\d)[eE][-+\d])")
_REST = re.compile(r"\S*")
_EMOJI = re.compile(KINDS["emoji"])
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def whole_spans(text: str, *, is_unspaced: bool) -> Iterator[tuple[int, int]]:
    """Yield where each starts and ends. In a language without spaces, addresses are ASCII."""
    if not text.isascii():
        yield from (match.span() for match in _EMOJI.finditer(text))
    if sign := _SIGN.search(text):
        text, end = _NOT_ASCII.sub(" ", text) if is_unspaced else text, 0
        while sign:
            start = max(text.rfind(" ", end, sign.start()), end)
            end = _REST.match(text, sign.start()).end()  # type: ignore[union-attr]
            found = _WHOLE.finditer(text, start, end)
            # Without spaces, a point before a number is mostly the end of a sentence.
            yield from (m.span() for m in found if not (is_unspaced and m[0][0] == "."))
            sign = _SIGN.search(text, max(end, sign.end()))
