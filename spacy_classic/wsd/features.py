"""What the classifiers read around a target: collocations, tags, syntax and a bag of words.

A feature joins atoms, each an attribute at a place. A place is a distance from the target's edges,
or a word that is found by its tag or by the parse. A feature with an atom that is not there, as on
a Doc without a parse, has the hash 0, which stands for none.
"""

from itertools import chain
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import row_hashes
from ..features.texts import Texts
from .lesk import Lesk
from .targets import Targets, lemma_ids

BAG = 6  # words on each side, stop words apart
WINDOW = 5  # words, for the nearest one with a tag

TEMPLATES = (
    "word[0]",
    *(f"lemma[{i}]" for i in (-2, -1, 1, 2)),
    *(f"pos[{i}]" for i in (-1, 1)),
    *(f"pos[{i}] pos[{j}]" for i, j in ((-2, -1), (-1, 1), (1, 2))),
    *(f"lemma[{i}] lemma[{j}]" for i, j in ((-2, -1), (-1, 1), (1, 2))),
    *(f"cluster[{place}]" for place in ("-1", "1", "next_noun", "last_verb")),
    *(
        f"{name}[{place}]"
        for name in ("lemma", "category")
        for place in ("next_noun", "last_noun", "last_verb")
    ),
    "lemma[next_preposition]",
    "tag[0]",
    "tag[1]",
    "dep[0]",
    "dep[0] lemma[head]",
    "dep[0] category[head]",
    *(f"{name}[{place}]" for name in ("lemma", "category") for place in ("object", "subject")),
    "pos[object]",
    "dep[clause]",
)
OPTIONAL = np.array(
    [any(w in t for w in ("tag", "dep", "object", "subject")) for t in TEMPLATES]
    + [False] * 2 * BAG
)

_NEAREST = {
    "next_noun": ("NOUN", 1),
    "last_noun": ("NOUN", -1),
    "last_verb": ("VERB", -1),
    "next_preposition": ("ADP", 1),
}
_COARSE = {"PROPN": "NOUN", "AUX": "VERB", "SCONJ": "ADP", "PART": "ADP", "SYM": "PUNCT"}
# UD's relations and those of spaCy's English pipelines, as far as they agree
_RELATIONS = {"dobj": "obj", "nsubjpass": "obj", "nsubj:pass": "obj", "pobj": "obl", "nmod": "obl"}
_RELATIONS |= {"acl:relcl": "relcl", "nmod:poss": "poss", "acomp": "ROOT", "attr": "ROOT"}
_CHILDREN = {"object": ("obj",), "subject": ("nsubj",), "clause": ("ccomp", "xcomp")}


