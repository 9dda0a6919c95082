"""What the features know about each word of some texts."""

from collections.abc import Callable
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.cache import WordCache
from ..features.texts import Texts
from ..lexical import WordKnowledge, being_of_name, being_of_noun, title_of
from . import english

ONE, MANY = 1, 2
HE, SHE, IT, LIKE_HE, LIKE_SHE = range(1, 6)
LEANINGS = (-0.05, 0.22)  # beyond these cosines, a word's vector suggests a gender
LONGEST_QUOTE = 400  # words
ROLES = ("", *english.ROLES)

_NUMBERS, _GENDERS = {"": 0, "one": ONE, "many": MANY}, {"": 0, "he": HE, "she": SHE, "it": IT}
_PRONOUNS = {
    word: (i, case, _NUMBERS[number], _GENDERS[gender])
    for i, (number, gender, *cases) in enumerate(english.PRONOUNS.values(), 1)
    for case, forms in enumerate(cases)
    for word in forms.split()
}
_GENDERED = {
    word: _GENDERS[name] for name, text in english.GENDERED.items() for word in text.split()
}
_NAMES = {word: _GENDERS[name] for name, text in english.NAMES.items() for word in text.split()}
_LISTS = (
    "DEFINITE",
    "INDEFINITE",
    "SAYING",
    "AFTER_HEAD",
    "OPENING_QUOTES",
    "CLOSING_QUOTES",
    "QUOTES",
)
DEFINITE, INDEFINITE, SAYING, AFTER_HEAD, OPENS, CLOSES, TOGGLES, CAPITAL, PUNCTUATION, TITLE = (
    1 << i for i in range(10)
)
ACRONYM = 1 << 10
PERSON_TYPE, GROUP_TYPE, PLACE_TYPE, OTHER_TYPE = range(1, 5)
SKETCH = 48  # bits
ECHOES = np.array([1, 12, 40, 150, 600])  # words between a word and the same one again
_SETS = [frozenset(getattr(english, name).split()) for name in _LISTS]
_FLAGS = {
    word: sum(1 << i for i, listed in enumerate(_SETS) if word in listed)
    for word in frozenset().union(*_SETS)
}
_ROLES = {label: i for i, text in enumerate(english.ROLES.values(), 1) for label in text.split()}


class Facts(NamedTuple):
    """Each has a number for each word. Without a parse, each word is its own head."""

    form: ndarray  # a hash of it in lower case
    pronoun: ndarray  # its class, from 1
    case: ndarray
    number: ndarray
    gender: ndarray
    flags: ndarray
    head: ndarray
    role: ndarray
    is_modifier: ndarray
    is_noun: ndarray
    is_name: ndarray
    is_adjective: ndarray
    sentence: ndarray
    text: ndarray
    stretch: ndarray  # counts the quotations and what is between them. It is odd inside one
    speaker: ndarray
    noun: ndarray  # the Being that it stands for as a noun, as a given name and as a title
    given: ndarray
    title: ndarray
    start: ndarray  # a hash of its first three letters
    sketch: ndarray  # a bit for the sign of each of its vector's first numbers, or 0
    entity: ndarray  # the type of the name that it is in, or 0
    iob: ndarray  # its place in that name, as spaCy numbers them
    quotation: ndarray  # a number for the one that classic_speakers found it in, or 0
    source: ndarray  # in a quotation, how many words away its speaker is mentioned, or 0
    addressee: ndarray
    before: ndarray  # how near the same word came before, as a bin of ECHOES, or 0 if it did not
    after: ndarray

    def within(self, place: slice) -> "Facts":
        """Return those of some whole sentences, with the heads counted from their start."""
        facts = Facts(*(column[place] for column in self))
        return facts._replace(head=facts.head - place.start)


