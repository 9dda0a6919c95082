"""Running the network over texts, to find their clusters or to learn from the right ones.

The losses are the log loss of each candidate span's being a mention, and for each kept mention

    ranking   -log of the probability that a softmax gives to all its right antecedents together,
              or to the new entity if it has none
    pairs     the log loss of each pair by itself
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.special import expit, log_expit, softmax
from thinc.api import Model

from ..layers.rows import Array, run_size
from . import mentions as spans
from . import network as layers
from .entities import Choice, best_links, clusters_of, entity_links, ranked_links
from .mentions import NAME, Mentions
from .pairs import Linkable, features, linkable, traits
from .words import Facts

LEAST = -2.5  # the logit of a span that is kept
MOST_KEPT = 0.35  # spans for each word, in training
BLOCK = 256  # mentions whose pairs are scored at once
PARTIAL = 0.3  # how much a pronoun of a partly marked text counts
NONE, UNKNOWN = -1, -2  # in place of a span's cluster


class Found(NamedTuple):
    """`p` has each mention's probability of a new entity, and then of each of its candidates."""

    linkable: Linkable
    p: ndarray
    is_sure: ndarray  # whether it is likelier a mention than not
    clusters: ndarray  # the first mention of each one's cluster


class Gold(NamedTuple):
    mentions: Mentions
    clusters: ndarray
    is_partial: ndarray  # for each text: whether only some of its mentions are marked


def candidates(network: Model, facts: Facts) -> Mentions:
    if network.attrs["kind"] == "end_to_end":
        return spans.all_spans(facts, network.attrs["longest"])
    return spans.from_parse(facts)


def filtered(facts: Facts, found: Mentions, logits: ndarray) -> ndarray:
    """The best span of each group if it is good enough, and of two that cross, the better."""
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


def resolve(
    network: Model, facts: Facts, mentions: Mentions, logits: ndarray, vectors: Array
) -> Found:
    """`mentions` are those that the filter has kept, with inf as the logit of a given one."""
    found = linkable(facts, mentions, spans.describe(facts, mentions))
    size, table = run_size(network.ops, BLOCK), network.ops.asarray(traits(facts, found))
    blocks = (slice(i, i + size) for i in range(0, len(logits), size))
    scores = [np.zeros((0, found.antecedents.shape[1] + 1))]
    scores += [_scores(network, table, found, logits, vectors, block, False)[0] for block in blocks]
    p, is_sure = _probabilities(network, np.vstack(scores)), logits > 0
    if network.attrs["kind"] == "entity":
        links, _ = entity_links(found, p, is_sure, _entity_weights(network))
    else:
        links = (best_links if network.attrs["kind"] == "pair" else ranked_links)(found, p, is_sure)
    return Found(found, p, is_sure, clusters_of(links))


def learn(network: Model, facts: Facts, words: Array, gold: Gold) -> tuple[float, Array]:
    """Add the gradients of all but the encoder. Return the loss and the gradient of `words`."""
    ops, own = network.ops, candidates(network, facts)
    found = spans.joined(
        own, gold.mentions.select(~gold.is_partial[facts.text[gold.mentions.firsts]])
    )
    clusters, is_partial = _clusters(facts, found, gold), gold.is_partial[facts.text[found.firsts]]
    categories = spans.describe(facts, found).categories()
    logits, backprop_spans = layers.score_spans(network, words, found, categories, True)
    logits = ops.to_numpy(logits)
    loss = (np.logaddexp(0, logits) - logits * (clusters >= 0))[~is_partial].sum()
    d_logits = (expit(logits) - (clusters >= 0)) * ~is_partial

    best = filtered(facts, found, logits)
    best = best[np.argsort(-logits[best])[: int(MOST_KEPT * len(words)) + 1]]
    kept = np.union1d(best, np.flatnonzero((clusters >= 0) & ~is_partial))
    d_words = 0
    if len(kept):
        mentions, clusters = found.select(kept), clusters[kept]
        linked = linkable(facts, mentions, spans.describe(facts, mentions))
        vectors, backprop_vectors = layers.mention_vectors(
            network, words, mentions, categories[kept], True
        )
        table = ops.asarray(traits(facts, linked))
        d_vectors, everything = ops.alloc(vectors.shape), list[ndarray]()
        for block in (slice(i, i + 8 * BLOCK) for i in range(0, len(kept), 8 * BLOCK)):
            scores, backprop = _scores(network, table, linked, logits[kept], vectors, block, True)
            own_loss, d_scores = _link_loss(
                network, scores, linked, clusters, is_partial[kept], block
            )
            d_vectors += backprop(ops.asarray(d_scores, dtype="float32"))
            d_mention = np.bincount(
                linked.antecedents[block].clip(min=0).ravel(), d_scores[:, 1:].ravel(), len(kept)
            )
            d_mention[block] += d_scores[:, 1:].sum(axis=1)
            d_logits[kept] += d_mention * expit(-logits[kept]) * ~is_partial[kept]
            loss, everything = loss + own_loss, [*everything, scores]
        if network.attrs["kind"] == "entity":
            p = _probabilities(network, np.vstack(everything))
            loss += _learn_entities(
                network, linked, p, logits[kept] > 0, np.where(is_partial[kept], UNKNOWN, clusters)
            )
        d_words = backprop_vectors(d_vectors)
    return float(loss), d_words + backprop_spans(ops.asarray(d_logits, dtype="float32"))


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


