"""The component that parses with a grammar that someone wrote."""

import random
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Token

from ..core.model import Settings
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..core.words import form
from ..errors import ClassicError, plain_in_spacy_command
from ..io.files import read_lines
from . import store
from .analysis import including
from .chart_view import CKYChart
from .component import ConstituencyParser, on_tokens
from .steps import to_analysis
from .store import StoredTree
from .tree import Tree
from .written import WrittenGrammar

MAX_CHARACTERS = 100_000_000  # in a grammar
MAX_TRIED = 1000  # trees, in search of one with the required labels
MAX_NAMED = 10


class CFGParser(ConstituencyParser[Settings, WrittenGrammar]):
    """A chart parser for a context-free grammar in NLTK's text format, probabilistic or not."""

    factory = "classic_cfg_parser"
    model_class = WrittenGrammar

    def __init__(
        self,
        lang: str,
        name: str,
        *,
        grammar: str | None,
        encoding: str,
        max_length: int,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """The file is read when it is first needed, which is never if a saved grammar is loaded."""
        super().__init__(lang, name, Settings(), max_length, overwrite=overwrite, scorer=scorer)
        self._path = None if grammar is None else Path(grammar).absolute()
        self._encoding = encoding

    @property
    def labels(self) -> tuple[str, ...]:
        # spaCy asks for these while it builds a saved pipeline, so the file is not read for them.
        return tuple(sorted(self._model.labels.values())) if self._model else ()

    def set_grammar(self, text: str) -> None:
        """Use the grammar in this string."""
        self._model = WrittenGrammar({"text": text})

    def default_model(self) -> WrittenGrammar | None:
        if not self._path:
            return None
        lines, size = [], 0
        with plain_in_spacy_command():
            for line in read_lines(self._path, self._encoding, limit=MAX_CHARACTERS):
                lines.append(line)
                if (size := size + len(line)) > MAX_CHARACTERS:
                    raise ClassicError(f"{self._path} has over {MAX_CHARACTERS:,} characters.")
            return WrittenGrammar({"text": "".join(lines)}, str(self._path))

    def get_model(self) -> WrittenGrammar:
        if model := self.find_model():
            return model
        raise ClassicError(
            f'{self.name} has no grammar. Add it with config={{"grammar": "grammar.cfg"}}, or call '
            "its set_grammar(text)."
        )

    def initialize(self, get_examples: Any = None, *, nlp: Any = None) -> None:
        """There is nothing to learn."""
        self.find_model()
        self.note_fitted(TrainingData(get_examples or list, nlp, self.name))

    def annotate(self, docs: Sequence[Doc], model: WrittenGrammar) -> None:
        for doc in docs:
            parsed = [self._parse(sentence, model) for sentence in self.sentences(doc)]
            store.write(doc, parsed, keep=not self.overwrite)

    def parses(self, sent: Sentence) -> Iterator[Tree]:
        """Yield every tree, lazily: the likeliest first, or without probabilities the smallest."""
        words = self.words_within_limit(sent)
        return (Tree.from_steps(steps) for steps, _ in self.get_model().parses(words))

    def count_parses(self, sent: Sentence) -> int | float:
        """Return the number of trees, or math.inf if a cycle of rules makes them endless."""
        if self.unknown_words(sent := self.upstream.tokenize(sent)):
            return 0
        return self.get_model().count(_texts(self.words_within_limit(sent)))

    def chart(self, sent: Sentence, *, inside: bool = False) -> CKYChart:
        """Return the CKY chart, with each symbol's best probability, or with `inside` its sum."""
        model = self._probabilistic() if inside else self.get_model()
        return model.chart(_texts(self.words_within_limit(sent)), inside=inside)

    def unknown_words(self, sent: Sentence) -> list[str]:
        """Return the words of a sentence that the grammar lacks."""
        return self.get_model().unknown(_texts(self.words(sent)))

    def why_not(self, sent: Sentence) -> str | None:
        """Say why a sentence has no tree. None if it has one."""
        model, tokens = self.get_model(), self.words(sent)
        words = _texts(tokens)
        if unknown := model.unknown(words):
            hinted = (_with_hint(word, words, model) for word in unknown)
            return f"The grammar lacks {', '.join(hinted)}."
        if len(words) > self.max_length:
            return f"The sentence has {len(words):,} words, and max_length is {self.max_length}."
        if next(model.parses(words), None):
            return None
        reason = _reason(model.covering_symbols(words), model.start)
        if any(token.is_sent_start for token in tokens[1:]):
            reason += " They are more than one sentence."
        if 0 < len(model.undefined) <= MAX_NAMED:
            reason += f" These symbols have no rules: {', '.join(sorted(model.undefined))}."
        return reason

    def nbest(self, sent: Sentence, k: int) -> list[tuple[Tree, float]]:
        """Return the k likeliest trees, best first, each with the log of its rules' product."""
        ranked = self._probabilistic().parses(self.words_within_limit(sent))
        return [(Tree.from_steps(steps), score) for steps, score in islice(ranked, max(k, 0))]

    def marginals(self, sent: Sentence) -> dict[tuple[int, int, str], float]:
        """Return the probability of each label over doc[start:end], likeliest first."""
        words = self.words_within_limit(sent)
        return on_tokens(self._probabilistic().marginals(_texts(words)), words)

    def log_prob(self, sent: Sentence) -> float:
        """Return the log of the sum of the probabilities of all the sentence's trees."""
        return self._probabilistic().log_prob(_texts(self.words_within_limit(sent)))

    @property
    def leak(self) -> float:
        """The probability that the grammar gives to trees that never end."""
        return self._probabilistic().sampler.leak

    def generate(self, n: int, *, seed: int | None = None, max_length: int = 50) -> list[list[str]]:
        """Sample the words of n sentences, among those of up to max_length words.

        Without probabilities, a symbol's rules are equally likely.
        """
        model, rng = self.get_model(), random.Random(seed)
        if model.has_probabilities and self.leak:
            warnings.warn(
                f"The grammar leaks {self.leak:.2%} of its probability to infinite trees. The "
                "samples are from the rest.",
                stacklevel=2,
            )
        return [model.sampler.sample(rng, max_length) for _ in range(n)]

    def _probabilistic(self) -> WrittenGrammar:
        if not (model := self.get_model()).has_probabilities:
            raise ClassicError(
                f"The grammar of {self.name} has no probabilities. Use parses or count_parses, or "
                "give each rule one: NP -> Det N [0.7]"
            )
        return model

    def _parse(self, sentence: StoredTree, model: WrittenGrammar) -> StoredTree:
        words, required, record = sentence
        if record is None and len(words) <= self.max_length:
            for steps, _ in islice(model.parses(words, required), MAX_TRIED):
                phrases = to_analysis(steps).phrases
                if len(including(phrases, required, "")) == len(phrases):
                    return StoredTree(words, phrases, {"shape": store.shape(steps)})
        return sentence


def _texts(words: Sequence[Token]) -> list[str]:
    return list(map(form, words))


def _reason(covering: list[str], start: str) -> str:
    """Say why known words have no tree, given the symbols that derive them."""
    if not covering:
        return "The grammar has every word, but no rules that join them in this order."
    if start in covering:
        return "Every tree of these words needs a rule whose probability is 0."
    return (
        f"The words make {' or '.join(covering[:MAX_NAMED])}, but the start symbol is {start}. "
        f"To start from {covering[0]}, give the grammar the line `%start {covering[0]}`. Without "
        "a %start line, the symbol of the first rule starts."
    )


def _with_hint(word: str, words: list[str], model: WrittenGrammar) -> str:
    if word in model.undefined:
        return f"{word!r} (it has {word} without quotes, as a symbol with no rules)"
    i = words.index(word)
    joined = ("".join(words[start:end]) for start, end in ((i, i + 2), (max(i - 1, 0), i + 1)))
    others = [w for w in (word.lower(), word.capitalize(), *joined) if not model.unknown([w])]
    return f"{word!r} (it has {others[0]!r})" if others else repr(word)
