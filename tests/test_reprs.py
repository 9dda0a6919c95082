"""Every public object says what it is. test_manual.py checks those that its examples make."""

import inspect
import pkgutil
import re

import pytest
import spacy

from contract import FACTORIES
from helpers import ROOT, assert_readable, blank, trained
from spacy_classic.core.batch import Batch
from spacy_classic.lexical import load_knowledge

NAMES = re.findall(r"(?m)^::: (.*)", (ROOT / "docs/api.md").read_text("utf-8"))


def test_every_class_of_the_api_reference_has_a_repr():
    classes = list(filter(inspect.isclass, map(pkgutil.resolve_name, NAMES)))
    assert len(classes) > 40
    assert [cls.__name__ for cls in classes if cls.__repr__ is object.__repr__] == ["Asker"]


@pytest.mark.parametrize("factory", FACTORIES)
def test_a_pipe_names_its_factory_and_needs_no_model_for_that(factory):
    pipe = spacy.blank("de").add_pipe(factory, "mine")
    assert repr(pipe) == f"<{factory} 'mine': lang='de'>"


def test_a_pipe_shows_its_settings_and_labels_and_a_model_its_size():
    tagger = trained("classic_hmm_tagger", model={"order": 2}).get_pipe("classic_hmm_tagger")
    assert repr(tagger) == f"<classic_hmm_tagger: lang='xx', order=2, {len(tagger.labels)} labels>"
    model = tagger.get_model()
    assert re.fullmatch(r"<HMM: \d+ labels, \d+ words, [\d,]+ numbers>", repr(model))


def test_the_large_objects_are_brief():
    nlp = blank()
    tokenizer = {"@tokenizers": "spacy_classic.Tokenizer.v1"}
    ours = spacy.blank("fr", config={"nlp": {"tokenizer": tokenizer}}).tokenizer
    assert repr(ours) == "<spacy_classic.Tokenizer.v1: lang='fr'>"
    assert repr(Batch([nlp("We left.")], ["TAG"])) == "<Batch: 1 Doc, 3 words, TAG>"
    knowledge = load_knowledge("en")
    assert f"{len(knowledge.words):,} words" in repr(knowledge)
    assert_readable(knowledge)
