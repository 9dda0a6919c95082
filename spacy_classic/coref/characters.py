"""The people of a text, from its clusters, entities and quotations."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..core.quotations import get_quoted
from ..lexical import Being, being_of_name, being_of_noun, title_of
from .names import commonest, core_of, is_pronoun, plain_names

PERSON_TYPES = ("PERSON", "PER")
MOST_WORDS = 6
_SEXES = {Being.MAN: "he", Being.WOMAN: "she"}
_PRONOUNS = dict.fromkeys(["he", "him", "his", "himself"], "he")
_PRONOUNS |= dict.fromkeys(["she", "her", "hers", "herself"], "she")


class Character(NamedTuple):
    """A person. `name` is the commonest of the `names`, or else a description or "I"."""

    name: str
    names: list[str]
    titles: list[str]
    pronoun: str  # "he", "she", or "" if the text does not show it
    mentions: list[Span]
    quotations: list[Span]

    def row(self) -> dict[str, Any]:
        """Return it as plain cells, with counts for the spans."""
        lists = {"names": "; ".join(self.names), "titles": "; ".join(self.titles)}
        counts = {"mentions": len(self.mentions), "quotations": len(self.quotations)}
        return self._asdict() | lists | counts


def find_characters(doc: Doc, clusters: Sequence[Sequence[Span]]) -> list[Character]:
    """Return the people, those with most mentions first. A name outside any cluster is one too."""
    quoted = get_quoted(doc)
    is_quoted = {i for quotation, *_ in quoted for i in range(quotation.start, quotation.end)}
    speaking = {source.end for _, source, _ in quoted if source is not None}
    found = (_character(list(cluster), is_quoted, speaking) for cluster in clusters)
    found = (_character(own, is_quoted, speaking) for own in _namesakes([*filter(None, found)]))
    people = [character for character in found if character]
    by_name = {name: character for character in reversed(people) for name in character.names}
    by_end = {core_of(m).end: character for character in people for m in character.mentions}
    clustered = {core_of(mention).end for cluster in clusters for mention in cluster}
    others = [*(e for e in doc.ents if e.label_ in PERSON_TYPES), *(q.source for q in quoted)]
    for mention in others:
        if mention is not None and (end := core_of(mention).end) not in clustered:
            clustered.add(end)
            if known := by_name.get(core_of(mention).text):
                known.mentions.append(mention)
                by_end[end] = known
            elif not is_pronoun(mention) and (new := _character([mention], is_quoted, speaking)):
                people.append(
                    by_end.setdefault(end, by_name.setdefault(core_of(mention).text, new))
                )
    for quotation, source, _ in quoted:
        speaker = by_name.get(quotation.label_) or (source is not None and by_end.get(source.end))
        if speaker:
            speaker.quotations.append(quotation)
    for character in people:
        character.mentions.sort(key=lambda mention: mention.start)
    return sorted(people, key=lambda character: -len(character.mentions))


def _namesakes(people: list[Character]) -> Iterable[list[Span]]:
    """Clusters that are called the same are one. So are a given name and its only full name."""
    keys = [(c.name, c.pronoun) if c.names else i for i, c in enumerate(people)]
    bearers: dict[object, dict[str, object]] = {}
    for key, character in zip(keys, people, strict=True):
        for name in character.names:
            if len(words := [word for word in name.split() if not title_of(word)]) > 1:
                bearers.setdefault((words[0], character.pronoun), {}).setdefault(words[-1], key)
    merged: dict[object, list[Span]] = {}
    for key, character in zip(keys, people, strict=True):
        full = [*bearers.get(key, {}).values()]
        merged.setdefault(full[0] if len(full) == 1 else key, []).extend(character.mentions)
    return merged.values()


def _character(mentions: list[Span], is_quoted: set[int], speaking: set[int]) -> Character | None:
    names = [name for name in plain_names(mentions) if len(name) > 1 or not title_of(name.text)]
    phrases = [core_of(mention) for mention in mentions if not is_pronoun(mention)]
    titles = _by_count(t.text for name in names for t in name[:-1] if title_of(t.text))
    pronouns = [_PRONOUNS[m.text.lower()] for m in mentions if m.text.lower() in _PRONOUNS]
    is_narrator = any(m.text == "I" and m.start not in is_quoted for m in mentions)
    persons = [p for p in phrases if being_of_noun(p.root.text) in (*_SEXES, Being.PERSON)]
    if names:
        signs = [
            name[-1].ent_type_ in PERSON_TYPES
            or title_of(name[0].text) in _SEXES
            or name.end in speaking
            for name in names
        ]
        if 3 * (sum(signs) + len(pronouns)) < len(mentions) or not (any(signs) or pronouns):
            return None
        label = commonest(names).text
    elif phrases and (pronouns or phrases[0] in persons[:1]):
        label = _short((persons or phrases)[0]).text
    elif is_narrator:
        label = "I"
    else:
        return None
    hints = [*map(title_of, titles), *(being_of_name(name[0].text) for name in names)]
    pronouns += [_SEXES[being] for being in hints if being in _SEXES]
    forms = _by_count(" ".join(name.text.split()) for name in names)
    return Character(
        " ".join(label.split()), forms, titles, [*_by_count(pronouns), ""][0], mentions, []
    )


def _short(phrase: Span) -> Span:
    """A long description is cut after its noun."""
    return phrase if len(phrase) <= MOST_WORDS else phrase.doc[phrase.start : phrase.root.i + 1]


def _by_count(words: Iterable[str]) -> list[str]:
    return [word for word, _ in Counter(words).most_common()]
