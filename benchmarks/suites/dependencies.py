"""Dependency parsers on English-EWT, each after its tagger, beside spaCy's."""

from collections.abc import Iterator
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.converters import conllu_to_docs

import spacy_classic
from corpora import EWT, treebank, unseen
from corpora.treebanks import (
    ewt_examples,
    gold_sentences,
    on_gold_words,
    training_paths,
    unannotated,
)
from harness.measure import one_pass
from harness.results import Row
from harness.scores import calibration_error
from harness.tables import table
from peers import spacy_models
from pipelines import GREEDY, assess, fit, on_sentences, sentence_doc, train

TAGGER, PARSER = "classic_crf_tagger", "classic_dep_parser"
WORDS = 100_000


@table(peers=[spacy_models.SMALL], beside=["Words/s", "`en_core_web_sm`"])
def linear() -> Iterator[Row]:
    """The linear parser with and without its beam, and the speed of spaCy's tagger and parser."""
    load, cost = fit({TAGGER: {}, PARSER: {}}, ewt_examples)
    speed = on_sentences(WORDS)
    yield {"System": "Linear"} | assess(load, _with_calibration, speed) | cost
    yield {"System": "Linear, `beam=1`"} | assess(partial(load, config=GREEDY), _scores, speed)
    for name, peer in spacy_models.small("tok2vec", "tagger", "parser").items():
        yield {"System": name} | assess(peer, speed=speed)


@table()
def bilstm() -> Iterator[Row]:
    """The BiLSTM parser."""
    yield _neural("BiLSTM", "BiLSTMParser")


@table()
def chen_manning() -> Iterator[Row]:
    """Chen and Manning's feedforward parser."""
    yield _neural("Chen-Manning", "ChenManningParser")


@table()
def spacy_trained() -> Iterator[Row]:
    """spaCy's tagger and parser, trained on the same data."""

    def docs(split: str) -> Iterator[Doc]:
        return conllu_to_docs(treebank(EWT, split).read_text("utf-8"), n_sents=10, no_print=True)

    load, cost = spacy_models.trained("tagger,parser", docs, steps=6000)
    yield {"System": "spaCy's `efficiency`"} | assess(load, _scores) | cost


@table()
def lengths() -> Iterator[Row]:
    """The bundled tagger's and parser's speed as sentences grow."""
    load = partial(spacy_classic.load, enable=[TAGGER, PARSER])
    for length in (50, 500, 5000):
        yield {"Words in a sentence": length} | assess(load, speed=partial(_on_length, length))


def _neural(name: str, architecture: str) -> Row:
    setting = "components.classic_neural_dep_parser.model.@architectures"
    overrides = training_paths(EWT) | {setting: f"spacy_classic.{architecture}.v1"}
    load, cost = train("neural_dep_parser.cfg", architecture, overrides)
    return {"System": name} | assess(load, _scores, on_sentences(WORDS)) | cost


def _scores(nlp: Language) -> Row:
    scores = on_gold_words(nlp)
    return {heading: scores[heading] for heading in ("XPOS", "UAS", "LAS")}


def _with_calibration(nlp: Language) -> Row:
    parser, guesses = nlp.get_pipe(PARSER), []
    for doc in gold_sentences(nlp):
        for token, marginal in zip(doc, parser.marginals(nlp(unannotated(doc))), strict=True):
            arc, probability = next(iter(marginal.items()))
            guesses.append((probability, arc == (token.head.i, token.dep_)))
    return _scores(nlp) | {"Calibration error": calibration_error(guesses)}


def _on_length(length: int, nlp: Language) -> Row:
    def docs(sentences: list[unseen.Sentence]) -> list[Doc]:
        words = [word for sentence in sentences for word in sentence.words]
        return [sentence_doc(nlp, words[i : i + length]) for i in range(0, len(words), length)]

    warm_up, timed = map(docs, unseen.sentences(WORDS // 2))
    return {"Words/s": sum(map(len, timed)) / one_pass(nlp.pipe, warm_up, timed)}
