"""NLTK's Lesk algorithm, over WordNet 3.0."""

import shutil
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from corpora import find, scratch, unseen
from harness.measure import one_pass
from harness.results import Row
from harness.scores import accuracy

PARTS_OF_SPEECH = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class Instance(NamedTuple):
    """A word to disambiguate, its sentence, and the keys of its right senses."""

    context: list[str]
    lemma: str
    part_of_speech: str
    keys: set[str]


def assess(sets: dict[str, list[Instance]], n_words: int) -> Row:
    """Time Lesk on every content word of the unseen text, and score it on each set and on all."""
    import nltk
    from nltk.wsd import lesk

    folder = scratch("nltk")
    shutil.copytree(find("assets/wordnet-3.0/dict"), folder / "corpora/wordnet", dirs_exist_ok=True)
    nltk.data.path.insert(0, str(folder))

    def disambiguate(sentences: Sequence[unseen.Sentence]) -> Iterator[Any]:
        for sentence in sentences:
            for lemma, part in zip(sentence.lemmas, sentence.parts_of_speech, strict=True):
                if part in PARTS_OF_SPEECH:
                    yield lesk(sentence.words, lemma, PARTS_OF_SPEECH[part])

    def is_right(instance: Instance) -> bool:
        synset = lesk(instance.context, instance.lemma, PARTS_OF_SPEECH[instance.part_of_speech])
        return synset is not None and any(lemma.key() in instance.keys for lemma in synset.lemmas())

    warm_up, timed = unseen.sentences(n_words)
    speed = unseen.count_words(timed) / one_pass(disambiguate, warm_up, timed)
    sets = sets | {"All": [instance for instances in sets.values() for instance in instances]}
    scores: Row = {name: accuracy(map(is_right, instances)) for name, instances in sets.items()}
    return scores | {"Words/s": speed}
