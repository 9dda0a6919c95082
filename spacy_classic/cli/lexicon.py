"""`spacy-classic lexicon induce`: make a sentiment lexicon."""

import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from string import punctuation
from typing import Annotated

import numpy as np
import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..core.batch import Batch, batches
from ..core.training import join_texts
from ..errors import ClassicError
from ..features import spelling
from ..formats.table_corpus import TableCorpus
from ..io.files import suffix
from ..io.progress import progress
from ..io.tables import is_workbook, table_text
from ..lexical import load_knowledge, load_wordnet
from ..sentiment import (
    SEEDS,
    SentimentModel,
    SentimentSettings,
    fit_lexicon,
    from_conjunctions,
    from_cooccurrence,
    from_vectors,
    from_wordnet,
    load_lexicon,
    rated_texts,
    rating,
    read_lexicon,
    sentiment_state,
    strongest,
)
from .pipelines import LangOption, ModelOption, PipelineSpec, annotated, blank
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace
from .tables import LabelColumnOption, TextColumnOption, read_texts

COMMONEST = 30_000  # words whose vectors are looked at

lexicon = typer.Typer(help="Sentiment lexicons.", no_args_is_help=True, rich_markup_mode=None)


class InductionMethod(StrEnum):
    """What a lexicon is induced from."""

    wordnet = "wordnet"
    vectors = "vectors"
    conjunctions = "conjunctions"
    pmi = "pmi"
    labels = "labels"


