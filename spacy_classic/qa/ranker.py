"""A log-linear model of which span answers a question, or whether none does.

    score(span) = those of its first word, its last word, each of its words, and itself

Each is a sum of hashed weights, by the templates of templates.py. So the words' features are looked
up once, however many spans a word is in. One softmax runs over the spans and "no answer".
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray
from spacy.strings import get_string_id

from ..io.schema import Array, Rule
from ..lexical import text_hash
from . import templates
from .answer_types import QuestionClassifier
from .candidates import Passage
from .matching import ROLES, Asked, Match

BITS = 22
STEP = 1 / 40  # to which the weights are rounded

_MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
_ATOM = re.compile(r"(\w+)([-+]\d)?(?:@(\w+))?")


class WeightState(TypedDict):
    """The weights that are not 0: the gaps between their places, and their sizes in steps."""

    gaps: Annotated[
        ndarray,
        Array(np.uint32, None),
        Rule(lambda state: state["gaps"].sum(dtype=np.uint64) < 2**BITS),
    ]
    levels: Annotated[ndarray, Array(np.int8, "gaps")]
    temperature: Annotated[float, Rule(lambda state: 0.1 <= state["temperature"] <= 10)]


def packed(weights: ndarray, temperature: float, most: int) -> WeightState:
    """Return the state of the largest weights."""
    levels = np.rint(weights / STEP).clip(-127, 127).astype(np.int8)
    kept = np.flatnonzero(levels)
    kept = np.sort(kept[np.argsort(-np.abs(weights[kept]), kind="stable")[:most]])
    gaps = np.diff(kept, prepend=0).astype(np.uint32)
    return {"gaps": gaps, "levels": levels[kept], "temperature": temperature}


def unpacked(state: WeightState) -> ndarray:
    """Return all the weights, with the temperature in them."""
    weights = np.zeros(2**BITS, np.float32)
    weights[state["gaps"].cumsum()] = state["levels"] * (STEP / state["temperature"])
    return weights


class Group:
    """Templates that are applied to the same items, such as words."""

    def __init__(self, name: str, rows: Sequence[tuple[str, ...]]) -> None:
        self.name, self.templates = name, rows
        self.atoms = sorted({atom for row in rows for atom in row})
        self.parts = [match.groups() for atom in self.atoms if (match := _ATOM.fullmatch(atom))]
        numbers = [[self.atoms.index(atom) + 1 for atom in row] for row in rows]
        self._rows = np.array([[*row, 0, 0][:3] for row in numbers], np.intp).reshape(-1, 3).T
        self._seeds = np.array([[text_hash(f"{name} {row}")] for row in rows], np.uint32).reshape(
            -1, 1
        )

    def keys(self, table: ndarray) -> ndarray:
        """Return uint32[templates, items], from the atoms' values after a row of zeros."""
        keys = self._seeds
        for rows, mixer in zip(self._rows, _MIXERS, strict=True):
            keys = keys + table[rows]
            keys *= mixer
            keys ^= keys >> 15
        return keys >> (32 - BITS)


FIRST, LAST, INSIDE, SPAN, NOTHING, NEAREST = (
    Group(name.lower(), getattr(templates, name))
    for name in ("FIRST", "LAST", "INSIDE", "SPAN", "NOTHING", "NEAREST")
)
_WORD_ATOMS = sorted(
    {
        (name, shift)
        for group in (FIRST, LAST, INSIDE, SPAN, NEAREST)
        for name, shift, _ in group.parts
    },
    key=str,
)


class Typed(NamedTuple):
    """A question that is ready to be matched, its own atoms, and its types' probabilities."""

    asked: Asked
    atoms: dict[str, str]
    types: dict[int, float]  # by the ids of their labels


