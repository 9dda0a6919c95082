"""The vocabulary and the corpus of ids, against lists of words."""

import pickle
import random
from collections import Counter
from itertools import chain, pairwise

import pytest

from spacy_classic.features.id_corpus import BOUNDARY, encode_texts
from spacy_classic.features.vocabulary import Vocabulary


def random_texts(seed):
    rng = random.Random(seed)
    return [rng.choices("aAbBBBcdé", k=rng.randint(0, 6)) for _ in range(rng.randint(0, 30))]


def spelled(corpus):
    words = list(corpus.vocabulary)
    texts = [[words[i] for i in corpus.ids[a:b]] for a, b in pairwise(corpus.offsets)]
    assert all(text[0] == BOUNDARY for text in texts)
    return [text[1:] for text in texts]


def test_ids_follow_arrival_and_only_adding_makes_new_ones():
    vocabulary = Vocabulary(["b", "a", "b", "c"])
    assert vocabulary.find(["c", "new"], -1).tolist() == [2, -1]
    assert vocabulary == {"b": 0, "a": 1, "c": 2}
    copy = pickle.loads(pickle.dumps(vocabulary))
    assert copy.add(["new", "a", "new", "d"]).tolist() == [3, 1, 3, 4]
    assert list(copy) == ["b", "a", "c", "new", "d"]


@pytest.mark.parametrize("texts", [[], [[]], *map(random_texts, range(3))])
def test_a_corpus_spells_its_texts_after_one_pass(texts):
    corpus = encode_texts(iter(text) for text in texts)
    assert spelled(corpus) == texts
    counts = dict(zip(corpus.vocabulary, corpus.counts(), strict=True))
    assert counts == {BOUNDARY: len(texts), **Counter(chain(*texts))}


@pytest.mark.parametrize("by_frequency", [False, True])
def test_renaming_merges_words(by_frequency):
    texts = [["c", "a", "B"], [], ["b", "A", "b", "B"]]
    corpus = encode_texts(texts)
    folded = corpus.renamed(map(str.lower, corpus.vocabulary), by_frequency=by_frequency)
    assert spelled(folded) == [[word.lower() for word in text] for text in texts]
    assert list(folded.vocabulary) == [BOUNDARY, *("bac" if by_frequency else "cab")]
