"""From an inflected English word to the entries of a dictionary, as WordNet's Morphy does."""

from collections.abc import Callable, Mapping
from itertools import islice, product

# For each part of speech, the endings that may come off, and what then goes on
ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
MOST_TRIED = 200  # combinations of the forms of a phrase's words

_RULES = {part: [rule.split(":") for rule in text.split()] for part, text in ENDINGS.items()}


def base_forms(
    text: str, part: str, is_entry: Callable[[str], bool], irregular: Mapping[str, str]
) -> list[str]:
    """Return the entries that a word or phrase may be a form of, in this part of speech.

    `irregular` gives a form's bases, between spaces. An entry has "_" between its words.
    """

    def guesses(word: str) -> list[str]:
        if word in irregular:
            return [word, *irregular[word].split()]
        return [word, *(word[: -len(old)] + new for old, new in _RULES[part] if word.endswith(old))]

    words = text.lower().replace("_", " ").split()
    forms = guesses("_".join(words))
    if len(words) > 1:
        phrases = list(islice(product(*map(guesses, words)), MOST_TRIED))
        forms += [mark.join(phrase) for mark in "_-" for phrase in phrases]
    forms += [form.replace("-", mark) for mark in ("_", "") for form in forms if "-" in form]
    return list(filter(is_entry, dict.fromkeys(forms)))
