"""The taggers that are fitted all at once: the HMM, the MEMM and the CRF."""

from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..core.component import S
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences, concatenate
from ..io import checks
from ..io.files import read_lines
from ..io.storage import State
from ..sequence.labeller import Explainable, Part, whole
from .baum_welch import reestimate
from .component import COLUMNS, WRITTEN, Tagger
from .crf import CRFTaggerSettings, TaggerCRF, fit_tagger_crf
from .dictionary import read_dictionary
from .hmm import HMM, HMMSettings, fit_hmm
from .linear import LinearLabeller
from .memm import MEMM, MEMMSettings, fit_memm
from .tagset import Tagset
from .tuning import TagTuner

JACKKNIFE_FOLDS = 4
JACKKNIFE_WORDS = 1000  # with fewer tagged words, the tags of a fold would be noise
TEXT_LINE = 100_000  # characters of unlabelled text that are tokenised at once


class FittedTagger(Tagger, Explainable[S]):
    def __init__(self, *args: Any, beam: float | None = None, **kwargs: Any) -> None:
        """A state is dropped when it is `beam` times less likely than the best. None is exact."""
        super().__init__(*args, **kwargs)
        if beam is not None and beam < 1:
            raise ClassicError(f"beam is {beam}, but must be at least 1, or null for exact search.")
        self.beam = np.log(beam or np.inf)

    def restore(self, state: State) -> None:
        if state:
            checks.types(state, trained_on=int)
        super().restore(state)

    def gold(self, data: TrainingData) -> Sentences:
        """The gold tags, with the columns that a new model would read."""
        return data.gold(WRITTEN)

    def fit_tags(self, sentences: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        raise NotImplementedError

    def fit(self, data: TrainingData) -> State:
        gold = self.gold(data)
        state = self.fit_tags(gold, self.tagset_of(gold, data), data.seed, self.name)
        return state | self._rest_of_state(gold, data)

    def _rest_of_state(self, gold: Sentences, data: TrainingData) -> State:
        return {"trained_on": _fingerprint(gold)} | self.morphology_state(
            gold, data.seed, self.name
        )

    def jackknife(self, data: TrainingData) -> dict[str, ndarray]:
        """Tag each fold of the training data with a model that learned from the others.

        Those tags are as faulty as on new text, so later components learn how far to trust them.
        Returns nothing if this tagger was not trained on this data, and can simply be run.
        """
        if self.get_model().state["trained_on"] != _fingerprint(data.gold(COLUMNS)):
            return {}
        gold, whole = self.gold(data), self.get_model()
        strings = data.sample[0].reference.vocab.strings
        columns = self._predicted(gold, whole, strings)
        tagged = (gold.columns["TAG"] | gold.columns["POS"]) != 0
        for i, indices in enumerate(gold.folds(JACKKNIFE_FOLDS), 1):
            (rest, in_rest), (fold, in_fold) = map(gold.select, indices)
            if tagged[in_rest].sum() >= JACKKNIFE_WORDS:
                title = f"{self.name}, fold {i}"
                state = self.fit_tags(rest, whole.tagset, data.seed, title)
                state |= self.morphology_state(rest, data.seed, title)
                model = self.model_class(state | {"settings": self.settings.to_state()})
                for name, column in self._predicted(fold, model, strings).items():
                    columns[name][in_fold] = column
        return columns

    def _predicted(self, sentences: Sentences, model: Any, strings: Any) -> dict[str, ndarray]:
        """The columns that `annotate` would write."""
        ids = np.array([[strings.add(half) for half in y] for y in model.tagset.labels], np.uint64)
        columns = dict(zip(COLUMNS, ids[model.decode(sentences, beam=self.beam)].T, strict=True))
        if not (self.morphology and model.morphology):
            return columns | {"MORPH": np.zeros_like(sentences.words)}
        ids = np.array(list(map(strings.add, [*model.morphology.analyses, "_"])), np.uint64)
        return columns | {"MORPH": ids[model.morphology.predict(sentences.with_columns(**columns))]}


class HMMTagger(FittedTagger[HMMSettings]):
    factory = "classic_hmm_tagger"
    model_class = HMM

    def fit(self, data: TrainingData) -> State:
        """Count the tagged words. Then, if there is text without tags, run Baum-Welch on it."""
        settings, gold = self.settings, self.gold(data)
        if not (settings.dictionary or settings.unlabelled):
            return super().fit(data)
        entries = None
        if settings.dictionary:
            entries = read_dictionary(Path(settings.dictionary), settings.encoding)
        tagset = Tagset.of(gold, entries) if entries else self.tagset_of(gold, data)
        tagged = np.add.reduceat(gold.columns["TAG"] | gold.columns["POS"] != 0, gold.offsets[:-1])
        untagged, _ = gold.select(np.flatnonzero(tagged == 0))
        text = [Sentences(untagged.words, untagged.offsets, untagged.strings)]
        if settings.unlabelled:
            text += data.tokenized(
                read_lines(Path(settings.unlabelled), settings.encoding, limit=TEXT_LINE)
            )
        state = fit_hmm(gold, tagset, self.lang, entries)
        state = reestimate(state, concatenate(text), settings, self.name)
        return state | self._rest_of_state(gold, data)

    def fit_tags(self, sentences: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        return fit_hmm(sentences, tagset, self.lang)

    def log_prob(self, sent: Part, *, constrained: bool = False) -> float:
        """log p(words), or with `constrained`, log p(words, the tags on the Doc)."""
        _, chains = self.chains(sent, constrained)
        return float(sum(whole(lattice, own).log_z[0] for lattice, _, own in chains))


class LinearTagger(LinearLabeller[Any], FittedTagger[Any]):
    tuner_class = TagTuner

    def tune(self, data: TrainingData, tuner: TagTuner) -> float:
        gold, strings = data.gold(WRITTEN), data.sample[0].reference.vocab.strings
        sentences = self.tuning_sentences(data, tuner.start, gold).with_columns(**gold.columns)
        return tuner.learn_tags(sentences, strings.add)

    def gold(self, data: TrainingData) -> Sentences:
        if own := set(self.settings.columns) & set(WRITTEN):
            raise ClassicError(f"The templates of {self.name} read {min(own)}, which it writes.")
        inputs = data.inputs(self.settings.columns, before=self.name)
        return data.gold(WRITTEN).with_columns(**inputs, **self.training_bags(data))


class MEMMTagger(LinearTagger):
    factory = "classic_memm_tagger"
    model_class = MEMM
    settings: MEMMSettings

    def fit_tags(self, sentences: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        return fit_memm(sentences, tagset, self.settings, lang=self.lang, seed=seed, title=title)


class CRFTagger(LinearTagger):
    factory = "classic_crf_tagger"
    model_class = TaggerCRF
    settings: CRFTaggerSettings

    def fit_tags(self, sentences: Sentences, tagset: Tagset, seed: int, title: str) -> State:
        return fit_tagger_crf(
            sentences, tagset, self.settings, lang=self.lang, seed=seed, title=title
        )


def _fingerprint(gold: Sentences) -> int:
    """A checksum of the tagged words, in any order."""
    return crc32(np.sort(gold.words + gold.columns["TAG"] + gold.columns["POS"]).tobytes())
