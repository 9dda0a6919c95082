"""Phrase-based translation from German to English on Multi30k."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language

from corpora import find
from harness.measure import cpu_seconds
from harness.results import Row
from harness.tables import table
from pipelines import assess, train

TEST = "test_2016_flickr"


@table(peers=["sacrebleu"], decimals=1)
def multi30k() -> Iterator[Row]:
    """The translator, and translating word by word."""
    paths = {}
    for name, split in {"train": "train", "dev": "val"}.items():
        paths |= {f"paths.{name}": _path(split, "de"), f"paths.{name}_target": _path(split, "en")}
    load, cost = train("translator.cfg", "translator", paths)
    yield {"German to English": "Phrases"} | assess(load, _by_phrases) | cost
    yield {"German to English": "Word by word"} | assess(load, _word_by_word)


def _path(split: str, lang: str) -> Path:
    return find(f"assets/multi30k/tok/{split}.lc.norm.tok.{lang}")


def _lines(split: str, lang: str) -> list[str]:
    return _path(split, lang).read_text("utf-8").splitlines()


def _by_phrases(nlp: Language) -> Row:
    list(nlp.pipe(_lines("val", "de")[:100]))
    seconds, found = cpu_seconds(list, (doc._.translation for doc in nlp.pipe(_lines(TEST, "de"))))
    return _bleu(found) | {"Sentences/s": len(found) / seconds}


def _word_by_word(nlp: Language) -> Row:
    docs = map(nlp.make_doc, _lines(TEST, "de"))
    return _bleu(map(nlp.get_pipe("classic_translator").word_by_word, docs))


def _bleu(found: Iterable[str]) -> Row:
    from sacrebleu import corpus_bleu

    return {
        "BLEU": corpus_bleu(list(found), [_lines(TEST, "en")], tokenize="none", force=True).score
    }
