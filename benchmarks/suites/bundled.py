"""The accuracy of the bundled English sentences, tags, lemmas and parse."""

from collections.abc import Iterator
from functools import partial

import srsly

import spacy_classic
from corpora import EWT, find
from corpora.raw_text import from_raw_text
from corpora.treebanks import on_gold_words
from harness.results import Row
from harness.tables import table
from pipelines import GREEDY, assess, blank

PIPES = ["classic_senter", "classic_crf_tagger", "classic_lemmatizer", "classic_dep_parser"]
load = partial(spacy_classic.load, enable=PIPES)


@table()
def gold_words() -> Iterator[Row]:
    """The pipeline and the other taggers, given gold words and sentences."""
    on_gum = partial(on_gold_words, path=find("training/treebanks/gum/test.conllu"))
    for name, loader, score in [
        ("Pipeline", load, on_gold_words),
        ("Pipeline, `beam=1`", partial(load, config=GREEDY), on_gold_words),
        ("Pipeline, on GUM", load, on_gum),
        ("HMM", partial(blank, {"classic_hmm_tagger": {}}), on_gold_words),
        ("MEMM", partial(blank, {"classic_memm_tagger": {}}), on_gold_words),
    ]:
        yield {"Bundled": name} | assess(loader, score)


@table(peers=["udtools"])
def raw_text() -> Iterator[Row]:
    """The pipeline on EWT's test set as one text, with a blank line at each paragraph."""
    yield {"Bundled": "Pipeline, from raw text"} | assess(load, partial(from_raw_text, corpus=EWT))


@table()
def golden_rules() -> Iterator[Row]:
    """The sentence splitter on the hard English cases of pragmatic_segmenter."""
    nlp = spacy_classic.load(enable="classic_senter")
    passed = [
        ["".join(sentence.text.split()) for sentence in nlp(rule["text"]).sents]
        == ["".join(sentence.split()) for sentence in rule["sentences"]]
        for rule in srsly.read_jsonl(find("assets/golden-rules/golden_rules.jsonl"))
        if rule["lang"] == "en"
    ]
    yield {"Bundled": "Sentence splitter", "Golden rules": len(passed), "Passed": sum(passed)}
