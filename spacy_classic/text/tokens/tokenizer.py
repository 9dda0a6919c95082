"""`spacy_classic.Tokenizer.v1`: a tokenizer that is learned from a treebank."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.attrs import NORM, ORTH
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...core.lexemes import quicken_lexemes
from ...core.pipe import bundled_model
from ...core.scoring import score_tokens
from ...core.training import TrainingData
from ...core.words import is_word, set_multiwords
from ...errors import plain_in_spacy_command
from ...extensions import register_extensions
from ...io import storage
from ...io.display import summary
from ...io.schema import check_part
from ..punkt import count_text
from ..rules import RuleTokenizer, rule_tokenizer
from .boundaries import TokenizerSettings
from .cleaning import clean, is_clean, restore
from .gold import text_of
from .model import TokenModel, fit_tokens, shows_boundaries
from .special_cases import Case, SpecialCases
from .treebank import gold_paragraphs, is_from_treebank
from .words import Words, special_norms, with_words

KIND = "classic_tokenizer"
NO_SPACING = (
    "Warning: no two tokens of the training data touch. Does it lack `# text` and `SpaceAfter=No`? "
    "The tokenizer cannot learn where to cut, and leaves that to spaCy's rules for the language."
)


class Tokenizer:
    """Cuts a text into tokens, and its multiword tokens into words. `doc.text` is the text.

    Until it is trained, it has the bundled model in English, and elsewhere the language's rules.
    """

    def __init__(self, vocab: Vocab, defaults: Any, settings: TokenizerSettings) -> None:
        """`defaults` are the language's, as `nlp.Defaults`."""
        self.vocab, self.settings, self._defaults = vocab, settings, defaults
        self._cases = SpecialCases()
        quicken_lexemes(vocab)

    def __reduce__(self) -> tuple:
        return Tokenizer, (self.vocab, self._defaults, self.settings), self.to_bytes()

    def __repr__(self) -> str:
        lang = f"lang={self.vocab.lang!r}"
        return summary("spacy_classic.Tokenizer.v1", lang, *self.settings.changes())

    def __setstate__(self, data: bytes) -> None:
        self.from_bytes(data)

    @cached_property
    def model(self) -> TokenModel | None:
        """The model in use, if there is one."""
        return bundled_model(KIND, TokenModel, self.vocab.lang)

    @cached_property
    def _rules(self) -> RuleTokenizer:
        rules = rule_tokenizer(self.vocab, self._defaults)
        for string, case in self._cases.items():
            rules.add_special_case(string, [{ORTH: text} for text, _ in case])
        return rules

    def __call__(self, text: str) -> Doc:
        read, places = (text, None) if is_clean(text) else clean(text)
        model, cases = self.model, list(self._cases.find(read)) if self._cases else []
        if model and model.boundaries:
            tokens, spaces = model.boundaries.tokens(read, [cuts for cuts, _ in cases])
        else:
            by_rule = self._rules(read)
            tokens, spaces = [t.text for t in by_rule], [bool(t.whitespace_) for t in by_rule]
        splits = model.multiwords.splits(tokens) if model else {}
        words = Words(tokens, spaces)
        if cases or splits:
            words = with_words(
                words, splits, special_norms(words, cases) if cases else {}, self._usual_norms
            )
        if places:
            texts, spaces = restore(text, places, words.texts, words.spaces)
            changed = (i for i, word in enumerate(words.texts) if word != texts[i])
            norms = [(i, self.vocab[words.texts[i]].norm_) for i in changed]
            words = Words(texts, spaces, words.multiwords, [*norms, *words.norms])
        doc = Doc(self.vocab, words.texts, words.spaces)
        for i, norm in words.norms:
            doc[i].norm_ = norm
        return set_multiwords(doc, words.multiwords)

    def _usual_norms(self, token: str, pieces: list[str]) -> list[str]:
        """The norms that spaCy gives these pieces, such as "not" for "n't"."""
        usual = self._defaults.tokenizer_exceptions.get(token)
        return (
            [t.get(NORM, "") for t in usual] if usual and [t[ORTH] for t in usual] == pieces else []
        )

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Yield a Doc for each text."""
        return map(self, texts)

    def add_special_case(self, string: str, substrings: Sequence[Mapping[Any, str]]) -> None:
        """Always cut a string into these tokens, each of which has an ORTH and may have a NORM."""
        self._cases.add(string, substrings)
        vars(self).pop("_rules", None)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        text: str | None = None,
        pkuseg_model: Any = None,  # spaCy adds these two to every Chinese config
        pkuseg_user_dict: Any = None,
    ) -> None:
        """Learn from the gold Docs' tokens, and abbreviations also from the files at `text`.

        spaCy calls this whichever pipes are being trained. So a model that is there is replaced
        only if the Docs are a treebank's and no pipe is frozen. Nothing is learned from Docs that
        the tokenizer already cuts rightly.
        """
        if self.model and nlp and nlp.disabled:
            return
        with plain_in_spacy_command():
            data = TrainingData(get_examples, nlp, "the tokenizer")
            docs = [example.reference for example in data.examples()]
            is_treebank = any(map(is_from_treebank, docs))
            if self.model and not is_treebank:
                return
            paragraphs, config = gold_paragraphs(docs), nlp.config.interpolate() if nlp else {}
            if is_treebank and not shows_boundaries(paragraphs):
                print(NO_SPACING, file=sys.stderr)
            elif text is None and all(map(self._agrees_with, docs)):
                return
            lang, seed = self.vocab.lang, config.get("training", {}).get("seed") or 0
            exceptions = self._defaults.tokenizer_exceptions.items()
            listed = [s for s, cut in exceptions if len(cut) == 1 or s.count("'") > 1]
            counts = count_text(map(text_of, paragraphs), text, config, lang)
            abbreviations = counts.abbreviations(listed)
            state = fit_tokens(paragraphs, abbreviations, self.settings, lang=lang, seed=seed)
            self.model = TokenModel(state)

    def _agrees_with(self, gold: Doc) -> bool:
        found, wanted = ([t.text for t in doc if is_word(t)] for doc in (self(gold.text), gold))
        return found == wanted

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the precision, recall and F1 of tokens and of words, as `udeval` counts them."""
        return score_tokens(examples)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the model file, with the special cases."""
        return storage.dumps(KIND, self._saved_state())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Take back what `to_bytes` gave."""
        with storage.reading("the tokenizer"):
            return self._restore(storage.loads(KIND, data))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the model file at this path."""
        storage.save(KIND, self._saved_state(), Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Take back what `to_disk` saved."""
        with storage.reading(path):
            return self._restore(storage.load(KIND, Path(path)))

    def _saved_state(self) -> storage.State:
        return {**(self.model.state if self.model else {}), "special_cases": dict(self._cases)}

    def _restore(self, state: storage.State) -> Self:
        check_part("special_cases", cases := state.pop("special_cases"), dict[str, Case])
        self.model, self._cases = TokenModel(state) if state else None, SpecialCases(cases)  # type: ignore[arg-type]
        vars(self).pop("_rules", None)
        return self


def make_tokenizer(model: TokenizerSettings | None = None) -> Callable[[Language], Tokenizer]:
    """Return a function that makes a Tokenizer for a pipeline."""
    register_extensions()
    return lambda nlp: Tokenizer(nlp.vocab, nlp.Defaults, model or TokenizerSettings())
