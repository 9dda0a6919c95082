"""Tags as the input of a later component: as faulty in training as they will be in use."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypedDict

from numpy import ndarray
from spacy.attrs import IDS
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..core.pipe import BasePipe
from ..core.training import TrainingData
from .crf import CRFTaggerSettings
from .label_scheme import COLUMNS
from .label_scheme import WRITTEN as TAGS
from .taggers import CRFTagger, FittedTagger


class TagReaderState(TypedDict):
    """The fine tags that a model knows, and the file of its tagger, or "bundled", or None.

    For a bundled model that is not of its language's own pipeline, "bundled" has that one's name
    after a space.
    """

    tag_scheme: list[str]
    tagger: bytes | str | None


class TagReader:
    """A model that may read tags. Its state is a TagReaderState with a `lang`."""

    state: Any
    columns: Sequence[str]  # the attributes that it reads

    @cached_property
    def tagger(self) -> CRFTagger | None:
        """The tagger that it runs on Docs without tags, if it has one."""
        if (saved := self.state["tagger"]) is None:
            return None
        lang, morphology = self.state["lang"], "MORPH" in self.columns
        tagger = CRFTagger(lang, "the tagger", CRFTaggerSettings(), morphology=morphology)
        if isinstance(saved, bytes):
            return tagger.from_bytes(saved)
        tagger.bundle = saved.partition(" ")[2] or lang
        return tagger


def training_inputs(
    data: TrainingData, columns: Sequence[str], lang: str
) -> tuple[dict[str, ndarray], FittedTagger | None]:
    """Return these columns for the gold words, and a tagger to keep if the pipeline has none."""
    tags, tagger = _jackknifed(data, lang) if set(TAGS) & set(columns) else ({}, None)
    inputs = {name: tags[name] for name in columns if name in tags}
    rest = [name for name in columns if name not in inputs]
    return inputs | data.inputs(rest, before=data.name), tagger


def tag_scheme(data: TrainingData, tags: ndarray | None, tagger: FittedTagger | None) -> list[str]:
    """Return the fine tags that a component knows, if it has learned from any."""
    if tags is None or not tags.any():
        return []
    strings = data.sample[0].reference.vocab.strings
    labels = tagger.labels if tagger else data.tagger_labels()
    return sorted({*(strings[tag] for tag in set(tags.tolist())), *labels})


def tagged_batch(
    pipe: BasePipe, parts: Sequence[Doc | Span], written: Sequence[str], model: TagReader
) -> Batch:
    """Return the tokens with what a pipe writes and its model reads, or refuse them.

    The model's tagger first runs on the Docs in which some word lacks a tag that is read.
    """
    read = [name for name in model.columns if name in IDS]
    attributes = [*written, *read]
    batch = Batch(parts, attributes)
    lacking = {
        i
        for name in set(TAGS) & set(read)
        if not batch.has_all(name) and model.tagger
        for i in batch.doc_of_word[batch.column(name) == 0].tolist()
    }
    if lacking and (tagger := model.tagger):
        tagger.annotate([parts[i].doc for i in sorted(lacking)], tagger.get_model())
        batch = Batch(parts, attributes)
    pipe.require(batch, read)
    if "TAG" in read:
        pipe.require_scheme(batch, model.state["tag_scheme"])
    return batch


def _jackknifed(data: TrainingData, lang: str) -> tuple[dict[str, ndarray], FittedTagger | None]:
    """There are no such tags if those of the pipeline can be taken as they come."""
    upstream = data.setter("TAG") or data.setter("POS")
    if isinstance(upstream, FittedTagger):
        return upstream.jackknife(data), None
    supplied = [name for name in TAGS if data.supplies(name)]
    if not set(supplied) & set(COLUMNS):  # features alone are no tags
        supplied = []
    if supplied and not data.is_learning(upstream):
        return {}, None
    if not any(column.any() for column in map(data.gold(TAGS).columns.__getitem__, COLUMNS)):
        return {}, None

    # There is no tagger, or a neural one that has yet to learn. Ours takes its place.
    tagger = CRFTagger(lang, f"{data.name}'s tagger", CRFTaggerSettings())
    tagger.train(data)
    tags = tagger.jackknife(data)
    return ({name: tags[name] for name in supplied}, None) if supplied else (tags, tagger)
