"""The token attributes that a parser learns from: as faulty as they will be in use."""

from collections.abc import Sequence

from numpy import ndarray

from ..core.training import TrainingData
from ..tagging import CRFTagger, CRFTaggerSettings, Tagger

TAGS = ("TAG", "POS")


def default_tagger(lang: str, name: str) -> CRFTagger:
    return CRFTagger(lang, name, CRFTaggerSettings())


def training_inputs(
    data: TrainingData, columns: Sequence[str], lang: str
) -> tuple[dict[str, ndarray], Tagger | None]:
    """Return these columns for the gold words, and a tagger to keep if the pipeline has none."""
    tags, tagger = _jackknifed(data, lang) if set(TAGS) & set(columns) else ({}, None)
    inputs = {name: tags[name] for name in columns if name in tags}
    rest = [name for name in columns if name not in inputs]
    return inputs | data.inputs(rest, before=data.name), tagger


def _jackknifed(data: TrainingData, lang: str) -> tuple[dict[str, ndarray], Tagger | None]:
    """There are no such tags if those of the pipeline can be taken as they come."""
    upstream = data.setter("TAG") or data.setter("POS")
    if isinstance(upstream, Tagger):
        return upstream.jackknife(data), None
    supplied = [name for name in TAGS if data.supplies(name)]
    if supplied and not data.is_learning(upstream):
        return {}, None
    if not any(column.any() for column in data.gold(TAGS).columns.values()):
        return {}, None

    # There is no tagger, or a neural one that has yet to learn. Ours takes its place.
    tagger = default_tagger(lang, f"{data.name}'s tagger")
    tagger.train(data)
    tags = tagger.jackknife(data)
    return ({name: tags[name] for name in supplied}, None) if supplied else (tags, tagger)
