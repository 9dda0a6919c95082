"""The text on which English systems are timed: passages of many genres, each used once.

The paragraphs that the bundled weights learned from are left out.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from harness.measure import in_new_process

from . import find, scratch

PASSAGE_WORDS = 1000
WARM_UP_WORDS = 20_000
OPENING = 30  # characters, by which a paragraph is known
MOST_WORDS = 500_000  # that `passages` can give
# Only chunkers read the tags, and CoNLL-2000 lacks these of EWT's.
CONLL_TAGS = {"-LRB-": "(", "-RRB-": ")", "HYPH": ":", "NFP": "SYM", "AFX": "JJ", "LS": "CD"}
CONLL_TAGS |= dict.fromkeys(["ADD", "GW", "XX"], "NN")


class Sentence(NamedTuple):
    """A sentence as plain lists, with what the bundled pipeline made of it."""

    words: list[str]
    spaces: list[bool]
    tags: list[str]
    parts_of_speech: list[str]
    lemmas: list[str]

    @property
    def text(self) -> str:
        """The sentence as it was written."""
        pairs = zip(self.words, self.spaces, strict=True)
        return "".join(f"{word} " if space else word for word, space in pairs).rstrip()


Passage = list[Sentence]


def paragraphs(n_words: int) -> tuple[list[str], list[str]]:
    """Return paragraphs to warm up on, and others to time. Words are counted between spaces."""
    stream = chain.from_iterable(_raw_passages())
    return _take(stream, WARM_UP_WORDS), _take(stream, n_words)


def passages(n_words: int) -> tuple[list[Passage], list[Passage]]:
    """Return passages of tokenised sentences to warm up on, and others to time."""
    path = scratch("unseen") / "passages.jsonl"
    if not path.exists():
        in_new_process(_annotate, path)
    parts: tuple[list[Passage], list[Passage]] = [], []
    with path.open(encoding="utf-8") as lines:
        for part, wanted in zip(parts, (WARM_UP_WORDS, n_words), strict=True):
            while wanted > 0:
                part.append([Sentence(*columns) for columns in json.loads(next(lines))])
                wanted -= count_words(part[-1])
    return parts


def sentences(n_words: int) -> tuple[list[Sentence], list[Sentence]]:
    """Return tokenised sentences to warm up on, and others to time."""
    warm_up, timed = passages(n_words)
    return list(chain(*warm_up)), list(chain(*timed))


def texts(n_words: int, *, tokenised: bool = False) -> tuple[list[str], list[str]]:
    """Return those sentences as they were written, or with a space between all their tokens."""
    warm_up, timed = (
        [" ".join(s.words) if tokenised else s.text for s in part] for part in sentences(n_words)
    )
    return warm_up, timed


def count_words(sentences: Iterable[Sentence]) -> int:
    """Return the number of tokens in some sentences."""
    return sum(len(sentence.words) for sentence in sentences)


def _raw_passages() -> Iterator[list[str]]:
    """Yield a passage of each genre in turn, so that any stretch of them has the same mix."""
    genres = sorted(path for path in find("assets/english-text").iterdir() if path.is_dir())
    for turn in zip_longest(*map(_genre_passages, genres)):
        yield from filter(None, turn)


def _genre_passages(folder: Path) -> Iterator[list[str]]:
    def file_passages(path: Path) -> Iterator[list[str]]:
        with path.open(encoding="utf-8") as file:
            lines = (" ".join(line.split()) for line in file if line.strip())
            lines = (line for line in lines if line[:OPENING] not in _learned_openings())
            while passage := _take(lines, PASSAGE_WORDS):
                yield passage

    for turn in zip_longest(*map(file_passages, sorted(folder.glob("*.txt")))):
        yield from filter(None, turn)


@cache
def _learned_openings() -> set[str]:
    """How each paragraph of the silver begins."""
    openings = set()
    for path in find("assets/english-silver/train").glob("*.conllu"):
        for paragraph in path.read_text("utf-8").split("# newpar\n")[1:]:
            sentences = re.findall(r"(?m)^# text = (.*)", paragraph[: 100 * OPENING])
            openings.add(" ".join(sentences)[:OPENING])
    return openings


def _take(paragraphs: Iterator[str], n_words: int) -> list[str]:
    taken = []
    while n_words > 0 and (paragraph := next(paragraphs, None)):
        taken.append(paragraph)
        n_words -= len(paragraph.split())
    return taken


def _annotate(path: Path) -> None:
    import spacy_classic

    nlp = spacy_classic.load(enable=["classic_senter", "classic_crf_tagger", "classic_lemmatizer"])
    lines, wanted = [], WARM_UP_WORDS + MOST_WORDS + 10 * PASSAGE_WORDS
    for passage in _raw_passages():
        spans = [sentence for doc in nlp.pipe(passage) for sentence in doc.sents]
        lines.append(json.dumps(list(map(_as_lists, spans))))
        if (wanted := wanted - sum(map(len, spans))) <= 0:
            break
    path.write_text("\n".join(lines), "utf-8")


def _as_lists(tokens: Sequence[Any]) -> Sentence:
    return Sentence(
        [token.text for token in tokens],
        [bool(token.whitespace_) for token in tokens],
        [CONLL_TAGS.get(token.tag_, token.tag_) for token in tokens],
        [token.pos_ for token in tokens],
        [token.lemma_ for token in tokens],
    )
