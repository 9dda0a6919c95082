"""The tagger components, which write `token.tag_` and `token.pos_`."""

from collections.abc import Sequence
from typing import Any, Literal, TypeVar
from zlib import crc32

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..core.component import Component, S
from ..core.lattice import Posteriors
from ..core.sentences import Sentences
from ..core.storage import State
from ..core.training import TrainingData
from ..errors import ClassicError
from .crf import CRFTaggerSettings, TaggerCRF, fit_tagger_crf
from .hmm import HMM, HMMSettings, fit_hmm
from .tagset import Tag, Tagset

COLUMNS = ("TAG", "POS")
WHITESPACE = Tag("_SP", "SPACE")
JACKKNIFE_FOLDS = 4
JACKKNIFE_WORDS = 1000  # with fewer tagged words, the tags of a fold would be noise

M = TypeVar("M", bound=HMM | TaggerCRF)


class Tagger(Component[S, M]):
    beam: float = np.inf  # in log space

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        return tuple(sorted({y.tag or y.pos for y in model.tagset.labels})) if model else ()

    @property
    def inputs(self) -> Sequence[str]:
        """The token attributes that a new model would read."""
        return ()

    def fit_tags(self, sentences: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        raise NotImplementedError

    def fit(self, data: TrainingData) -> State:
        gold = self._gold(data)
        state = self.fit_tags(gold, Tagset.of(gold), data.seed, self.name)
        return state | {"trained_on": _fingerprint(gold)}

    def jackknife(self, data: TrainingData) -> dict[str, ndarray]:
        """Tag each fold of the training data with a model that learned from the others.

        Those tags are as faulty as on new text, so later components learn how far to trust them.
        Returns nothing if this tagger was not trained on this data, and can simply be run.
        """
        if self.get_model().state["trained_on"] != _fingerprint(data.gold(COLUMNS)):
            return {}
        gold = self._gold(data)
        tagset, labels = Tagset.of(gold), self.get_model().decode(gold, beam=self.beam)
        tagged = (gold.columns["TAG"] | gold.columns["POS"]) != 0
        for i, indices in enumerate(gold.folds(JACKKNIFE_FOLDS), 1):
            (rest, in_rest), (fold, in_fold) = map(gold.select, indices)
            if tagged[in_rest].sum() >= JACKKNIFE_WORDS:
                state = self.fit_tags(rest, tagset, data.seed, f"{self.name}, fold {i}")
                model = self.model_class(state | {"settings": self.settings.to_state()})
                labels[in_fold] = model.decode(fold, beam=self.beam)
        strings = data.sample[0].reference.vocab.strings
        ids = np.array([[strings.add(half) for half in y] for y in tagset.labels], np.uint64)
        return dict(zip(COLUMNS, ids[labels].T, strict=True))

    def annotate(self, docs: Sequence[Doc], model: M) -> None:
        batch = Batch(docs, [*COLUMNS, *model.columns])
        self.require(batch, model.columns)
        sentences = batch.sentences()
        preset = not self.overwrite and any(batch.tokens[name].any() for name in COLUMNS)
        labels = np.full(len(batch.is_space), -1)
        constraints = model.tagset.constraints(sentences) if preset else None
        labels[batch.words] = model.decode(sentences, constraints, self.beam)
        columns = {}
        for name, values in zip(
            COLUMNS, zip(*_with_whitespace(model.tagset), strict=True), strict=True
        ):
            new, old = batch.string_ids(values)[labels], batch.tokens[name]
            columns[name] = np.where((old == 0) | (self.overwrite & (new != 0)), new, old)
        batch.write(**columns)

    def nbest(
        self, sent: Doc | Span, k: int, *, constrained: bool = False
    ) -> list[tuple[list[Tag], float]]:
        """The k likeliest taggings, best first, each with its log p(tags | words).

        With `constrained`, only those that agree with the tags on the Doc.
        """
        model = self.get_model()
        labels = _with_whitespace(model.tagset)
        log_z = self._posteriors(sent, constrained=False).log_z[0]
        results = []
        for path, score in model.lattice.nbest(self._emissions(sent, constrained), k):
            words = iter(path)
            tags = [labels[-1 if token.text.isspace() else next(words)] for token in sent]
            results.append((tags, min(0.0, float(score - log_z))))
        return results

    def marginals(
        self,
        sent: Doc | Span,
        *,
        attribute: Literal["tag", "pos"] | None = None,
        constrained: bool = False,
    ) -> list[dict[str, float]]:
        """For each token, the probability of each tag, likeliest first.

        These are the fine tags if the model has them, unless `attribute` is "pos".
        """
        labels = _with_whitespace(self.get_model().tagset)
        names = [getattr(y, attribute) if attribute else y.tag or y.pos for y in labels]
        distinct, groups = np.unique(names[:-1], return_inverse=True)
        rows = iter(self._posteriors(sent, constrained).marginals)

        def distribution(row: ndarray) -> dict[str, float]:
            p = np.bincount(groups, row)
            return {str(distinct[i]): min(1.0, float(p[i])) for i in np.argsort(-p) if p[i] > 0}

        return [{names[-1]: 1.0} if t.text.isspace() else distribution(next(rows)) for t in sent]

    def _posteriors(self, sent: Doc | Span, constrained: bool) -> Posteriors:
        emissions = self._emissions(sent, constrained)
        return self.get_model().lattice.posteriors(emissions, np.array([0, len(emissions)]))

    def _emissions(self, sent: Doc | Span, constrained: bool) -> ndarray:
        model = self.get_model()
        batch = Batch([sent], [*COLUMNS, *model.columns])
        self.require(batch, model.columns)
        sentence = batch.sentences(np.arange(len(batch.words)) == 0)
        emissions = model.emissions(sentence)
        return model.tagset.constraints(sentence).apply(emissions) if constrained else emissions

    def _gold(self, data: TrainingData) -> Sentences:
        gold = data.gold(COLUMNS)
        if not any(column.any() for column in gold.columns.values()):
            raise data.lacks("tags (TAG or POS; XPOS or UPOS in CoNLL-U)")
        return gold.with_columns(**data.inputs(self.inputs, before=self.name))


class HMMTagger(Tagger[HMMSettings, HMM]):
    factory = "classic_hmm_tagger"
    model_class = HMM

    def __init__(self, *args: Any, beam: float | None = None, **kwargs: Any) -> None:
        """A state is dropped when it is `beam` times less likely than the best. None is exact."""
        super().__init__(*args, **kwargs)
        if beam is not None and beam < 1:
            raise ClassicError(f"beam is {beam}, but must be at least 1, or null for exact search.")
        self.beam = np.log(beam or np.inf)

    def fit_tags(self, sentences: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        return fit_hmm(sentences, tagset, self.lang)

    def log_prob(self, sent: Doc | Span, *, constrained: bool = False) -> float:
        """log p(words), or with `constrained`, log p(words, the tags on the Doc)."""
        return float(self._posteriors(sent, constrained).log_z[0])


class CRFTagger(Tagger[CRFTaggerSettings, TaggerCRF]):
    factory = "classic_crf_tagger"
    model_class = TaggerCRF

    @property
    def inputs(self) -> Sequence[str]:
        return self.settings.columns

    def fit_tags(self, sentences: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        return fit_tagger_crf(
            sentences, tagset, self.settings, lang=self.lang, seed=seed, title=title
        )

    def log_prob(self, sent: Doc | Span, *, constrained: bool = False) -> float:
        """log p(tags | words) of the best tagging, or of the best that agrees with the Doc."""
        return self.nbest(sent, 1, constrained=constrained)[0][1]


def _fingerprint(gold: Sentences) -> int:
    """A checksum of the tagged words, in any order."""
    return crc32(np.sort(gold.words + gold.columns["TAG"] + gold.columns["POS"]).tobytes())


def _with_whitespace(tagset: Tagset) -> list[Tag]:
    """The labels, and last the one for whitespace, with the halves that the others have."""
    has_tag, has_pos = map(any, zip(*tagset.labels, strict=True))
    return [*tagset.labels, Tag(WHITESPACE.tag * has_tag, WHITESPACE.pos * has_pos)]
