"""A tokenizer for social media. What it does not keep whole, the language's own tokenizer cuts."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry

from ..features import spelling
from ..lexical import BUNDLED, find_knowledge
from .rules import LONGEST, pieces
from .social_words import ACRONYMS, WHOLE

REMEMBERED = 100_000  # stretches between spaces whose tokens are kept
COMMON = 20_000  # so many of the commonest words are what an elongated one may stand for

_PLAIN = re.compile(r"(?!.*(?:(?<=([a-z]))\1\1|haha|hehe))([A-Z]?[a-z]{2,})([,.!?]?)")
_STRETCH = re.compile(r"(\S+)( ?)|(\s+)")


class SocialTokenizer:
    """A tokenizer that keeps hashtags, emoticons and the like whole, and sets their norms."""

    def __init__(self, base: Any, acronyms: Mapping[str, str] | None = None) -> None:
        """`acronyms` are added to the language's, and give a form in lower case its norm."""
        self.base, self.vocab, self._added_acronyms = base, base.vocab, acronyms
        self._acronyms = ACRONYMS.get(self.vocab.lang, {}) | dict(acronyms or {})
        self._remembered = lru_cache(REMEMBERED)(self._cut)

    def __reduce__(self) -> tuple:
        return SocialTokenizer, (self.base, self._added_acronyms)

    def __call__(self, text: str) -> Doc:
        words: list[str] = []
        spaces: list[bool] = []
        norms: list[tuple[int, str]] = []
        for stretch, space, whitespace in _STRETCH.findall(text):
            cut = self._remembered if len(stretch) <= LONGEST else self._cut
            tokens, gaps, special = cut(stretch or whitespace)
            if special:
                norms += [(len(words) + i, norm) for i, norm in special]
            words += tokens
            spaces += gaps
            spaces.append(bool(space))
        doc = Doc(self.vocab, words, spaces)
        for i, norm in norms:
            doc[i].norm_ = norm
        return doc

    def pipe(self, texts: Iterator[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Yield a Doc for each text."""
        return map(self, texts)

    def to_bytes(self, **kwargs: Any) -> bytes:
        """Return the rules of the language's tokenizer, which are all that is saved."""
        return self.base.to_bytes(**kwargs)

    def from_bytes(self, data: bytes, **kwargs: Any) -> Self:
        """Take back the rules of the language's tokenizer."""
        self.base.from_bytes(data, **kwargs)
        self._remembered.cache_clear()
        return self

    def to_disk(self, path: Path, **kwargs: Any) -> None:
        """Save the rules of the language's tokenizer."""
        self.base.to_disk(path, **kwargs)

    def from_disk(self, path: Path, **kwargs: Any) -> Self:
        """Load the rules of the language's tokenizer."""
        self.base.from_disk(path, **kwargs)
        self._remembered.cache_clear()
        return self

    def _cut(self, stretch: str) -> tuple[list[str], list[bool], list[tuple[int, str]]]:
        """Its tokens, a False between each two, and the norms that are not the vocabulary's."""
        if self.vocab.lang == "en" and (plain := _PLAIN.fullmatch(stretch)):  # most stretches
            (_, word, mark), rules = plain.groups(), self.base.rules
            if not (word.lower() in self._acronyms or word in rules or stretch in rules):
                return ([word, mark], [False], []) if mark else ([word], [], [])
        tokens: list[tuple[str, str]] = []
        at = 0
        for match in chain(WHOLE.finditer(stretch), [None]):
            if rest := stretch[at : match.start() if match else None]:
                whole = rest.lower() in self._acronyms
                tokens += [(rest, "")] if whole else self._by_base(rest)
            if match:
                tokens.append((match[0], self._norm_of_whole(match)))
                at = match.end()
        norms = (self._norm(word) or norm for word, norm in tokens)
        words = [word for word, _ in tokens]
        special = [(i, norm) for i, norm in enumerate(norms) if norm != self.vocab[words[i]].norm_]
        return words, [False] * (len(words) - 1), special

    def _by_base(self, text: str) -> list[tuple[str, str]]:
        cut = [text] if text.isspace() else pieces(text)
        return [(token.text, token.norm_) for piece in cut for token in self.base(piece)]

    def _norm_of_whole(self, match: re.Match) -> str:
        if match.lastgroup == "emoticon":
            return re.sub(r"(.)\1+$", r"\1", match[0]) if match[0][0] in ":;=<" else match[0]
        return match[0] if match.lastgroup == "url" else match[0].lower()

    def _norm(self, word: str) -> str | None:
        lower = spelling.lower(word, self.vocab.lang)
        forms = spelling.shortened(lower) if lower.isalpha() else []
        if acronym := next(filter(None, map(self._acronyms.get, [lower, *forms])), None):
            return acronym
        if not forms or re.fullmatch("w{3}|(?=.*(iii|xxx))[xvi]*+", lower):
            return None
        if not (knowledge := find_knowledge(BUNDLED, self.vocab.lang)):
            return forms[0]
        ranks = [row if row >= 0 else np.inf for row in knowledge.rows([lower, *forms])]
        # "goood" is "good" though "god" is a word, but "sooo" is "so" though "soo" is one.
        common = (form for form, rank in zip(forms, ranks[1:], strict=True) if rank < COMMON)
        best = [lower, *forms][int(np.argmin(ranks))] if min(ranks) < np.inf else forms[0]
        return next(common, best)


def make_social_tokenizer(
    acronyms: dict[str, str] | None = None,
) -> Callable[[Language], SocialTokenizer]:
    """Return a function that makes a SocialTokenizer, with further acronyms, for a pipeline."""

    def make(nlp: Language) -> SocialTokenizer:
        config = {"tokenizer": nlp.default_config["nlp"]["tokenizer"]}
        return SocialTokenizer(registry.resolve(config)["tokenizer"](nlp), acronyms)

    return make
