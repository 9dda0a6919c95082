"""The losses of coreference, and their gradients.

They are the log loss of each candidate span's being a mention, and for each kept mention

    ranking   -log of the probability that a softmax gives to all its right antecedents together,
              or to the new entity if it has none: their marginal log-likelihood
    pairs     the log loss of each pair by itself
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from .entities import EntityChoice, entity_links
from .mentions import NAME, Mentions, describe, joined
from .network import CorefGradient, mention_vectors, score_spans, scoring_weights
from .pairs import Linkable, linkable, traits
from .resolver import candidates, entity_weights, filtered, link_probabilities, link_scores
from .words import Facts

MOST_KEPT = 0.35  # spans for each word
BLOCK = 2048  # mentions whose pairs are scored at once
PARTIAL = 0.3  # how much a pronoun of a partly marked text counts
NONE, UNKNOWN = -1, -2  # in place of a span's cluster


class MarkedMentions(NamedTuple):
    """The mentions that are marked in some texts, and each one's cluster."""

    mentions: Mentions
    clusters: ndarray
    is_partial: ndarray  # for each text: whether only some of its mentions are marked


def coref_loss(
    network: Model, facts: Facts, words: Ragged, gold: MarkedMentions
) -> tuple[float, CorefGradient]:
    """Return the loss and its gradient, and leave the network's gradients as they were.

    The layers that score spans and pairs are backpropagated a block at a time, to bound the memory.
    """
    weights = scoring_weights(network)
    zeros = [network.ops.xp.zeros_like(layer.get_param(name)) for layer, name in weights]

    def swap(gradients: list[ArrayXd]) -> list[ArrayXd]:
        replaced = [layer.maybe_get_grad(name) for layer, name in weights]
        for (layer, name), gradient in zip(weights, gradients, strict=True):
            layer.set_grad(name, gradient)
        return replaced

    before = swap(zeros)
    try:
        loss, d_words = _backpropagate(network, facts, words.dataXd, gold)
    finally:
        d_weights = swap(
            [0 * zero if old is None else old for old, zero in zip(before, zeros, strict=True)]
        )
    return loss, CorefGradient(Ragged(d_words, words.lengths), d_weights)


def _backpropagate(
    network: Model, facts: Facts, words: ArrayXd, gold: MarkedMentions
) -> tuple[float, ArrayXd]:
    """Add the gradients of all but the encoder. Return the loss and the gradient of `words`."""
    ops, is_whole = network.ops, ~gold.is_partial[facts.text[gold.mentions.firsts]]
    found = joined(candidates(network, facts), gold.mentions.select(is_whole))
    clusters, is_partial = _clusters(facts, found, gold), gold.is_partial[facts.text[found.firsts]]
    categories = describe(facts, found).categories()
    logits, backprop_spans = score_spans(network, words, found, categories, True)
    logits = ops.to_numpy(logits)
    loss = (np.logaddexp(0, logits) - logits * (clusters >= 0))[~is_partial].sum()
    d_logits = (scipy.special.expit(logits) - (clusters >= 0)) * ~is_partial

    best = filtered(facts, found, logits)
    best = best[np.argsort(-logits[best])[: int(MOST_KEPT * len(words)) + 1]]
    kept = np.union1d(best, np.flatnonzero((clusters >= 0) & ~is_partial))
    d_words = 0
    if len(kept):
        mentions, clusters = found.select(kept), clusters[kept]
        linked = linkable(facts, mentions, describe(facts, mentions))
        vectors, backprop_vectors = mention_vectors(
            network, words, mentions, categories[kept], True
        )
        table = ops.asarray(traits(facts, linked))
        d_vectors, all_scores = ops.alloc(vectors.shape), list[ndarray]()
        for block in (slice(i, i + BLOCK) for i in range(0, len(kept), BLOCK)):
            scores, backprop = link_scores(
                network, table, linked, logits[kept], vectors, block, True
            )
            link_loss, d_scores = _link_loss(
                network, scores, linked, clusters, is_partial[kept], block
            )
            d_vectors += backprop(ops.asarray(d_scores, dtype="float32"))
            d_mention = np.bincount(
                linked.antecedents[block].clip(min=0).ravel(), d_scores[:, 1:].ravel(), len(kept)
            )
            d_mention[block] += d_scores[:, 1:].sum(axis=1)
            d_logits[kept] += d_mention * scipy.special.expit(-logits[kept]) * ~is_partial[kept]
            loss, all_scores = loss + link_loss, [*all_scores, scores]
        if network.attrs["kind"] == "entity":
            p = link_probabilities(network, np.vstack(all_scores))
            loss += _learn_entities(
                network, linked, p, logits[kept] > 0, np.where(is_partial[kept], UNKNOWN, clusters)
            )
        d_words = backprop_vectors(d_vectors)
    return float(loss), d_words + backprop_spans(ops.asarray(d_logits, dtype="float32"))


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
        return losses[is_pair].sum(), (scipy.special.expit(scores) - right) * is_pair
    p = scipy.special.softmax(scores, axis=1)
    losses = -np.log((p * right).sum(axis=1) + 1e-30)
    p_right = scipy.special.softmax(np.where(right, scores, -np.inf), axis=1)
    return losses @ counts, (p - p_right) * counts[:, None]


def _learn_entities(
    network: Model, found: Linkable, p: ndarray, is_sure: ndarray, clusters: ndarray
) -> float:
    """A cluster is right for a mention if the antecedent that it is reached by is."""
    weights = entity_weights(network)
    loss, gradient = _entity_loss(entity_links(found, p, is_sure, weights)[1], clusters, weights)
    network.get_ref("entities").inc_grad("w", network.ops.asarray(gradient, dtype="float32"))
    return loss


def _entity_loss(
    choices: list[EntityChoice], clusters: ndarray, weights: ndarray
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


def _clusters(facts: Facts, found: Mentions, gold: MarkedMentions) -> ndarray:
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
    return np.append(values[order], [default])[np.where(start < end, end - 1, -1)]
