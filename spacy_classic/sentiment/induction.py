"""Four ways to grow a lexicon from a few seed words. fitting.py has a fifth, from labelled texts.

Each gives scores on its own scale, which `strongest` turns into values.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..errors import ClassicError
from ..features.id_corpus import encode_texts
from ..features.vocabulary import Vocabulary
from ..lexical import Synset, WordNet

Scores = dict[str, float]

SEEDS = dict.fromkeys(
    """good nice excellent positive fortunate superior beautiful happy wonderful pleasant
    successful honest great love best""".split(),  # noqa: SIM905
    1.0,
) | dict.fromkeys(
    """bad nasty poor negative unfortunate inferior ugly sad terrible unpleasant wrong cruel awful
    hate worst""".split(),  # noqa: SIM905
    -1.0,
)
SAME = ("&", "^", "+", "\\", "$")  # similar, see also, derived, pertaining to, verb group
DAMPING, STEPS = 0.9, 40  # a walk's chance of taking another step, and the most that it takes
WINDOW = 10  # words, for co-occurrence
SMOOTHING = 3.0  # co-occurrences that each word is taken to have had with no leaning


def from_wordnet(wordnet: WordNet, seeds: Mapping[str, float]) -> Scores:
    """Score words by spreading polarity to synonyms and, negated, to antonyms (Hu and Liu 2004)."""
    nodes = Vocabulary[str | Synset]()
    edges: list[tuple[int, int, float]] = []
    for part in "nvar":
        for lemma in filter(str.isalpha, wordnet.lemmas(part)):
            senses = enumerate(wordnet.synsets(lemma, part), 1)
            edges += [(nodes[lemma], nodes[synset], 1 / rank) for rank, synset in senses]
    for synset in wordnet.all_synsets():
        for symbols, weight in ((SAME, 0.5), (("@",), 0.05), (("!",), -1)):
            edges += [(nodes[synset], nodes[other], weight) for other in synset.related(*symbols)]
    return _propagate(nodes, edges, seeds)


def from_vectors(words: Sequence[str], vectors: ndarray, seeds: Mapping[str, float]) -> Scores:
    """Score each word by its mean cosine with the positive seeds, less that with the negative."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    scores = (units - units.mean(axis=0)) @ (_balanced(words, seeds) @ units)
    return dict(zip(words, scores.tolist(), strict=True))


def from_conjunctions(pairs: Iterable[tuple[str, str, int]], seeds: Mapping[str, float]) -> Scores:
    """Score words by pairs that agree (1) or differ (-1) (Hatzivassiloglou and McKeown 1997)."""
    nodes = Vocabulary[str]()
    return _propagate(nodes, [(nodes[a], nodes[b], sign) for a, b, sign in pairs], seeds)


def from_cooccurrence(texts: Iterable[Iterable[str]], seeds: Mapping[str, float]) -> Scores:
    """Score words by PMI with the positive seeds less the negative (Turney and Littman 2003)."""
    corpus = encode_texts(texts)
    words, offsets = list(corpus.vocabulary), corpus.offsets
    signs, distances = np.sign(_balanced(words, seeds)), np.r_[-WINDOW:0, 1 : WINDOW + 1]
    near = np.zeros((2, len(words)))
    for counts, sign in zip(near, (1, -1), strict=True):
        at = np.flatnonzero((signs == sign)[corpus.ids])[:, None]
        places, text = at + distances, offsets.searchsorted(at, side="right") - 1
        counts += corpus.counts(places[(places > offsets[text]) & (places < offsets[text + 1])])
    near, words = near[:, 1:], words[1:]  # without the boundary
    shares = (near.sum(axis=1, keepdims=True) + 1) / (near.sum() + 2)
    positive, negative = np.log(near / shares + SMOOTHING)
    scores = positive - negative
    scores = np.where(signs[1:] != 0, signs[1:] * np.abs(scores).max(), scores)  # seeds are known
    return dict(zip(words, scores.tolist(), strict=True))


def strongest(scores: Scores, size: int) -> Scores:
    """Return up to half of `size` words of each sign, scaled so that their median size is 1.5."""
    ranked = sorted(scores, key=lambda word: (-scores[word], word))
    kept = [word for word in ranked[: (size + 1) // 2] if scores[word] > 0]
    kept += [
        word for word in ranked[len(ranked) - min(size // 2, len(ranked)) :] if scores[word] < 0
    ]
    values = np.array([scores[word] for word in kept])
    values = (
        1.5 * np.sign(values) * np.sqrt(np.abs(values) / np.median(np.abs(values) if kept else 1))
    )
    return dict(zip(kept, values.clip(-4, 4).round(2).tolist(), strict=True))


def _balanced(words: Sequence[object], seeds: Mapping[str, float]) -> ndarray:
    """The seeds' values, with those of each sign adding up to 1."""
    values = np.array([seeds.get(word, 0) if isinstance(word, str) else 0 for word in words], float)
    for sign, name in ((1, "positive"), (-1, "negative")):
        if not (has_sign := values * sign > 0).any():
            raise ClassicError(f"None of the {name} seeds is there. Give others, or more data.")
        values[has_sign] /= np.abs(values[has_sign]).sum()
    return values


def _propagate(
    nodes: Mapping, edges: Sequence[tuple[int, int, float]], seeds: Mapping[str, float]
) -> Scores:
    """Label propagation (Zhou et al. 2004) along edges. A negative one flips the sign."""
    start = _balanced(list(nodes), seeds)
    first, second, weights = np.array(edges, float).T
    graph = sparse.csr_array((weights, (first.astype(int), second.astype(int))), (len(nodes),) * 2)
    graph = graph + graph.T
    scale = sparse.diags_array(abs(graph).sum(axis=1).clip(min=1e-9) ** -0.5)
    graph, scores = scale @ graph @ scale, start
    for _ in range(STEPS):
        scores = start + DAMPING * (graph @ scores)
    return {
        word: s for word, s in zip(nodes, scores.tolist(), strict=True) if isinstance(word, str)
    }
