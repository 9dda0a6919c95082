"""Tags as the input of a later component: as faulty in training as they will be in use."""

from collections.abc import Sequence

from numpy import ndarray
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..core.training import TrainingData
from ..io import checks
from ..io.storage import State
from .crf import CRFTaggerSettings
from .label_scheme import COLUMNS
from .label_scheme import WRITTEN as TAGS
from .taggers import CRFTagger, FittedTagger


def training_inputs(
    data: TrainingData, columns: Sequence[str], lang: str
) -> tuple[dict[str, ndarray], FittedTagger | None]:
    """Return these columns for the gold words, and a tagger to keep if the pipeline has none."""
    tags, tagger = _jackknifed(data, lang) if set(TAGS) & set(columns) else ({}, None)
    inputs = {name: tags[name] for name in columns if name in tags}
    rest = [name for name in columns if name not in inputs]
    return inputs | data.inputs(rest, before=data.name), tagger


def tag_scheme(data: TrainingData, tags: ndarray | None, tagger: FittedTagger | None) -> list[str]:
    """The fine tags that a component knows, if it has learned from any."""
    if tags is None or not tags.any():
        return []
    strings = data.sample[0].reference.vocab.strings
    labels = tagger.labels if tagger else data.tagger_labels()
    return sorted({*(strings[tag] for tag in set(tags.tolist())), *labels})


def check_tag_inputs(state: State) -> None:
    """The parts of a state that `tag_scheme` and `kept_tagger` make and read."""
    checks.types(state, lang=str, tag_scheme=list[str], tagger=bytes | str | None)


def kept_tagger(saved: bytes | str | None, lang: str, columns: Sequence[str]) -> CRFTagger | None:
    """The tagger that a model runs on Docs without tags. Its state has a file, or "bundled"."""
    if saved is None:
        return None
    tagger = CRFTagger(lang, "the tagger", CRFTaggerSettings(), morphology="MORPH" in columns)
    return tagger.from_bytes(saved) if isinstance(saved, bytes) else tagger


def tagged_batch(
    parts: Sequence[Doc | Span], attributes: Sequence[str], tagger: CRFTagger | None
) -> Batch:
    """First run the tagger on the Docs in which some word lacks a tag that is asked for."""
    batch = Batch(parts, attributes)
    lacking = {
        i
        for name in set(TAGS) & set(attributes)
        if tagger and not (column := batch.column(name)).all()
        for i in batch.doc_of_word[column == 0].tolist()
    }
    if not (tagger and lacking):
        return batch
    tagger.annotate([parts[i].doc for i in sorted(lacking)], tagger.get_model())
    return Batch(parts, attributes)


def _jackknifed(data: TrainingData, lang: str) -> tuple[dict[str, ndarray], FittedTagger | None]:
    """There are no such tags if those of the pipeline can be taken as they come."""
    upstream = data.setter("TAG") or data.setter("POS")
    if isinstance(upstream, FittedTagger):
        return upstream.jackknife(data), None
    supplied = [name for name in TAGS if data.supplies(name)]
    supplied *= bool(set(supplied) & set(COLUMNS))
    if supplied and not data.is_learning(upstream):
        return {}, None
    if not any(column.any() for column in data.gold(COLUMNS).columns.values()):
        return {}, None

    # There is no tagger, or a neural one that has yet to learn. Ours takes its place.
    tagger = CRFTagger(lang, f"{data.name}'s tagger", CRFTaggerSettings())
    tagger.train(data)
    tags = tagger.jackknife(data)
    return ({name: tags[name] for name in supplied}, None) if supplied else (tags, tagger)
