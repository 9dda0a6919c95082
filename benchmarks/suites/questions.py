"""Factoid questions: their classes on TREC, and their answers on SQuAD's dev set."""

from collections.abc import Iterator
from functools import partial
from time import process_time
from typing import Any

from spacy.language import Language

from corpora import find, retrieval, squad
from harness.measure import in_new_process
from harness.results import Row
from harness.scores import accuracy, calibration_error
from harness.tables import table
from pipelines import assess, blank, train
from spacy_classic.lexical import load_knowledge
from spacy_classic.qa import Asker, QuestionClassifier, read_question
from spacy_classic.qa.asking import bundled_reader
from spacy_classic.qa.scorer import answer_scores
from spacy_classic.search import Index

PUBLISHED = {
    "@architectures": "spacy_classic.TransformerReader.v1",
    "name": "distilbert/distilbert-base-cased-distilled-squad",
}
SAMPLE = slice(0, 35 * 300, 35)  # on which `transformers` was measured


@table(decimals=1)
def classes() -> Iterator[Row]:
    """The classifier of questions, trained on TREC's classes."""
    taught, tested = (_trec(name) for name in ("train_5500", "TREC_10"))
    row: Row = {"Accuracy on TREC": "Ours"}
    for heading, name in {"Coarse": lambda label: label.partition(":")[0], "Fine": str}.items():
        questions, labels = zip(*taught, strict=True)
        model = QuestionClassifier.fit(questions, list(map(name, labels)), load_knowledge("en"))
        row[heading] = accuracy(next(iter(model.marginals(q))) == name(y) for q, y in tested)
    yield row


@table(decimals=1)
def readers() -> Iterator[Row]:
    """The bundled readers, each given the right paragraph as text."""
    for name, reader in {"The ranker of spans": "ranker", "The nearest entity": "entity"}.items():
        yield {"Reader": name} | assess(partial(_bundled, reader), partial(_read, slice(None)))


@table(decimals=1)
def published() -> Iterator[Row]:
    """A published model, on every 35th question."""
    load = partial(blank, {"classic_qa": {"model": PUBLISHED, "threshold": 0}})
    yield {"Reader": "DistilBERT, on 300 questions"} | assess(load, partial(_read, SAMPLE))


@table(decimals=1)
def bilstm() -> Iterator[Row]:
    """The BiLSTM with attention, trained on all but the last few articles."""
    paths = {f"paths.{split}": squad.whole(split) for split in ("train", "dev")}
    load, cost = train("neural_qa.cfg", "neural-qa", paths)
    yield {"Reader": "The BiLSTM"} | assess(load, partial(_read, slice(None))) | cost


@table(decimals=1)
def asking() -> Iterator[Row]:
    """Every fifth question, put to an index of all the paragraphs. No parse is kept for another."""
    yield {"Reader": "`ask`, with the bundled reader"} | in_new_process(_ask)


@table(decimals=1)
def news() -> Iterator[Row]:
    """TREC's questions, put to an index of TrecQA's sentences. Nothing is tuned on them."""
    for name, is_published in {"The ranker of spans": False, "DistilBERT": True}.items():
        yield {"`ask` with": name} | in_new_process(_ask_news, is_published)


def _trec(name: str) -> list[tuple[Any, str]]:
    lines = find(f"assets/trec-questions/{name}.label").read_text("latin-1").splitlines()
    return [(read_question(words, "en"), label) for label, *words in map(str.split, lines)]


def _questions() -> list[tuple[str, str, list[str]]]:
    paragraphs = (p for article in squad.articles("dev") for p in article["paragraphs"])
    return [
        (p["context"], q["question"], [a["text"] for a in q["answers"]])
        for p in paragraphs
        for q in p["qas"]
    ]


def _bundled(reader: str) -> Language:
    (nlp := bundled_reader()).get_pipe("classic_qa").reader = reader
    return nlp


def _row(found: list[tuple[str, float]], rows: list[tuple[str, str, list[str]]]) -> Row:
    scores = [
        answer_scores(text, right) for (text, _), (*_, right) in zip(found, rows, strict=True)
    ]
    guesses = [
        (p, bool(exact)) for (text, p), (exact, _) in zip(found, scores, strict=True) if text
    ]
    exact, f1 = (100 * sum(column) / len(scores) for column in zip(*scores, strict=True))
    unanswered = 100 - 100 * len(guesses) / len(found)
    return {
        "Exact": exact,
        "F1": f1,
        "Unanswered": unanswered,
        "Calibration error": calibration_error(guesses),
    }


def _read(chosen: slice, nlp: Language) -> Row:
    """A paragraph is parsed once for all its questions, and that is timed too."""
    rows, found, pipe, last = _questions()[chosen], [], nlp.get_pipe("classic_qa"), None
    pipe.nbest(nlp("It is warm in Cork."), 1, "Where is it warm?")
    start = process_time()
    for context, question, _ in rows:
        if context != last:
            doc, last = nlp(context), context
        doc._.question = question
        spans = pipe(doc).spans["answers"]
        found.append((spans[0].text, spans[0]._.probability) if spans else ("", 0))
    return _row(found, rows) | {"Questions/s": len(rows) / (process_time() - start)}


def _ask() -> Row:
    rows, found = _questions(), []
    asker = Asker(Index.build(dict.fromkeys(context for context, *_ in rows).keys()))
    asker("Where is it warm?")
    start = process_time()
    for _, question, _ in rows[::5]:
        asker._doc.cache_clear()
        found.append(next((answer[:2] for answer in asker(question)), ("", 0)))
    return _row(found, rows[::5]) | {"ms a question": 1000 * (process_time() - start) / len(found)}


def _ask_news(is_published: bool) -> Row:
    """An answer is right if its F1 is 0.5 or more."""
    rows = retrieval.trecqa_answers()
    nlp = blank({"classic_qa": {"model": PUBLISHED}}) if is_published else None
    asker = Asker(Index.build(sorted({text for *_, own in rows for text in own})), nlp)
    found = [(asker(question, 1), right) for question, right, _ in rows if right]
    guesses = [
        (best.probability, answer_scores(best.text, right)[1] >= 0.5)
        for answers, right in found
        for best in answers
    ]
    n_right = sum(is_right for _, is_right in guesses)
    return {
        "Right": 100 * n_right / len(found),
        "Wrong": 100 * (len(guesses) - n_right) / len(found),
        "Unanswered": 100 - 100 * len(guesses) / len(found),
        "Right, of those from 0.5": accuracy(is_right for p, is_right in guesses if p >= 0.5),
        "Calibration error": calibration_error(guesses),
    }
