"""What the lemmatizer knows besides its treebank: the words that exist, and irregular forms."""

from collections import Counter
from typing import TypedDict

from ..lexical import KINDS, WordNet

PARTS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class WordLists(TypedDict):
    """By part of speech: the base forms, and the lemma of each irregular form."""

    words: dict[str, list[str]]
    irregular: dict[str, dict[str, str]]


def wordnet_dictionary(wordnet: WordNet) -> WordLists:
    """Return its single words. A form with several bases, as "leaves", has the commonest."""
    counts: Counter[tuple[str, str]] = Counter()
    for key, n in wordnet.counts.items():
        lemma, _, rest = key.partition("%")
        counts[lemma, KINDS[int(rest[0]) - 1].replace("s", "a")] += n

    def irregular(part: str) -> dict[str, str]:
        forms = wordnet.irregular_forms(part).items()
        return {
            form: max(bases, key=lambda b: counts[b, part])
            for form, bases in forms
            if form.isalpha()
        }

    return {
        "words": {pos: sorted(filter(str.isalpha, wordnet.lemmas(p))) for pos, p in PARTS.items()},
        "irregular": {pos: irregular(part) for pos, part in PARTS.items()},
    }
