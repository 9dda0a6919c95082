import numpy as np
import pytest
import spacy
from spacy.tokens import Span

from helpers import blank, trained
from spacy_classic.constituency import boundaries
from spacy_classic.constituency.masks import likely_masks

NAME = "classic_pcfg_parser"
TEXT = "She saw the man on the boat. The teacher walked to the station."


def trees(doc):
    return [str(sent._.tree) for sent in doc.sents]


def test_a_cell_allows_the_kinds_that_may_begin_and_end_at_its_edges():
    begins, ends = np.random.default_rng(0).random((2, 6, 11)) ** 6
    kinds = np.array([-1, 3, 3, 10, 0])
    cells, allowed = likely_masks(begins, ends, 0.05, kinds)
    spans = [(i, j) for j in range(1, 7) for i in reversed(range(j))]
    assert (cells < 0).any()
    for (i, j), cell in zip(spans, cells, strict=True):
        likely = (begins[i] * ends[j - 1] > 0.05) | (j == i + 1)
        assert (cell >= 0) == likely.any()
        assert cell < 0 or allowed[cell, 1:].tolist() == likely[kinds[1:]].tolist()


@pytest.mark.parametrize("kind", ["treebank", "lexicalized", "latent"])
def test_classifiers_are_learned_saved_and_can_be_turned_off(kind, monkeypatch, tmp_path):
    unpruned = trained(NAME, kind=kind, model={"cycles": 1, "grammars": 1})
    monkeypatch.setattr(boundaries, "MIN_WORDS", 1)
    nlp = trained(NAME, kind=kind, model={"cycles": 1, "grammars": 1})
    assert not unpruned.get_pipe(NAME).get_model().boundaries
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded.get_pipe(NAME).get_model().boundaries
    assert trees(loaded(TEXT)) == trees(nlp(TEXT))
    exact = spacy.load(tmp_path, config={f"components.{NAME}.prune": False})
    assert trees(exact(TEXT)) == trees(unpruned(TEXT))
    sent = next(nlp(TEXT).sents)
    assert nlp.get_pipe(NAME).nbest(sent, 1)[0][0] == sent._.tree


@pytest.mark.parametrize("kind", ["treebank", "latent"])
def test_a_sentence_has_its_tree_when_every_cell_is_closed(kind, monkeypatch):
    monkeypatch.setattr(boundaries, "MIN_WORDS", 1)
    nlp = trained(NAME, kind=kind, model={"cycles": 1, "grammars": 1})
    monkeypatch.setattr(boundaries, "ODDS", -20)
    assert not any(sent._.tree.in_pieces for sent in nlp(TEXT).sents)


def test_a_batch_gives_what_each_sentence_gives_alone():
    nlp = blank(NAME, max_length=12)
    texts = ["Prices rose.", "It was " + "very " * 12 + "good.", "Why?", *[TEXT] * 60]
    assert list(map(trees, nlp.pipe(texts))) == [trees(nlp(text)) for text in texts]
    assert [doc[:]._.tree.in_pieces for doc in nlp.pipe(texts[:3])] == [False, True, False]


def test_a_tree_is_built_once_until_its_sentence_changes():
    doc = blank(NAME)("The teacher walked to the station.")
    tree = doc[:]._.tree
    assert doc[:]._.tree is tree
    assert doc[:2]._.tree is tree.children[0]
    doc[1].tag_ = "NNP"
    assert "(NNP teacher)" in str(doc[:]._.tree)
    doc.spans["constituents"][1] = Span(doc, 0, 2, "WHNP")
    assert doc[:2]._.tree.label == "WHNP"
    doc[:]._.tree = None
    assert doc[:2]._.tree is None


def test_a_changed_copy_replaces_its_sentences_phrases_in_place():
    doc = blank(NAME)(f"{TEXT} {TEXT}")
    group, before, sent = doc.spans["constituents"], trees(doc), list(doc.sents)[1]
    tree = sent._.tree.copy()
    tree.children[0].label = "WHNP"
    assert trees(doc) == before
    sent._.tree = tree
    assert doc.spans["constituents"] is group
    assert trees(doc) == [before[0], before[1].replace("(NP", "(WHNP", 1), *before[2:]]
