"""The taggers that are fitted all at once: the HMM, the MEMM and the CRF."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..core.component import S
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences, concatenate
from ..io.files import read_lines
from ..io.schema import check_part
from ..io.storage import State
from ..linear.steps import is_large
from ..sequence.fitted_labeller import FittedLabeller
from ..sequence.labeller import sentence_posteriors
from ..sequence.settings import LabellerSettings
from ..sequence.user_features import feature_columns
from .baum_welch import fit_baum_welch
from .crf import CRFTaggerSettings, TaggerCRF, TaggerCRFState, fit_tagger_crf
from .dictionary import read_dictionary
from .hmm import HMM, HMMSettings, HMMState, fit_hmm
from .hmm_tables import TableHMM
from .label_scheme import COLUMNS, WRITTEN, TagScheme, gold_tagset
from .memm import MEMM, MEMMSettings, MEMMState, fit_memm
from .morphology import fit_morphology
from .tagset import Tagset
from .tuning import TagTuner

JACKKNIFE_FOLDS = 4
JACKKNIFE_WORDS = 1000  # with fewer tagged words, the tags of a fold would be noise
TEXT_LINE = 100_000  # characters of unlabelled text that are tokenised at once


class FittedTagger(FittedLabeller[S]):
    """A labeller with the scheme of tags. A subclass names its model, and fits it."""

    label_scheme: TagScheme

    def __init__(
        self,
        lang: str,
        name: str,
        settings: S,
        *,
        beam: float | None = None,
        morphology: bool = True,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """A state is dropped when it is `beam` times less likely than the best. None is exact."""
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.label_scheme = TagScheme(lang, morphology=morphology)
        if beam is not None and beam < 1:
            raise ClassicError(f"beam is {beam}, but must be at least 1, or null for exact search.")
        self.beam = np.log(beam or np.inf)

    def restore(self, state: State) -> None:
        if state:
            check_part("trained_on", state["trained_on"], int)
        super().restore(state)

    def gold(self, data: TrainingData) -> Sentences:
        """Return the gold tags, with the columns that a new model would read."""
        settings = self.settings
        if not isinstance(settings, LabellerSettings):
            return data.gold(WRITTEN)
        if circular := set(settings.columns) & set(WRITTEN):
            raise ClassicError(
                f"The templates of {self.name} read {min(circular)}, which it writes."
            )
        inputs = data.inputs(settings.columns, before=self.name)
        features = feature_columns(data.input_batches([], before=self.name), settings.features)
        return data.gold(WRITTEN).with_columns(**inputs, **features)

    def fit_tags(self, gold: Sentences, tagset: Tagset, seed: int, title: str) -> Mapping[str, Any]:
        """Return the state of a model that has learned these sentences' tags."""
        raise NotImplementedError

    def fit(self, data: TrainingData) -> State:
        gold = self.gold(data)
        return self._fit(gold, gold_tagset(gold, data), data.seed, self.name)

    def _fit(self, gold: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        return {
            **self.fit_tags(gold, tagset, seed, title),
            **self._rest_of_state(gold, seed, title),
        }

    def _rest_of_state(self, gold: Sentences, seed: int, title: str) -> State:
        morphology = fit_morphology(gold, lang=self.lang, seed=seed, title=title)
        return {"trained_on": _fingerprint(gold), "morphology": morphology}

    def tune(self, data: TrainingData, tuner: TagTuner) -> float:
        gold, strings = data.gold(WRITTEN), data.sample[0].reference.vocab.strings
        sentences = self.tuning_sentences(data, tuner.start, gold).with_columns(**gold.columns)
        return tuner.learn_tags(sentences, strings.add)

    def jackknife(self, data: TrainingData) -> dict[str, ndarray]:
        """Tag each fold of the training data with a model that learned from the others.

        Those tags are as faulty as on new text, so later components learn how far to trust them.
        Returns nothing if this tagger was not trained on this data, and can simply be run.
        """
        if self.get_model().state["trained_on"] != _fingerprint(data.gold(WRITTEN)):
            return {}
        gold, fitted = self.gold(data), self.get_model()
        strings = data.sample[0].reference.vocab.strings
        columns = self._predicted(gold, fitted, strings)
        tagged = (gold.columns["TAG"] | gold.columns["POS"]) != 0
        n_folds = 2 if is_large(gold) else JACKKNIFE_FOLDS
        for i, indices in enumerate(gold.folds(n_folds), 1):
            (rest, in_rest), (fold, in_fold) = map(gold.select, indices)
            if tagged[in_rest].sum() >= JACKKNIFE_WORDS:
                state = self._fit(rest, fitted.tagset, data.seed, f"{self.name}, fold {i}")
                model = self.model_class(state | {"settings": self.settings.to_state()})
                for name, column in self._predicted(fold, model, strings).items():
                    columns[name][in_fold] = column
        return columns

    def _predicted(self, sentences: Sentences, model: Any, strings: Any) -> dict[str, ndarray]:
        """The columns that `annotate` would write."""
        ids = np.array([[strings.add(half) for half in y] for y in model.tagset.labels], np.uint64)
        columns = dict(zip(COLUMNS, ids[model.decode(sentences, beam=self.beam)].T, strict=True))
        if not (self.label_scheme.morphology and model.morphology):
            return columns | {"MORPH": np.zeros_like(sentences.words)}
        ids = np.array(list(map(strings.add, [*model.morphology.analyses, "_"])), np.uint64)
        return columns | {"MORPH": ids[model.morphology.predict(sentences.with_columns(**columns))]}


def _load_hmm(state: Any) -> HMM | TableHMM:
    return TableHMM(state) if "emissions" in state else HMM(state)


class HMMTagger(FittedTagger[HMMSettings]):
    """The component `classic_hmm_tagger`, which tags with a hidden Markov model."""

    factory = "classic_hmm_tagger"
    model_class = staticmethod(_load_hmm)

    def fit_tags(self, gold: Sentences, tagset: Tagset, seed: int, title: str) -> HMMState:
        return fit_hmm(gold, tagset, self.lang)

    def fit(self, data: TrainingData) -> State:
        """Count the tagged words. Then, if there is text without tags, run Baum-Welch on it."""
        settings, gold = self.settings, self.gold(data)
        if not (settings.dictionary or settings.unlabelled):
            return super().fit(data)
        entries = None
        if settings.dictionary:
            entries = read_dictionary(Path(settings.dictionary), settings.encoding)
        tagset = Tagset.of(gold, entries) if entries else gold_tagset(gold, data)
        tagged = np.add.reduceat(gold.columns["TAG"] | gold.columns["POS"] != 0, gold.offsets[:-1])
        untagged, _ = gold.select(np.flatnonzero(tagged == 0))
        text = [Sentences(untagged.words, untagged.offsets, untagged.strings)]
        if settings.unlabelled:
            text += data.tokenized(
                read_lines(Path(settings.unlabelled), settings.encoding, limit=TEXT_LINE)
            )
        state = fit_hmm(gold, tagset, self.lang, entries)
        state = fit_baum_welch(state, concatenate(text), settings, self.name)
        return {**state, **self._rest_of_state(gold, data.seed, self.name)}

    def log_prob(self, sent: Sentence, *, constrained: bool = False) -> float:
        """Return log p(words), or with `constrained`, log p(words, the tags on the Doc)."""
        _, chains = self.chains(self.as_doc(sent), constrained)
        return float(sum(sentence_posteriors(c.lattice, c.emissions).log_z[0] for c in chains))


class MEMMTagger(FittedTagger[MEMMSettings]):
    """The component `classic_memm_tagger`, which tags with a maximum-entropy Markov model."""

    factory = "classic_memm_tagger"
    model_class = MEMM
    takes_silver = True
    tuner_class = TagTuner

    def fit_tags(self, gold: Sentences, tagset: Tagset, seed: int, title: str) -> MEMMState:
        return fit_memm(gold, tagset, self.settings, lang=self.lang, seed=seed, title=title)


class CRFTagger(FittedTagger[CRFTaggerSettings]):
    """The component `classic_crf_tagger`, which tags with a linear-chain CRF."""

    factory = "classic_crf_tagger"
    model_class = TaggerCRF
    takes_silver = True
    tuner_class = TagTuner

    def fit_tags(self, gold: Sentences, tagset: Tagset, seed: int, title: str) -> TaggerCRFState:
        return fit_tagger_crf(gold, tagset, self.settings, lang=self.lang, seed=seed, title=title)


def _fingerprint(gold: Sentences) -> int:
    """A checksum of the tagged words, in any order, without the silver."""
    tagged = gold.words + gold.columns["TAG"] + gold.columns["POS"]
    return crc32(np.sort(tagged[: gold.offsets[len(gold) - gold.n_silver]]).tobytes())
