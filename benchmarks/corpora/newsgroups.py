"""20 Newsgroups, without the headers, signatures and quoted replies that give the group away."""

import re
from functools import cache
from typing import NamedTuple

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from . import find

_QUOTING = re.compile(r"writes in|writes:|wrote:|says:|said:|^In article|^Quoted from|^\||^>")


class Posts(NamedTuple):
    """The posts' raw texts, their words as every system is given them, and their groups."""

    texts: list[str]
    words: list[list[str]]
    labels: list[str]


@cache
def posts(split: str) -> Posts:
    """Words are runs of three or more letters in lower case, less scikit-learn's stop words."""
    paths = sorted(find(f"assets/20-newsgroups/20news-bydate-{split}").glob("*/*"))
    texts = [_body(path.read_text("latin-1")) for path in paths]
    runs = (re.findall("[a-z]{3,}", text.lower()) for text in texts)
    words = [[word for word in run if word not in ENGLISH_STOP_WORDS] for run in runs]
    return Posts(texts, words, [path.parent.name for path in paths])


def _body(post: str) -> str:
    """The signature is what follows the last line that is blank or has only hyphens."""
    lines = post.partition("\n\n")[2].strip().split("\n")
    end = max((i for i, line in enumerate(lines) if not line.strip().strip("-")), default=0)
    return "\n".join(line for line in lines[: end or None] if not _QUOTING.search(line))
