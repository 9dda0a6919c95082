"""The translator component: `doc._.translation`, and the phrases that made it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from ..alignment import Pair
from ..alignment.view import GROUP as TARGET
from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.training import TrainingData
from ..core.words import form, is_word
from ..errors import ClassicError, plain_in_spacy_command
from ..io.storage import State
from ..lm import read_sentences
from .decoder import MAX_LENGTH, Translation
from .examples import sentence_pairs
from .glossary import Glossary, read_glossary
from .model import TranslationModel
from .phrases import WEIGHTS
from .settings import SearchSettings, TranslatorSettings
from .training import fit_translator
from .tuning import tune
from .view import get_translation, set_translation

MAX_WORDS = 10_000_000  # on the source side of the training text


class Translator(Component[TranslatorSettings, TranslationModel]):
    """The `classic_translator` pipe, which translates each sentence of a Doc phrase by phrase."""

    factory = "classic_translator"
    model_class = TranslationModel
    learns_from = (TARGET,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: TranslatorSettings,
        *,
        beam: int,
        distortion: int,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.search, self._glossary = SearchSettings(beam, distortion), Glossary({})

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each of the model's features."""
        return dict(zip(WEIGHTS, self.get_model().weights.tolist(), strict=True))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        dev: Callable[..., Iterable[Example]] | None = None,
        text: str | None = None,
    ) -> None:
        """Train, and tune on the pairs of `dev`. `text` is a file of more target sentences."""
        with plain_in_spacy_command():
            if (data := TrainingData(get_examples, nlp, self.name)).is_empty:
                return
            data.check_tokenizer()
            if not (pairs := _pairs(data.examples())):
                raise data.lacks("translations (doc._.target, or `source ||| target` lines)")
            held_out = _pairs(dev(nlp)) if dev else []
            more = read_sentences(Path(text), "utf-8") if text else ()
            self._model = TranslationModel(fit_translator(pairs, self.settings, more))
            if held_out and self.settings.tuning_rounds:
                tune(self._model, held_out, self.search, self.settings.tuning_rounds, data.seed)
            self.note_fitted(data)

    def add_glossary(
        self, entries: Mapping[str, str] | str | Path, encoding: str = "utf-8"
    ) -> None:
        """Force these translations. A file is a table with the columns source and target."""
        if not isinstance(entries, Mapping):
            entries = read_glossary(Path(entries), encoding)
        self._glossary = self._glossary.updated(entries)

    def annotate(self, docs: Sequence[Doc], model: TranslationModel) -> None:
        for doc in docs:
            if get_translation(doc) is not None and not self.overwrite:
                continue
            batch = Batch([doc])
            spans, words, score = [], [], 0.0
            cuts = batch.sentences().offsets.tolist()
            for start, end in pairwise(cuts):
                (best,) = self._translate(doc, batch.words[start:end].tolist(), 1)
                spans += [Span(doc, a, b, " ".join(to)) for a, b, to in best.phrases]
                words += best.words
                score += best.score
            in_pieces = any(end - start > MAX_LENGTH for start, end in pairwise(cuts))
            set_translation(doc, " ".join(words), score, in_pieces=in_pieces, spans=spans)

    def nbest(self, sent: Doc | Span, k: int) -> list[tuple[Translation, float]]:
        """Return the k best translations with their scores. Phrases count the Doc's tokens."""
        if k < 1:
            raise ClassicError(f"k is {k}, but must be at least 1.")
        found = self._translate(places=[token.i for token in _words(sent)], doc=sent.doc, k=k)
        return [(translation, translation.score) for translation in found]

    def word_by_word(self, sent: Doc | Span) -> str:
        """Return the baseline: each word's likeliest translation in the aligner's dictionary."""
        return " ".join(self.get_model().word_by_word(list(map(form, _words(sent)))))

    def saved_state(self) -> State:
        """The glossary is saved even before there is a model."""
        return super().saved_state() | {"glossary": [*self._glossary.entries.items()]}

    def restore(self, state: State) -> None:
        self._glossary = Glossary(dict(state.pop("glossary")))
        super().restore(state)

    def _translate(self, doc: Doc, places: list[int], k: int) -> list[Translation]:
        words = [doc[i].text for i in places]
        found = self.get_model().translate(words, self.search, k, [*self._glossary.find(words)])
        return [
            one._replace(phrases=[(places[a], places[b - 1] + 1, to) for a, b, to in one.phrases])
            for one in found
        ]


def _words(sent: Doc | Span) -> list[Token]:
    if not isinstance(sent, Doc | Span):
        raise ClassicError("The translator takes a Doc or a Span. Make one with nlp.make_doc.")
    return list(filter(is_word, sent))


def _pairs(examples: Iterable[Example]) -> list[Pair]:
    """Those with words on both sides."""
    pairs: list[Pair] = []
    size = 0
    for pair in sentence_pairs(examples):
        pairs.append(pair)
        if (size := size + len(pair[0])) > MAX_WORDS:
            raise ClassicError(f"A translator learns from up to {MAX_WORDS:,} source words.")
    return pairs