class FactReader:
    """Finds the Facts of texts, and remembers those of each word type."""

    def __init__(self, knowledge: WordKnowledge | None) -> None:
        self._knowledge = knowledge
        if knowledge:
            she, her, he, his = knowledge.vectors(["she", "her", "he", "his"])
            self._leaning = (she + her - he - his) / 2
        self._words, self._labels = WordCache(self._describe), WordCache(_describe_labels)

    def __reduce__(self) -> tuple:
        return FactReader, (self._knowledge,)

    def read(self, texts: Texts) -> Facts:
        """Read the columns that `read_texts` gives."""
        sentences, n = texts.sentences, len(texts.sentences.words)
        rows, (table,) = self._words.lookup(sentences.words, sentences.strings)
        form, pronoun, case, number, gender, flags, *beings = table[rows].T

        def labels(name: str) -> ndarray:
            rows, (described,) = self._labels.lookup(sentences.columns[name], sentences.strings)
            return described[rows].T

        sentence = np.repeat(np.arange(len(sentences)), np.diff(sentences.offsets))
        head, role = np.arange(n), np.zeros(n, np.int64)
        is_modifier = is_adjective = is_noun = role > 0
        is_name = (flags & CAPITAL > 0) & (pronoun == 0)
        if "POS" in sentences.columns:
            head = head + sentences.columns["HEAD"]
            role, is_modifier = (relations := labels("DEP"))[0], relations[1] > 0
            is_noun, is_name, is_adjective = labels("POS")[2:5] > 0
            number = np.where(pronoun > 0, number, np.where(labels("TAG")[5] > 0, MANY, ONE))
        stretch = _stretches(flags, sentences.columns["SPACY"] != 0, texts.of_word)
        syntax = (head, role, is_modifier, is_noun, is_name, is_adjective)
        places = (sentence, texts.of_word, stretch, sentences.columns["SPEAKER"])
        parties = (
            sentences.columns[name]
            for name in ("TYPE", "ENT_IOB", "QUOTATION", "SOURCE", "ADDRESSEE")
        )
        grammar, echoes = (form, pronoun, case, number, gender, flags), _echoes(form, texts.of_word)
        return Facts(*grammar, *syntax, *places, *beings, *parties, *echoes)

    def _describe(self, words: list[str]) -> tuple[ndarray]:
        table, leanings, sketches = [], np.zeros(len(words)), np.zeros(len(words), int)
        if self._knowledge and self._knowledge.dimensions:
            vectors = self._knowledge.vectors(words)
            leanings, signs = np.einsum("ij,j->i", vectors, self._leaning), vectors[:, :SKETCH] > 0
            sketches = (signs << np.arange(signs.shape[1])).sum(axis=1)
        for word, leaning, sketch in zip(words, leanings.tolist(), sketches.tolist(), strict=True):
            lower = spelling.plain(word).lower()
            guess = LIKE_HE if leaning < LEANINGS[0] else LIKE_SHE * (leaning > LEANINGS[1])
            guess = _NAMES.get(lower, guess) if word[0].isupper() else guess
            number = MANY if lower.endswith("s") and not lower.endswith("ss") else ONE
            grammar = _PRONOUNS.get(lower, (0, 0, number, _GENDERED.get(lower, guess)))
            flags = _FLAGS.get(lower, 0) & (OPENS - 1) | _FLAGS.get(word, 0) & -OPENS
            flags |= CAPITAL * word[0].isupper() | PUNCTUATION * (not any(map(str.isalnum, word)))
            flags |= TITLE * (lower in _GENDERED)
            flags |= ACRONYM * (word.isupper() and len(word) < 7)
            beings = being_of_noun(lower), being_of_name(word), title_of(word) * word[0].isupper()
            start = crc32(lower.rstrip(".")[:3].encode())
            table.append((crc32(lower.encode()) + 1, *grammar, flags, *beings, start, sketch))
        return (np.array(table, np.int64).reshape(-1, 11),)


def _describe_labels(labels: list[str]) -> tuple[ndarray]:
    tests: list[Callable[[str], int]] = [
        lambda label: _ROLES.get(label, 0),
        english.MODIFIERS.split().__contains__,
        ("NOUN", "PROPN", "PRON", "NUM").__contains__,
        "PROPN".__eq__,
        ("ADJ", "DET").__contains__,
        ("NNS", "NNPS").__contains__,
    ]
    return (
        np.array([[test(label) for test in tests] for label in labels], np.int64).reshape(-1, 6),
    )


def _echoes(form: ndarray, text: ndarray) -> ndarray:
    order = np.argsort(form, kind="stable")
    earlier, later = order[:-1], order[1:]
    is_same = (form[earlier] == form[later]) & (text[earlier] == text[later])
    echoes = np.zeros((2, len(form)), int)
    echoes[0, later] = echoes[1, earlier] = ECHOES.searchsorted(later - earlier, "right") * is_same
    return echoes


def _stretches(flags: ndarray, spaced: ndarray, text: ndarray) -> ndarray:
    """A straight quote opens if it leans on the next word, and by turns if on neither."""
    steps, opened = np.zeros(len(flags) + 1, np.int64), -1
    ends = text.searchsorted(text, side="right")
    for i in [*np.flatnonzero(flags & (OPENS | CLOSES | TOGGLES)).tolist(), len(flags)]:
        if opened >= 0 and i >= (limit := min(opened + LONGEST_QUOTE, ends[opened])):
            steps[limit], opened = steps[limit] + 1, -1
        if i == len(flags):
            break
        is_first = i == 0 or text[i - 1] != text[i]
        leans = (is_first or spaced[i - 1]) != spaced[i]
        opens = flags[i] & OPENS or (
            flags[i] & TOGGLES and (not spaced[i] if leans else opened < 0)
        )
        steps[i] += (opened >= 0) + bool(opens)
        opened = i if opens else -1
    return np.cumsum(steps[:-1])