def _scores(
    network: Model,
    table: Array,
    found: Linkable,
    logits: ndarray,
    vectors: Array,
    block: slice,
    is_train: bool,
) -> tuple[ndarray, Callable]:
    ops, antecedents = network.ops, found.antecedents[block]
    places = ops.asarray(antecedents.clip(min=0))
    own = features(ops.xp, table, block, places)
    scores, backprop = layers.score_pairs(network, vectors, block, places, own, is_train)
    scores = ops.to_numpy(scores).astype(float)
    scores[:, 1:] += log_expit(logits[block, None]) + log_expit(logits[antecedents])
    scores[:, 1:][antecedents < 0] = -np.inf
    scores[:, 0] *= network.attrs["kind"] != "pair"
    return scores, backprop


def _probabilities(network: Model, scores: ndarray) -> ndarray:
    """A pair model's are each pair's own, with a half for the new entity to beat."""
    return expit(scores) if network.attrs["kind"] == "pair" else softmax(scores, axis=1)


def _link_loss(
    network: Model,
    scores: ndarray,
    found: Linkable,
    clusters: ndarray,
    is_partial: ndarray,
    block: slice,
) -> tuple[float, ndarray]:
    """Where only some mentions are marked, a marked pronoun's other pronouns may be right too."""
    antecedents, mine = found.antecedents[block], clusters[block, None]
    right = (clusters[antecedents] == mine) & (mine >= 0) & (antecedents >= 0)
    is_open = (clusters[antecedents] == UNKNOWN) & (found.properties.kind[antecedents] != NAME)
    counts = ~is_partial[block] | (right.any(axis=1) & (found.properties.kind[block] < NAME))
    scores = np.where(
        np.column_stack([is_partial[block] & right.any(axis=1), is_open]), -np.inf, scores
    )
    counts = counts * np.where(is_partial[block], PARTIAL, 1)
    right = np.column_stack([~right.any(axis=1), right])
    if network.attrs["kind"] == "pair":
        is_pair = np.isfinite(scores) & (np.arange(scores.shape[1]) > 0) & (counts[:, None] > 0)
        losses = np.logaddexp(0, np.where(right, -scores, scores))
        return losses[is_pair].sum(), (expit(scores) - right) * is_pair
    p = softmax(scores, axis=1)
    losses = -np.log((p * right).sum(axis=1) + 1e-30)
    return losses @ counts, (p - softmax(np.where(right, scores, -np.inf), axis=1)) * counts[
        :, None
    ]


def _learn_entities(
    network: Model, found: Linkable, p: ndarray, is_sure: ndarray, clusters: ndarray
) -> float:
    """A cluster is right for a mention if the antecedent that it is reached by is."""
    weights = _entity_weights(network)
    loss, gradient = _entity_loss(entity_links(found, p, is_sure, weights)[1], clusters, weights)
    network.get_ref("entities").inc_grad("w", network.ops.asarray(gradient, dtype="float32"))
    return loss


def _entity_loss(
    choices: list[Choice], clusters: ndarray, weights: ndarray
) -> tuple[float, ndarray]:
    """All the choices at once, with a row for each of their options."""
    if not choices:
        return 0.0, 0 * weights
    mentions, options, tables = zip(*choices, strict=True)
    choice = np.repeat(np.arange(len(choices)), list(map(len, options)))
    i, j, table = np.array(mentions)[choice], np.concatenate(options), np.vstack(tables)
    is_new = clusters == NONE
    is_new[np.unique(clusters, return_index=True)[1]] = True
    right = np.where(j < 0, is_new[i], (clusters[j] == clusters[i]) & (clusters[i] >= 0))
    counts = (clusters[i] != UNKNOWN) & (np.bincount(choice, right) > 0)[choice]
    scores = table @ weights
    shares = np.exp(scores - np.maximum.reduceat(scores, np.flatnonzero(j < 0))[choice]) + 1e-30
    of_right = shares * (right | ~counts)
    total, total_right = np.bincount(choice, shares), np.bincount(choice, of_right)
    gradient = (shares / total[choice] - of_right / total_right[choice]) @ table
    return -np.log(total_right / total).sum(), gradient


def _entity_weights(network: Model) -> ndarray:
    return network.ops.to_numpy(network.get_ref("entities").get_param("w")).astype(float)


def _clusters(facts: Facts, found: Mentions, gold: Gold) -> ndarray:
    """Each span's gold cluster. In a partly marked text, a span goes by its head's word."""
    result = _looked_up(found.codes(), gold.mentions.codes(), gold.clusters, NONE)
    if (is_partial := gold.is_partial[facts.text[found.firsts]]).any():
        keys = np.where(
            facts.pronoun > 0, -np.arange(len(facts.form)), facts.form * 4099 + facts.text
        )
        wanted, known = keys[found.heads[is_partial]], keys[gold.mentions.heads]
        result[is_partial] = _looked_up(wanted, known, gold.clusters, UNKNOWN)
    return result


def _looked_up(wanted: ndarray, keys: ndarray, values: ndarray, default: int) -> ndarray:
    """As in a dict, the last value of a key counts."""
    order = np.argsort(keys, kind="stable")
    start, end = (keys[order].searchsorted(wanted, side) for side in ("left", "right"))
    return np.append(values[order], default)[np.where(start < end, end - 1, -1)]
