"""From words to text: where the spaces go, and the capital that opens a sentence.

Spacing is a decision list. Each template looks at the two words beside a gap, or at their shapes,
and overrules the templates before it. A rule is kept only where it corrects those on the training
text, so tokenised text gives no rules, and a space in every gap.

A model learns better from *a dog* than from both *A dog* and *a dog*. So a sentence's first word
is truecased before training, and is given its capital again afterwards.
"""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Annotated, TypedDict

from ..core.model import Model
from ..io.schema import Rule

ANY, SHAPE, WORD = range(3)
TEMPLATES = (  # what is seen of the left word and of the right one
    (ANY, SHAPE),
    (SHAPE, ANY),
    (SHAPE, SHAPE),
    (ANY, WORD),
    (SHAPE, WORD),
    (WORD, SHAPE),
    (WORD, WORD),
)
MIN_WORD_GAIN = 2  # the gaps that a rule about a word must correct, since one may be a slip
QUOTES = frozenset("\"'")  # the marks that both open and close

_CLASSES = {"Lu": "a", "Ll": "a", "Lt": "a", "Lm": "a", "Lo": "o", "Nd": "0"}

View = tuple[str, str, str]  # a word as ANY, SHAPE and WORD see it


class DetokenizerState(TypedDict):
    """`rules` has for each template whether there is a space, by "left right".

    `proper` are the words that keep their capital at the start of a sentence.
    """

    rules: Annotated[list[dict[str, bool]], Rule(lambda s: len(s["rules"]) == len(TEMPLATES))]
    capitalizes: bool
    proper: list[str]


class Detokenizer(Model):
    """Joins words into text as the training text was written."""

    state: DetokenizerState

    def __init__(self, state: DetokenizerState) -> None:
        super().__init__(state)
        self._proper = frozenset(state["proper"])
        self._rules = [
            (*template, rules)
            for template, rules in zip(TEMPLATES, state["rules"], strict=True)
            if rules
        ][::-1]

    @property
    def is_for_raw_text(self) -> bool:
        """Whether it learned to leave out any space."""
        return bool(self._rules)

    def truecase(self, words: Sequence[str]) -> list[str]:
        """Return a sentence without the capital that its first word has only for being first."""
        words = list(words)
        if self.state["capitalizes"] and (i := _first_word(words)) is not None:
            is_plain = words[i] == words[i].capitalize() and words[i] not in self._proper
            if is_plain and words[i].lower().capitalize() == words[i]:
                words[i] = words[i].lower()
        return words

    def capitalize(self, words: Sequence[str]) -> list[str]:
        """Return a sentence with its first capital, if the training text's sentences had one."""
        words = list(words)
        if self.state["capitalizes"] and (i := _first_word(words)) is not None:
            words[i] = words[i].capitalize() if words[i].islower() else words[i]
        return words

    def join(self, words: Sequence[str], apart: Container[int] = ()) -> str:
        """Return the words as text, in their own case. Those at `apart` always follow a space."""
        if not self._rules or not words:
            return " ".join(words)
        pairs = enumerate(pairwise(_views(words)), 1)
        gaps = (" " if i in apart or self._has_space(*pair) else "" for i, pair in pairs)
        return words[0] + "".join(gap + word for gap, word in zip(gaps, words[1:], strict=True))

    def join_sentences(self, sentences: Sequence[tuple[Sequence[str], str]]) -> str:
        """Return the text of sentences that follow each other, each given as its words and text."""
        parts: list[str] = []
        last: View | None = None
        for words, text in sentences:
            if views := list(_views(words)):
                parts += [" " if last and self._has_space(last, views[0]) else "", text]
                last = views[-1]
        return "".join(parts)

    def __call__(self, words: Sequence[str]) -> str:
        """Return the text of a sentence: its words capitalized and joined."""
        return self.join(self.capitalize(words))

    def _has_space(self, left: View, right: View) -> bool:
        for a, b, rules in self._rules:
            if (has_space := rules.get(f"{left[a]} {right[b]}")) is not None:
                return has_space
        return True


def fit_detokenizer(
    sentences: Iterable[tuple[Sequence[str], Sequence[bool]]],
) -> DetokenizerState:
    """Learn from sentences, each of words and of whether a space follows each word."""
    sentences = list(sentences)
    if all(all(spaces[:-1]) for _, spaces in sentences):
        return {"rules": [{} for _ in TEMPLATES], "capitalizes": False, "proper": []}
    gaps: Counter[tuple[tuple[View, View], bool]] = Counter()
    first: Counter[str] = Counter()
    later: Counter[str] = Counter()
    for words, spaces in sentences:
        gaps.update(zip(pairwise(_views(words)), map(bool, spaces), strict=False))
        if (i := _first_word(words)) is not None:
            first[words[i]] += 1
            later.update(words[i + 1 :])
    capitals = sum(
        n if word[0].isupper() else -n if word.islower() else 0 for word, n in first.items()
    )
    proper = [w for w, n in later.items() if w == w.capitalize() and n > later[w.lower()]]
    return {
        "rules": list(_spacing_rules(gaps)),
        "capitalizes": capitals > 0,
        "proper": proper if capitals > 0 else [],
    }


def _spacing_rules(gaps: Counter[tuple[tuple[View, View], bool]]) -> Iterator[dict[str, bool]]:
    guesses = [True] * len(gaps)
    for a, b in TEMPLATES:
        keys = [f"{left[a]} {right[b]}" for (left, right), _ in gaps]
        gains: Counter[tuple[str, bool]] = Counter()
        for key, guess, ((_, has_space), n) in zip(keys, guesses, gaps.items(), strict=True):
            gains[key, not guess] += -n if guess == has_space else n
        least = MIN_WORD_GAIN if WORD in (a, b) else 1
        rules = {
            key: has_space
            for (key, has_space), gain in gains.items()
            if gain >= least and (gain, has_space) > (gains[key, not has_space], not has_space)
        }
        guesses = [rules.get(key, guess) for key, guess in zip(keys, guesses, strict=True)]
        yield rules


def _views(words: Sequence[str]) -> Iterator[View]:
    """A quote that closes, or that has no other to close it, is seen as a mark of its own."""
    left = {quote: words.count(quote) for quote in QUOTES}
    opened: set[str] = set()
    for word in words:
        if word in QUOTES:
            left[word] -= 1
            role = "closing" if word in opened else "opening" if left[word] else "lone"
            opened ^= {word}
            yield "", role + word, role + word
        else:
            yield _view(word)


@lru_cache(50_000)
def _view(word: str) -> View:
    """In a shape, each run of letters with case, of other letters or of digits is one sign."""
    kinds = ((c, unicodedata.category(c)) for c in word)
    signs = (_CLASSES.get(kind, c) for c, kind in kinds if kind[0] != "M")
    return "", "".join(sign for sign, _ in groupby(signs)), word.lower()


def _first_word(words: Sequence[str]) -> int | None:
    """The place of the first word that is not punctuation."""
    return next((i for i, word in enumerate(words) if any(map(str.isalnum, word))), None)
