"""From parallel text to a translator's state."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy import ndarray

from ..alignment import AlignerSettings, AlignmentModel, Bitext, Decoding, Pair, fit_aligner
from ..io.storage import State
from ..lm import NgramSettings, estimate
from .extraction import GAP
from .phrases import WEIGHTS, learn_table
from .settings import TranslatorSettings


def fit_translator(
    pairs: Sequence[Pair], settings: TranslatorSettings, more_text: Iterable[str] = ()
) -> State:
    """Its weights are not yet tuned. `more_text` is in the target language."""
    source, source_starts, sources = _side([[w.lower() for w in own] for own, _ in pairs])
    target, target_starts, targets = _side([own for _, own in pairs])
    text, aligning = Bitext(pairs), AlignerSettings()
    state = fit_aligner(text, aligning, title="aligning")
    aligner = AlignmentModel(state | {"settings": aligning.to_state()})
    aligned = list(aligner.align(text, Decoding("grow-diag-final-and")))
    links = np.concatenate([own.links for own in aligned]).astype(np.int64)
    n_links = np.concatenate([np.diff(own.firsts) for own in aligned])
    links += np.column_stack([source_starts, target_starts]).repeat(n_links, axis=0)
    sentences = chain((" ".join(own) for _, own in pairs), more_text)
    likeliest = (aligner.dictionary.translations(word, 1) for word in sources[1:])
    return {
        "sources": sources,
        "targets": targets,
        "dictionary": ["", *(own[0][0] if own else "" for own in likeliest)],
        "longest": settings.max_phrase,
        "table": learn_table(source, target, links, settings.max_phrase, settings.options),
        "lm": estimate(sentences, NgramSettings(settings.order)).state,
        "weights": np.array(list(WEIGHTS.values())),
    }


def _side(sentences: Sequence[Sequence[str]]) -> tuple[ndarray, ndarray, list[str]]:
    """The words as numbers with gaps between the sentences, their starts, and the spellings."""
    numbers = {"": GAP}
    words = chain([""], (word for own in sentences for word in (*own, "")))
    text = np.fromiter((numbers.setdefault(word, len(numbers)) for word in words), np.int64)
    return text, np.flatnonzero(text == GAP)[:-1] + 1, list(numbers)
