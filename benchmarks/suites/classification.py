"""Text classifiers on SST-2, beside scikit-learn's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from spacy.language import Language

from corpora import ratings, unseen
from harness.measure import in_new_process
from harness.results import Row
from harness.scores import accuracy, calibration_error
from harness.tables import table
from peers import classifiers
from pipelines import PRETOKENIZED, assess, fit, on_texts, train

CLASSIFIERS: dict[str, dict[str, Any]] = {
    "NBSVM, the default": {},
    "NBSVM, no lexicon": {"lexicon": None},
    "Naive Bayes": {"algorithm": "nb"},
    "Logistic regression": {"algorithm": "logistic"},
    "Logistic regression, L1": {"algorithm": "logistic", "l1": 0.5, "l2": 0.0},
    "SVM, TF-IDF": {"algorithm": "svm", "weighting": "tfidf"},
}
unseen_texts = partial(unseen.texts, 500_000, tokenised=True)


@table(peers=["scikit-learn"], beside=["Texts/s", "scikit-learn"], decimals=1)
def linear() -> Iterator[Row]:
    """The linear classifiers, trained on sentences and on phrases."""
    for name, settings in CLASSIFIERS.items():
        pipes = {"classic_textcat": {"model": settings}}
        load, _ = fit(pipes, partial(ratings.sst2_examples, phrases=True), PRETOKENIZED)
        on_phrases = assess(load, _score)["Accuracy"]
        load, cost = fit(pipes, ratings.sst2_examples, PRETOKENIZED)
        cells = assess(load, _score, on_texts(unseen_texts))
        row = {"Classifier": name, "Sentences": cells.pop("Accuracy"), "Phrases": on_phrases}
        yield row | cells | {"Training, s": cost["Training, s"]}
    data = ratings.sst2("train"), ratings.sst2("train", phrases=True), ratings.sst2("test")
    for name in classifiers.NAMES:
        cells = in_new_process(classifiers.assess, name, *data, unseen_texts())
        yield {"Classifier": f"scikit-learn's {name}"} | cells


@table(decimals=1)
def networks() -> Iterator[Row]:
    """The CNN and the BiLSTM, trained on phrases."""
    for name in ("TextCNN", "TextBiLSTM"):
        overrides = {
            "paths.train": ratings.sst2_table("train", phrases=True),
            "paths.dev": ratings.sst2_table("dev"),
            "components.textcat.model.@architectures": f"spacy_classic.{name}.v1",
        }
        load, cost = train("neural_textcat.cfg", name, overrides | PRETOKENIZED)
        yield {"Network, on phrases": name} | assess(load, _score, on_texts(unseen_texts)) | cost


def _score(nlp: Language) -> Row:
    docs = nlp.pipe(ratings.sst2("test"), as_tuples=True)
    answers = ((doc.cats["positive"], rating > 0) for doc, rating in docs)
    guesses = [(max(p, 1 - p), (p > 0.5) == is_positive) for p, is_positive in answers]
    return {
        "Accuracy": accuracy(is_right for _, is_right in guesses),
        "Calibration error": calibration_error(guesses),
    }
