"""The text classifier, which writes `doc.cats`."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from math import log
from typing import Annotated, Any

import numpy as np
from numpy import ndarray
from scipy import sparse
from spacy.scorer import Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..core.batch import Batch, batches
from ..core.component import Component
from ..core.model import Model
from ..core.pipeline import Sentence
from ..core.training import TrainingData, join_texts
from ..errors import ClassicError
from ..features.texts import Texts
from ..features.vocabulary import Vocabulary
from ..io.schema import Rule
from ..io.storage import State
from ..linear.classifiers import LinearState, fit_classifier, probabilities
from ..linear.reasons import Explanation, explain_scores
from .columns import chosen_columns, get_columns
from .features import Columns, Vectorizer, fit_vectorizer
from .markup import without_markup
from .settings import FeatureSettings, TextcatSettings

MAX_WEIGHTS = 100_000_000


def _n_features(state: "TextState") -> int:
    return len(state["features"]["names"]) + len(state["features"]["means"])


class TextState(LinearState):
    """The weights of a text classifier. `features` is a VectorizerState."""

    features: Annotated[Any, Rule(lambda state: _n_features(state) == len(state["W"]))]
    exclusive: bool


class TextModel(Model):
    """A linear classifier over the rows that its vectorizer makes of texts."""

    state: TextState

    def __init__(self, state: TextState) -> None:
        super().__init__(state)
        self.features, self.labels = Vectorizer(state["features"]), state["labels"]
        self.W, self.b = state["W"], state["b"]

    def predict(self, X: sparse.csr_array) -> ndarray:
        """Return the probability of each label for each row."""
        scores = X.astype(self.W.dtype) @ self.W  # or scipy would copy W, which may be large
        return probabilities(scores + self.b, exclusive=self.state["exclusive"])


class TextCategorizer(Component[TextcatSettings, TextModel]):
    """The pipe `classic_textcat`, which gives each Doc the probabilities of its labels."""

    factory = "classic_textcat"
    model_class = TextModel
    takes_silver = True

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that it has learned."""
        return tuple(self._model.labels) if self._model else ()

    @property
    def exclusive(self) -> bool:
        """Whether a text has just one label."""
        return self.get_model().state["exclusive"]

    def has_gold(self, doc: Doc) -> bool:
        return bool(doc.cats)

    def fit(self, data: TrainingData) -> State:
        settings, cats, parts, columns, weights = self.settings, [], [], [], []

        def inputs() -> Iterable[Doc]:
            for example, is_silver in data.marked_examples():
                if example.reference.cats:
                    cats.append(example.reference.cats)
                    weights.append(settings.silver_weight if is_silver else 1.0)
                    cells = get_columns(example.predicted) or get_columns(example.reference)
                    columns.append(chosen_columns(cells, settings.columns))
                    yield data.input_doc(example, settings.attributes)

        for docs in batches(inputs(), 1000):
            parts.append(self._texts(docs, settings))
        if not cats:
            raise data.lacks("categories")
        labels, Y, exclusive = self._targets(cats)
        texts, stop_words = join_texts(parts), data.stop_words
        features = fit_vectorizer(texts, columns, settings, self.lang, stop_words)
        X, n_counts = Vectorizer(features).transform(texts, columns), len(features["keys"])
        if X.shape[1] * len(labels) > MAX_WEIGHTS:
            raise ClassicError(
                f"Cannot train {self.name}: {X.shape[1]:,} features for each of {len(labels):,} "
                f"labels are over {MAX_WEIGHTS:,} weights. Check the labels, or lower max_features."
            )
        W, b = fit_classifier(
            X,
            Y,
            settings,
            exclusive=exclusive,
            n_counts=n_counts,
            weights=np.array(weights),
            seed=data.seed,
        )
        W = W.astype(np.float32, copy=False)
        return {"features": features, "labels": labels, "exclusive": exclusive, "W": W, "b": b}

    def annotate(self, docs: Sequence[Doc], model: TextModel) -> None:
        rows = model.predict(self._rows(docs, model)).tolist()
        for doc, cats in zip(docs, map(dict, map(zip, repeat(model.labels), rows)), strict=True):
            if not (old := doc.cats):
                doc.cats = cats
                continue
            if not self.overwrite and model.state["exclusive"]:
                left = max(0, 1 - sum(old.get(label, 0) for label in cats))
                free = sum(p for label, p in cats.items() if label not in old)
                cats = {label: p * left / (free or 1) for label, p in cats.items()}
            doc.cats = old | cats if self.overwrite else cats | old

    def marginals(self, doc: Sentence) -> dict[str, float]:
        """Return each label's probability, likeliest first, whatever `cats` the Doc has."""
        model = self.get_model()
        pairs = zip(
            model.labels,
            model.predict(self._rows([self.as_doc(doc)], model))[0].tolist(),
            strict=True,
        )
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def nbest(self, doc: Sentence, k: int) -> list[tuple[str, float]]:
        """Return the k likeliest labels, each with its log probability."""
        return [(label, log(p)) for label, p in self.marginals(doc).items() if p][: max(k, 0)]

    def log_prob(self, doc: Sentence) -> float:
        """Return the log probability of the likeliest label."""
        return self.nbest(doc, 1)[0][1]

    def explain(self, doc: Sentence, label: str | None = None) -> Explanation:
        """Return the features that speak for and against a label, by default the likeliest."""
        model = self.get_model()
        row = self._rows([self.as_doc(doc)], model)
        names = [model.features.names[i] for i in row.indices]
        scores = row.data[:, None] * model.W[row.indices]
        return explain_scores(names, scores, model.b, model.labels, label, exclusive=self.exclusive)

    def strongest_features(self, label: str, n: int = 20) -> list[tuple[str, float]]:
        """Return the n features that speak most for a label, each with its weight."""
        model = self.get_model()
        if label not in model.labels:
            raise ClassicError(f"There is no label {label!r}, only {', '.join(model.labels)}.")
        weights = model.W[:, model.labels.index(label)]
        best = np.argsort(-weights, kind="stable")[: max(n, 0)]
        return [(model.features.names[i], float(weights[i])) for i in best if weights[i] > 0]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **kwargs, exclusive=self.exclusive)

    def _texts(self, docs: Sequence[Doc], settings: FeatureSettings) -> Texts:
        batch = feature_batch(docs, settings)
        self.require(batch, settings.attributes)
        return batch.texts()

    def _rows(self, parts: Sequence[Any], model: TextModel) -> sparse.csr_array:
        settings = model.features.settings
        names, docs = settings.columns, [p.as_doc() if isinstance(p, Span) else p for p in parts]
        columns: Columns = [chosen_columns(get_columns(part.doc), names) for part in parts if names]
        return model.features.transform(self._texts(docs, settings), columns)

    def _targets(self, cats: list[dict[str, float]]) -> tuple[list[str], ndarray, bool]:
        labels = sorted({label for gold in cats for label in gold})
        if len(labels) * len(cats) > MAX_WEIGHTS or len(labels) > max(100, len(cats) // 2):
            raise ClassicError(
                f"Cannot train {self.name}: {len(cats):,} texts have {len(labels):,} different "
                "labels. Is that the right column?"
            )
        Y, columns = np.full((len(cats), len(labels)), np.nan), Vocabulary(labels)
        for row, gold in zip(Y, cats, strict=True):
            row[columns.find(gold, 0)] = list(gold.values())
        if ((Y < 0) | (Y > 1)).any():
            raise ClassicError(f"Cannot train {self.name}: a value in `cats` is not from 0 to 1.")
        has_one = len(labels) > 1 and bool(np.allclose(np.nansum(Y, axis=1), 1))
        if self.settings.exclusive and not has_one:
            raise ClassicError(
                f"Cannot train {self.name} with exclusive labels: each text needs just one, "
                "out of two or more."
            )
        Y = np.nan_to_num(Y) if has_one else Y
        if (np.nanmin(Y, axis=0) == np.nanmax(Y, axis=0)).all():
            raise ClassicError(f"Cannot train {self.name}: all the texts have the same labels.")
        return labels, Y, has_one and self.settings.exclusive is not False


def feature_batch(docs: Sequence[Doc], settings: FeatureSettings) -> Batch:
    """Return the Docs as a batch of what the features read, without any markup that they drop."""
    cleaned = list(map(without_markup, docs)) if "markup" in settings.drop else docs
    return Batch(cleaned, settings.attributes)


def score_cats(
    examples: Iterable[Example], *, labels: Sequence[str], exclusive: bool, **kwargs: Any
) -> dict[str, Any]:
    """Return spaCy's scores, and the share of texts whose labels are all right."""
    examples = [example for example in examples if example.reference.cats]

    def is_right(found: dict[str, float], gold: dict[str, float]) -> bool:
        if exclusive:
            return gold.get(max(labels, key=found.__getitem__), 0) >= max(gold.values())
        return all((found.get(label, 0) >= 0.5) == (p >= 0.5) for label, p in gold.items())

    right = [is_right(example.predicted.cats, example.reference.cats) for example in examples]
    scores = Scorer.score_cats(examples, "cats", labels=labels, multi_label=not exclusive)
    return scores | {"cats_acc": sum(right) / len(right) if right else None}


def make_textcat_scorer() -> Callable:
    """Return the scorer of `classic_textcat`."""
    return score_cats
