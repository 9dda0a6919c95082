"""Published encoders: their speed beside PyTorch, onnxruntime and CTranslate2, and fine-tuning."""

from collections.abc import Iterator

from spacy.language import Language

from corpora import EWT, ratings
from corpora.spans import UNER
from corpora.treebanks import on_gold_words, training_paths
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from pipelines import assess, on_sentences, train

WORDS = 10_000


@table()
def dependencies() -> Iterator[Row]:
    """The tagger and the parser over one encoder, on EWT."""
    load, cost = train("transformer.cfg", "transformer", training_paths(EWT))
    yield {"Encoder": "MiniLM-L12"} | assess(load, _tree_scores, on_sentences(WORDS)) | cost


@table()
def entities() -> Iterator[Row]:
    """The CRF over an encoder, on Universal NER."""
    overrides = {f"paths.{split}": UNER.path(split) for split in ("train", "dev")}
    options = {"vars.ignore": "OTH", "vars.gold_preproc": "true"}
    load, cost = train("transformer_ner.cfg", "transformer-ner", {**overrides, **options})
    yield {"Encoder": "MiniLM-L12"} | assess(load, UNER.score, on_sentences(WORDS)) | cost


@table(decimals=1)
def classification() -> Iterator[Row]:
    """The text classifier over an encoder, on SST-2's sentences."""
    overrides = {f"paths.{split}": ratings.sst2_table(split) for split in ("train", "dev")}
    load, cost = train("transformer_textcat.cfg", "transformer-textcat", overrides)
    yield {"Encoder": "DistilBERT"} | assess(load, _sst2_score, on_sentences(WORDS)) | cost


def _tree_scores(nlp: Language) -> Row:
    scores = on_gold_words(nlp)
    return {heading: scores[heading] for heading in ("XPOS", "UPOS", "UAS", "LAS")}


def _sst2_score(nlp: Language) -> Row:
    docs = nlp.pipe(ratings.sst2("test"), as_tuples=True)
    return {"SST-2": accuracy((doc.cats["positive"] > 0.5) == (rating > 0) for doc, rating in docs)}
