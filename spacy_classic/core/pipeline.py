"""From a string or a list of words to a Doc, as a pipe would get it from its pipeline."""

import weakref
from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..features.given import listed_words

Sentence = Doc | Span | str | Sequence[str]


class Upstream:
    """What comes before a pipe: the tokenizer and the earlier pipes of the pipeline that made it.

    The pipeline is held weakly, or a pipe that another has sourced would keep all of it in memory.
    Once it has gone, its first tokenizer is left. A pipe that no pipeline made cuts at whitespace.
    """

    def __init__(self, nlp: Language | None) -> None:
        self.__setstate__({"nlp": nlp, "tokenizer": nlp and nlp.tokenizer})

    def __getstate__(self) -> dict[str, Any]:
        return {"nlp": self._nlp(), "tokenizer": self._tokenizer}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._tokenizer = state["tokenizer"]
        self._nlp: Any = type(None) if state["nlp"] is None else weakref.ref(state["nlp"])

    def tokenize(self, sent: Sentence) -> Doc | Span:
        """Return a string's tokens, or a list's words as one sentence. A Doc or a Span stays."""
        if isinstance(sent, Doc | Span):
            return sent
        nlp = self._nlp()
        if isinstance(sent, str) and (tokenizer := nlp.make_doc if nlp else self._tokenizer):
            return tokenizer(sent)
        words = sent.split() if isinstance(sent, str) else list(filter(None, listed_words(sent)))
        vocab = getattr(nlp or self._tokenizer, "vocab", None)
        starts: list[Any] = [i == 0 for i in range(len(words))]
        return Doc(Vocab() if vocab is None else vocab, words, sent_starts=starts)

    def annotate(self, sent: Sentence, pipe: Any) -> Doc | Span:
        """Tokenise a string or a list, and run the pipes before this one. A Doc or a Span stays."""
        doc, nlp = self.tokenize(sent), self._nlp()
        pipes = [other for _, other in nlp.components] if doc is not sent and nlp else []
        for name, other in nlp.components[: pipes.index(pipe)] if pipe in pipes else ():
            changes_words = nlp.get_pipe_meta(name).retokenizes and not isinstance(sent, str)
            if name not in nlp.disabled and not changes_words:
                doc = other(doc)
        return doc
