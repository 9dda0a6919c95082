"""The aligner component: `doc._.target` in, `doc._.links` out."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc
from spacy.training import Example

from ..core.component import Component
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..errors import ClassicError
from ..io.parallel import on_threads
from ..io.storage import State
from . import view
from .bitext import MAX_LENGTH, Bitext, Pair
from .decoding import Decoding
from .dictionary import Dictionary
from .model import FACTORY, AlignmentModel
from .settings import AlignerSettings
from .training import fit_aligner


class _PairOfWords(NamedTuple):
    """The tokens of a pair that are not whitespace, and their positions."""

    pair: Pair
    places: tuple[list[int], list[int]]


class Aligner(Component[AlignerSettings, AlignmentModel]):
    """The `classic_aligner` pipe, which links a Doc's tokens to the words of its translation."""

    factory = FACTORY
    model_class = AlignmentModel
    learns_from = (view.GROUP,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: AlignerSettings,
        *,
        symmetrize: str | None,
        threshold: float | None,
        threads: int,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        if threads < 1:
            raise ClassicError(f"threads is {threads}, but must be at least 1.")
        Decoding().overridden(symmetrize, threshold).check(self.settings.direction)
        self.symmetrize, self.threshold, self.threads = symmetrize, threshold, threads

    @property
    def dictionary(self) -> Dictionary:
        """The word pairs that the model has learned."""
        return self.get_model().dictionary

    def fit(self, data: TrainingData) -> State:
        """The text of both sides is all that it learns from."""
        docs = (
            next((d for d in (eg.reference, eg.predicted) if view.stored(d)), None)
            for eg in data.examples()
        )
        text = Bitext(_words(doc).pair for doc in docs if doc is not None)
        if not len(text.whole.places):
            raise data.lacks("translations (doc._.target, or a file of `source ||| target` lines)")
        mapper = on_threads(self.threads)
        return {**fit_aligner(text, self.settings, mapper=mapper, title=self.name)}

    def annotate(self, docs: Sequence[Doc], model: AlignmentModel) -> None:
        """A Doc without a target passes through."""
        docs = [doc for doc in docs if view.stored(doc)]
        docs = [doc for doc in docs if self.overwrite or view.get_links(doc) is None]
        words = list(map(_words, docs))
        waiting = zip(docs, words, strict=True)
        decoding = model.decoding.overridden(self.symmetrize, self.threshold)
        for aligned in model.align(Bitext(pair for pair, _ in words), decoding):
            firsts, links, posteriors = (array.tolist() for array in aligned[:3])
            for k, score in enumerate(np.nan_to_num(aligned.scores).tolist()):
                doc, (pair, (sources, targets)) = next(waiting)
                of_pair = slice(firsts[k], firsts[k + 1])
                view.store(
                    doc,
                    links=[(sources[i], targets[j]) for i, j in links[of_pair]],
                    posteriors=posteriors[of_pair],
                    score=score,
                    in_pieces=all(pair) and max(map(len, pair)) > MAX_LENGTH,
                )

    def whole_state(self, model: AlignmentModel) -> State:
        """The `align` command reads the model without the config."""
        decoding = model.decoding.overridden(self.symmetrize, self.threshold)
        return {**model.state, "decoding": decoding.to_state()}

    def marginals(self, doc: Sentence, target: Sentence | None = None) -> ndarray:
        """Return the posterior of every link, as [source token, target token].

        Without a `target`, that of the Doc is used.
        """
        pair, places = _words(doc := self._paired(doc, target))
        result = np.zeros((len(doc), len(view.stored(doc)["words"])))
        result[np.ix_(*places)] = self.get_model().marginals(*pair)
        return result

    def log_prob(
        self, doc: Sentence, target: Sentence | None = None, *, reverse: bool = False
    ) -> float:
        """Return log p(target | source), or the `reverse`. It is -inf if a side is empty."""
        model, text = self.get_model(), Bitext([_words(self._paired(doc, target)).pair])
        (aligned,) = model.align(text, Decoding("reverse" if reverse else "forward"))
        return float(np.nan_to_num(aligned.log_probs[0, int(reverse)], nan=-np.inf))

    def load(self, path: str | Path) -> Self:
        """Take the model that `spacy-classic align --save` wrote."""
        self._model = AlignmentModel.load(Path(path))
        return self

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """spaCy's stock reader gives a pipeline the text without its target. Align those here."""
        examples = list(examples)
        for k, example in enumerate(examples):
            if view.stored(gold := example.reference) and not view.stored(example.predicted):
                doc = Doc(gold.vocab, [token.text for token in gold])
                view.set_target(doc, view.get_target(gold))
                examples[k] = Example(self(doc), gold)
        return self.scorer(examples, **kwargs) if self.scorer else {}

    def _paired(self, source: Sentence, target: Sentence | None) -> Any:
        """A new Doc takes the target, so that the caller's stays as it is."""
        if target is None:
            return source
        tokens = self.upstream.tokenize(source)
        view.set_target(doc := Doc(tokens.vocab, [token.text for token in tokens]), target)
        return doc


def _words(doc: Doc) -> _PairOfWords:
    if not isinstance(doc, Doc) or (target := view.get_target(doc)) is None:
        raise ClassicError(
            "The aligner takes a sentence and its translation, or a Doc whose translation is set: "
            "doc._.target = words"
        )
    source = [token.text for token in doc]
    sources, targets = (
        [i for i, w in enumerate(side) if not w.isspace()] for side in (source, target)
    )
    return _PairOfWords(
        ([source[i] for i in sources], [target[j] for j in targets]), (sources, targets)
    )
