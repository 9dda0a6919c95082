"""Token boundaries, by a CRF over the units of each stretch (Xue 2003; Peng and others 2004).

Each unit begins a token, is in its middle, ends it, or is one alone. The transitions only keep
those labels in order. A lexicon of the treebank's tokens and of abbreviations gives features. In
training, each tenth of the data sees the tokens of the other nine, so that the weights learn how
far to trust the lexicon on new text.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray

from ...errors import ClassicError
from ...features._features import Templates
from ...features.sentences import ranges
from ...features.templates import Template, attribute_names, compile_templates, parse_templates
from ...io.schema import Array, Rule
from ...linear import learners
from ...linear._learner import Learner
from ...linear.learners import LinearSettings
from ...linear.weights import unpack
from ...sequence.lattice import Lattice
from ._units import ATTRIBUTES, MAX_FEATURES, Alphabet, Edge, Entry, Lexicon, Units
from .characters import AlphabetState, describe, group
from .gold import Paragraph, folds, text_of
from .templates import TEMPLATES
from .whole import whole_spans

BEGIN, MIDDLE, END, ALONE = range(4)
BATCH_UNITS = 50  # between two looks at the weights
COUNTS = (1, 2, 5)  # from which a word has each of the lexicon's entries

_PARTS = np.arange(4, dtype=np.int32)[None]
_OPENING = np.array([True, False, False, True])  # the labels that have a boundary before them
_CLOSING = np.array([False, False, True, True])
# Which labels each kind of edge allows after it, and which may follow each label and the start.
_AFTER_EDGE = np.where([np.ones(4, bool), _OPENING, ~_OPENING], 0, -np.inf).astype(np.float32)
_LATTICE = Lattice(np.where(np.equal.outer([*_CLOSING, True], [*_OPENING, True]), 0, -np.inf))


@dataclass(frozen=True)
class TokenizerSettings(LinearSettings):
    """The settings of the tokenizer's CRF, whose `templates` read the attributes of units."""

    templates: Sequence[str] = TEMPLATES
    epochs: int = 15
    rate: float = 0.3
    l1: float = 0.02
    l2: float = 0.1
    dropout: float = 0.3
    prune: float = 0.01

    def check(self) -> None:
        super().check()
        _parsed(self.templates)
        if self.algorithm != "sgd":
            raise ClassicError("The tokenizer's algorithm must be 'sgd'.")


class BoundaryState(TypedDict):
    """What is known of the characters, the lexicon, and the CRF."""

    alphabet: AlphabetState
    words: Annotated[
        list[str], Rule(lambda state: all(w and "\n" not in w for w in state["words"]))
    ]
    entries: Annotated[ndarray, Array(np.uint8, "words", below=8)]
    templates: list[str]
    weights: Mapping[str, Any]


class Reader:
    """Cuts texts into units, with what a lexicon says of them."""

    def __init__(self, alphabet: AlphabetState, lang: str) -> None:
        self._alphabet = Alphabet(partial(describe, state=alphabet, lang=lang))
        self._is_unspaced = bool(alphabet["unspaced"])

    def lexicon(self, words: Sequence[str], entries: ndarray) -> Lexicon:
        """Of words that differ only in letter case or digits, the highest entry holds."""
        hashes, lines = Units("".join(f"{w.strip()}\n" for w in words), self._alphabet).prefixes()
        distinct, numbers = np.unique(hashes, return_inverse=True)
        table = np.zeros(len(distinct), np.uint8)
        np.maximum.at(table, numbers[lines >= 0], entries[lines[lines >= 0]])
        return Lexicon(distinct, table)

    def units(self, text: str, lexicon: Lexicon, fixed: Iterable[Sequence[int]] = ()) -> Units:
        """Each of `fixed` lists all the boundaries of some tokens, from the first to the last."""
        edges = None
        for cuts in (*whole_spans(text, is_unspaced=self._is_unspaced), *fixed):
            edges = edges or bytearray(len(text) + 1)
            edges[cuts[0] : cuts[-1]] = bytes([Edge.JOINED]) * (cuts[-1] - cuts[0])
            for cut in cuts:
                edges[cut] = Edge.CUT
        units = Units(text, self._alphabet, edges)
        units.look_up(lexicon)
        return units


class Boundaries:
    """A trained model of token boundaries."""

    def __init__(self, state: BoundaryState, lang: str) -> None:
        self._reader = Reader(state["alphabet"], lang)
        self._lexicon = self._reader.lexicon(state["words"], state["entries"])
        self._features = _features(state["templates"])
        self._weights = unpack(state["weights"], _PARTS)

    def tokens(
        self, text: str, fixed: Iterable[Sequence[int]] = ()
    ) -> tuple[list[str], list[bool]]:
        """Return the tokens of a clean text, and whether a space follows each."""
        units = self._reader.units(text, self._lexicon, fixed)
        units.decode(self._features, self._weights)
        return units.tokens()


