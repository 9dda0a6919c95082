"""From parallel text to a translator's state."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from ..alignment import AlignerSettings, AlignmentModel, Bitext, Decoding, Pair, fit_aligner
from ..features.id_corpus import IdCorpus, encode_texts
from ..lm import NgramSettings, estimate
from .model import TranslatorState
from .phrases import WEIGHTS, learn_table
from .settings import TranslatorSettings


def fit_translator(
    pairs: Sequence[Pair], settings: TranslatorSettings, more_text: Iterable[str] = ()
) -> TranslatorState:
    """Return a translator whose weights are untuned. `more_text` is for its language model."""
    source = _with_gaps([word.lower() for word in words] for words, _ in pairs)
    target = _with_gaps(words for _, words in pairs)
    text = Bitext(pairs)
    aligner = AlignmentModel(fit_aligner(text, AlignerSettings(), title="aligning"))
    shards = list(aligner.align(text, Decoding("grow-diag-final-and")))
    links = np.concatenate([shard.links for shard in shards]).astype(np.int64)
    n_links = np.concatenate([np.diff(shard.firsts) for shard in shards])
    first_words = np.column_stack([source.offsets, target.offsets])[: len(pairs)] + 1
    links += first_words.repeat(n_links, axis=0)
    sentences = chain((" ".join(words) for _, words in pairs), more_text)
    sources = list(source.vocabulary)
    likeliest = (aligner.dictionary.translations(word, 1) for word in sources[1:])
    return {
        "sources": sources,
        "targets": list(target.vocabulary),
        "dictionary": ["", *(best[0][0] if best else "" for best in likeliest)],
        "longest": settings.max_phrase,
        "table": learn_table(source.ids, target.ids, links, settings.max_phrase, settings.options),
        "lm": estimate(sentences, NgramSettings(settings.order)).state,
        "weights": np.array(list(WEIGHTS.values())),
    }


def _with_gaps(sentences: Iterable[Sequence[str]]) -> IdCorpus[str]:
    """The boundaries are the gaps that extraction needs. An empty sentence adds the last one."""
    return encode_texts(chain(sentences, [()]))
