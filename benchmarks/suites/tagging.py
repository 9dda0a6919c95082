"""Part-of-speech taggers on English-EWT, beside NLTK's TnT and CRFsuite."""

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.training import Example

from corpora import EWT, scratch, treebank
from corpora.treebanks import ewt_examples, gold_sentences, on_gold_words, training_paths
from harness.measure import in_new_process
from harness.results import Row
from harness.scores import calibration_error
from harness.tables import table
from peers import taggers
from pipelines import assess, blank, fit, from_text, on_sentences, train
from spacy_classic.formats.corpus import Corpus

HMM, MEMM, CRF = "classic_hmm_tagger", "classic_memm_tagger", "classic_crf_tagger"
WORDS, NEURAL_WORDS = 400_000, 100_000


@table(peers=["nltk"], beside=["Words/s", "NLTK's TnT"])
def hmm() -> Iterator[Row]:
    """Hidden Markov models of each order, and TnT."""
    yield _ours("HMM", HMM, with_tokenizer=True)
    yield _ours("HMM, bigram", HMM, order=2)
    yield _ours("Most frequent tag", HMM, order=1)
    for name, beam in {
        "NLTK's TnT": 1000,
        "NLTK's TnT, `N=10`": 10,
        "NLTK's TnT, `N=2`": 2,
    }.items():
        yield {"System": name} | in_new_process(taggers.tnt, _task(), beam)


@table(peers=["python-crfsuite"], beside=["Words/s", "CRFsuite"])
def crf() -> Iterator[Row]:
    """The CRF and the MEMM, and CRFsuite at its most accurate and at its fastest."""
    yield _ours("CRF", CRF, with_tokenizer=True)
    yield _ours("CRF, no word knowledge", CRF, knowledge=None)
    yield _ours("CRF, with morphology", CRF, morphology=True)
    yield _ours("MEMM", MEMM)
    yield from taggers.crfsuite(_task(), "perceptron", taggers.word_features)
    yield from taggers.crfsuite(_task(), "L-BFGS", taggers.light_features, "13 features")


@table()
def trainers() -> Iterator[Row]:
    """The CRF under each of its learners, with the calibration of its marginals."""
    for algorithm in ("sgd", "perceptron", "lbfgs"):
        settings = {"morphology": False, "model": {"algorithm": algorithm}}
        load, cost = fit({CRF: settings}, ewt_examples)
        yield {"CRF's `algorithm`": f"`{algorithm}`"} | assess(load, _with_calibration) | cost


@table()
def baum_welch() -> Iterator[Row]:
    """The HMM from a few tagged paragraphs or a dictionary, with and without EM."""
    folder = scratch("baum-welch")
    in_new_process(_write_untagged_data)
    text, dictionary = ({name: str(folder / name)} for name in ("unlabelled", "dictionary"))
    for name, n_tagged, model in [
        ("20 tagged paragraphs", 20, {}),
        ("The same, and Baum-Welch", 20, text),
        ("200 tagged paragraphs", 200, {}),
        ("The same, and Baum-Welch", 200, text),
        ("A dictionary, and Baum-Welch", 0, dictionary),
    ]:
        load, cost = fit({HMM: {"model": model}}, partial(_few_examples, n_tagged))
        yield {"HMM from": name} | assess(load, on_gold_words) | cost


@table()
def bilstm() -> Iterator[Row]:
    """The BiLSTM-CRF."""
    yield _neural("BiLSTM-CRF", "BiLSTMCRF")


@table()
def window() -> Iterator[Row]:
    """The feedforward network over a window of words."""
    yield _neural("Window classifier", "WindowClassifier")


def _ours(
    name: str, factory: str, *, morphology: bool = False, with_tokenizer: bool = False, **model: Any
) -> Row:
    load, cost = fit({factory: {"morphology": morphology, "model": model}}, ewt_examples)
    row = {"System": name} | assess(load, on_gold_words, on_sentences(WORDS))
    return row | (assess(load, speed=from_text(WORDS)) if with_tokenizer else {}) | cost


def _neural(name: str, architecture: str) -> Row:
    component = "components.classic_neural_tagger"
    overrides = training_paths(EWT) | {
        f"{component}.morphology": "false",
        f"{component}.model.@architectures": f"spacy_classic.{architecture}.v1",
    }
    load, cost = train("neural_tagger.cfg", architecture, overrides)
    return {"System": name} | assess(load, on_gold_words, on_sentences(NEURAL_WORDS)) | cost


def _task() -> taggers.Task:
    def read(split: str) -> Iterator[taggers.Labelled]:
        for block in treebank(EWT, split).read_text("utf-8").strip().split("\n\n"):
            rows = [line.split("\t") for line in block.split("\n")]
            words, tags = zip(*((row[1], row[4]) for row in rows if row[0].isdigit()), strict=True)
            yield taggers.Labelled(words, (), tags)

    return taggers.Task(list(read("train")), list(read("test")), taggers.tag_accuracy, WORDS)


def _with_calibration(nlp: Language) -> Row:
    tagger, guesses = nlp.get_pipe(CRF), []
    for doc in gold_sentences(nlp):
        for token, marginal in zip(doc, tagger.marginals(doc), strict=True):
            tag, probability = next(iter(marginal.items()))
            guesses.append((probability, tag == token.tag_))
    return on_gold_words(nlp) | {"Calibration error": calibration_error(guesses)}


def _paragraphs(nlp: Language) -> list[Example]:
    return list(Corpus(treebank(EWT, "train"), gold_preproc=True)(nlp))


def _few_examples(n_tagged: int, nlp: Language) -> list[Example]:
    """Return that many paragraphs with their tags, or for none, all of them without."""
    examples = _paragraphs(nlp)
    if n_tagged:
        return random.Random(0).sample(examples, n_tagged)
    return [Example(example.predicted, example.predicted) for example in examples]


def _write_untagged_data() -> None:
    docs, folder = [eg.reference for eg in _paragraphs(blank({}))], scratch("baum-welch")
    entries = {f"{t.text} {t.tag_}" for doc in docs for t in doc if " " not in t.text}
    (folder / "unlabelled").write_text("\n".join(doc.text for doc in docs), "utf-8")
    (folder / "dictionary").write_text("\n".join(sorted(entries)), "utf-8")
