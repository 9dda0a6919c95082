"""The bundled word vectors, which `load` puts in a pipeline's vocabulary."""

from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import get_current_ops

from ..io import storage
from ..io.schema import Array, check_state

KIND = "word_vectors"
NAME = "spacy_classic.en.vectors"
HALF_RANK = 100  # the word of this rank has a vector of half the full length


class VectorsState(TypedDict):
    """Words in lower case, commonest first, their rounded directions, and odd spellings of them."""

    words: list[str]
    levels: Annotated[ndarray, Array(np.int8, "words", None)]
    spellings: list[str]


def bundled_vectors(lang: str) -> VectorsState:
    """Read the vectors that come with a language."""
    with storage.reading(file := storage.MODELS / lang / KIND / storage.MODEL_FILE):
        state: Any = storage.load(KIND, file)
        check_state(state, VectorsState)
    return state


def give_vectors(vocab: Vocab) -> None:
    """Set a vocabulary's vectors. A word has the same one in any usual letter case.

    A common word's vector is short, so that in a Doc's average it counts for little (Arora, Liang
    and Ma 2017). That changes no cosine between words.
    """
    state = bundled_vectors(vocab.lang)
    words, table = state["words"], state["levels"].astype(np.float32)
    ranks = np.arange(1, len(words) + 1, dtype=np.float32)
    table *= (ranks / (ranks + HALF_RANK) / np.sqrt(np.einsum("ij,ij->i", table, table)))[:, None]
    add = vocab.strings.add
    vectors = Vectors(strings=vocab.strings, data=get_current_ops().asarray(table), name=NAME)
    for row, key in enumerate(map(add, words)):
        vectors.add(key, row=row)
    # spaCy names a row by its last key, so the other spellings go first.
    rows: dict[int, int] = {}
    for change in (str.upper, str.capitalize):
        rows.update(zip(map(add, map(change, words)), range(len(words)), strict=True))
    own = vectors.key2row
    rows |= {add(word): own[add(word.lower())] for word in state["spellings"]}
    vectors.key2row = {key: row for key, row in rows.items() if key not in own} | own
    vocab.vectors = vectors
    rank_lexemes(vocab)


def rank_lexemes(vocab: Vocab) -> None:
    """Tell the words that a vocabulary already has their rows in its new vectors."""
    for lexeme in vocab:
        lexeme.rank = vocab.vectors.key2row.get(lexeme.orth, np.iinfo(np.uint64).max)
