"""The spans of a passage that may be answers, and what is known of them before any question."""

import numpy as np
from numpy import ndarray
from spacy.strings import get_string_id

from ..features.sentences import Sentences
from ..lexical import WordReader, text_hash

ATTRIBUTES = ("TAG", "POS", "DEP", "HEAD", "ENT_TYPE", "ENT_IOB")
ANY_WORDS, PHRASE_WORDS = 7, 24  # of any span, and of one that ends where a phrase does
BEGINS, INSIDE = 3, 1  # as spaCy numbers ENT_IOB
MOST_DEPTH = 40

_PUNCT = get_string_id("PUNCT")
_UNFINISHED = np.array(
    [get_string_id(tag) for tag in ("DET", "ADP", "CCONJ", "SCONJ", "AUX", "PUNCT")], np.uint64
)


class Passage:
    """Some sentences as columns. Span k has the words firsts[k] to lasts[k], with the head tops[k].

    `words` and `spans` have the atoms of features, by name. A span's `kind` is its entity type, or
    else the part of speech of its head.
    """

    def __init__(self, sentences: Sentences, reader: WordReader) -> None:
        columns, n = sentences.columns, len(sentences.words)
        self.sentences, self.described, places = sentences, reader.of(sentences), np.arange(n)
        self.sentence = np.repeat(np.arange(len(sentences)), np.diff(sentences.offsets))
        self.starts, self.ends = (
            sentences.offsets[self.sentence],
            sentences.offsets[self.sentence + 1],
        )
        heads = places + columns["HEAD"]
        self.heads = heads = np.where((heads >= self.starts) & (heads < self.ends), heads, places)
        depth, above, left, right = np.zeros(n, int), places, places.copy(), places.copy()
        content = places[columns["POS"] != _PUNCT]
        for _ in range(MOST_DEPTH):
            if not (moves := heads[above] != above).any():
                break
            depth, above = depth + moves, heads[above]
            np.minimum.at(left, above[content], content)
            np.maximum.at(right, above[content], content)
        iob, is_punct = columns["ENT_IOB"], columns["POS"] == _PUNCT
        goes_on = np.append(iob[1:] == INSIDE, [False])
        place_in_entity = (iob == BEGINS) + 2 * (iob == INSIDE) + 3 * goes_on
        described = self.described
        self.words = {
            **{
                name: getattr(described, name)
                for name in ("lower", "shape", "cluster", "fine_cluster")
            },
            **{name.lower(): columns[name] for name in ("TAG", "POS", "DEP", "ENT_TYPE")},
            "in_entity": place_in_entity,
            "head_dep": columns["DEP"][heads],
            "head_side": np.sign(heads - places) + 1,
            "opens": np.bincount(left, minlength=n).clip(max=3),
            "closes": np.bincount(right, minlength=n).clip(max=3),
            "place": np.minimum(places - self.starts, 3),
            "rarity": described.weight * 4,
            "sentence": np.minimum(self.sentence, 5),
        }
        lasts = places[:, None] + np.arange(PHRASE_WORDS)
        is_within, lasts = lasts < self.ends[:, None], lasts.clip(max=n - 1)
        tops = np.minimum.accumulate((depth * n + places)[lasts], axis=1) % max(n, 1)
        is_whole = (right[tops] == lasts) & (abs(left[tops] - places[:, None]) <= 1)
        is_short = (np.arange(PHRASE_WORDS) < ANY_WORDS) | is_whole
        is_finished = ~np.isin(columns["POS"], _UNFINISHED) | (iob % 2 == 1)
        is_kept = is_within & is_short & ~is_punct[:, None] & is_finished[lasts]
        self.firsts = firsts = is_kept.nonzero()[0]
        self.lasts, self.tops = lasts, tops = lasts[is_kept], tops[is_kept]
        n_entities, n_words = self.sums(iob == BEGINS), lasts - firsts + 1
        self.is_entity = (self.sums(iob % 2 == 1) == n_words) & (
            n_entities + (iob[firsts] == INSIDE) == 1
        )
        self.is_whole_entity = self.is_entity & (iob[firsts] == BEGINS) & ~goes_on[lasts]
        self.kinds = np.where(self.is_entity, columns["ENT_TYPE"][firsts], columns["POS"][tops])
        inner = heads[firsts], heads[lasts]
        is_loose = [(head < firsts) | (head > lasts) for head in inner]
        self.spans = {
            "length": np.minimum(n_words, 6 + n_words // 4),
            "kind": self.kinds,
            "entity": self.is_entity + 1 * self.is_whole_entity + 3 * n_entities.clip(max=3),
            "left_edge": np.clip(firsts - left[tops], 0, 3) + 4 * (firsts < left[tops]),
            "right_edge": np.clip(right[tops] - lasts, 0, 2) + 3 * (lasts > right[tops]),
            "loose": (is_loose[0] & (firsts != tops)) + 2 * (is_loose[1] & (lasts != tops)),
            "top_place": (tops == firsts) + 2 * (tops == lasts),
            "signs": self.sums(is_punct).clip(max=3),
            "lists": self.sums(columns["POS"] == get_string_id("CCONJ")).clip(max=2),
            "open_marks": self.sums(np.isin(described.lower, _PAIRED)) % 2,
        }

    def __len__(self) -> int:
        return len(self.heads)

    def sums(self, values: ndarray) -> ndarray:
        """Return for each span the sum of its words' values."""
        totals = np.concatenate([[0], values]).cumsum()
        return totals[self.lasts + 1] - totals[self.firsts]


_PAIRED = list(map(text_hash, '()"'))
