"""The tokens of gold Docs, as the tokenizer's models take them."""

from collections.abc import Iterable

from spacy.tokens import Doc

from ...core.words import form, is_word, multiword_spans
from .cleaning import clean, is_clean
from .gold import GoldToken, Paragraph

MIN_TOKENS = 40  # a shorter Doc runs on into the next, since a Doc may be just a sentence


def is_from_treebank(doc: Doc) -> bool:
    """Say whether a gold Doc was read from CoNLL-U, or has tags or relations."""
    return "conllu" in doc.spans or any(map(doc.has_annotation, ("TAG", "POS", "DEP")))


def gold_paragraphs(docs: Iterable[Doc]) -> list[Paragraph]:
    """Return the Docs as running text."""
    paragraphs: list[Paragraph] = []
    for tokens in filter(None, map(gold_tokens, docs)):
        if paragraphs and len(last := paragraphs[-1]) < MIN_TOKENS:
            last[-1:] = [last[-1]._replace(is_spaced=True), *tokens]
        else:
            paragraphs.append(tokens)
    return paragraphs


def gold_tokens(doc: Doc) -> Paragraph:
    """Return a Doc's tokens, in which a multiword token is one. They are clean."""
    spans = {span.start: span for span in multiword_spans(doc)}
    tokens: Paragraph = []
    end = 0
    for word in doc:
        if word.i < end:
            continue
        if span := spans.get(word.i):
            text, words, end = span.text_with_ws, tuple(map(form, span)), span.end
        else:
            text, words = word.text_with_ws, (word.text,)
        spelled, *forms = (w if is_clean(w) else clean(w)[0] for w in (text.strip(), *words))
        if spelled.strip() and (span or is_word(word)):
            is_typo = any("Typo=Yes" in token.morph for token in span or ())
            is_spaced = text[-1].isspace()
            tokens.append(GoldToken(spelled.strip(), tuple(forms), is_spaced, word.pos_, is_typo))
        elif tokens:
            tokens[-1] = tokens[-1]._replace(is_spaced=True)
    return tokens
