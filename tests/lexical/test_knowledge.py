from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.special import xlogy

from helpers import blank, entities, examples, invoke, train
from spacy_classic import ClassicError
from spacy_classic.lexical import learn_knowledge, load_knowledge
from spacy_classic.lexical.clusters import cluster, nested_clusters
from spacy_classic.lexical.vectors import ppmi

KINDS = [
    ["the", "a", "this"],
    ["cat", "dog", "rat", "owl"],
    ["saw", "met", "left"],
    ["Ann", "Bob", "Cy"],
]


def text(n=400):
    random = np.random.default_rng(0)
    return [[str(random.choice(kind)) for kind in KINDS] for _ in range(n)]


def likelihood(bigrams, classes):
    pairs = np.zeros((classes.max() + 1,) * 2)
    for (v, w), n in np.ndenumerate(bigrams):
        pairs[classes[v], classes[w]] += n
    return sum(
        s * xlogy(n, n).sum() for s, n in [(1, pairs), (-1, pairs.sum(0)), (-1, pairs.sum(1))]
    )


@pytest.mark.parametrize("seed", range(5))
def test_no_single_move_improves_the_clusters(seed):
    random = np.random.default_rng(seed)
    bigrams = random.integers(0, 30_000, (14, 14)) * (random.random((14, 14)) < 0.4)
    classes = cluster(sparse.csr_array(bigrams), 4)
    best = likelihood(bigrams, classes)
    for word, other in np.ndindex(14, 4):
        moved = np.where(np.arange(14) == word, other, classes)
        assert likelihood(bigrams, moved) <= best + 1e-4


def test_the_levels_nest():
    levels = nested_clusters(sparse.csr_array(np.random.default_rng(0).poisson(1, (90, 90))), 64)
    assert [len(set(level)) for level in levels] == [2, 4, 16, 64]
    for coarse, fine in pairwise(levels):
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine))


def test_ppmi():
    counts = np.array([[8.0, 1, 0], [1, 4, 2]])
    contexts = counts.sum(axis=0) ** 0.75 / (counts.sum(axis=0) ** 0.75).sum()
    ratios = counts / counts.sum(axis=1, keepdims=True) / contexts
    np.testing.assert_allclose(
        ppmi(sparse.csr_array(counts)).toarray(), np.log(ratios.clip(min=1)), rtol=1e-6
    )


def test_it_finds_the_kinds_of_a_toy_language(tmp_path):
    learn_knowledge(text(), "xx", clusters=5, dimensions=4).to_disk(tmp_path / "words")
    knowledge = load_knowledge(tmp_path / "words")
    found = [{knowledge.clusters(word)[-1] for word in kind} for kind in KINDS]
    assert [len(classes) for classes in found] == [1] * 4
    assert len(set.union(*found)) == 4
    assert knowledge.clusters("BOB") == knowledge.clusters("Bob")
    assert knowledge.clusters("zebra") is None
    assert knowledge.neighbours("zebra") == []
    lengths = np.linalg.norm(knowledge.vectors(["cat", "zebra"]), axis=1)
    assert lengths == pytest.approx([1, 0])


def test_vectors_find_topics():
    random = np.random.default_rng(0)
    topics = [[f"{name}{letter}" for letter in "abcdef"] for name in ("sea", "law", "art")]
    lines = [list(map(str, random.choice(topics[i % 3], 40))) for i in range(60)]
    knowledge = learn_knowledge(lines, "xx", clusters=4, dimensions=3)
    assert {word for word, _ in knowledge.neighbours("lawa", 5)} == set(topics[1][1:])


def test_the_bundled_knowledge():
    knowledge = load_knowledge()
    assert knowledge.clusters("Monday")[2] == knowledge.clusters("Tuesday")[2]
    assert knowledge.clusters("1987") == knowledge.clusters("2031")
    assert "cello" in dict(knowledge.neighbours("violin"))


def test_the_command_makes_a_file_that_a_model_takes_in(tmp_path):
    lines = ['<doc id="1">', *map(" ".join, text()), "</doc>"] * 4
    (tmp_path / "text.txt").write_text("\n".join(lines))
    invoke("words", tmp_path / "text.txt", "-o", tmp_path / "words", "--clusters", "5")
    assert sorted(load_knowledge(tmp_path / "words").words) == sorted(sum(KINDS, []))  # noqa: RUF017
    (tmp_path / "train.iob").write_text("cat B-PET\n\ndog B-PET\n\nsaw O\n\nmet O\n\nthe O\n\n" * 5)
    model = {"knowledge": str(tmp_path / "words"), "templates": ["cluster4[0]"]}
    nlp = blank("classic_ner", model=model)
    data = train(nlp, examples(nlp, tmp_path / "train.iob")).to_bytes()
    (tmp_path / "words").unlink()
    nlp = blank("classic_ner", model=model).from_bytes(data)
    assert entities(nlp("left owl")) == [("owl", "PET")]
    ((name, _),) = nlp.get_pipe("classic_ner").strongest_features("PET", 1)
    assert set(name.removeprefix("cluster4[0]=").strip("{}").split()) < set(KINDS[1])


def test_bad_input(tmp_path):
    with pytest.raises(ClassicError, match="Give more text"):
        learn_knowledge([["too", "short"]], "en")
    with pytest.raises(ClassicError, match="2 to 4,096 clusters"):
        learn_knowledge(text(), "en", clusters=10**6)
    (tmp_path / "words").write_text("cat 0.1 0.2")
    with pytest.raises(ClassicError, match="Cannot load"):
        load_knowledge(tmp_path / "words")
