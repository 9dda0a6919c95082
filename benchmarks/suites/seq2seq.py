"""Sequence to sequence: translation, spelling to sound, and titles."""

from collections import defaultdict
from collections.abc import Iterator

import spacy
from spacy.language import Language

from corpora.sequences import Pairs, captions, pronunciations, questions, written
from harness.measure import cpu_seconds
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from pipelines import Load, assess, train
from spacy_classic.seq2seq.scorer import rouge

FEW_WORDS, FEW_HELD_OUT = 8000, 500


@table(peers=["sacrebleu"], decimals=1)
def multi30k() -> Iterator[Row]:
    """configs/seq2seq.cfg as it stands."""
    yield _translator("LSTMs with Luong's attention", "seq2seq", "multi30k")


@table(peers=["sacrebleu"], decimals=1)
def no_attention() -> Iterator[Row]:
    """The same without attention."""
    yield _translator("LSTMs without attention", "seq2seq", "plain", attention="none")


@table(peers=["sacrebleu"], decimals=1)
def transformer() -> Iterator[Row]:
    """configs/transformer_seq2seq.cfg as it stands."""
    yield _translator("The Transformer, in subwords", "transformer_seq2seq", "transformer")


@table(decimals=1)
def cmudict() -> Iterator[Row]:
    """From spelling to sound, with all of CMUdict's training words."""
    taught = pronunciations("train")
    model = {"width": 96, "hidden": 320, "depth": 2, "dropout": 0.15, "epochs": 11}
    load, cost = _trained("seq2seq", "cmudict", taught, _new_words(taught), model)
    yield {"CMUdict": "All the words"} | assess(load, _word_errors) | cost


@table(decimals=1)
def few_words() -> Iterator[Row]:
    """The same with 8,000 words, and configs/seq2seq.cfg as it stands."""
    every = pronunciations("train")
    taught = every[:: len(every) // FEW_WORDS][:FEW_WORDS]
    load, cost = _trained(
        "seq2seq", "few-words", taught, _new_words(taught)[::10][:FEW_HELD_OUT], {}
    )
    yield {"CMUdict": f"{FEW_WORDS:,} words"} | assess(load, _word_errors) | cost


@table(peers=["rouge-score"], decimals=1)
def titles() -> Iterator[Row]:
    """configs/summary.cfg, the same network without copying, and each question's first sentence."""
    for name, model in {
        "The pointer-generator": {},
        "The same without copying": {"copy": "false"},
    }.items():
        load, cost = _trained(
            "summary", f"titles{len(model)}", *map(questions, ("train", "dev")), model
        )
        yield {"Titles": name} | assess(load, _titles) | cost
    (nlp := spacy.blank("en")).add_pipe("classic_senter")
    bodies = nlp.pipe(body for body, _ in questions("test"))
    yield {"Titles": "The first sentence"} | _rouge([next(doc.sents).text for doc in bodies])


def _trained(config: str, name: str, taught: Pairs, dev: Pairs, model: dict) -> tuple[Load, Row]:
    paths = {
        "paths.train": written(f"{name}-train", taught),
        "paths.dev": written(f"{name}-dev", dev),
    }
    settings = {f"components.classic_seq2seq.model.{key}": value for key, value in model.items()}
    return train(f"{config}.cfg", f"seq2seq-{name}", paths | settings)


def _translator(title: str, config: str, name: str, **model: object) -> Row:
    load, cost = _trained(config, name, captions("train"), captions("dev"), model)
    return {"German to English": title} | assess(load, _bleu) | cost


def _outputs(nlp: Language, texts: list[str], unit: str) -> tuple[list[str], Row]:
    seconds, found = cpu_seconds(list, (doc._.translation for doc in nlp.pipe(texts)))
    return found, {f"{unit}/s": len(found) / seconds}


def _bleu(nlp: Language) -> Row:
    from sacrebleu import corpus_bleu

    sources, references = map(list, zip(*captions("test"), strict=True))
    found, speed = _outputs(nlp, sources, "Sentences")
    return {"BLEU": corpus_bleu(found, [references], tokenize="none", force=True).score} | speed


def _new_words(taught: Pairs) -> Pairs:
    """Some of the dev words are among the training words."""
    known = dict(taught)
    return [pair for pair in pronunciations("dev") if pair[0] not in known]


def _word_errors(nlp: Language) -> Row:
    right = defaultdict(set)
    for word, phones in pronunciations("test"):
        right[word].add(phones)
    found, speed = _outputs(nlp, list(right), "Words")
    return {"Words wrong": 100 - accuracy(map(set.__contains__, right.values(), found))} | speed


def _titles(nlp: Language) -> Row:
    found, speed = _outputs(nlp, [body for body, _ in questions("test")], "Texts")
    return _rouge(found) | speed


def _rouge(found: list[str]) -> Row:
    scores = rouge(zip((title for _, title in questions("test")), found, strict=True))
    return {f"ROUGE-{kind[5:]}": 100 * score for kind, score in scores.items()}
