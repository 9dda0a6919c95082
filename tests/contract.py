"""What the contract suite knows of each factory: what it writes, its exemptions, how to make it."""

from functools import cache
from importlib.metadata import distribution
from itertools import pairwise

import pytest

import helpers
from helpers import (
    STORY,
    annotations,
    assert_constituents,
    assert_trees,
    examples,
)

ENTRY_POINTS = distribution("spacy-classic").entry_points
FACTORIES = sorted(ENTRY_POINTS.select(group="spacy_factories").names)

# For each factory: the attributes that it writes, and a setting that is not the bundled model's.
PROFILES = {
    "classic_senter": (["SENT_START"], {"epochs": 3}),
    "classic_hmm_tagger": (["TAG", "POS"], {"order": 2}),
    "classic_crf_tagger": (["TAG", "POS"], {"epochs": 3}),
    "classic_memm_tagger": (["TAG", "POS"], {"epochs": 3}),
    "classic_neural_tagger": (["TAG", "POS"], {}),
    "classic_ner": (["ENT_IOB"], {"epochs": 3}),
    "classic_neural_ner": (["ENT_IOB"], {}),
    "classic_chunker": ([], {"epochs": 3}),
    "classic_lemmatizer": (["LEMMA"], {"suffix_length": 3}),
    "classic_dep_parser": (["HEAD", "DEP"], {"epochs": 3}),
    "classic_neural_dep_parser": (["HEAD", "DEP"], {}),
    "classic_pcfg_parser": (["TAG"], {"cycles": 2}),
    "classic_cfg_parser": (["SENT_START"], {}),
    "classic_aligner": ([], {}),
    "classic_sentiment": ([], {}),
    "classic_aspects": ([], {}),
    "classic_textcat": ([], {}),
    "classic_lesk": ([], {"knowledge": None}),
    "classic_wsd": ([], {"epochs": 3}),
    "classic_coref": ([], {"hidden": 32}),
    "classic_ngram_lm": ([], {}),
    "classic_translator": ([], {}),
}
NOT_BUNDLED = (
    "classic_aligner",
    "classic_aspects",
    "classic_textcat",
    "classic_ngram_lm",
    "classic_translator",
    *(name for name in FACTORIES if "neural" in name),
)
FINE_TUNED = [
    *("classic_senter", "classic_crf_tagger", "classic_memm_tagger", "classic_lemmatizer"),
    *("classic_ner", "classic_chunker", "classic_dep_parser"),
]
# These run after bundled pipes, which are not trained with them.
AFTER_BUNDLED = dict.fromkeys(helpers.SENSE_READERS, ("classic_crf_tagger", "classic_lemmatizer"))
AFTER_BUNDLED |= {"classic_coref": ("classic_crf_tagger", "classic_dep_parser")}
NEEDS = {"classic_lemmatizer": ["classic_crf_tagger"]} | AFTER_BUNDLED
EXEMPT = {
    ("classic_lemmatizer", "test_works_alone"): "it reads tags, and so names the pipe to add",
    ("classic_ngram_lm", "test_examples_without_gold_are_an_error"): "text is all that it needs",
    ("classic_ngram_lm", "test_an_update_without_its_gold_leaves_it_alone"): "text is its gold",
    **{
        (f"classic_{name}", "test_sentences_are_annotated_apart"): "its unit is the Doc"
        for name in ("aligner", "coref", "textcat")
    },
    **{(factory, "test_works_alone"): "it reads other pipes' work" for factory in AFTER_BUNDLED},
    ("classic_sentiment", "test_other_settings_or_languages_need_training"): "it has rules",
    ("classic_sentiment", "test_training_starts_from_nothing"): "it starts from its `lexicon`",
    ("classic_aspects", "test_examples_without_gold_are_an_error"): "it counts their phrases",
    **{
        (factory, test): "none is bundled"
        for factory in NOT_BUNDLED
        for test in (
            "test_other_settings_or_languages_need_training",
            "test_training_starts_from_nothing",
        )
    },
    **{
        ("classic_cfg_parser", test): "its grammar is written, not learned"
        for test in (
            "test_other_settings_or_languages_need_training",
            "test_training_starts_from_nothing",
            "test_its_config_trains_and_evaluates",
            "test_examples_without_gold_are_an_error",
            "test_a_tokenizer_that_misses_the_gold_tokens_is_an_error",
            "test_examples_that_would_be_cut_short_are_an_error",
        )
    },
}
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
    if "classic_aligner" in factories:
        nlp.add_pipe("translation", first=True)
    return nlp


@cache
def weights(factory):
    return helpers.trained(factory).get_pipe(factory).to_bytes()


def initialized(factory, n=None, steps=0):
    """Senses of the user's own need no other pipe, and coreference has the bundled ones."""
    names = chain(factory)
    learners = names[-1:] if factory in AFTER_BUNDLED else names
    nlp = blank(*names) if factory == "classic_coref" else blank(*learners, lang="xx")
    return fitted(nlp, learners, examples(nlp)[:n], steps)


def fitted(nlp, learners, data, steps):
    with nlp.select_pipes(enable=learners):
        return helpers.train(nlp, data, steps=steps)


def trained(*factories):
    return initialized(factories[-1], steps=5)


def chain(factory):
    return [*NEEDS.get(factory, []), factory]


def predictions(nlp):
    return [annotations(nlp(text)) for text in TEXTS]


def assert_annotated(doc, factory):
    for attribute in PROFILES[factory][0]:
        assert doc.has_annotation(attribute, require_complete=True)
    if "DEP" in PROFILES[factory][0]:
        assert_trees(doc)
    if factory == "classic_pcfg_parser":
        assert_constituents(doc)
    if factory == "classic_chunker":
        spans = doc.spans["chunks"]
        assert all(first.end <= second.start for first, second in pairwise(spans))
        assert spans or len(doc) < 100
    if factory == "classic_sentiment":
        assert sum(e.contribution for e in doc._.sentiment.evidence) == pytest.approx(
            doc._.sentiment.score
        )
    if factory == "classic_aspects":
        assert all(span.label_ for span in doc.spans["aspects"])
    if factory == "classic_coref":
        assert sum(map(len, doc._.coref.clusters)) == len(doc.spans["coref"])
    if factory in helpers.SENSE_READERS:
        assert all(first.end <= second.start for first, second in pairwise(doc.spans["senses"]))
    if factory == "classic_textcat":
        assert sum(doc.cats.values()) == pytest.approx(1)
    if factory == "classic_ngram_lm":
        assert all(token.is_space or token._.surprisal > 0 for token in doc)
    if factory == "classic_translator":
        covered = sorted(t.i for span in doc.spans["translation"] for t in span if not t.is_space)
        assert covered == [token.i for token in doc if not token.is_space]
    if factory == "classic_aligner":
        assert doc._.links == sorted(set(doc._.links))
        assert not any(doc[i].text.isspace() for i, _ in doc._.links)
        assert doc._.links or len(doc) < 100
