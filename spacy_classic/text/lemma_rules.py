"""Rules that turn a word into its lemma, and carry over to other words."""

from difflib import SequenceMatcher
from typing import NamedTuple

from ..features import spelling

KEEP, LOWER, TITLE = "keep", "lower", "title"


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
        if case == KEEP and word[:2] != lemma[:2] and lemma == _recase(lemma, TITLE, lang):
            case = TITLE
        word = _recase(word, case, lang)
        i, j, size = SequenceMatcher(None, word, lemma, autojunk=False).find_longest_match()
        return cls(case, word[:i], lemma[:j], word[i + size :], lemma[j + size :])

    def apply(self, word: str, lang: str) -> str | None:
        """Return None unless the word has both affixes, and a stem between them."""
        word = _recase(word, self.case, lang)
        stem = word[len(self.old_prefix) : max(0, len(word) - len(self.old_suffix))]
        if stem and word.startswith(self.old_prefix) and word.endswith(self.old_suffix):
            return self.new_prefix + stem + self.new_suffix
        return None


def _recase(word: str, case: str, lang: str) -> str:
    if case == KEEP:
        return word
    word = spelling.lower(word, lang)
    return spelling.capitalize(word, lang) if case == TITLE else word
