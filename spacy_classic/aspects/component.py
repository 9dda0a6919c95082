"""The component that writes `doc.spans["aspects"]`: label = polarity, kb_id = category."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NotRequired, TypedDict

from spacy.tokens import Doc, Span, SpanGroup

from ..core.component import Component
from ..core.model import Model, Settings
from ..core.pipe import Scorer
from ..core.span_groups import ordered_spans
from ..core.training import TrainingData
from ..errors import ClassicError
from ..io.storage import State
from ..lexical import BUNDLED, find_knowledge, restore_knowledge
from ..linear.reasons import Explanation
from ..sentiment import Evidence, get_sentiment, label_of
from ..sequence.labeller import sentence_around
from ..spans import Layer, has_layer
from . import english
from .by_rules import aspects_of, count_aspects, read_sentences
from .by_training import find_spans, fit_aspects, span_features
from .categories import Categories
from .trained import TrainedAspects

GROUP = Layer.aspects.value


@dataclass(frozen=True)
class AspectSettings(Settings):
    """How aspects are counted, and how they are learned from labelled ones.

    min_share: without labels, a frequent aspect is in this share of the sentences, and in two.
    l2, lexicon, encoding: with labels, the polarity classifier's penalty and sentiment lexicon.
    knowledge: a file from `spacy-classic words`, "bundled" for any that is bundled, or None.
    """

    min_share: float = 0.005
    l2: float = 5.0
    lexicon: Any = BUNDLED
    encoding: str = "utf-8"
    knowledge: str | None = BUNDLED

    def check(self) -> None:
        if not (0 <= self.min_share <= 1 and self.l2 > 0):
            raise ClassicError("min_share must be from 0 to 1, and l2 above 0.")


class AspectState(TypedDict):
    """`vague` has the nouns that name no aspect, and `trained` is a TrainedState."""

    lang: str
    vague: NotRequired[list[str]]
    categories: list[tuple[str, list[str]]]
    knowledge: Any
    frequent: NotRequired[list[str]]
    trained: NotRequired[Any]


class AspectModel(Model):
    """What is known of aspects: trained models, or the frequent aspects, or just the rules."""

    state: AspectState

    def __init__(self, state: AspectState) -> None:
        super().__init__(state)
        self.trained = TrainedAspects(state["trained"]) if "trained" in state else None
        self.frequent = frozenset(state.get("frequent", ()))
        self.vague = frozenset(state.get("vague", ()))
        knowledge = restore_knowledge(state["knowledge"], state["lang"])
        self.categories = Categories(dict(state["categories"]), state["lang"], knowledge)


class AspectFinder(Component[AspectSettings, AspectModel]):
    """The pipe `classic_aspects`, which finds the things that a review judges, and how."""

    factory = "classic_aspects"
    model_class = AspectModel
    learns_from = (GROUP,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: AspectSettings,
        *,
        categories: Mapping[str, Sequence[str]] | None = None,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self._categories = [(label, list(terms)) for label, terms in (categories or {}).items()]

    @property
    def frequent(self) -> list[str]:
        """The aspects that were counted, commonest first."""
        return list(self.get_model().state.get("frequent", ()))

    def set_categories(self, categories: Mapping[str, Sequence[str]]) -> None:
        """Use these lists of terms as the categories, with whatever has been learned."""
        self._categories = [(label, list(terms)) for label, terms in categories.items()]
        self._model = AspectModel(self.get_model().state | self._state())

    def default_model(self) -> AspectModel:
        return AspectModel(self._state())

    def fit(self, data: TrainingData) -> State:
        if not any(has_layer(example.reference, Layer.aspects) for example in data.examples()):
            inputs = (
                data.run_pipes(eg.predicted.copy(), before=self.name) for eg in data.examples()
            )
            return dict(self._counted(inputs))
        return {**self._state(), "trained": fit_aspects(data, self.settings, self.lang)}

    def count(self, docs: Iterable[Doc]) -> None:
        """Find the frequent aspects of some reviews that have their tags and their sentiment."""
        self._model = AspectModel(self._counted(docs))

    def annotate(self, docs: Sequence[Doc], model: AspectModel) -> None:
        """A Doc that has its aspects keeps just those, and the ones without a label get one."""
        kept = [GROUP in doc.spans and not self.overwrite for doc in docs]
        fresh = [doc for doc, keeps in zip(docs, kept, strict=True) if not keeps]
        found = iter(self._find(fresh, model) if fresh else ())
        groups = [
            ordered_spans(doc, GROUP) if keeps else next(found)
            for doc, keeps in zip(docs, kept, strict=True)
        ]
        if any(unlabelled := [[span for span in spans if not span.label] for spans in groups]):
            self._label(docs, unlabelled, model)
        for doc, spans, keeps in zip(docs, groups, kept, strict=True):
            for span in spans if model.state["categories"] else ():
                span.kb_id_ = span.kb_id_ or model.categories.find(
                    span.lemma_ or span.text, span.text
                )
            attrs = doc.spans[GROUP].attrs if keeps else {}
            doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs, spans=spans)

    def opinions(self, aspect: Span) -> list[Evidence]:
        """Return the evidence that the rules attach to a span, mostly `classic_sentiment`'s."""
        sent, found = sentence_around(aspect), []
        for sentence in read_sentences([sent], self.name):
            (mention,) = sentence.with_given([aspect], self.get_model().vague)
            terms = {evidence.span.start: evidence for evidence in get_sentiment(sent).evidence}
            for start, end, value, weight, rule in sorted(mention.opinions):
                span = sentence.span(start, end)
                if rule:
                    found.append(Evidence(span, value, (rule,), weight, 0.0, ()))
                elif span.start in terms:
                    found.append(terms[span.start])
        return found

    def explain(self, aspect: Span) -> Explanation:
        """Return the reasons for which the trained classifier gives a span its polarity."""
        if not (trained := self.get_model().trained):
            raise ClassicError(f"{self.name} is not trained on labelled aspects. Call `opinions`.")
        (row,) = span_features([sentence_around(aspect)], [[aspect]], trained)
        return trained.polarity.explain(row)

    def _find(self, docs: Sequence[Doc], model: AspectModel) -> list[list[Span]]:
        if model.trained:
            return find_spans(docs, model.trained)
        spans = defaultdict(list)
        for sentence in read_sentences(docs, self.name, opinionated=not model.frequent):
            for mention in aspects_of(sentence, model.frequent, model.vague):
                label = label_of(mention.weight)
                spans[id(sentence.doc)].append(sentence.span(mention.start, mention.end, label))
        return [spans[id(doc)] for doc in docs]

    def _label(self, docs: Sequence[Doc], spans: list[list[Span]], model: AspectModel) -> None:
        if model.trained:
            polarity = model.trained.polarity
            best = polarity.predict(span_features(docs, spans, model.trained)).argmax(axis=1)
            for span, y in zip(chain(*spans), best.tolist(), strict=True):
                span.label_ = polarity.labels[y]
            return
        for doc, group in zip(docs, spans, strict=True):
            starts = [span.start for span in group]
            for sentence in read_sentences([doc], self.name) if group else ():
                edges = (sentence.places[0], sentence.places[-1] + 1)
                inside = group[slice(*(bisect_left(starts, i) for i in edges))]
                mentions = sentence.with_given(inside, model.vague)
                for span, mention in zip(inside, mentions, strict=True):
                    span.label_ = label_of(mention.weight)

    def _counted(self, docs: Iterable[Doc]) -> AspectState:
        state = self._state()
        vague, share = frozenset(state["vague"]), self.settings.min_share
        return state | {"frequent": count_aspects(docs, vague, share, self.name)}

    def _state(self) -> AspectState:
        knowledge = find_knowledge(self.settings.knowledge, self.lang) if self._categories else None
        return {
            "lang": self.lang,
            "vague": sorted(english.VAGUE) if self.lang == "en" else [],
            "categories": self._categories,
            "knowledge": knowledge and knowledge.state,
        }
