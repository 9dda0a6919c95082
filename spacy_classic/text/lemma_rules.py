"""Rules that turn a word into its lemma, and carry over to other words."""

from difflib import SequenceMatcher
from typing import NamedTuple

from ..features import spelling
from ._lemmas import KEEP, LOWER, TITLE, apply_rule, recase


class LemmaRule(NamedTuple):
    """A rule that sets the letter case, then replaces a prefix and a suffix around the stem.

    "Ponies" to "pony" is (LOWER, "", "", "ies", "y"), and "gesagt" to "sagen" is
    (LOWER, "ge", "", "t", "en").
    """

    case: str
    old_prefix: str
    new_prefix: str
    old_suffix: str
    new_suffix: str

    @classmethod
    def between(cls, word: str, lemma: str, lang: str) -> "LemmaRule":
        """Return the rule that keeps the longest stem."""
        case = LOWER if lemma == spelling.lower(lemma, lang) else KEEP
        if case == KEEP and word[:2] != lemma[:2] and lemma == recase(lemma, TITLE, lang):
            case = TITLE
        word = recase(word, case, lang)
        i, j, size = SequenceMatcher(None, word, lemma, autojunk=False).find_longest_match()
        return cls(case, word[:i], lemma[:j], word[i + size :], lemma[j + size :])

    def apply(self, word: str, lang: str) -> str | None:
        """Return None unless the word has both affixes, and a stem between them."""
        return apply_rule(tuple(self), word, lang)
