"""How the contract suite makes and trains each factory, and the texts that it gives them."""

from functools import cache
from importlib.metadata import distribution

import helpers
from helpers import (
    STORY,
    annotations,
    examples,
)
from profiles import profiles

ENTRY_POINTS = distribution("spacy-classic").entry_points
FACTORIES = sorted(ENTRY_POINTS.select(group="spacy_factories").names)

PROFILES = profiles()
NOT_BUNDLED = [factory for factory in FACTORIES if PROFILES[factory].other_model is None]
NEED_BUNDLED = (
    "test_other_settings_or_languages_need_training",
    "test_training_starts_from_nothing",
)
TEXTS = [
    "",
    "Hi",
    " ",
    "\n\n",
    "  Leading space.\n\nA\tsecond\nparagraph.  \n",
    "Zorblaxes frumpily 🎉 👩‍👩‍👧 گربه 猫 ﬁ \u200b \x00 _",
    '(((( ... "" ))',
    "Anna saw the captain with a telescope. Tom left",
    *STORY.split("\n\n"),
]


def blank(*factories, **config):
    """Where no weights are bundled, trained ones stand in."""
    nlp = helpers.blank(*factories, **config)
    for factory in set(NOT_BUNDLED) & set(factories):
        nlp.get_pipe(factory).from_bytes(weights(factory))
    if {"classic_aligner", "classic_pairs"} & {*factories}:
        nlp.add_pipe("translation", first=True)
    if "classic_qa" in factories:
        nlp.add_pipe("asking", first=True)
    return nlp


def every_pipe():
    return blank(*sorted(FACTORIES, key=lambda f: (len(PROFILES[f].needs), f not in NOT_BUNDLED)))


@cache
def weights(factory):
    return helpers.trained(factory).get_pipe(factory).to_bytes()


def initialized(factory, n=None, steps=0):
    """Senses of the user's own need no other pipe, unlike coreference and the reader."""
    names = chain(factory)
    learners = names[-1:] if PROFILES[factory].after_bundled else names
    nlp = (
        blank(*names) if factory in ("classic_coref", "classic_qa") else blank(*learners, lang="xx")
    )
    return fitted(nlp, learners, examples(nlp)[:n], steps)


@cache
def million_characters():
    """The words and the spaces of a text that takes a second to tokenise."""
    doc = helpers.blank().make_doc((STORY * (1_000_000 // len(STORY) + 1))[:1_000_000])
    return [token.text for token in doc], [bool(token.whitespace_) for token in doc]


def fitted(nlp, learners, data, steps):
    with nlp.select_pipes(enable=learners):
        return helpers.train(nlp, data, steps=steps)


@cache
def trained(*factories):
    """Tests share this pipeline, so none may change it."""
    return initialized(factories[-1], steps=5)


def chain(factory):
    return [*PROFILES[factory].needs, factory]


def predictions(nlp):
    return [annotations(nlp(text)) for text in TEXTS]


def assert_annotated(doc, factory):
    for attribute in PROFILES[factory].attributes:
        assert doc.has_annotation(attribute, require_complete=True)
    PROFILES[factory].check(doc)


def exemption(factory, test):
    """Why a test of the contract does not apply to a factory, or None."""
    if factory in NOT_BUNDLED and test in NEED_BUNDLED:
        return "none is bundled"
    return PROFILES[factory].exempt.get(test)
