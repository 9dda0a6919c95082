"""Reading Universal Dependencies, and scoring a pipeline on it as `udeval` does."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from harness.results import Row
from spacy_classic.core.batch import set_starts
from spacy_classic.core.words import words_alone
from spacy_classic.dependency.scorer import score_arcs
from spacy_classic.formats.conllu import read_conllu
from spacy_classic.formats.conllu_docs import to_doc
from spacy_classic.formats.corpus import Corpus
from spacy_classic.tagging.scorer import score_tags
from spacy_classic.text.scorer import score_lemmas

from . import EWT, treebank

# Each score's heading, its key, and the attribute that a pipeline must set to have it.
SCORES = [
    ("XPOS", "tag_acc", "TAG"),
    ("UPOS", "pos_acc", "POS"),
    ("Feats", "morph_acc", "MORPH"),
    ("Lemmas", "lemma_acc", "LEMMA"),
    ("UAS", "dep_uas", "DEP"),
    ("LAS", "dep_las", "DEP"),
]


def ewt_examples(nlp: Language) -> Iterator[Example]:
    """Yield the training set of English-EWT."""
    return Corpus(treebank(EWT, "train"))(nlp)


def training_paths(corpus: str) -> dict[str, object]:
    """Return the overrides that train a config on a treebank's gold words."""
    paths = {f"paths.{split}": treebank(corpus, split) for split in ("train", "dev")}
    return {**paths, "vars.gold_preproc": "true"}


def gold_sentences(nlp: Language, path: Path | None = None) -> list[Doc]:
    """Return a Doc for each sentence of a file, which by default is EWT's test set."""
    sentences = read_conllu(path or treebank(EWT, "test"))
    return [to_doc(nlp.vocab, [sentence]) for sentence in sentences]


def unannotated(gold: Doc) -> Doc:
    """Return a sentence with nothing but its words and spaces."""
    return set_starts(words_alone(gold), gold.to_array("SENT_START"))


def on_gold_words(nlp: Language, path: Path | None = None) -> Row:
    """Score a pipeline on a file's gold words and sentences, by default on EWT's test set."""
    gold = gold_sentences(nlp, path)
    return scores(map(Example, nlp.pipe(map(unannotated, gold)), gold))


def scores(examples: Iterable[Example]) -> Row:
    """Return the scores of whatever the pipeline set."""
    examples = list(examples)
    found = score_tags(examples) | score_lemmas(examples) | score_arcs(examples)
    is_set = examples[0].predicted.has_annotation
    return {heading: 100 * found[key] for heading, key, attribute in SCORES if is_set(attribute)}
