"""spaCy's rule-based tokenizer, in linear time.

spaCy takes the marks off a stretch between spaces one by one, and searches all the rest each time.
So a stretch with very many marks is first cut into pieces. Any other text has spaCy's own tokens.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from spacy import util
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .social_words import FEW_MARKS

LONGEST = 100  # characters of a stretch that is never cut

_LONG = re.compile(rf"(?<!\S)(\S{{{LONGEST + 1},}})( ?)")
_URL = re.compile(r"""((?:(?:https?|ftp)://|\bwww\.)[^"<>\\]*[\w/])""")


class RuleTokenizer(Tokenizer):
    """spaCy's tokenizer, which first cuts a stretch with very many marks into pieces."""

    def __call__(self, text: str) -> Doc:
        if max(map(len, text.split()), default=0) <= LONGEST:
            return super().__call__(text)
        parts: list[Doc | str] = []
        start = 0
        for match in _LONG.finditer(text):
            if len(pieces(match[1])) > 1:
                parts += [super().__call__(text[start : match.start()]), *self._cut(match[1])]
                parts.append(match[2])
                start = match.end()
        if not parts:
            return super().__call__(text)
        return self._joined([*parts, super().__call__(text[start:])])

    def _cut(self, stretch: str) -> list[Doc]:
        """A URL stays whole, however many marks it has."""
        docs = []
        for i, part in enumerate(_URL.split(stretch)):
            if i % 2:
                docs.append(Doc(self.vocab, [part], [False]))
            else:
                docs += map(super().__call__, pieces(part))
        return docs

    def _joined(self, parts: list[Doc | str]) -> Doc:
        """A string is the space, if there is one, after the token before it."""
        words: list[str] = []
        spaces: list[bool] = []
        norms: list[int] = []
        for part in parts:
            if isinstance(part, str):
                spaces[-1] = bool(part)
                continue
            words += [token.text for token in part]
            spaces += [bool(token.whitespace_) for token in part]
            norms += [token.norm for token in part]
        return Doc(self.vocab, words, spaces).from_array(["NORM"], np.array(norms, np.uint64))


def pieces(stretch: str) -> list[str]:
    """Cut text without whitespace into pieces that spaCy's tokenizer gets through quickly."""
    return [*filter(None, FEW_MARKS.findall(stretch))] if len(stretch) > LONGEST else [stretch]


def rule_tokenizer(vocab: Vocab, defaults: Any) -> RuleTokenizer:
    """Return a tokenizer with the rules of a language's `Defaults`, as spaCy's own has them."""
    prefixes, suffixes, infixes = defaults.prefixes, defaults.suffixes, defaults.infixes
    return RuleTokenizer(
        vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=util.compile_prefix_regex(prefixes).search if prefixes else None,
        suffix_search=util.compile_suffix_regex(suffixes).search if suffixes else None,
        infix_finditer=util.compile_infix_regex(infixes).finditer if infixes else None,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
    )


def make_rule_tokenizer() -> Callable[[Language], RuleTokenizer]:
    """Return a function that makes a RuleTokenizer for a pipeline."""
    return lambda nlp: rule_tokenizer(nlp.vocab, nlp.Defaults)