def typed(asked: Asked, classifier: QuestionClassifier) -> Typed:
    """Return a question with the type of its answer."""
    question, p = asked.question, classifier.probabilities(asked.question)
    lower, focus = [word.lower() for word in question.words], question.focus
    small = ["" if weight else w for w, weight in zip(lower, asked.described.weight, strict=False)]
    last = [word for word, whole in zip(small, lower, strict=True) if whole[0].isalnum()][-1:]
    atoms = {
        "asks": question.asks,
        "frame": f"{question.asks} {question.frame}{' inside' * (question.place > 1)}",
        "type": classifier.labels[p.argmax()] + "?" * bool(p.max() < 0.55),
        "type_word": question.answer_type_word.removesuffix("s") or question.asks,
        "type_cluster": question.asks
        if focus is None
        else str(asked.described.fine_cluster[focus]),
        "last_word": "".join(last),
        "word_before": "".join(small[max(question.place - 1, 0) : question.place]),
        "plural": str(
            question.answer_type_word.endswith("s") or bool({"are", "were"} & {*lower[:4]})
        ),
    }
    return Typed(
        asked, atoms, dict(zip(map(get_string_id, classifier.labels), p.tolist(), strict=True))
    )


class Choice:
    """The answers among which a question has to choose in one passage, with their features' keys.

    With `entities`, those are only the entities, and have few features.
    """

    def __init__(self, passage: Passage, question: Typed, *, entities: bool = False) -> None:
        self.passage, self._question, match = passage, question, Match(passage, question.asked)
        self._words, self.match = passage.words | match.words, match
        kinds, which = np.unique(passage.kinds, return_inverse=True)
        fits = np.array([question.types.get(kind, 0) for kind in kinds.tolist()])[which]
        firsts, lasts, n_asked = passage.firsts, passage.lasts, passage.sums(match.is_asked)
        nearness = match.left[firsts] + match.right[lasts] + match.tree[passage.tops]
        self.is_typical = is_typical = (
            passage.is_whole_entity & (fits > 0.25) & (n_asked <= lasts - firsts)
        )
        own, rivals = passage.sentence[firsts], np.zeros(len(passage.sentences))
        np.maximum.at(rivals, own[is_typical], nearness[is_typical])
        n_rivals = np.bincount(own[is_typical], minlength=len(rivals))
        self._spans = passage.spans | {
            "kind_fit": np.sqrt(fits) * 9,
            "asked": n_asked.clip(max=3),
            "asked_share": np.ceil(n_asked * 4 / (lasts - firsts + 1)),
            "nearness": np.sqrt(nearness.clip(0, 2)) * 10,
            "closest": is_typical * (1 + (nearness >= rivals[own])),
            "rivals": n_rivals.clip(max=3)[own] + 4 * is_typical,
        }
        self._whole: dict[str, Any] = {
            name: text_hash(text) for name, text in question.atoms.items()
        }
        self._whole |= match.whole | {"best_fit": (match.cover * (n_rivals > 0)).max() * 6}
        # An answer says something that the question does not, unless that offers a choice.
        has_news = passage.sums((passage.described.weight > 0) & ~match.is_asked) > 0
        is_open = has_news | (n_asked == 0) | ("or" in question.asked.question.words)
        self.spans = np.flatnonzero(is_open & (passage.is_whole_entity | (not entities)))
        self.firsts, self.lasts = firsts[self.spans], lasts[self.spans]
        self._groups = [NOTHING, NEAREST] if entities else [NOTHING, SPAN, FIRST, LAST, INSIDE]
        self._shifted = self._word_atoms()
        self._tables = [self._table(group) for group in self._groups]
        self.keys = [
            group.keys(table) for group, table in zip(self._groups, self._tables, strict=True)
        ]

    def scores(self, weights: ndarray) -> ndarray:
        """Return the score of each span, and last that of no answer."""
        nothing, total, *by_word = (weights.take(keys).sum(axis=0) for keys in self.keys)
        if by_word:
            total += by_word[0][self.firsts] + by_word[1][self.lasts]
            total += self.passage.sums(by_word[2])[self.spans]
        return np.append(total, nothing)

    def gradients(self, d_scores: ndarray) -> Iterator[tuple[ndarray, ndarray]]:
        """Yield some keys, and the gradient of each of their columns."""
        n, d_spans = len(self.passage), d_scores[:-1]
        first, last = (np.bincount(edge, d_spans, n) for edge in (self.firsts, self.lasts))
        yield from zip(
            self.keys,
            (d_scores[-1:], d_spans, first, last, (first - last).cumsum() + last),
            strict=False,
        )

    def reasons(self, k: int, weights: ndarray) -> Iterator[tuple[str, float]]:
        """Yield the name and the weight of each feature of span k, or past those of no answer."""
        items: list[Sequence[int]] = [[0]]
        if k < len(self.spans):
            first, last = self.firsts[k], self.lasts[k]
            items = [[], [k], [first], [last], range(first, last + 1)]
        for group, table, keys, columns in zip(
            self._groups, self._tables, self.keys, items, strict=False
        ):
            for i in columns:
                parts = zip(group.atoms, group.parts, table[1:, i].tolist(), strict=True)
                values = {atom: self._spelled(part, i, value) for atom, part, value in parts}
                for row, key in zip(group.templates, keys[:, i], strict=True):
                    name = " ".join(f"{atom}={values[atom]}" for atom in row)
                    yield f"{group.name}: {name}", float(weights[key])

    def _word_atoms(self) -> Mapping[tuple[str, str | None], ndarray]:
        """Past the edges of its sentence, an atom is 0."""
        passage, places = self.passage, np.arange(len(self.passage))
        names = {name: i for i, name in enumerate(self._words)}
        table = np.zeros((len(names), len(places) + 1), np.uint32)
        for row, values in zip(table, self._words.values(), strict=True):
            row[:-1] = values
        self._places: dict[str | None, ndarray] = {None: places}
        for shift in ("-2", "-1", "+1", "+2"):
            other = places + int(shift)
            self._places[shift] = np.where(
                (other >= passage.starts) & (other < passage.ends), other, -1
            )
        moved = {shift: table[:, other] for shift, other in self._places.items()}
        return {
            (name, shift): moved[shift][names[name]] for name, shift in _WORD_ATOMS if name in names
        }

    def _table(self, group: Group) -> ndarray:
        edges = {"first": self.firsts, "last": self.lasts, "top": self.passage.tops[self.spans]}
        n = 1 if group is NOTHING else len(self.spans if group in (SPAN, NEAREST) else self.passage)
        table = np.zeros((len(group.atoms) + 1, n), np.uint32)
        for row, (name, shift, edge) in zip(table[1:], group.parts, strict=True):
            if name in self._whole:
                row[:] = self._whole[name]
            elif name in self._spans:
                row[:] = self._spans[name][self.spans]
            else:
                row[:] = (
                    self._shifted[name, shift][edges[edge]] if edge else self._shifted[name, shift]
                )
        return table

    def _spelled(self, part: Sequence[Any], i: int, value: int) -> str:
        name, shift, edge = part
        passage, sentences = self.passage, self.passage.sentences
        if name in self._question.atoms:
            return repr(self._question.atoms[name])
        if name == "kind":
            return sentences.strings[int(passage.kinds[self.spans[i]])]
        if name not in self._words:
            return str(value)
        if edge:
            i = {"first": self.firsts, "last": self.lasts, "top": passage.tops[self.spans]}[edge][i]
        if (i := self._places[shift][i]) < 0:
            return "(edge)"
        if name in ("tag", "pos", "dep", "ent_type", "head_dep"):
            return sentences.strings[int(self._words[name][i])] or "none"
        if name in ("lower", "shape", "cluster", "fine_cluster"):
            return "like " * (name != "lower") + repr(sentences.strings[int(sentences.words[i])])
        return repr(ROLES[value]) if "role" in name else str(value)


def softmax(scores: ndarray) -> ndarray:
    """Return the probabilities of some scores."""
    weights = np.exp(scores - scores.max(), dtype=float)
    return weights / weights.sum()
