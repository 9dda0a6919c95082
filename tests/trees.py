"""Random trees."""

import random

from spacy_classic.constituency.analysis import Analysis, Phrase


def random_treebank(seed, n_trees, longest=5):
    """Flat phrases, chains over the same words, and sentences with several top nodes or none."""
    rng = random.Random(seed)

    def phrases(start, end):
        depth = rng.choice([0, 0, 0, 1, 2] if end - start == 1 else [0, 1, 1, 1, 1, 2, 3])
        own = [Phrase(start, end, rng.choice(["NP", "VP"])) for _ in range(depth)]
        if end - start > 1:
            cut = rng.randrange(start + 1, end)
            own += phrases(start, cut) + phrases(cut, end)
        return own

    lengths = [rng.randint(1, longest) for _ in range(n_trees)]
    return [
        (rng.choices("abc", k=n), Analysis(rng.choices(["NN", "VB"], k=n), phrases(0, n)))
        for n in lengths
    ]
