"""Running the network over texts: which spans are mentions, and which of those corefer."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd

from ..layers.arrays import Backprop, run_size
from . import mentions as spans
from .clusters import cluster
from .entities import best_links, entity_links
from .mentions import Mentions
from .network import mention_vectors, score_pairs, score_spans
from .pairs import Linkable, features, linkable, traits
from .words import Facts

LEAST = -2.5  # the logit of a span that is kept
BLOCK = 256  # mentions whose pairs are scored at once


class KeptMentions(NamedTuple):
    """The spans that the filter has kept, with inf as the logit of a given one."""

    mentions: Mentions
    logits: ndarray
    vectors: ArrayXd


class LinkedMentions(NamedTuple):
    """`p` has each mention's probability of a new entity, and then of each of its candidates."""

    linkable: Linkable
    p: ndarray
    is_sure: ndarray  # whether it is likelier a mention than not
    clusters: ndarray  # the first mention of each one's cluster


def candidates(network: Model, facts: Facts) -> Mentions:
    """Return the spans that the network considers as mentions."""
    if network.attrs["kind"] == "end_to_end":
        found = spans.all_spans(facts, network.attrs["longest"])
    else:
        found = spans.from_parse(facts)
    return spans.joined(found, spans.named_entities(facts)) if facts.iob.any() else found


def keep_mentions(
    network: Model,
    facts: Facts,
    words: ArrayXd,
    found: Mentions,
    categories: ndarray,
    is_given: ndarray,
) -> tuple[ndarray, ndarray, ArrayXd]:
    """Return the numbers of the kept candidates, their logits, and their vectors if any."""
    logits = network.ops.to_numpy(score_spans(network, words, found, categories, False)[0])
    best = filtered(facts, found, np.where(is_given, -np.inf, logits))
    kept, vectors = np.union1d(best, np.flatnonzero(is_given)), None
    if len(kept):
        vectors, _ = mention_vectors(network, words, found.select(kept), categories[kept], False)
    return kept, np.where(is_given, np.inf, logits)[kept], vectors


def filtered(facts: Facts, found: Mentions, logits: ndarray) -> ndarray:
    """Return the best span of each group if it is good enough, and of two that cross the better."""
    good = np.flatnonzero(logits > LEAST)
    good = good[np.argsort(-logits[good], kind="stable")]
    groups = spans.groups_of(facts, found.select(good))
    best = good[np.sort(np.unique(groups, return_index=True)[1])]
    crosses = np.zeros(len(logits), bool)
    crosses[np.sort(best)] = _crossing(found.select(np.sort(best)))
    kept, best = best[~crosses[best]].tolist(), best[crosses[best]]
    opened: dict[int, int] = {}  # the furthest end of the kept spans that start at each word
    closed: dict[int, int] = {}
    for k, first, last in zip(
        best.tolist(), found.firsts[best].tolist(), found.lasts[best].tolist(), strict=True
    ):
        inner = range(first, last)
        if not any(opened.get(i + 1, 0) > last or closed.get(i, first) < first for i in inner):
            opened[first], closed[last] = (
                max(last, opened.get(first, 0)),
                min(first, closed.get(last, first)),
            )
            kept.append(k)
    return np.sort(np.array(kept, int))


def resolve(network: Model, facts: Facts, kept: KeptMentions) -> LinkedMentions:
    """Link each mention to an antecedent or to none, and so into clusters."""
    mentions, logits, vectors = kept
    found = linkable(facts, mentions, spans.describe(facts, mentions))
    size, table = run_size(network.ops, BLOCK), network.ops.asarray(traits(facts, found))
    blocks = (slice(i, i + size) for i in range(0, len(logits), size))
    scores = [np.zeros((0, found.antecedents.shape[1] + 1))]
    scores += [
        link_scores(network, table, found, logits, vectors, block, False)[0] for block in blocks
    ]
    p, is_sure = link_probabilities(network, np.vstack(scores)), logits > 0
    links = best_links(found, p, is_sure) if network.attrs["kind"] == "pair" else None
    if network.attrs["kind"] == "entity":
        links, _ = entity_links(found, p, is_sure, entity_weights(network))
    return LinkedMentions(found, p, is_sure, cluster(facts, found, p, is_sure, links))


def _crossing(found: Mentions) -> ndarray:
    """Whether each span crosses any other."""
    firsts, lasts, _ = found
    words = np.arange(lasts.max(initial=0) + 2)
    furthest, earliest = words.copy(), words.copy()  # of the spans that start, and end, at a word
    np.maximum.at(furthest, firsts, lasts)
    np.minimum.at(earliest, lasts, firsts)
    edges = np.column_stack([firsts, lasts]).ravel()
    ends_later = np.maximum.reduceat(furthest, edges + 1)[::2] > lasts
    starts_sooner = np.minimum.reduceat(earliest, edges)[::2] < firsts
    return (firsts < lasts) & (ends_later | starts_sooner)


def link_scores(
    network: Model,
    table: ArrayXd,
    found: Linkable,
    logits: ndarray,
    vectors: ArrayXd,
    block: slice,
    is_train: bool,
) -> tuple[ndarray, Backprop]:
    """Return s(i, j) for a block of mentions on the CPU, and the callback for their vectors."""
    ops, antecedents = network.ops, found.antecedents[block]
    places = ops.asarray(antecedents.clip(min=0))
    pair_features = features(ops.xp, table, block, places)
    scores, backprop = score_pairs(network, vectors, block, antecedents, pair_features, is_train)
    scores = ops.to_numpy(scores).astype(float)
    scores[:, 1:] -= np.logaddexp(0, -logits[block, None]) + np.logaddexp(0, -logits[antecedents])
    scores[:, 1:][antecedents < 0] = -np.inf
    if network.attrs["kind"] == "pair":
        scores[:, 0] = 0
    return scores, backprop


def link_probabilities(network: Model, scores: ndarray) -> ndarray:
    """Return a softmax, or for a pair model each pair's sigmoid, with a half for the new entity."""
    if network.attrs["kind"] == "pair":
        return np.exp(-np.logaddexp(0, -scores))
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def entity_weights(network: Model) -> ndarray:
    """Return the weights of the features of a cluster, on the CPU."""
    return network.ops.to_numpy(network.get_ref("entities").get_param("w")).astype(float)
