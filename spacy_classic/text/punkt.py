"""Abbreviations and the letter case of words, by Punkt (Kiss and Strunk 2006).

An abbreviation is a short word that keeps company with a full stop, by Dunning's log-likelihood
ratio. Unlike Punkt, we also ask what comes after the stop. A sentence's end is mostly followed by
an opener: a word that has a capital only there. An abbreviation is followed by a small letter, a
number or a name. That finds the ones that are also written without a stop.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import ClassicError
from ..features import spelling
from ..io.files import files_in, read_lines
from ..io.progress import progress
from .english import ABBREVIATIONS, TITLES
from .social_words import LETTER

LONGEST = 12  # characters of an abbreviation
COLLOCATION = 0.3  # Punkt's threshold
SIGNIFICANT = 15.0  # a log-likelihood ratio that chance does not give one word in ten thousand
CHUNK = 1_000_000  # characters that are counted at once
MIN_COUNT = 10  # of a word whose letter case is kept

_OPENING = re.compile(r"""(?:[.?!:]["'”’)]*[ \t]+|\n)(\w\S*)""")
_AFTER_STOP = re.compile(rf"""(?<![^\s(\["“])(\w[^\s(]{{0,{LONGEST}}}\.)(?=([,;:)])|\s+(\S+))""")
_WORD = re.compile(rf"""[(\["'“‘]*((?:(?:(?![\d_]){LETTER})+\.?){{1,4}}+)[,;:?!)\]"'”’]*""")


class TextCounts:
    """What a text shows of its words. `read` gives the text in pieces, and is called twice."""

    def __init__(self, read: Callable[[], Iterable[str]], lang: str) -> None:
        self._lang = lang
        stretches: Counter[str] = Counter()
        opening: Counter[str] = Counter()
        for text in read():
            stretches.update(text.split())
            opening.update(_OPENING.findall(f"\n{text}"))
        self._counts: Counter[str] = Counter()  # as written, with any full stop
        self._inside: Counter[str] = Counter()  # the same, where nothing forces a capital
        for stretch, n in stretches.items():
            if match := _WORD.fullmatch(stretch):
                self._counts[match[1]] += n
                self._inside[match[1].rstrip(".")] += (n - opening[stretch]) * (not match.start(1))
        stopped = sum(n for word, n in self._counts.items() if word.endswith("."))
        self._stop_rate = (stopped + 1) / (self._counts.total() + 2)
        self._followers: dict[str, Counter[str]] = defaultdict(Counter)
        for text in read():
            for (word, mark, following), n in Counter(_AFTER_STOP.findall(text)).items():
                self._followers[word][self._kind(mark or following)] += n
        self._usual: Counter[str] = Counter()
        for followers in self._followers.values():
            self._usual.update(followers)

    def words(self, limit: int) -> list[str]:
        """Return up to so many of the commonest words, in lower case and in order."""
        words: Counter[str] = Counter()
        for word, n in self._counts.items():
            words[spelling.lower(word.rstrip("."), self._lang)] += n
        return sorted(word for word, _ in words.most_common(limit))

    def capital_shares(self) -> dict[str, float]:
        """Return for each common word, in lower case, its share of capitals inside sentences."""
        words = {spelling.lower(word, self._lang) for word in self._inside}
        counts = ((word, *self._cases(word)) for word in sorted(words))
        return {w: big / (big + small) for w, big, small in counts if big + small >= MIN_COUNT}

    def abbreviations(self, listed: Iterable[str] = ()) -> list[str]:
        """Return the abbreviations with their stops, and those listed that are no plain word."""
        found = filter(self._is_abbreviation, self._followers)
        given = (
            word
            for word in chain(listed, ABBREVIATIONS.get(self._lang, ()))
            if len(word) > 1 and not word.isalpha() and not any(map(str.isspace, word))
            if not word.endswith(".") or not self._is_plain_word(word)
        )
        words = {word for word in chain(found, given) if len(word) > 2 or not word[0].islower()}
        letters = [word for word in ABBREVIATIONS.get(self._lang, ()) if len(word) == 2]
        return sorted(words.union(TITLES.get(self._lang, ()), letters))

    def shortenings(self) -> list[str]:
        """Return the abbreviations, and also the language's that are plain words too."""
        return sorted({*self.abbreviations(), *ABBREVIATIONS.get(self._lang, ())})

    def followers(self, abbreviation: str) -> tuple[float, float]:
        """Return the shares of openers and of names among what follows an abbreviation."""
        if abbreviation in TITLES.get(self._lang, ()):
            return 0.0, 1.0
        seen = self._followers.get(abbreviation) or Counter(opener=1, small=3)
        return seen["opener"] / seen.total(), seen["name"] / seen.total()

    def _cases(self, lower: str) -> tuple[int, int]:
        return self._inside[spelling.capitalize(lower, self._lang)], self._inside[lower]

    def _kind(self, following: str) -> str:
        if following[0].islower() or following[0] in ",;:)0123456789":
            return "small"
        match = _WORD.match(following)
        big, small = (
            self._cases(spelling.lower(match[1].rstrip("."), self._lang)) if match else (0, 1)
        )
        return "opener" if small > 4 * big else "name"

    def _is_plain_word(self, word: str) -> bool:
        """Whether it mostly stands without its stop, and with one mostly ends a sentence."""
        seen = self._followers.get(word, Counter())
        is_bare = self._counts[word[:-1]] > 1 + 3 * self._counts[word]
        return is_bare and 2 * seen["small"] <= seen.total()

    def _is_abbreviation(self, word: str) -> bool:
        seen, n = self._followers[word], self._counts[word]
        if not n or (total := seen.total()) < 2:
            return False
        n_all, letters = n + self._counts[word[:-1]], len(word.replace(".", ""))
        collocation = _log_likelihood_ratio(n, n_all, self._stop_rate) * math.exp(-letters)
        is_bound = collocation * word.count(".") >= COLLOCATION
        if is_bound and n >= 0.9 * n_all and (n >= 5 or "." in word[:-1]):
            return True
        small, opener = (self._usual[kind] / self._usual.total() for kind in ("small", "opener"))
        goes_on = seen["small"] > total / 2
        if goes_on and _log_likelihood_ratio(seen["small"], total, small) > SIGNIFICANT:
            return letters <= 6
        is_title = seen["opener"] < 0.3 * opener * total and n >= 0.1 * n_all and letters <= 5
        return is_title and _log_likelihood_ratio(
            total - seen["opener"], total, 1 - opener
        ) > SIGNIFICANT / (1 + is_bound)


def count_text(
    texts: Iterable[str], path: str | None, config: Mapping[str, Any], lang: str
) -> TextCounts:
    """Count some texts, and any file or folder of files, which has the training set's encoding."""
    if path is not None and not Path(path).exists():
        raise ClassicError(f"Cannot read {path}: there is no such file or folder.")
    encoding = config.get("corpora", {}).get("train", {}).get("encoding", "utf-8")
    files, given = files_in(Path(path)) if path else [], "\n".join(texts)

    def read() -> Iterator[str]:
        yield spelling.visible(given)
        for file in progress(files, desc="plain text", unit="file") if files else ():
            lines, size = [], 0
            for line in read_lines(file, encoding, limit=CHUNK):
                lines.append(line)
                if (size := size + len(line)) >= CHUNK:
                    yield "".join(lines)
                    lines, size = [], 0
            yield "".join(lines)

    return TextCounts(read, lang)


def _log_likelihood_ratio(k: int, n: int, rate: float) -> float:
    """How strongly k in n speaks for a higher rate than this one, by Dunning's test."""
    if k <= rate * n:
        return 0.0
    return 2 * sum(x * math.log(x / (n * p)) for x, p in ((k, rate), (n - k, 1 - rate)) if x)
