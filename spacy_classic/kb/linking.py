"""Finding the names of a graph's nodes in a question."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from ..features.stemming import has_stemmer, stem
from .forms import Form, operator
from .graph import ALIASES, LABELS, Graph

MAX_NAME = 16  # words
NAME, NUMBER = "<name>", "<number>"

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\d+(?:[.,]\d+)+|(?:\w[\u0300-\u0dff]*)+|[$#&+]")
_BRACKETS = re.compile(r"\[([^\[\]]+)\]")
_QUALIFIER = re.compile(r" \([^()]*\)$")


class Mention(NamedTuple):
    """Some words of a question, their characters, and the nodes that they may name."""

    first: int
    end: int
    characters: tuple[int, int]
    nodes: tuple[int, ...]  # none for a number that no fact has
    text: str
    is_marked: bool = False  # by brackets, or by a capital inside the question


class Question(NamedTuple):
    """The stems of a question, in which each of its mentions is one word."""

    stems: list[str]
    words: list[str]
    mentions: list[Mention]
    places: list[int]  # of the mentions among the stems


class Linker:
    """A node's names are its own, that without a last part in brackets, its labels and aliases."""

    def __init__(self, graph: Graph, lang: str, stop_words: Container[str]) -> None:
        self.graph, self._lang, self._stop_words = graph, lang, stop_words
        self._stems = has_stemmer(lang)
        given = graph.pairs((*LABELS, *ALIASES))
        kinds = {kind for own in graph.types.values() for kind in own}
        subjects = set(graph.state["triples"][:, 0].tolist())
        unnamed = kinds | {name for _, name in given} - subjects
        self._nodes: dict[str, list[int]] = defaultdict(list)
        self._endings: dict[str, list[int]] = defaultdict(list)
        for node, name in [*enumerate(graph.nodes), *((a, graph.nodes[b]) for a, b in given)]:
            for key in {_key(name), _key(_QUALIFIER.sub("", name))} if node not in unnamed else ():
                if node not in self._nodes[key][-1:]:
                    self._nodes[key].append(node)
                if node in subjects and name.istitle() and 1 <= key.count(" ") <= 2:
                    self._endings[key.rpartition(" ")[2]].append(node)
        self._kinds = {self.stem(_key(graph.name(kind))): kind for kind in kinds}

    def stem(self, word: str) -> str:
        """Return the form of a word that the models read."""
        return stem(word, self._lang) if self._stems else word

    def named(self, name: str) -> list[int]:
        """Return the nodes that have a name: the one that is spelled so, or else any."""
        numbers, labels = self.graph.numbers, self.graph.labels
        if name in numbers and not labels:
            return [numbers[name]]
        return self._nodes.get(_key(name), []) + ([numbers[name]] if name in numbers else [])

    def mentions(self, text: str) -> list[Mention]:
        """Return the names and numbers, which do not overlap, with the likeliest name first."""
        found = list(_WORD.finditer(text))
        keys, brackets = [_folded(word[0]) for word in found], list(_BRACKETS.finditer(text))
        options = []
        for first, opening in enumerate(found):
            for end in range(first + 1, min(first + MAX_NAME, len(found)) + 1):
                start, stop, key = opening.start(), found[end - 1].end(), " ".join(keys[first:end])
                is_capital = opening[0][0].isupper() and (first > 0 or end > 1)
                nodes = self._nodes.get(key) or (is_capital and self._endings.get(key)) or []
                if not nodes and not re.fullmatch(r"\d+([.,]\d+)*", key):
                    continue
                around = next((b for b in brackets if b.start() < start and stop < b.end()), None)
                written = around[1] if around and _key(around[1]) == key else text[start:stop]
                is_plain = all(word in self._stop_words for word in keys[first:end])
                if (around or not (brackets and nodes)) and (around or is_capital or not is_plain):
                    if (is_marked := bool(around or is_capital)) and written in self.graph.numbers:
                        nodes = self._as_written(nodes, written)
                    nodes = list(dict.fromkeys(nodes))
                    options.append(
                        Mention(first, end, (start, stop), tuple(nodes), written, is_marked)
                    )
        options = [
            m for m in options if not any(self._is_kind_of(m, other, keys) for other in options)
        ]
        chosen: list[Mention] = []
        for mention in sorted(
            options, key=lambda m: (not m.nodes, m.first - m.end, not m.is_marked)
        ):
            if all(mention.end <= other.first or other.end <= mention.first for other in chosen):
                chosen.append(mention)
        return sorted(chosen, key=lambda mention: (not mention.nodes, not mention.is_marked))

    def question(self, text: str, mentions: Sequence[Mention]) -> Question:
        """Return a text with these mentions masked."""
        words, ordered, places = _key(text).split(), sorted(mentions), []
        for mention in reversed(ordered):
            is_number = (
                mention.text[0].isdigit()
                and mention.text.replace(",", "").replace(".", "").isdigit()
            )
            words[mention.first : mention.end] = [NUMBER if is_number else NAME]
        lost = 0
        for mention in ordered:
            places.append(mention.first - lost)
            lost += mention.end - mention.first - 1
        stems = [word if word in (NAME, NUMBER) else self.stem(word) for word in words]
        return Question(stems, words, ordered, places)

    def readings(self, mention: Mention) -> dict[str, Form]:
        """Return what a mention may stand for, by the name of its kind or else by ""."""
        number = mention.text.replace(",", "")
        if re.fullmatch(r"\d+(\.\d+)?", number) and not self.graph.types.keys() & mention.nodes:
            return {NUMBER: Form("number", number)}
        groups: dict[str, list[int]] = defaultdict(list)
        for node in mention.nodes:
            kinds = self.graph.types.get(node)
            groups[self.graph.nodes[kinds[0]] if kinds else ""].append(node)
        return {kind: self.form(nodes) for kind, nodes in groups.items()}

    def form(self, nodes: Sequence[int]) -> Form:
        """Return the form of some nodes together."""
        forms = [Form("entity", self.graph.nodes[node]) for node in nodes]
        return forms[0] if len(forms) == 1 else operator("or", *forms)

    def _as_written(self, nodes: list[int], name: str) -> list[int]:
        """Without those that differ from a name only in letter case or signs."""
        spelled = ((node, self.graph.nodes[node]) for node in nodes)
        return [node for node, own in spelled if own == name or _key(own) != _key(name)] or nodes

    def _is_kind_of(self, long: Mention, short: Mention, keys: list[str]) -> bool:
        """Whether one is the other and then its kind, as "Colorado river" is."""
        if (long.first, long.end - 1) != (short.first, short.end):
            return False
        kind = self._kinds.get(self.stem(keys[short.end]))
        return any(kind in self.graph.types.get(node, ()) for node in short.nodes)


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.casefold())) or word


def _key(name: str) -> str:
    return " ".join(map(_folded, _WORD.findall(name)))