class SenseFeatures:
    """Reads the features of TEMPLATES, and a bag of words, around targets."""

    def __init__(self, lesk: Lesk) -> None:
        self._lesk = lesk
        self._templates = [[atom.rstrip("]").split("[") for atom in t.split()] for t in TEMPLATES]
        self._names, self._place_names = (
            sorted(set(column)) for column in zip(*chain(*self._templates), strict=True)
        )
        atoms = [  # a template has one atom or two
            [
                (self._names.index(name), self._place_names.index(place))
                for name, place in (t[0], t[-1])
            ]
            for t in self._templates
        ]
        self._atoms, self._are_pairs = (
            np.array(atoms).T,
            np.array([[len(t) > 1] for t in self._templates]),
        )
        self._seeds = np.arange(len(TEMPLATES), dtype=np.uint64)[:, None] << np.uint64(32)
        self._words, self._tags = WordCache(self._describe), WordCache(_describe_tags)

    def hashes(self, texts: Texts, targets: Targets) -> ndarray:
        """Return the features' hashes, as uint64[targets, features]."""
        columns = self._columns(texts)
        places = self._places(texts, targets, columns)
        table = np.array([columns[name] for name in self._names])
        at = np.array([places[place] for place in self._place_names])
        first, last = table[self._atoms[0, :, :, None], at[self._atoms[1]]]
        alone = row_hashes([(first + self._seeds).ravel()]).reshape(first.shape)
        both = row_hashes([(first + self._seeds).ravel(), last.ravel()]).reshape(first.shape)
        result = np.empty((len(TEMPLATES) + 2 * BAG, len(targets.firsts)), np.uint64)
        result[: len(TEMPLATES)] = np.where(self._are_pairs, both, alone) * (
            (first != 0) & (last != 0)
        )
        bag = np.sort(columns["lemma"][places["bag"]], axis=0)
        bag[1:] *= bag[1:] != bag[:-1]
        result[len(TEMPLATES) :] = bag * np.uint64(0xD6E8FEB86659FD93)
        return result.T

    def names(self, texts: Texts, target: Targets) -> list[str]:
        """Return the names of one target's features, in the order of their hashes."""
        columns, sentences = self._columns(texts), texts.sentences
        places, lemmas = self._places(texts, target, columns), lemma_ids(sentences)
        ids = {name: sentences.columns[name.upper()] for name in ("pos", "tag", "dep")}
        ids["word"] = sentences.words

        def value(name: str, i: int) -> str:
            return sentences.strings[int(ids.get(name, lemmas)[i])] if i >= 0 else "(edge)"

        names = [
            " ".join(f"{name}[{place}]={value(name, places[place][0])}" for name, place in template)
            for template in self._templates
        ]
        bag = places["bag"][:, 0]
        bag = bag[np.argsort(columns["lemma"][bag])]
        return names + [f"near: {value('lemma', i)}" for i in bag]

    def _columns(self, texts: Texts) -> dict[str, ndarray]:
        """Each with two more values: at -2 for what is past the sentence, and at -1 for nothing."""
        sentences, inventory, result = texts.sentences, self._lesk.inventory, {}
        rows, (hashes, _) = self._words.lookup(sentences.words, sentences.strings)
        result["word"] = hashes[rows]
        rows, (hashes, clusters) = self._words.lookup(lemma_ids(sentences), sentences.strings)
        result["lemma"], result["cluster"] = hashes[rows], clusters[rows]
        for name in ("pos", "tag", "dep"):
            rows, (hashes,) = self._tags.lookup(sentences.columns[name.upper()], sentences.strings)
            result[name] = hashes[rows]
        entries = self._lesk.finder.single_entries(sentences)
        first_senses = inventory.offsets[entries].clip(max=len(inventory.counts) - 1)
        categories = inventory.categories[first_senses].astype(np.uint64) + np.uint64(2)
        result["category"] = np.where(entries < 0, result["lemma"], categories)
        table = np.zeros((len(result), len(entries) + 2), np.uint64)
        table[:, :-2], table[:, -2] = list(result.values()), [name != "tag" for name in result]
        return dict(zip(result, table, strict=True))

    def _places(
        self, texts: Texts, targets: Targets, columns: dict[str, ndarray]
    ) -> dict[str, ndarray]:
        sentences, (firsts, lasts, _) = texts.sentences, targets
        s = sentences.offsets.searchsorted(firsts, side="right")
        words = np.arange(len(sentences.words))
        start, end = sentences.offsets[s - 1], sentences.offsets[s]
        places = {"0": lasts}
        for d in (-2, -1, 1, 2):
            at = (firsts if d < 0 else lasts) + d
            places[str(d)] = np.where((at >= start) & (at < end), at, -2)
        for name, (tag, side) in _NEAREST.items():
            tagged = np.concatenate([[-1], np.flatnonzero(columns["pos"] == _hash(tag)), [-1]])
            edge = lasts + 1 if side > 0 else firsts
            at = tagged[tagged[1:-1].searchsorted(edge) + (side > 0)]
            places[name] = np.where((at >= start) & (at < end) & (abs(at - edge) <= WINDOW), at, -1)
        heads = words + sentences.columns["HEAD"]
        places["head"] = np.where(heads[lasts] == lasts, -1, heads[lasts])
        for name, relations in _CHILDREN.items():
            children = (columns["dep"][:, None] == list(map(_hash, relations))).nonzero()[0]
            child_of = np.full(len(words), -1)
            child_of[heads[children]] = children
            places[name] = np.maximum(child_of[firsts], child_of[lasts])
        context = self._lesk.context(texts, targets)
        first, before, after, last = context.bounds.T
        near = np.vstack([before - 1 - np.arange(BAG)[:, None], after + np.arange(BAG)[:, None]])
        near = np.where((near >= first) & (near < last), near, -1)
        places["bag"] = np.append(context.places, [-1])[near]
        return places

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        forms = [spelling.fold(word, self._lesk.inventory.lang) for word in words]
        clusters = np.zeros(len(forms))
        if knowledge := self._lesk.knowledge:
            clusters = knowledge.values(forms, ["usual_cluster3"])[:, 0]
        return np.array(list(map(_hash, forms)), np.uint64), clusters.astype(np.uint64)


def _describe_tags(tags: list[str]) -> tuple[ndarray]:
    names = (_COARSE.get(tag) or _RELATIONS.get(tag, tag) for tag in tags)
    return (np.array([_hash(name) if name else 0 for name in names], np.uint64),)


def _hash(text: str) -> np.uint64:
    return np.uint64(crc32(text.encode()) + 2)
