"""What an opinion is about, by the parse (after Qiu et al. 2011).

The relations may be those of Universal Dependencies or those of spaCy's English pipelines.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

SUBJECTS = ("nsubj", "nsubjpass")
OBJECTS = ("obj", "dobj")
OBLIQUES = ("obl", "nmod", "pobj")
CLAUSES = ("xcomp", "ccomp", "csubj", "advcl", "acl")
ATTRIBUTES = ("amod", "compound")
RELATIVES = ("acl", "relcl")
UPWARDS = ("conj", "advmod", "acomp", "attr", "xcomp", "oprd", "appos", "aux", "cop", "case")
MOST_STEPS = 4


class TaggedWord(NamedTuple):
    """A word's lemma in lower case, its POS, and with a parse its head's position and relation."""

    key: str
    pos: str
    head: int | None
    relation: str = ""  # without its subtype


class Grammar(NamedTuple):
    """The words of a language that the search needs."""

    holders: Container[str]  # of opinions
    about: Container[str]  # prepositions before what is judged: "happy with the lens"
    negators: frozenset[str]
    manners: Container[str]  # verbs that name an aspect: "it sounds great", "easy to use"
    scales: dict[str, float]  # adjectives for much (1) and little (-1)
    wanted: dict[str, float]  # nouns of which much is good (1) or bad (-1)


class Targets:
    """The search in one sentence. `things` has the positions of the words of its noun phrases."""

    def __init__(
        self, words: Sequence[TaggedWord], things: Container[int], grammar: Grammar
    ) -> None:
        self._words, self._things, self._grammar = words, things, grammar
        self._children: dict[int | None, list[int]] = defaultdict(list)
        for i, word in enumerate(words):
            if word.head != i:
                self._children[word.head].append(i)

    def root(self, start: int, end: int) -> int:
        """Return the word that the others of a term depend on. Of several, it is the last."""
        for i in reversed(range(start, end)):
            if (head := self._words[i].head or 0) == i or not start <= head < end:
                return i
        return start

    def of(self, i: int) -> int | None:
        """Return the word that word i judges, which may be a pronoun. None is for a doubt."""
        words, found, came_from = self._words, None, None
        for _ in range(MOST_STEPS):
            _, pos, head, relation = words[i]
            assert head is not None
            if relation in ATTRIBUTES and head in self._things:
                return head
            for target in self._arguments(i, came_from):
                if target in self._things:
                    return target
                for whole in self._obliques(target):  # "the rest of the menu"
                    if whole in self._things:
                        return whole
                found = target
                if words[target].pos == "PRON" and relation in RELATIVES:
                    return head
            if head == i or (found is not None and relation not in ("xcomp", *ATTRIBUTES)):
                break
            if relation in RELATIVES and pos != "NOUN":
                return head
            if relation == "conj" and words[head].relation in ATTRIBUTES:
                return words[head].head
            if relation not in (*UPWARDS, *ATTRIBUTES, *OBJECTS, *SUBJECTS):
                break
            came_from, i = i, head
        return found

    def failures(self) -> Iterator[tuple[int, int]]:
        """Yield each negator of a deed, with the thing that does not do it."""
        for i, (key, _, head, _) in enumerate(self._words):
            if key in self._grammar.negators and head and self._words[head].pos == "VERB":
                verb = head
                if not self._with(verb, SUBJECTS) and self._words[verb].relation == "conj":
                    verb = self._words[verb].head or 0
                yield from ((i, k) for k in self._with(verb, SUBJECTS) if k in self._things)

    def measures(self) -> Iterator[tuple[int, int, float]]:
        """Yield each adjective of size, with its thing and its sign there (Ding et al. 2008)."""
        words, grammar = self._words, self._grammar
        for i, (key, pos, head, _) in enumerate(words):
            if key in grammar.scales and pos == "ADJ" and (thing := self.of(i)) in self._things:
                near = [*self._children[i], *self._children[head] * (words[i].relation == "acomp")]
                is_denied = any(words[k].key in grammar.negators for k in near)
                if thing is not None and (sign := grammar.wanted.get(words[thing].key)):
                    yield i, thing, sign * grammar.scales[key] * (-1 if is_denied else 1)

    def manner(self, i: int) -> int | None:
        """Return the verb that names what word i judges, if one does."""
        words = self._words
        above = [words[i].head or 0] if words[i].relation in ("advmod", "xcomp", "acomp") else []
        for verb in [*self._with(i, CLAUSES), *above] if words[i].pos in ("ADJ", "ADV") else ():
            if words[verb].pos == "VERB" and words[verb].key in self._grammar.manners:
                return verb
        return None

    def is_attribute(self, i: int) -> bool:
        """Say whether a word stands before its noun, as "good" does in "good food"."""
        return self._words[i].relation in ATTRIBUTES

    def conjuncts(self, i: int) -> list[int]:
        """Return the nouns in a list that starts with word i, if they start no clause."""
        found = [i]
        for k in found:
            found += [c for c in self._with(k, ("conj",)) if not self._with(c, SUBJECTS)]
        return [k for k in found[1:] if k in self._things]

    def _arguments(self, i: int, came_from: int | None) -> list[int]:
        """Those of a predicate, with the likeliest target first."""
        words, is_verb = self._words, self._words[i].pos in ("VERB", "AUX")
        subjects = [
            k
            for k in self._with(i, SUBJECTS)
            if k != came_from and words[k].key not in self._grammar.holders
        ]
        objects = [k for k in self._with(i, OBJECTS) if k != came_from]
        about = self._obliques(i)
        if is_verb and came_from is not None and words[came_from].relation in ("xcomp", "oprd"):
            return objects or subjects  # "I find the menu clear"
        if is_verb:
            return [*subjects, *objects] if subjects else objects or about or self._acted_on(i)
        if words[i].pos == "NOUN" and came_from is None:  # "battery problems"
            return [*about, *self._with(i, ("compound",))[-1:], *subjects]
        return [*subjects, *about, *self._acted_on(i)]

    def _obliques(self, i: int) -> list[int]:
        words, about = self._words, self._grammar.about
        found = [
            k
            for k in self._with(i, OBLIQUES)
            if any(words[case].key in about for case in self._with(k, ("case",)))
        ]
        prepositions = (k for k in self._with(i, ("prep",)) if words[k].key in about)
        return found + [noun for k in prepositions for noun in self._with(k, OBLIQUES)]

    def _acted_on(self, i: int) -> list[int]:
        """As "menu" is in "it is easy to use the menu"."""
        verbs = (k for k in self._with(i, CLAUSES) if k > i and not self._with(k, SUBJECTS))
        return [noun for verb in verbs for noun in self._with(verb, OBJECTS)]

    def _with(self, i: int, relations: Container[str]) -> list[int]:
        return [k for k in self._children.get(i, ()) if self._words[k].relation in relations]
