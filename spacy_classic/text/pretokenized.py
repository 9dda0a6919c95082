"""A tokenizer for text whose words are already separated by whitespace."""

import re
from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer
from spacy.vocab import Vocab

_TOKEN = re.compile(r"(\S+)( ?)|(\s+)")


class Pretokenized(DummyTokenizer):
    """Splits at whitespace and nowhere else. `doc.text` is the text, unchanged."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        tokens = _TOKEN.findall(text)
        words = [word or whitespace for word, _, whitespace in tokens]
        return Doc(self.vocab, words, [bool(space) for _, space, _ in tokens])


def make_pretokenized() -> Callable[[Language], Pretokenized]:
    """Return the factory of the tokenizer `spacy_classic.Pretokenized.v1`."""
    return lambda nlp: Pretokenized(nlp.vocab)
