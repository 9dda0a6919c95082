"""Between a table of word vectors and spaCy's vocabulary."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy import ndarray
from spacy.attrs import LOWER, ORTH
from spacy.vectors import Vectors as SpacyVectors
from spacy.vocab import Vocab
from thinc.api import get_current_ops, to_numpy

from ..core.word_vectors import rank_lexemes
from ..errors import ClassicError
from ..features.terms import fold

NAME = "spacy_classic.vectors"


def folded_forms(word: str) -> list[str]:
    """Return a word as vectors in lower case may spell it. Turkish has its own two i's."""
    return [word.lower(), fold(word, "en"), fold(word, "tr")]


def read_vocab(
    vocab: Vocab, words: Sequence[str] | None
) -> tuple[Sequence[str], ndarray, dict[str, str], SpacyVectors | None]:
    """Return a vocabulary's words, their vectors and other spellings, and any n-grams' table."""
    vectors = vocab.vectors
    if not vectors.size:
        raise ClassicError("The pipeline has no word vectors.")
    if vectors.mode == "floret":
        if not words:
            raise ClassicError("Vectors of letter n-grams list no words. Name some, as `words`.")
        return words, to_numpy(vectors.get_batch(words)), {}, vectors
    keys = sorted(vectors.key2row, key=vectors.key2row.__getitem__)
    rows = {vocab.strings[key]: vectors.key2row[key] for key in keys if key in vocab.strings}
    names = {row: word for word, row in rows.items()}
    spellings = {
        word: name
        for word, row in rows.items()
        if word != (name := names[row])
        if word in (name.capitalize(), name.upper()) or name in folded_forms(word)
    }
    words = [w for w in words if w in rows] if words else [w for w in rows if w not in spellings]
    return words, to_numpy(vectors.data)[[rows[word] for word in words]], spellings, None


def write_vocab(
    vocab: Vocab,
    rows: Mapping[str, int],
    table: ndarray,
    subwords: SpacyVectors | None,
    lower: bool,
) -> None:
    """Replace a vocabulary's vectors. With `lower`, n-grams are those of a token's lower case.

    spaCy saves that setting for n-grams alone, so `rows` must have each spelling of a word.
    """
    settings = {"strings": vocab.strings, "name": NAME}
    data = get_current_ops().asarray(np.array(to_numpy(subwords.data) if subwords else table))
    if subwords:
        hashing = ("mode", "minn", "maxn", "hash_count", "hash_seed", "bow", "eow")
        settings |= {name: getattr(subwords, name) for name in hashing}
        settings["attr"] = LOWER if lower else ORTH
    vocab.vectors = SpacyVectors(data=data, **settings)
    for word, row in () if subwords else rows.items():
        vocab.vectors.add(vocab.strings.add(word), row=row)
    rank_lexemes(vocab)
