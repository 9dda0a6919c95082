"""Finding a glossary's terms by their characters, however a tokenizer cuts "TCP/IP" or "401(k)"."""

import re
from collections.abc import Iterator

from ..features import spelling
from ..features.sentences import Sentences
from .inventory import UNSPACED, Inventory

_GAP = re.compile(r"[\s-]+")


def glossary_form(term: str, lang: str) -> str:
    """Return a term with "_" between its words, in lower case unless it is like "IT"."""
    form = ""
    for word in filter(None, _GAP.split(spelling.plain(term))):
        is_cased = word[1:] != word[1:].lower()
        form = _joined(form, word if is_cased else spelling.lower(word, lang), is_apart=True)
    return form or term


class GlossaryTerms:
    """Finds the entries of an inventory that is not WordNet, by their characters."""

    def __init__(self, inventory: Inventory) -> None:
        self._lang, self._entries = inventory.lang, inventory.firsts
        self._starts = {form[:i] for form in inventory.lemmas for i in range(1, len(form) + 1)}

    def find(self, sentences: Sentences) -> Iterator[tuple[int, int, int]]:
        """Yield the first word, last word and entry of each longest match, from left to right."""
        words, lemmas = sentences.words.tolist(), sentences.columns["LEMMA"].tolist()
        pairs = list(zip(words, lemmas, strict=True))
        known = {pair: self._forms(*(sentences.strings[id] for id in pair)) for pair in set(pairs)}
        forms = [known[pair] for pair in pairs]
        spaced, free = sentences.columns["SPACY"].tolist(), 0
        for first, spellings in enumerate(forms):
            if first < free:
                continue
            growing, best = [form for form in spellings if form in self._starts], None
            for last in range(first, len(forms)):
                if last > first and forms[last] != ("-",):
                    is_apart = spaced[last - 1] or forms[last - 1] == ("-",)
                    longer = (
                        _joined(a, b, is_apart=is_apart) for a in growing for b in forms[last]
                    )
                    growing = list(dict.fromkeys(form for form in longer if form in self._starts))
                elif last > first and forms[last - 1] == ("-",):
                    break
                if not growing:
                    break
                whole = next((form for form in growing if form in self._entries), None)
                if whole and forms[last] != ("-",):
                    best, free = (first, last, self._entries[whole]), last + 1
            if best:
                yield best

    def _forms(self, word: str, lemma: str) -> tuple[str, ...]:
        """As it is written, in lower case, as its lemma, and as the singular of "APIs"."""
        forms = [glossary_form(text, self._lang) for text in (word, word.lower(), lemma or word)]
        forms.insert(0, spelling.plain(word))
        if word[-1] == "s" and word[:-1].isupper():
            forms.append(word[:-1])
        return tuple(dict.fromkeys(forms))


def _joined(start: str, word: str, *, is_apart: bool) -> str:
    is_gap = is_apart and start[-1:].isalnum() and word[0].isalnum() and not UNSPACED.match(word)
    return f"{start}_{word}" if is_gap else start + word