@lexicon.command()
def induce(
    method: Annotated[
        InductionMethod, typer.Option(case_sensitive=False, help="The last three read FILES.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, allow_dash=True, help="Tables, plain text, or folders of it."),
    ] = None,
    output: OutputOption = None,
    seeds: Annotated[
        Path | None, typer.Option(exists=True, help="A lexicon of seeds. English has its own.")
    ] = None,
    size: Annotated[int, typer.Option(min=2, help="How many words to keep, from seeds.")] = 2000,
    wordnet: Annotated[Path | None, typer.Option(exists=True, help="Its folder or zip.")] = None,
    knowledge: Annotated[
        Path | None, typer.Option(exists=True, help="Vectors from `spacy-classic words`.")
    ] = None,
    model: ModelOption = None,
    same: Annotated[str, typer.Option("--and", help="Conjunctions that join alike words.")] = "and",
    opposite: Annotated[str, typer.Option("--but", help="Those that join opposites.")] = "but,yet",
    start: Annotated[
        list[str] | None, typer.Option(help="For labels: a lexicon to adapt, such as bundled.")
    ] = None,
    text_column: TextColumnOption = None,
    label_column: LabelColumnOption = None,
    lang: LangOption = "en",
    encoding: EncodingOption = "utf-8",
) -> None:
    """Make a table of terms from seed words or from labelled texts."""
    paths = [
        path
        for given in files or []
        for path in (sorted(given.rglob("[!.]*")) if given.is_dir() else [given])
        if not path.is_dir()
    ]
    if bool(paths) == (method in (InductionMethod.wordnet, InductionMethod.vectors)):
        raise ClassicError(f"The method {method} reads {'no' if paths else 'one or more'} files.")
    if output and is_workbook(output):
        raise ClassicError(f"Cannot write {output}: a lexicon is written as .csv or .tsv.")
    read = [*paths, *map(Path, start or []), seeds, wordnet, knowledge]
    refuse_to_replace(output, [*read, *PipelineSpec(model).files()])
    is_tagged = method == InductionMethod.conjunctions
    nlp = PipelineSpec(model, ("classic_crf_tagger",)).load() if model or is_tagged else blank(lang)
    if is_tagged and not model and lang != "en":
        raise ClassicError("Conjunctions need a tagger. Name a pipeline that has one with --model.")
    lang = str(nlp.lang)
    if method == InductionMethod.labels:
        corpus = TableCorpus(None, text_column or "text", label_column or "label", None, encoding)
        docs = (doc for path in paths for doc in corpus.docs(path, nlp))
        values = _from_labels(docs, start or [], lang, encoding)
    else:
        if not seeds and lang != "en":
            raise ClassicError("Only English has seeds of its own. Give some with --seeds.")
        known = read_lexicon(seeds, lang, encoding).values if seeds else SEEDS
        texts = progress(read_texts(paths, text_column, encoding), unit=" texts", disable=None)
        if method == InductionMethod.wordnet:
            scores = from_wordnet(load_wordnet(wordnet), known)
        elif method == InductionMethod.vectors:
            scores = from_vectors(*_vectors(nlp, knowledge), known)
        elif method == InductionMethod.pmi:
            scores = from_cooccurrence(_words(texts, nlp), known)
        else:
            signs = {
                c.strip(): s for s, text in ((1, same), (-1, opposite)) for c in text.split(",")
            }
            scores = from_conjunctions(_conjoined(texts, nlp, signs), known)
        stop_words = nlp.Defaults.stop_words - known.keys()
        values = strongest({w: s for w, s in scores.items() if w not in stop_words}, size)
    rows = sorted(values.items(), key=lambda row: (-row[1], row[0]))
    with opened(output) as file:
        delimiter = "," if output and suffix(output) == ".csv" else "\t"
        file.write(table_text([("term", "value"), *rows], delimiter).encode())
    print(f"Wrote {len(rows):,} terms.", file=sys.stderr)


def _from_labels(
    docs: Iterable[Doc], start: list[str], lang: str, encoding: str
) -> dict[str, float]:
    """Only the entries that are new or changed."""
    ratings, parts = [], []
    for group in batches((doc for doc in docs if doc.cats), 1000):
        ratings += [rating(doc) or 0.0 for doc in group]
        parts.append(Batch(group, ["SPACY"]).texts())
    if not parts:
        raise ClassicError("No text has a label.")
    old, settings = load_lexicon(start, lang, encoding), SentimentSettings()
    new = fit_lexicon(
        rated_texts(join_texts(parts), ratings),
        lambda fitted: SentimentModel(sentiment_state(fitted, settings, lang)),
        old,
    )
    values = dict.fromkeys(old.values, 0.0) | new.values
    return {
        term: v
        for term, v in values.items()
        if v != old.values.get(term) and term not in old.if_negated
    }


def _vectors(nlp: Language, path: Path | None) -> tuple[list[str], np.ndarray]:
    """The pipeline's if it has any, or else those of word knowledge."""
    if nlp.vocab.vectors_length and not path:
        words = [w for w in (nlp.vocab[key].text for key in nlp.vocab.vectors) if _is_plain(w)]
        return words[:COMMONEST], np.array([nlp.vocab.get_vector(w) for w in words[:COMMONEST]])
    if not path and nlp.lang != "en":
        raise ClassicError("Only English has vectors bundled. Give --knowledge, or a --model.")
    knowledge = load_knowledge(path or "en")
    words = list(filter(_is_plain, knowledge.words))[:COMMONEST]
    return words, knowledge.vectors(words)


def _is_plain(word: str) -> bool:
    return word.isalpha() and word == word.lower()


def _words(texts: Iterable[str], nlp: Language) -> Iterator[list[str]]:
    @lru_cache(500_000)
    def words(stretch: str) -> list[str]:
        if (bare := stretch.strip(punctuation)).isascii() and bare.isalpha():
            return [spelling.lower(bare, str(nlp.lang))]
        return [spelling.lower(t.text, str(nlp.lang)) for t in nlp.tokenizer(stretch) if t.is_alpha]

    return ([word for stretch in text.split() for word in words(stretch)] for text in texts)


def _conjoined(
    texts: Iterable[str], nlp: Language, signs: dict[str, int]
) -> Iterator[tuple[str, str, int]]:
    """Adjectives with a conjunction between them, and at most a comma and an adverb."""
    for doc in (doc for docs in annotated(nlp, texts) for doc in docs):
        if len(doc) and not doc.has_annotation("POS"):
            raise ClassicError("Conjunctions need a tagger, and the pipeline sets no POS.")
        for token in (token for token in doc[1:-1] if token.lower_ in signs):
            left = doc[max(0, token.i - 1 - (token.nbor(-1).text == ","))]
            skipped = token.nbor().pos_ in ("ADV", "PART") and token.i + 2 < len(doc)
            right = token.nbor(1 + skipped)
            if all(word.pos_ == "ADJ" and _is_plain(word.text) for word in (left, right)):
                is_denied = skipped and token.nbor().lower_ in ("not", "never", "less")
                if not is_denied:
                    yield left.text, right.text, signs[token.lower_]
