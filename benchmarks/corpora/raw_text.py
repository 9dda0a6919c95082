"""A treebank's test set as raw text, and the scores that `udeval` gives an analysis of it."""

from spacy.language import Language
from spacy.vocab import Vocab
from udtools import udeval

from harness.results import Row
from spacy_classic.formats.conllu import read_conllu
from spacy_classic.formats.conllu_docs import paragraphs, to_doc
from spacy_classic.formats.conllu_writer import to_conllu

from . import scratch, treebank

METRICS = ("Tokens", "Words", "Sentences", "UPOS", "XPOS", "Lemmas", "UAS", "LAS")


def raw_text(corpus: str) -> str:
    """Return the sentences' `# text`, run together, with a blank line at each paragraph."""
    groups = paragraphs(read_conllu(treebank(corpus, "test")), limit=10**9)
    vocab = Vocab()
    return "\n\n".join(to_doc(vocab, group).text.strip() for group in groups)


def udeval_scores(conllu: str, corpus: str) -> Row:
    """Score an analysis. A column that the treebank leaves empty has no score."""
    gold_file, path = treebank(corpus, "test"), scratch("raw") / "system.conllu"
    path.write_text(conllu, "utf-8")
    scores = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in (gold_file, path)))
    word = next(read_conllu(gold_file)).words[0]
    empty = [name for name, cell in (("XPOS", word.xpos), ("Lemmas", word.lemma)) if cell == "_"]
    return {name: 100 * scores[name].f1 for name in METRICS if name not in empty}


def from_raw_text(nlp: Language, corpus: str) -> Row:
    """Score a pipeline on a treebank's raw text."""
    return udeval_scores(to_conllu(nlp(raw_text(corpus))), corpus)
