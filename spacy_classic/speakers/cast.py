"""The people whom a text's narration mentions, found by their words alone.

Tags, entities and a parse make this surer where a Doc has them, and none is needed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from spacy.tokens import Doc

from ..lexical import Being, being_of_name, being_of_noun, title_of
from . import english

SEXES = (Being.MAN, Being.WOMAN)
HUMAN = (*SEXES, Being.PERSON)
PRONOUNS = {"he": Being.MAN, "she": Being.WOMAN, "i": Being.PERSON}
PRONOUNS |= dict.fromkeys(["they", "we", "it"], Being.UNKNOWN)
_SEX_OF = dict.fromkeys(["he", "his", "himself"], Being.MAN)
_SEX_OF |= dict.fromkeys(["she", "her", "herself"], Being.WOMAN)
_NO_NAMES, _PARTICLES, _DETERMINERS, _VOICES = (
    frozenset(words.split())
    for words in (english.NO_NAMES, english.PARTICLES, english.DETERMINERS, english.VOICES)
)
_PLACES = ("GPE", "LOC", "FAC", "NORP", "DATE")
_ENDINGS = ("ly", "ing", "men", "ers", "ts", "ed")  # of words that are seldom names
_IN_PHRASE = ("", "ADJ", "NOUN", "PROPN", "NUM")
STOPS = frozenset([*".!?", "...", "…"])


@dataclass(eq=False)
class Person:
    """Someone who may speak. `name` is the form that the text has most often."""

    name: str
    words: frozenset[str] = frozenset()  # of the name, without titles
    sex: Being = Being.UNKNOWN
    is_human: bool = False
    speaks: bool = False  # whether a tag anywhere in the text says so
    pronouns: Counter[Being] = field(default_factory=Counter)  # that follow the name
    forms: Counter[str] = field(default_factory=Counter)

    def fits(self, sex: Being) -> bool:
        """Say whether *he* or *she* could stand for this person."""
        if self.sex in SEXES or self.name == "I":
            return self.sex == sex
        other = Being.MAN if sex == Being.WOMAN else Being.WOMAN
        return self.pronouns[other] <= self.pronouns[sex]


@dataclass
class Mention:
    """The tokens start:end. For *he* and *she*, the person is found later."""

    start: int
    end: int
    person: Person | None
    sex: Being = Being.UNKNOWN
    is_subject: bool = False


class Cast:
    """A Doc's words, and its people so far."""

    def __init__(self, doc: Doc) -> None:
        self.doc, strings = doc, doc.vocab.strings
        columns = doc.to_array(["ORTH", "POS", "DEP", "ENT_TYPE"]).T.tolist()
        spelled = {key: strings[key] for column in columns for key in set(column)}
        self.words, self.pos, self.deps, self.types = ([spelled[k] for k in c] for c in columns)
        self.lower = [word.lower() for word in self.words]
        self._named: dict[str, list[Person]] = defaultdict(list)
        self._others: dict[str, Person] = {}

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset(word for word in self.words if word.islower())

    def is_name(self, i: int) -> bool:
        """Say whether a token is part of a name. A sentence's first capital proves nothing."""
        word, lower = self.words[i], self.lower[i]
        if not (word[0].isupper() and word != "I") or lower in _NO_NAMES or lower in PRONOUNS:
            return False
        if title_of(word) or being_of_name(word) or lower in self._named or self.pos[i] == "PROPN":
            return True
        if i and (self.words[i - 1][-1].isalpha() or self.words[i - 1] == ","):
            return True
        is_word = lower in self._common or being_of_noun(lower) or lower.endswith(_ENDINGS)
        return self.pos[i] in ("", "NOUN", "X") and not is_word

    def ends_sentence(self, i: int) -> bool:
        """Say whether a token is a full stop or its like, and not that of a title or an initial."""
        before = self.words[i - 1] if i else ""
        is_short = self.words[i] == "." and (
            len(before) == 1 or (len(before) < 4 and title_of(before))
        )
        return self.words[i] in STOPS and not (is_short and before.istitle() and before != "I")

    def mentions(self, start: int, end: int) -> list[Mention]:
        """Return those in a stretch of narration, and note which pronouns follow each name."""
        found, last_subject, has_subject = [], None, False
        for i, mention in self._scan(start, end):
            if mention:
                mention.is_subject = self._is_subject(mention, has_subject)
                has_subject |= mention.is_subject
                found.append(mention)
                if mention.person:
                    last_subject = mention.person if mention.is_subject else None
                if last_subject and last_subject.words and self.types[mention.start] not in _PLACES:
                    last_subject.is_human = True
            elif self.ends_sentence(i):
                has_subject = False
            if last_subject and (sex := _SEX_OF.get(self.lower[i])):
                last_subject.pronouns[sex] += 1
                last_subject = None
        return found

    def _is_subject(self, mention: Mention, has_subject: bool) -> bool:
        if not mention.person or self.lower[mention.start] in PRONOUNS:
            return True
        if self.words[mention.end : mention.end + 1] in (
            ["'s"],
            ["’s"],
        ):  # as in "Tom's eyes shone"
            return mention.start == 0 or not self.words[mention.start - 1].isalpha()
        if self.deps[mention.start]:
            return any(dep.startswith("nsubj") for dep in self.deps[mention.start : mention.end])
        return not has_subject and (
            mention.start == 0
            or self.lower[mention.start - 1]
            not in ("to", "of", "at", "with", "in", "on", "for", "from", "by")
        )

    def _scan(self, i: int, end: int) -> Iterator[tuple[int, Mention | None]]:
        while i < end:
            yield i, (mention := self.mention_at(i, end))
            i = mention.end if mention else i + 1

    def mention_at(self, i: int, end: int) -> Mention | None:
        """Return the pronoun, name or noun phrase for a person that begins at a token."""
        lower = self.lower[i]
        if lower in PRONOUNS:
            sex = PRONOUNS[lower]
            person = (
                None
                if sex in SEXES
                else self.unnamed(lower.replace("i", "I") if lower == "i" else lower, sex)
            )
            return Mention(i, i + 1, person, sex)
        if self.is_name(i):
            stop = self._name_end(i, end)
            return Mention(i, stop, self.named(i, stop))
        if lower not in _DETERMINERS:
            return None
        head = None
        for j in range(i + 1, min(i + 5, end)):
            word = self.lower[j]
            is_function = word in PRONOUNS or (word in _NO_NAMES and word not in _VOICES)
            if is_function or not word[0].isalpha() or self.pos[j] not in _IN_PHRASE:
                break
            if self.is_name(j) and not being_of_noun(word) and not title_of(word):
                return None  # the name is found by itself
            if word in _VOICES or title_of(word) or being_of_noun(word) in (*HUMAN, Being.GROUP):
                head = j
            elif self.pos[j] == "NOUN":
                head = None
        if head is None or (head + 1 < end and self.is_name(head + 1)):
            return None
        if self.lower[head] == "voice" and lower in _SEX_OF:
            return Mention(i, i + 1, None, _SEX_OF[lower])
        phrase = " ".join(["the" if lower in ("a", "an") else lower, *self.words[i + 1 : head + 1]])
        return Mention(
            i,
            head + 1,
            self.unnamed(phrase, being_of_noun(self.lower[head]) or title_of(self.lower[head])),
        )

    def known_at(self, i: int, end: int) -> Mention | None:
        """Return the name that begins at a token inside a quotation, if the narration has it."""
        if not self.is_name(i) or (stop := self._name_end(i, end)) == end:
            return None
        sex = title_of(self.words[i])
        known = [
            person
            for person in self._named.get(self.lower[stop - 1], ())[-5:]
            if person.is_human and (sex not in SEXES or person.fits(sex))
        ]
        return Mention(i, stop, known[0]) if known else None

    def _name_end(self, i: int, end: int) -> int:
        stop = i + 1
        while stop < end:
            is_joined = (
                self.lower[stop] in _PARTICLES
                or self.words[stop].isspace()
                or (self.words[stop] == "-" and not self.doc[stop].whitespace_)
                or (
                    self.words[stop] == "."
                    and (len(self.words[stop - 1]) == 1 or title_of(self.words[stop - 1]))
                )
            )
            if stop + is_joined >= end or not self.is_name(stop + is_joined):
                break
            stop += 1 + is_joined
        return stop

    def unnamed(self, phrase: str, being: Being) -> Person:
        """Return the person whom a phrase stands for. Phrases with one head stand for the same."""
        key = phrase.rpartition(" ")[2].lower()
        known = self._named.get(key, [None])[-1] or self._others.get(key)
        person = known or Person(phrase, sex=being, is_human=being in HUMAN)
        return self._others.setdefault(key, person)

    def named(self, start: int, end: int) -> Person:
        """Return the person of a name: one whose name holds it or is held by it, or a new one."""
        titles = [i for i in range(start, end) if title_of(self.words[i])]
        first = titles[-1] + 1 if titles and titles[-1] + 1 < end else start
        first += self.words[first] == "." and first + 1 < end
        words = frozenset(word for word in self.lower[first:end] if word[0].isalpha())
        sexes = [*(title_of(self.words[i]) for i in titles), being_of_name(self.words[first])]
        sex = next((sex for sex in sexes if sex in SEXES), Being.UNKNOWN)
        has_title = bool(titles) and sexes[0] in SEXES
        namesakes = [
            person
            for word in sorted(words)
            for person in self._named.get(word, ())[-5:]
            if (words <= person.words or person.words <= words)
            and (
                not sex
                or person.sex == sex
                or not (person.sex or (has_title and sex == Being.WOMAN))
            )
            and (
                sex
                or not (
                    person.sex == Being.WOMAN
                    and person.name.startswith("M")
                    and title_of(person.name.split()[0])
                )
            )
        ]
        person = namesakes[-1] if namesakes else Person("")
        for word in words - person.words:
            self._named[word].append(person)
        shown = titles[-1] if titles and len(words) == 1 else first
        person.forms[form := " ".join(self.doc[shown:end].text.split())] += 1
        person.name = form if person.forms[form] > person.forms[person.name] else person.name
        person.words, person.sex = person.words | words, person.sex or sex
        person.is_human |= bool(sex or titles) or self.types[end - 1] in ("PERSON", "PER")
        return person
