"""Feature templates over a parser's state.

A place is s0, s1... down the stack or b0, b1... along the buffer, and then any steps: "s0.l.next"
is the word after the leftmost child of the top of the stack. The order of the names below is
that of the kernel's constants.
"""

from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..features.templates import (
    Attributes,
    Knowledge,
    Template,
    attribute_names,
    compile_templates,
    from_token,
    parse_templates,
)
from ..lexical import ATTRIBUTES
from ..sequence.window import NOTHING
from .systems import bounds, kernel_heads

BASES = ("s", "b")
STEPS = (
    "l",  # the leftmost child
    "l2",  # the one after it
    "r",  # the rightmost child
    "r2",  # the one before it
    "start",  # the first word of the subtree
    "prev",  # the word before, in the sentence
    "next",  # the word after
)
PLACE = rf"[sb]\d(?:\.(?:{'|'.join(STEPS)}))*"
STATE_ATTRIBUTES = (
    "relation",  # to the word's head
    "n_left",  # how many children it has on each side
    "n_right",
    "left_relations",  # the set of their relations, with all past the 31 commonest as one
    "right_relations",
    "distance",  # from a word on the stack to the one above it, or from s0 to b0
)
HEAD = (
    "HEAD"  # where the head is that an earlier parser gave, for stacking (Nivre and McDonald 2008)
)
FIELDS = tuple(f"MORPH_{name}" for name in ("Case", "Number", "Gender", "Person", "VerbForm"))
PLAIN = 0.2  # a language has little inflection if under this share of words has a case or a gender


def token_columns(templates: Iterable[Template]) -> list[str]:
    """Return the attributes that the templates need on the Doc."""
    names = filter(from_token, attribute_names(templates))
    return sorted({"MORPH" if name in FIELDS else name for name in names})


def with_fields(sentences: Sentences) -> Sentences:
    """Add a column for each of the FIELDS, with 0 where a word does not have it."""
    if "MORPH" not in sentences.columns:
        return sentences
    rows, (table,) = _fields.lookup(sentences.columns["MORPH"], sentences.strings)
    return sentences.with_columns(**dict(zip(FIELDS, table[rows].T, strict=True)))


def is_plain(sentences: Sentences) -> bool:
    """Say whether the FIELDS show a language like English, where they add little to tags."""
    columns = sentences.columns
    if "MORPH" not in columns or not columns["MORPH"].any():
        return False
    return bool(np.mean((columns["MORPH_Case"] | columns["MORPH_Gender"]) != 0) < PLAIN)


def stand_ins(sentences: Sentences) -> dict[str, list[str]]:
    """Return families by which the next best thing takes the place of tags that the data lacks.

    Any other attribute that it lacks is not read.
    """
    present = [name for name, column in sentences.columns.items() if column.any()]
    best = next((name for name in ("POS", "TAG") if name in present), "suffix2")
    absent = (sentences.columns.keys() | {"POS", "TAG"}) - {*present}
    return {name: [best] if name in ("POS", "TAG") else [] for name in absent}


def _field_table(analyses: list[str]) -> tuple[np.ndarray]:
    values = [
        dict(f"MORPH_{field}".partition("=")[::2] for field in a.split("|")) for a in analyses
    ]
    table = [[crc32(fields.get(name, "").encode()) for name in FIELDS] for fields in values]
    return (np.array(table, np.uint64).reshape(-1, len(FIELDS)),)


_fields = WordCache(_field_table)


def parse_state_templates(texts: Iterable[str]) -> list[Template]:
    """Parse templates over the places of a parser's state, such as "POS[s0] POS[b0]"."""
    others = (*STATE_ATTRIBUTES, HEAD, *FIELDS, *ATTRIBUTES)
    return parse_templates(texts, places=PLACE, other_attributes=others)


class Places:
    """Numbers the places, each after the one that it is a step from."""

    def __init__(self) -> None:
        self._rows: dict[tuple[int, int], int] = {}

    def locate(self, place: str) -> int:
        """Return the number of a place such as "s0.l", which is added if it is new."""
        source, _, step = place.rpartition(".")
        if source:
            row = (len(BASES) + STEPS.index(step), self.locate(source))
        else:
            row = (BASES.index(place[0]), int(place[1:]))
        return self._rows.setdefault(row, len(self._rows))

    def table(self) -> np.ndarray:
        """Return int32[places, 2]: each one's step, and its depth or the place that it is from."""
        return np.array(list(self._rows), np.int32).reshape(-1, 2)


class StateFeatures:
    """Templates as the kernel takes them."""

    def __init__(
        self, templates: Sequence[Template], lang: str, knowledge: Knowledge | None
    ) -> None:
        names = [name for name in attribute_names(templates) if name not in STATE_ATTRIBUTES]
        self.attributes, places = Attributes(names, lang, knowledge=knowledge), Places()
        columns = [*STATE_ATTRIBUTES, *self.attributes.names]
        self.compiled = compile_templates(templates, columns, places.locate)
        self.places, self._templates = places.table(), templates
        self._head_column = columns.index(HEAD) if HEAD in columns else -1

    def names(
        self, sentence: Sentences, context: np.ndarray, relations: Sequence[str]
    ) -> list[str]:
        """Spell out the features of a state, given the values of its atoms."""
        tables = dict(zip(self.attributes.names, self.attributes.spellings(sentence), strict=True))

        def spell(name: str, value: int) -> str:
            if name == "relation":
                return [NOTHING, *relations][value]
            if name.endswith("_relations"):
                return (
                    "{" + " ".join(r for i, r in enumerate(relations[:32]) if value >> i & 1) + "}"
                )
            return tables[name].get(value) or NOTHING if name in tables else str(value)

        atoms = sorted({atom for template in self._templates for atom in template})
        texts = {
            atom: f"{atom.attribute}[{atom.place}]={spell(atom.attribute, value)}"
            for atom, value in zip(atoms, context.tolist(), strict=False)
        }
        return [" ".join(map(texts.__getitem__, template)) for template in self._templates]

    def guides(self, sentences: Sentences) -> tuple[np.ndarray | None, int]:
        """Return the earlier parse as the kernel takes it, and its column, if any is read."""
        if self._head_column < 0:
            return None, -1
        (starts, ends), words = bounds(sentences.offsets), np.arange(len(sentences.words))
        heads = (words + sentences.columns[HEAD].astype(np.int64)).clip(starts, ends - 1)
        last_children = np.zeros(len(words), np.int32)
        last_children[heads[heads != words]] = (words - starts + 1)[heads != words]
        guides = np.column_stack([kernel_heads(heads, sentences.offsets), last_children])
        return guides, self._head_column
