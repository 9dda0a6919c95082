"""Wherever a pipe takes a sentence, that may be a Doc, a string or a list of words."""

import gc
import inspect
import pickle
import re
import weakref

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

import helpers
from contract import FACTORIES, blank, chain
from spacy_classic import ClassicError
from spacy_classic.search import Index

TEXT = "Anna saw the captain's boat."
WORDS = ["Anna", "saw", "the", "captain", "'s", "boat", "."]
GRAMMAR = "S -> W S [0.5] | W [0.5]\nW -> " + " | ".join(f'"{w}" [0.143]' for w in WORDS)
OTHER_ARGUMENTS = {"k": 2, "target": "le bateau", "question": "Who saw it?", "second": "She left."}
OTHER_ARGUMENTS |= {"hits": Index.build(["A boat."]).search("boat")}
MANUAL = "".join(page.read_text("utf-8") for page in (helpers.ROOT / "docs").glob("*.md"))
# These take a Doc for what is on it, and not for its words.
NOT_SENTENCES = {"has_gold", "facts_used"}
# These have their own tests, since the tiny model of the contract lacks their heads or rules.
NEED_HEADS = {"fill_mask", "next_sentence", "reorder"}


def sentence_methods(pipe):
    """Each method in the manual that first takes one Doc, with the rest of its arguments."""
    for name, method in inspect.getmembers(type(pipe), inspect.isfunction):
        _, *parameters = inspect.signature(method).parameters.values()
        kinds = getattr(kind := parameters and parameters[0].annotation, "__args__", [kind])
        is_public = re.search(rf"[`.]{name}\(", MANUAL) and name not in NOT_SENTENCES | NEED_HEADS
        if is_public and Doc in kinds and not hasattr(kind, "__origin__"):
            values = OTHER_ARGUMENTS | {"label": next(iter(getattr(pipe, "labels", ())), None)}
            yield name, {p.name: values[p.name] for p in parameters[1:] if p.name in values}


def plain(result):
    """Tokens and Spans of different Docs are never equal, and a list does not say its spaces."""
    if inspect.isgenerator(result):
        result = list(result)
    return repr(result.tolist() if isinstance(result, np.ndarray) else result).replace(" ", "")


@pytest.mark.parametrize("factory", FACTORIES)
def test_a_string_or_a_list_gives_what_a_doc_does(factory):
    nlp = blank(*chain(factory))
    pipe = nlp.get_pipe(factory)
    if factory == "classic_cfg_parser":
        pipe.set_grammar(GRAMMAR)
    methods = dict(sentence_methods(pipe))
    assert {"marginals", "log_prob"} & {*dir(pipe)} <= methods.keys()
    for name, arguments in methods.items():
        doc = nlp.make_doc(TEXT)
        for earlier in chain(factory)[:-1]:
            doc = nlp.get_pipe(earlier)(doc)
        # A language model cuts a string at its spaces, as the files that it reads are cut.
        text = " ".join(WORDS) if factory.endswith("_lm") else TEXT
        expected = plain(getattr(pipe, name)(doc, **arguments))
        for sent in (text, WORDS, tuple(WORDS)):
            assert plain(getattr(pipe, name)(sent, **arguments)) == expected, (name, sent)
        with pytest.raises(ClassicError, match="A sentence is"):
            plain(getattr(pipe, name)(["Anna", 7], **arguments))


@pytest.mark.parametrize(
    ("factory", "method"), [("classic_topics", "shares"), ("classic_doc_vectors", "matrix")]
)
def test_many_texts_may_be_strings_or_lists(factory, method):
    nlp = blank(factory)
    read = getattr(nlp.get_pipe(factory), method)
    rows = read([nlp.make_doc(TEXT), TEXT, WORDS, "The soup was cold."])
    assert rows[0].tolist() == rows[1].tolist() == rows[2].tolist() != rows[3].tolist()
    with pytest.raises(ClassicError, match="list of texts"):
        read(TEXT)


def test_a_list_is_one_sentence_of_just_those_words():
    nlp = helpers.blank("classic_senter", "classic_ner", "merge_entities", "classic_dep_parser")
    words, parser = ["Anna", "Holt", "left", ".", "Tom", "came"], nlp.get_pipe("classic_dep_parser")
    assert len(parser.marginals(words)) == 6
    assert len(parser.marginals("Anna Holt left.")) == 3
    with nlp.select_pipes(disable="merge_entities"):
        assert len(parser.marginals("Anna Holt left.")) == 4


def test_a_string_goes_through_the_present_tokenizer_also_in_a_copy():
    nlp = helpers.blank("classic_hmm_tagger")
    nlp.tokenizer = lambda text: Doc(nlp.vocab, text.split("|"))
    assert len(nlp.get_pipe("classic_hmm_tagger").marginals("New York|sleeps")) == 2
    copy = pickle.loads(pickle.dumps(blank(*chain("classic_lesk"))))
    assert copy.get_pipe("classic_lesk").marginals("The boat sank.")[1]


def test_a_pipe_does_not_keep_its_pipeline_alive():
    nlp = spacy.blank("en")
    tagger, pipeline = nlp.add_pipe("classic_hmm_tagger"), weakref.ref(nlp)
    copy = pickle.loads(pickle.dumps(tagger))
    del nlp
    gc.collect()
    assert pipeline() is None
    assert len(tagger.marginals(TEXT)) == len(copy.marginals(TEXT)) == len(WORDS)
