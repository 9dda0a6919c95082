"""The input of a network that compares texts: n of them, and then the n that go with those."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.batch import Batch
from ..features.sentences import Sentences, ranges
from ..lexical import WordKnowledge, WordReader
from .words import Words

N_MATCHES = 4


def whole_texts(docs: Sequence[Doc], limit: int | None = None) -> Words:
    """Return each Doc as one sequence, of up to `limit` words. The Docs share one vocabulary."""
    batch = Batch(docs)
    offsets = batch.words.searchsorted(batch.doc_offsets)
    sizes = np.diff(offsets).clip(max=limit or len(batch.words))
    kept = ranges(offsets[:-1], sizes)
    sentences = Sentences(batch.column("ORTH")[kept], np.append([0], sizes.cumsum()), batch.strings)
    return Words(docs, batch.words[kept], sentences)


def in_vocab(doc: Doc, vocab: Vocab) -> Doc:
    """Return a Doc, or its words in another vocabulary, as after a pipe has been borrowed."""
    if doc.vocab is vocab:
        return doc
    return Doc(vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])


def matches(words: Words, knowledge: WordKnowledge | None) -> ndarray:
    """Return a row of flags for each word.

    They say whether the other text has it and has its stem, that times its weight, and the weight.
    """
    sentences, n = words.sentences, len(words.sentences) // 2
    described = _reader(words.parts[0].vocab.lang, knowledge).of(sentences)
    text = np.repeat(np.arange(2 * n, dtype=np.int64), np.diff(sentences.offsets))
    other = (text + n) % (2 * n)
    same, kin = (np.isin(text << 32 | ids, other << 32 | ids) for ids in described[:2])
    return np.column_stack([same, kin, kin * described.weight, described.weight]).astype(np.float32)


@lru_cache(4)
def _reader(lang: str, knowledge: WordKnowledge | None) -> WordReader:
    return WordReader(lang, (), knowledge)
