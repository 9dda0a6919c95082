"""The heads that a user has set: reading them, checking them, and keeping them."""

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc

from ..core.batch import Batch, set_starts
from ..errors import ClassicError
from ..features.sentences import Sentences
from .arcs import ROOT, preset_arcs, to_arcs
from .systems import Arcs


def rejoin_sentences(doc: Doc) -> None:
    """Undo the sentence starts that spaCy has made up from a partial tree.

    Setting a head makes each root's subtree a sentence, however little of it is there yet. Such a
    start goes if the words before it have no root, and nothing in the text suggests a break.
    """
    starts = doc.to_array("SENT_START").astype(np.int8)
    roots = [token for token in doc if token.dep_.upper() == ROOT and token.head == token]
    edges, cuts = {root.left_edge.i for root in roots}, np.flatnonzero(starts == 1).tolist()
    if not edges >= set(cuts) - {0}:
        return
    batch = Batch([set_starts(doc, np.zeros(len(doc)))])
    suggested = set(batch.words[batch.starts].tolist())
    if cuts[-1:] > [0] and 0 not in edges and (first := min(edges)) not in suggested:
        starts[first], starts[0] = -1, 1
    set_starts(doc, starts)


def given_arcs(batch: Batch, sentences: Sentences, relation_ids: ndarray) -> Arcs:
    """Return the preset arcs between words. Those that no tree can have are an error."""
    is_preset, offsets = preset_arcs(batch), batch.tokens["HEAD"].astype(np.int64)
    deps = (batch.tokens["DEP"] * is_preset)[batch.words]
    given = to_arcs(batch.head_offsets(), deps, relation_ids)
    check_acyclic(given.heads, sentences)
    # The model never sees whitespace, so it can build no tree around a head there.
    is_open = np.append(_unfinished(given.heads, sentences.offsets), False)
    is_open = is_open[(np.cumsum(~batch.is_space) - 1).clip(min=0)]
    heads = (np.arange(len(offsets)) + offsets) * is_preset
    if (is_open & is_preset & batch.is_space[heads]).any():
        raise ClassicError("A preset head is a whitespace token. Only a word can be a head.")
    return given


def check_acyclic(heads: ndarray, sentences: Sentences) -> None:
    """Raise an error that names a cycle among the heads, if there is one. -1 is unknown."""
    if len(stuck := _in_cycles(heads)):
        cycle = [int(stuck[0])]
        while len(cycle) == 1 or cycle[-1] != cycle[0]:
            cycle.append(int(heads[cycle[-1]]))
        names = " → ".join(map(repr, sentences.spell(sentences.words[cycle])))
        raise ClassicError(f"The preset heads form a cycle: {names}.")


def with_presets(given: Arcs, parsed: Arcs, offsets: ndarray) -> tuple[Arcs, ndarray]:
    """Put back the presets that the search could not keep, such as those that cross.

    Also returns those of them that leave their sentence no tree. One that had all its arcs stays.
    """
    lost = (given.heads >= 0) & (given.heads != parsed.heads)
    if not np.count_nonzero(lost):
        return parsed, lost.nonzero()[0]
    heads, words = np.where(lost, given.heads, parsed.heads), np.arange(len(lost))
    sentence = offsets.searchsorted(words, side="right") - 1
    is_broken = np.bincount(sentence, heads == words) != 1
    is_broken[sentence[_in_cycles(heads)]] = True
    misfits = lost & is_broken[sentence] & _unfinished(given.heads, offsets)
    relations = np.where(heads == words, -1, parsed.relations.clip(min=0))
    return Arcs(heads, relations), np.flatnonzero(misfits)


def misfit_error(word: int, given: Arcs, sentences: Sentences) -> ClassicError:
    """Return the error for a word whose preset head fits no tree."""
    child, head = sentences.spell(sentences.words[[word, given.heads[word]]])
    arc = f"the root {child!r}" if given.heads[word] == word else f"{head!r} → {child!r}"
    return ClassicError(
        f"The parser cannot complete the preset heads to one tree: {arc} does not fit the others. "
        "Unset some, or set overwrite=True."
    )


def _in_cycles(heads: ndarray) -> ndarray:
    """Some word of each cycle, at the least."""
    words = np.arange(len(heads))
    above = np.where(heads < 0, words, heads)
    tops = above == words
    for _ in range(len(heads).bit_length()):
        above = above[above]
    return above[~tops[above]]


def _unfinished(heads: ndarray, offsets: ndarray) -> ndarray:
    """Which words are in a sentence where some head is not known."""
    gaps = np.add.reduceat(np.append(heads < 0, False), offsets)[:-1]
    return np.repeat(gaps > 0, np.diff(offsets))