def fit_boundaries(
    paragraphs: Sequence[Paragraph],
    alphabet: AlphabetState,
    abbreviations: Iterable[str],
    settings: TokenizerSettings,
    *,
    lang: str,
    seed: int,
) -> BoundaryState:
    """Fit the CRF. An abbreviation that is given with a capital is one only when it has one."""
    listed = {
        word: Entry.CAPITALISED_ABBREVIATION if word[0].isupper() else Entry.ABBREVIATION
        for word in abbreviations
    }
    reader, features = Reader(alphabet, lang), _features(settings.templates)
    parts = folds(paragraphs)
    counts = [_count_words(fold, alphabet) for fold in parts]
    total = sum(counts, Counter())
    examples = []
    for fold, held_out in zip(parts, counts, strict=True):
        lexicon = reader.lexicon(*_entries(total - held_out, listed))
        examples += [_example(p, reader.units(text_of(p), lexicon), features) for p in fold]
    keys, labels, edges = map(np.concatenate, zip(*examples, strict=True))
    words, entries = _entries(total, listed)
    return {
        "alphabet": alphabet,
        "words": words,
        "entries": entries,
        "templates": list(settings.templates),
        "weights": _fit_weights(keys, labels, edges, settings, seed),
    }


def _count_words(paragraphs: Sequence[Paragraph], alphabet: AlphabetState) -> Counter[str]:
    """A word that is one run of letters is no use to the lexicon."""
    counts = Counter(token.text for paragraph in paragraphs for token in paragraph)
    unspaced = alphabet["unspaced"]
    return Counter({w: n for w, n in counts.items() if not w.isalpha() or group(w[0]) in unspaced})


def _entries(counts: Counter[str], listed: Mapping[str, int]) -> tuple[list[str], ndarray]:
    entries = {word: sum(n >= least for least in COUNTS) for word, n in counts.items()} | dict(
        listed
    )
    words = sorted(word for word in entries if "\n" not in word)
    return words, np.array([entries[word] for word in words], np.uint8)


def _example(
    paragraph: Paragraph, units: Units, features: Templates
) -> tuple[ndarray, ndarray, ndarray]:
    """The keys, the gold labels and the edges. Where an edge is decided, the gold gives way."""
    keys, starts, edges = units.describe(features)
    lengths = (length for token in paragraph for length in (len(token.text), token.is_spaced))
    is_gold = np.isin(starts, list(accumulate(lengths, initial=0)))
    opens = np.where(edges == Edge.OPEN, is_gold, edges == Edge.CUT)
    closes = np.roll(opens, -1)
    return (
        keys,
        np.where(opens, np.where(closes, ALONE, BEGIN), np.where(closes, END, MIDDLE)),
        edges,
    )


def _fit_weights(
    keys: ndarray, labels: ndarray, edges: ndarray, settings: TokenizerSettings, seed: int
) -> Mapping[str, Any]:
    learner, random = Learner(_PARTS), np.random.default_rng(seed)
    starts = np.flatnonzero(edges == Edge.CUT)
    sizes = np.diff(starts, append=len(edges))
    n_batches = min(len(starts), len(edges) // BATCH_UNITS + 1)

    def sweep(epoch: int | None) -> float:
        for batch in (
            np.array_split(random.permutation(len(starts)), n_batches) if n_batches else ()
        ):
            units = ranges(starts[batch], sizes[batch])
            kept = keys[units] * (random.random((len(units), keys.shape[1])) >= settings.dropout)
            scores = learner.scores(kept) + _AFTER_EDGE[edges[units]]
            gradient = _LATTICE.posteriors(scores, np.append(0, sizes[batch].cumsum())).marginals
            gradient[np.arange(len(units)), labels[units]] -= 1
            learner.update(kept, gradient)
        return 0.0

    learners.fit([learner], sweep, settings, "tokenizer")
    return learners.finish(learner, settings)


def _parsed(texts: Sequence[str]) -> list[Template]:
    templates = parse_templates(texts, places=r"[+-]?\d", other_attributes=ATTRIBUTES)
    if not set(attribute_names(templates)) <= set(ATTRIBUTES) or len(templates) > MAX_FEATURES:
        raise ClassicError(
            f"The tokenizer takes under {MAX_FEATURES} templates, of {', '.join(ATTRIBUTES)}."
        )
    return templates


def _features(texts: Sequence[str]) -> Templates:
    return compile_templates(_parsed(texts), ATTRIBUTES, int)
