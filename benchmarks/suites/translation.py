"""Phrase-based translation between German and English on Multi30k."""

import gzip
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from corpora import find, scratch
from harness.measure import cpu_seconds
from harness.results import Row
from harness.tables import table
from pipelines import assess, train

TEST = "test_2016_flickr"
NAME = "classic_translator"


class Task(NamedTuple):
    """A direction, on the raw text or on the lower-cased and tokenised one."""

    source: str
    target: str
    is_raw: bool

    def path(self, split: str, lang: str) -> Path:
        name = f"raw/{split}.{lang}.gz" if self.is_raw else f"tok/{split}.lc.norm.tok.{lang}"
        return find(f"assets/multi30k/{name}")

    def lines(self, split: str, lang: str) -> list[str]:
        data = self.path(split, lang).read_bytes()
        return (gzip.decompress(data) if self.is_raw else data).decode().splitlines()

    def paths(self) -> dict[str, object]:
        return {
            f"paths.{name}{side}": self.path(split, lang)
            for name, split in (("train", "train"), ("dev", "val"))
            for side, lang in (("", self.source), ("_target", self.target))
        }


TO_ENGLISH, TO_GERMAN = Task("de", "en", is_raw=False), Task("en", "de", is_raw=True)


@table(peers=["sacrebleu"], decimals=1)
def multi30k() -> Iterator[Row]:
    """The translator with and without lexicalised reordering, and translating word by word."""
    heading, by_phrases = "German to English", partial(_by_phrases, TO_ENGLISH)
    load, cost = train("translator.cfg", "translator", TO_ENGLISH.paths())
    yield {heading: "Word by word"} | assess(load, partial(_word_by_word, TO_ENGLISH, False))
    setting = {f"components.{NAME}.model.lexicalized_reordering": "false"}
    plain, its_cost = train("translator.cfg", "translator-distance", TO_ENGLISH.paths() | setting)
    yield {heading: "Phrases, reordered by distance alone"} | assess(plain, by_phrases) | its_cost
    yield {heading: "Phrases"} | assess(load, by_phrases) | cost


@table(peers=["sacrebleu"], decimals=1)
def rescoring() -> Iterator[Row]:
    """The translator, rescored by the network that seq2seq.multi30k trains."""
    if not (network := scratch("seq2seq-multi30k") / "model-best").is_dir():
        raise SystemExit(f"There is no {network}. Run the table seq2seq.multi30k first.")
    paths = TO_ENGLISH.paths() | {"paths.rescore": network}
    load, cost = train("translator.cfg", "translator-rescored", paths)
    scores = assess(load, partial(_by_phrases, TO_ENGLISH))
    yield {"German to English": "Phrases, rescored by `classic_seq2seq`"} | scores | cost


@table(peers=["sacrebleu"], decimals=1)
def transfer() -> Iterator[Row]:
    """Raw English to German: word by word with and without transfer, and by phrases."""
    heading = "English to German, raw text"
    load, cost = train("transfer.cfg", "transfer", TO_GERMAN.paths())
    for name, reorders in (("Word by word", False), ("Word by word, with transfer", True)):
        yield {heading: name} | assess(load, partial(_word_by_word, TO_GERMAN, reorders))
    yield {heading: "Phrases"} | assess(load, partial(_by_phrases, TO_GERMAN)) | cost


def _by_phrases(task: Task, nlp: Language) -> Row:
    list(nlp.pipe(task.lines("val", task.source)[:100]))
    docs = nlp.pipe(task.lines(TEST, task.source))
    seconds, found = cpu_seconds(list, (doc._.translation for doc in docs))
    return _bleu(task, found) | {"Sentences/s": len(found) / seconds}


def _word_by_word(task: Task, reorders: bool, nlp: Language) -> Row:
    translate = partial(nlp.get_pipe(NAME).word_by_word, transfer=reorders)
    return _bleu(task, map(translate, task.lines(TEST, task.source)))


def _bleu(task: Task, found: Iterable[str]) -> Row:
    from sacrebleu import corpus_bleu

    right, tokenize = task.lines(TEST, task.target), "13a" if task.is_raw else "none"
    return {"BLEU": corpus_bleu(list(found), [right], tokenize=tokenize, force=True).score}
