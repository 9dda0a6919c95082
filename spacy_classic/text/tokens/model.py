"""The tokenizer's whole model: token boundaries first, and then the words of multiword tokens."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from ...core.model import Model
from .boundaries import Boundaries, BoundaryState, TokenizerSettings, fit_boundaries
from .characters import AlphabetState, group, learn_alphabet
from .gold import Paragraph
from .multiwords import Multiwords, MultiwordState, fit_multiwords


class TokenState(TypedDict):
    """There is no model of boundaries if the treebank did not show where tokens touch."""

    lang: str
    boundaries: BoundaryState | None
    multiwords: MultiwordState


class TokenModel(Model):
    """The two models of a trained tokenizer."""

    state: TokenState

    def __init__(self, state: TokenState) -> None:
        super().__init__(state)
        self.boundaries = state["boundaries"] and Boundaries(state["boundaries"], state["lang"])
        self.multiwords = Multiwords(state["multiwords"], state["lang"])


def shows_boundaries(paragraphs: Sequence[Paragraph]) -> bool:
    """Say whether any two tokens touch."""
    return any(not token.is_spaced for paragraph in paragraphs for token in paragraph[:-1])


def fit_tokens(
    paragraphs: Sequence[Paragraph],
    abbreviations: Iterable[str],
    settings: TokenizerSettings,
    *,
    lang: str,
    seed: int,
) -> TokenState:
    """Fit both models to the tokens of a treebank."""
    boundaries = None
    if shows_boundaries(paragraphs):
        alphabet = learn_alphabet(paragraphs)
        paragraphs = [_with_whole_runs(paragraph, alphabet) for paragraph in paragraphs]
        boundaries = fit_boundaries(
            paragraphs, alphabet, abbreviations, settings, lang=lang, seed=seed
        )
    return {"lang": lang, "boundaries": boundaries, "multiwords": fit_multiwords(paragraphs, lang)}


def _with_whole_runs(paragraph: Paragraph, alphabet: AlphabetState) -> Paragraph:
    """Tokens that meet inside a run of letters, as "do" and "n't" may, are one multiword token."""
    tokens = paragraph[:1]
    for token in paragraph[1:]:
        last = tokens[-1]
        letters = last.text[-1] + token.text[0]
        if (
            last.is_spaced
            or not letters.isalpha()
            or set(map(group, letters)) & {*alphabet["unspaced"]}
        ):
            tokens.append(token)
        else:
            text, words = last.text + token.text, last.words + token.words
            tokens[-1] = last._replace(text=text, words=words, is_spaced=token.is_spaced)
    return tokens
