"""The component that scores sentiment with a lexicon."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..core.batch import Batch, batches
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.training import TrainingData, join_texts
from ..errors import ClassicError, plain_in_spacy_command
from ..io.storage import State
from ..lexical import BUNDLED
from .fitting import fit_lexicon
from .gold import rated_texts, rating, training_texts
from .lexicon import SentimentLexicon
from .lexicon_files import Source, is_path, listed, load_lexicon
from .rules import SentimentModel, SentimentSettings, SentimentState, sentiment_state
from .view import GROUP, LABELS, has_sentiment

JUDGING = ("ADJ", "ADV", "VERB", "INTJ", "")  # the parts of speech whose values are adapted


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

    def adapt(self, docs: Iterable[Doc], ratings: Sequence[float]) -> None:
        """Fit the lexicon in use to some Docs, each with a rating such as its stars.

        Stop words stay as they are. So do the names of things, if the Docs are tagged.
        """
        model, parts, votes = self.get_model(), [], Counter[str]()
        for group in batches(docs, 1000):
            parts.append(Batch(group, self._columns).texts())
            for token in (token for doc in group for token in doc if not token.is_stop):
                votes[token.lower_] += 1 if token.pos_ in JUDGING else -1

        def with_lexicon(lexicon: SentimentLexicon) -> SentimentModel:
            return SentimentModel(model.state | {"lexicon": lexicon.to_state()})

        data = rated_texts(join_texts(parts), ratings)
        self._model = with_lexicon(fit_lexicon(data, with_lexicon, model.lexicon, +votes))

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
        found = ((weights != 0) | shows_emotion).nonzero()[0]
        firsts, ends = batch.words[found], batch.words[found + sizes[found] - 1] + 1
        terms, weights = terms[found], weights[found]
        fields = (
            *batch.characters(firsts, ends),
            model.values[terms],
            weights.round(4),
            rules[found],
        )
        rows = zip(*(field.tolist() for field in fields), strict=True)
        labels = batch.chosen_ids(LABELS, (weights <= 0).astype(int) + (weights == 0))
        room, known = (model.settings.room, model.settings.room_per_word), model.lexicon.emotions
        emotions = (
            known[model.terms[term]] if shows else []
            for term, shows in (zip(terms, shows_emotion[found], strict=True) if known else ())
        )
        for doc, group in zip(docs, batch.groups(GROUP, firsts, ends, labels), strict=True):
            group.attrs.update(evidence=list(islice(rows, len(group))), room=room)
            if known:
                group.attrs["emotions"] = list(islice(emotions, len(group)))
            doc.spans[GROUP] = group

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
