"""Text classifiers on SST-2, beside scikit-learn's."""

import re
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from spacy.language import Language
from spacy.training import Example

from corpora import find, ratings, unseen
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
def labels() -> Iterator[Row]:
    """Training on 5,000 sentences, each labelled with one of 500 Wikipedia articles."""
    for name in ("NBSVM, the default", "SVM, TF-IDF"):
        pipes = {"classic_textcat": {"model": CLASSIFIERS[name]}}
        load, cost = fit(pipes, _article_examples, PRETOKENIZED)
        yield {"Classifier, with 500 labels": name} | assess(load, _score_articles) | cost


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


def _article_sentences(part: slice) -> list[tuple[str, str]]:
    """Return a part of the sentences of each article in WikiText-2, with the article's title."""
    text = find("assets/wikitext-2/wiki.train.tokens").read_text("utf-8")
    _, *pieces = re.split(r"\n \n = ([^=\n]+) = \n \n", text)
    articles = {
        title: re.findall(r"[A-Z][^\n=]{40,}? \.(?= )", body)
        for title, body in zip(pieces[::2], pieces[1::2], strict=True)
    }
    titles = [title for title, sentences in articles.items() if len(sentences) >= 14][:500]
    return [
        (sentence, title)
        for title in titles
        for sentence in Random(0).sample(articles[title], 14)[part]
    ]


def _article_examples(nlp: Language) -> Iterator[Example]:
    for text, title in _article_sentences(slice(10)):
        yield Example.from_dict(nlp.make_doc(text), {"cats": {title: 1.0}})


def _score_articles(nlp: Language) -> Row:
    docs = nlp.pipe(_article_sentences(slice(10, None)), as_tuples=True)
    return {"Accuracy": accuracy(max(d.cats, key=d.cats.__getitem__) == title for d, title in docs)}


def _score(nlp: Language) -> Row:
    docs = nlp.pipe(ratings.sst2("test"), as_tuples=True)
    answers = ((doc.cats["positive"], rating > 0) for doc, rating in docs)
    guesses = [(max(p, 1 - p), (p > 0.5) == is_positive) for p, is_positive in answers]
    return {
        "Accuracy": accuracy(is_right for _, is_right in guesses),
        "Calibration error": calibration_error(guesses),
    }
