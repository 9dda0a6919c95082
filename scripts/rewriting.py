"""Usage: rewriting.py web|ud

Add to training/silver/NAME/train sentences of the kinds that it lacks, made from those that it has.

They are questions, commands, headlines, opening phrases without a comma, sentences about well-known
companies, and text in one letter case. The relations may be UD's or those of en_core_web.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

import spacy
from spacy.tokens import Doc

from passages import SILVER, Word, doc_of, read_docs, words_of, write_docs

Words = list[Word]

LONGEST = 40  # words in a sentence that is rewritten
FOR_A_VERB = {"question": 14, "command": 10, "headline": 10}  # sentences of each kind
OPENINGS, RECASED = 5000, 0.012  # how many phrases lose their comma; the share of recased sentences
FOR_A_COMPANY = 10

_FINITE = {"VBZ": "does", "VBP": "do", "VBD": "did"}
_OBJECTS = ("obj", "dobj")
_PHRASES = ("obl", "prep")
_KEPT = (*_OBJECTS, *_PHRASES, "iobj", "dative", "prt", "compound:prt", "advmod", "acomp", "xcomp")
_CLAUSES = ("acl", "relcl", "acl:relcl", "appos", "advcl", "advcl:relcl", "parataxis", "ccomp")
_MINOR = ("ADP", "DET", "CCONJ", "PART", "SCONJ")  # words that a headline leaves in lower case
_FIRMS = ("Inc.", "Corp.", "Co.", "Ltd.", "Corporation", "Company", "Airlines", "Motors")
_TIMES = ("After", "Before", "During", "After", "Before", "Since")  # each fits the others' nouns
_OPENERS = ("", "", "", "", "how", "why", "when", "where", "how long", "how often")


def copied(words: Words) -> Words:
    """Return new words. A head that is not among them is shared."""
    copies = {word: replace(word) for word in words}
    for word in copies.values():
        word.head = copies.get(word.head, word.head)
    return list(copies.values())


def children(word: Word, words: Words, relations: tuple[str, ...]) -> Words:
    return [child for child in words if child.head is word and child.dep in relations]


def phrase(top: Word, words: Words) -> Words:
    """Return a word with all that hangs from it, but for clauses and marks between words."""
    kept = [top]
    for word in kept:
        kept += [
            child
            for child in words
            if child.head is word and child.dep not in _CLAUSES
            if child.dep != "punct" or child.tag == "HYPH"
        ]
    triples = zip(words, words[1:], words[2:], strict=False)
    kept += [b for a, b, c in triples if b.text == "," and {a, b.head, c} <= set(kept)]
    return [word for word in words if word in kept]


def spaced(words: Words) -> Words:
    """Put spaces between words that have been moved, and a capital on the first."""
    for word, after in pairwise(words):
        is_joined = after.tag in (".", ",", "POS") or after.text.lstrip("n")[:1] in ("'", "’")
        word.is_spaced = not (is_joined or word.tag == "$" or "HYPH" in (word.tag, after.tag))
    words[0].text = words[0].text[:1].upper() + words[0].text[1:]
    words[-1].is_spaced = True
    return words


def inside(words: Words) -> Words:
    """Return words that no longer open their sentence."""
    if words[0].pos != "PROPN" and words[0].lemma.islower() and words[0].entity == "O":
        words[0].text = words[0].text.lower()
    return words


def mark(text: str, head: Word) -> Word:
    return Word(text, text, "PUNCT", ".", "punct", head)


class Rewriter:
    """It reads sentences, and keeps count so that rare verbs get as many new ones as common."""

    def __init__(self, is_ud: bool) -> None:
        self._is_ud = is_ud
        self.random, self.counts = Random(0), Counter[tuple[str, str]]()
        self.third_person: dict[str, str] = {}
        self.openings: dict[bool, list[Words]] = {}  # by whether they start with one of the _TIMES
        self.about_firms: list[tuple[Words, int, int]] = []
        lines = (Path(__file__).parent / "companies.txt").read_text("utf-8").splitlines()[1:]
        self.companies = [name for line in lines for name in line.split(", ")]
        self._is_company = set(self.companies).__contains__

    def rewritten(self, words: Words) -> Iterator[Words]:
        """Yield the new sentences that this one gives."""
        self._note_firms(words)
        for verb in (word for word in words if word.pos == "VERB" and word.lemma.isalpha()):
            if verb.tag == "VBZ" and verb.text.islower():
                self.third_person[verb.lemma] = verb.text
            for kind, make in self._makers(verb, words):
                if self.counts[kind, verb.lemma] < FOR_A_VERB[kind]:
                    copy = copied(words)
                    if new := make(copy[words.index(verb)], copy):
                        self.counts[kind, verb.lemma] += 1
                        yield spaced(new)
        yield from self._without_comma(words)
        if self.random.random() < RECASED:
            change = self.random.choice([str.lower] * 4 + [str.upper])
            for word in (copy := copied(words)):
                word.text = change(word.text)
            yield copy

    def _makers(self, verb: Word, words: Words) -> Iterator[tuple[str, Callable]]:
        if all(self.counts[kind, verb.lemma] >= most for kind, most in FOR_A_VERB.items()):
            return
        is_plain = not children(verb, words, ("auxpass", "aux:pass", "expl", "ccomp"))
        if is_plain and verb.tag in (*_FINITE, "VB") and children(verb, words, ("nsubj",)):
            yield from [("question", self._question), ("headline", self._headline)]
        if is_plain and verb.tag != "VBN" and children(verb, words, (*_OBJECTS, *_PHRASES)):
            yield "command", self._command

    def _predicate(self, verb: Word, words: Words, most: int) -> Words:
        """The verb as a root, with its first few dependents on the right."""
        after = words[words.index(verb) :]
        kept = children(verb, after, _KEPT)[:most]
        verb.head, verb.entity = None, "O"
        return [verb, *(word for top in kept for word in phrase(top, after))]

    def _subject(self, verb: Word, words: Words) -> Words:
        top = children(verb, words, ("nsubj",))[0]
        is_fit = top.pos in ("NOUN", "PROPN") and words.index(top) < words.index(verb)
        return subject if is_fit and len(subject := phrase(top, words)) < 7 else []

    def _question(self, verb: Word, words: Words) -> Words:
        if not (subject := self._subject(verb, words)):
            return []
        is_plural = any(
            (word.head is verb and word.tag.endswith("S")) or word.dep == "conj" for word in subject
        )
        tag = self.random.choice(["VBP" if is_plural else "VBZ"] * 3 + ["VBD", "VBD", "MD"])
        text = _FINITE.get(tag) or self.random.choice(["will", "can", "would", "should", "could"])
        auxiliary = Word(text, text if tag == "MD" else "do", "AUX", tag, "aux", verb)
        verb.text, verb.tag = verb.lemma, "VB"
        most, objects = self.random.choice([0, 1, 1, 2]), children(verb, words, _OBJECTS)
        opener = self._opener(verb, objects[0].dep if objects and not most else "")
        predicate = self._predicate(verb, words, most)
        return [*opener, auxiliary, *inside(subject), *predicate, mark("?", verb)]

    def _opener(self, verb: Word, lost_object: str) -> Words:
        """The words before the auxiliary. They ask for the object, if that has been left out."""
        if lost_object and self.random.random() < 0.7:
            return [Word("what", "what", "PRON", "WP", lost_object, verb)]
        if lost_object:
            much = Word("much", "much", "ADJ", "JJ", lost_object, verb)
            pos = "ADV" if self._is_ud else "SCONJ"
            return [Word("how", "how", pos, "WRB", "advmod", much), much]
        texts = self.random.choice(_OPENERS).split()
        opener = [Word(text, text, "ADV", "RB", "advmod", verb) for text in texts]
        if opener:
            opener[0].tag, opener[0].pos = "WRB", "ADV" if self._is_ud else "SCONJ"
            opener[0].head = opener[1] if len(opener) > 1 else verb
        return opener

    def _command(self, verb: Word, words: Words) -> Words:
        verb.text, verb.tag = verb.lemma, "VB"
        predicate = self._predicate(verb, words, self.random.choice([1, 1, 2]))
        return [*predicate, mark(".", verb)] if 1 < len(predicate) < 12 else []

    def _headline(self, verb: Word, words: Words) -> Words:
        subject, predicate = self._subject(verb, words), self._predicate(verb, words, 2)
        if not (subject and 1 < len(predicate) < 9 and verb.lemma in self.third_person):
            return []
        is_plural = any(word.head is verb and word.tag == "NNS" for word in subject)
        forms = (verb.lemma, "VBP") if is_plural else (self.third_person[verb.lemma], "VBZ")
        verb.text, verb.tag = forms
        whole = subject + predicate
        heads = {word.head for word in whole}
        headline = [w for w in whole if w.lemma not in ("the", "a", "an") or w in heads]
        if self.random.random() < 0.8:
            for word in (word for word in headline if word.pos not in _MINOR or word.text[4:]):
                word.text = word.text[:1].upper() + word.text[1:]
        return headline

    def _without_comma(self, words: Words) -> Iterator[Words]:
        """A phrase that ends in a noun goes before a subject that may be taken for more of it."""
        root = next(word for word in words if not word.head)
        for top in children(root, words[: words.index(root)], _PHRASES):
            opening = phrase(top, words)
            is_fit = opening[0] is words[0] and opening[-1].tag == "NN" and len(opening) < 6
            if is_fit and words[0].pos == "ADP":
                self.openings.setdefault(words[0].text in _TIMES, []).append(opening)
        is_bare = words[0].tag in ("NN", "NNS", "JJ", "NNP") and root.tag in _FINITE
        if not (is_bare and self.openings and self.counts["opening", ""] < OPENINGS):
            return
        if (words[0].tag == "NNS" or self.random.random() < 0.1) and root.pos == "VERB":
            self.counts["opening", ""] += 1
            verb = (copy := copied(words))[words.index(root)]
            subject = self._subject(verb, copy) if children(verb, copy, ("nsubj",)) else []
            opening = self._opening()
            next(word for word in opening if word.head not in opening).head = verb
            if subject and not children(verb, copy, ("ccomp",)):
                predicate = self._predicate(verb, copy, 2)
                yield spaced([*opening, *inside(subject), *predicate, mark(".", verb)])

    def _opening(self) -> Words:
        """Half are of time, since those prepositions may also open a clause and so mislead most."""
        opening = copied(self.random.choice(self.random.choice(list(self.openings.values()))))
        if opening[0].text in _TIMES:
            opening[0].text = self.random.choice(_TIMES)
            opening[0].lemma = opening[0].text.lower()
        return opening

    def _note_firms(self, words: Words) -> None:
        for start in (i for i, word in enumerate(words) if word.entity == "B-ORG"):
            end = next((i for i in range(start + 1, len(words)) if words[i].entity != "I-ORG"), 0)
            name = words[start:end]
            if name and (name[-1].text in _FIRMS or self._is_company(name[0].text)):
                has_one_head = sum(word.head not in name for word in name) == 1
                if has_one_head and all(word.pos == "PROPN" and word.head for word in name):
                    self.about_firms.append((words, start, end))

    def about_companies(self, cut: Callable[[str], Doc]) -> Iterator[Words]:
        """Yield sentences that were about a firm, with each of the companies in its place."""
        by_role = defaultdict(list)
        for place in self.about_firms:
            by_role[place[0][place[2] - 1].dep == "nsubj"].append(place)
        for company in self.companies * FOR_A_COMPANY if len(by_role) == 2 else ():
            words, start, end = self.random.choice(by_role[self.random.random() < 0.5])
            old = (copy := copied(words))[start:end]
            top, last_space = next(w for w in old if w.head not in old), old[-1].is_spaced
            name = [_name_word(token.text, top, bool(token.whitespace_)) for token in cut(company)]
            i = len(name) - 1 - (name[-1].tag == "POS")
            top.text = top.lemma = name[i].text
            top.tag, top.entity, top.is_spaced, name[i] = "NNP", "I-ORG", name[i].is_spaced, top
            name[0].entity, name[-1].is_spaced = "B-ORG", last_space
            for word in copy:
                word.head = top if word.head in old and word not in old else word.head
            yield [*copy[:start], *name, *copy[end:]]


def _name_word(text: str, head: Word, is_spaced: bool) -> Word:
    kinds = {
        "-": ("PUNCT", "HYPH", "punct"),
        "&": ("CCONJ", "CC", "cc"),
        "'s": ("PART", "POS", "case"),
    }
    return Word(
        text, text, *kinds.get(text, ("PROPN", "NNP", "compound")), head, "I-ORG", is_spaced
    )


def new_sentences(docs: Iterable[Doc], cut: Callable[[str], Doc], is_ud: bool) -> Iterator[Words]:
    """Yield all that can be made of these Docs. `cut` is a tokenizer, for the companies' names."""
    rewriter = Rewriter(is_ud)
    sentences = (words_of(sent) for doc in docs for sent in doc.sents if len(sent) <= LONGEST)
    for words in sentences:
        yield from map(_with_whole_entities, rewriter.rewritten(words))
    yield from rewriter.about_companies(cut)


def _with_whole_entities(words: Words) -> Words:
    """An entity that has lost its first word begins at the next."""
    for before, word in zip(["O", *(word.entity for word in words)], words, strict=False):
        if word.entity[0] == "I" and before[2:] != word.entity[2:]:
            word.entity = "B" + word.entity[1:]
    return words


def main(name: str) -> None:
    nlp, folder = spacy.blank("en"), SILVER / name / "train"
    made = list(new_sentences(read_docs(folder, nlp.vocab, "text"), nlp.make_doc, name == "ud"))
    Random(0).shuffle(made)
    write_docs((doc_of(words, nlp.vocab) for words in made), folder, "made")


if __name__ == "__main__":
    main(sys.argv[1])
