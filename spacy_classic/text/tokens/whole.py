"""What stays one token whatever the treebank had: addresses, file names, hashtags and emoji."""

import re
from collections.abc import Iterator

from ..social_words import KINDS

_ENDINGS = """com org net edu gov info io
csv docx? exe gif html? jpe?g js json md mp[34] pdf png pptx? py txt xlsx? xml zip"""
_DOMAINS = rf"\.(?:{'|'.join(_ENDINGS.split())})\b"
_DOMAIN = rf"(?<![\w.@-])[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{0,6}}{_DOMAINS}(?:\.[a-z]{{2}}\b)?"
_PATH = r"(?:/[\w/%.~?=&#+-]*[\w/])?"
_ADDRESS = re.compile(
    "|".join([KINDS["url"], KINDS["email"], KINDS["handle"], KINDS["hashtag"], _DOMAIN + _PATH])
)
_SIGN = re.compile(rf"[@#]|://|\.(?<=[wW]{{3}}\.)|{_DOMAINS}")  # far quicker to look for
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
            yield from (match.span() for match in _ADDRESS.finditer(text, start, end))
            sign = _SIGN.search(text, max(end, sign.end()))
