"""The component that scores sentiment with a lexicon."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.training import TrainingData
from ..errors import ClassicError, plain_in_spacy_command
from ..io.storage import State
from ..lexical import BUNDLED
from .fitting import fit_lexicon
from .gold import rating, training_texts
from .lexicon import SentimentLexicon
from .lexicon_files import Source, is_path, listed, load_lexicon
from .rules import SentimentModel, SentimentSettings, SentimentState, sentiment_state
from .view import GROUP, LABELS, has_sentiment


class SentimentAnalyser(Component[SentimentSettings, SentimentModel]):
    """The pipe `classic_sentiment`, which stores the evidence behind `doc._.sentiment`."""

    factory = "classic_sentiment"
    model_class = SentimentModel

    def __init__(
        self,
        lang: str,
        name: str,
        settings: SentimentSettings,
        *,
        lexicon: Source | Sequence[Source] = BUNDLED,
        encoding: str = "utf-8",
        lemmas: bool = False,
        negators: Sequence[str] | None = None,
        intensifiers: Mapping[str, float] | None = None,
        contrasts: Sequence[str] | None = None,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """Files are read when they are first needed, which is never if a saved model is loaded."""
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        if any(not 0 < factor < 10 for factor in (intensifiers or {}).values()):
            raise ClassicError("An intensifier's factor must be above 0 and below 10.")
        self._sources = [str(Path(str(s)).absolute()) if is_path(s) else s for s in listed(lexicon)]
        self._encoding, self._columns = encoding, ["SPACY", "LEMMA"] if lemmas else ["SPACY"]
        self._lists: dict[str, Any] = {
            "negators": negators,
            "intensifiers": intensifiers,
            "contrasts": contrasts,
        }

    @property
    def lexicon(self) -> dict[str, float]:
        """A copy of the terms and their values."""
        return dict(self.get_model().lexicon.values)

    def extend(self, lexicon: Source | Sequence[Source], encoding: str = "utf-8") -> None:
        """Add entries to those in use, which they replace where the terms are the same."""
        model = self.get_model()
        entries = model.lexicon | load_lexicon(lexicon, self.lang, encoding)
        self._model = SentimentModel(model.state | {"lexicon": entries.to_state()})

    def default_model(self) -> SentimentModel | None:
        if self._sources == [BUNDLED] and self.lang != "en":
            return None
        if self._sources == [BUNDLED] and all(words is None for words in self._lists.values()):
            return _english_model(self.settings)
        return SentimentModel(self._state(self._lexicon()))

    def get_model(self) -> SentimentModel:
        if model := self.find_model():
            return model
        raise ClassicError(
            f"{self.name} has no lexicon: none is bundled for the language {self.lang!r}. Add it "
            'with config={"lexicon": ["bundled", "my_lexicon.csv"]}, or train it with `spacy '
            "train configs/sentiment.cfg`."
        )

    def has_gold(self, doc: Doc) -> bool:
        """Say whether a Doc's `cats` are a sentiment. Others are for another component."""
        with suppress(ClassicError):
            return rating(doc) is not None
        return False

    def fit(self, data: TrainingData) -> State:
        texts, start = training_texts(data, self._columns), self._lexicon()
        fitted = fit_lexicon(texts, lambda lexicon: SentimentModel(self._state(lexicon)), start)
        return dict(self._state(fitted))

    def annotate(self, docs: Sequence[Doc], model: SentimentModel) -> None:
        docs = docs if self.overwrite else [doc for doc in docs if not has_sentiment(doc)]
        if not docs:
            return
        batch = Batch(docs, [*self._columns, "IDX", "LENGTH"])
        self.require(batch, self._columns)
        terms, sizes, weights, rules, negated, _ = model.weigh(batch.texts().sentences)
        shows_emotion = model.has_emotions[terms] & ~negated
        found = np.flatnonzero((weights != 0) | shows_emotion)
        firsts, lasts = batch.words[found], batch.words[found + sizes[found] - 1]
        terms, weights, idx = terms[found], weights[found], batch.tokens["IDX"]
        starts, ends = idx[firsts], idx[lasts] + batch.tokens["LENGTH"][lasts]
        fields = (starts, ends, model.values[terms], weights.round(4), rules[found])
        rows = list(zip(*(field.tolist() for field in fields), strict=True))
        cuts = firsts.searchsorted(batch.doc_offsets)
        shifts = np.repeat(batch.doc_offsets[:-1], np.diff(cuts))
        labels = batch.string_ids(LABELS)[(weights <= 0).astype(int) + (weights == 0)]
        owners = [docs[i] for i in np.repeat(np.arange(len(docs)), np.diff(cuts)).tolist()]
        spans = list(
            map(Span, owners, *(c.tolist() for c in (firsts - shifts, lasts + 1 - shifts, labels)))
        )
        room, known = (model.settings.room, model.settings.room_per_word), model.lexicon.emotions
        emotions = [
            known[model.terms[term]] if shows else []
            for term, shows in (zip(terms, shows_emotion[found], strict=True) if known else ())
        ]
        for doc, (i, j) in zip(docs, pairwise(cuts.tolist()), strict=True):
            attrs: dict[str, Any] = {"evidence": rows[i:j], "room": room}
            if known:
                attrs["emotions"] = emotions[i:j]
            doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs, spans=spans[i:j])

    def _lexicon(self) -> SentimentLexicon:
        with plain_in_spacy_command():
            return load_lexicon(self._sources, self.lang, self._encoding)

    def _state(self, lexicon: SentimentLexicon) -> SentimentState:
        return sentiment_state(lexicon, self.settings, self.lang, **self._lists)


@cache
def _english_model(settings: SentimentSettings) -> SentimentModel:
    return SentimentModel(sentiment_state(load_lexicon(BUNDLED, "en"), settings, "en"))


def lexicon_state(
    lexicon: Source | Sequence[Source] | None,
    lang: str,
    encoding: str = "utf-8",
    negators: Sequence[str] | None = None,
) -> SentimentState:
    """Return the state of a model with the default rules, for another component to keep."""
    entries = load_lexicon(lexicon or [], lang, encoding)
    return sentiment_state(entries, SentimentSettings(), lang, negators=negators)
