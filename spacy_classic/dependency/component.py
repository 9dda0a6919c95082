"""The dependency parser component, which writes `token.head` and `token.dep_`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc

from ..core.batch import Batch
from ..core.component import Component
from ..core.storage import State
from ..core.training import TrainingData, concatenate
from ..errors import ClassicError
from ..tagging import CRFTagger, CRFTaggerSettings, Tagger
from .greedy import Arcs, GreedyParser, ParserSettings, fit_parser

TAGS = ("TAG", "POS")
ROOT, WHITESPACE = "ROOT", "dep"


class ParserModel(GreedyParser):
    """A parser, with the tagger that it runs on Docs without tags, if it has one."""

    @cached_property
    def tagger(self) -> CRFTagger | None:
        """The state holds that tagger's file, or "bundled", or None."""
        saved = self.state["tagger"]
        if saved is None:
            return None
        tagger = _default_tagger(self.state["lang"], "the parser's tagger")
        return tagger if saved == "bundled" else tagger.from_bytes(saved)


class DependencyParser(Component[ParserSettings, ParserModel]):
    factory = "classic_dep_parser"
    model_class = ParserModel

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        return (ROOT, *sorted(model.relations)) if model else ()

    def fit(self, data: TrainingData) -> State:
        gold = concatenate(
            [
                batch.sentences().with_columns(HEAD=batch.head_offsets())
                for batch in data.gold_batches(["HEAD", "DEP"])
            ]
        )
        offsets, deps = gold.columns["HEAD"], gold.columns["DEP"]
        ids, counts = np.unique(deps[(deps != 0) & (offsets != 0)], return_counts=True)
        if not len(ids):
            raise data.lacks("dependency arcs")
        ids = ids[np.argsort(-counts, kind="stable")]
        inputs, tagger = self._training_inputs(data)
        sentences = replace(gold, columns=inputs)
        state = fit_parser(
            sentences,
            _arcs(offsets, deps, ids),
            gold.spell(ids),
            self.settings,
            lang=self.lang,
            seed=data.seed,
            title=self.name,
        )
        scheme: set[str] = set()
        if "TAG" in inputs and inputs["TAG"].any():
            labels = tagger.labels if tagger else data.tagger_labels()
            scheme = {*gold.spell(np.unique(inputs["TAG"])), *labels}
        return state | {"tag_scheme": sorted(scheme), "tagger": tagger and tagger.to_bytes()}

    def whole_state(self, model: ParserModel) -> State:
        return model.state | {"tagger": model.tagger and model.tagger.to_bytes()}

    def annotate(self, docs: Sequence[Doc], model: ParserModel) -> None:
        attributes = ["HEAD", "DEP", *model.columns]
        batch = Batch(docs, attributes)
        if model.tagger and (untagged := _lacking(batch, set(TAGS) & set(model.columns))):
            model.tagger.annotate([docs[i] for i in untagged], model.tagger.get_model())
            batch = Batch(docs, attributes)
        self.require(batch, model.columns)
        self.require_scheme(batch, model.state["tag_scheme"])

        ids = batch.string_ids([*model.relations, ROOT])
        preset = (batch.tokens["DEP"] != 0) & (not self.overwrite)
        old_deps = batch.column("DEP") * preset[batch.words]
        given = _arcs(batch.head_offsets(), old_deps, ids[:-1])
        sentences = batch.sentences()
        parsed = model.parse(sentences, given)
        # A sentence that has all its arcs stays as it is, even if they cross.
        gaps = np.add.reduceat(np.append(old_deps == 0, False), sentences.offsets)[:-1]
        unfinished = np.repeat(gaps > 0, np.diff(sentences.offsets))
        if (unfinished & (given.heads >= 0) & (given.heads != parsed.heads)).any():
            raise ClassicError(
                f"{self.name} cannot complete the preset heads to one tree without crossing arcs. "
                "Unset some, or set overwrite=True."
            )
        heads, deps = _token_arcs(batch, parsed.heads, ids[parsed.relations])
        batch.write(
            HEAD=np.where(preset, batch.tokens["HEAD"], heads.astype(np.uint64)),
            DEP=np.where(preset, batch.tokens["DEP"], deps),
        )

    def _training_inputs(self, data: TrainingData) -> tuple[dict[str, ndarray], Tagger | None]:
        """The attributes to learn from, and a tagger to keep if the pipeline has none."""
        columns = self.settings.columns
        tagger, own, tags = data.setter("TAG") or data.setter("POS"), None, None
        if isinstance(tagger, Tagger):
            tags = tagger.jackknife(data)
        elif set(TAGS) & set(columns) and (tagger is None or data.is_learning(tagger)):
            supplied = [name for name in TAGS if data.supplies(name)]
            has_gold = any(column.any() for column in data.gold(TAGS).columns.values())
            if has_gold and (tagger or not supplied):
                stand_in = _default_tagger(self.lang, f"{self.name}'s tagger")
                stand_in.train(data)
                tags = stand_in.jackknife(data)
                if not supplied:
                    own = stand_in
                elif tags:
                    tags = {name: tags[name] * (name in supplied) for name in tags}
        inputs = {name: column for name, column in (tags or {}).items() if name in columns}
        rest = [name for name in columns if name not in inputs]
        return inputs | data.inputs(rest, before=self.name), own


def _default_tagger(lang: str, name: str) -> CRFTagger:
    return CRFTagger(lang, name, CRFTaggerSettings())


def _lacking(batch: Batch, attributes: Iterable[str]) -> list[int]:
    """The Docs in which some word lacks one of these."""
    return sorted({i for k in attributes for i in batch.doc_of_word[batch.column(k) == 0].tolist()})


def _arcs(offsets: ndarray, deps: ndarray, relation_ids: ndarray) -> Arcs:
    """A word's head is known where its DEP is set."""
    order = np.argsort(relation_ids)
    found = order[np.searchsorted(relation_ids, deps, sorter=order) % len(order)]
    relations = np.where((relation_ids[found] == deps) & (offsets != 0), found, -1)
    return Arcs(np.where(deps != 0, np.arange(len(deps)) + offsets, -1), relations)


def _token_arcs(batch: Batch, heads: ndarray, deps: ndarray) -> tuple[ndarray, ndarray]:
    """HEAD and DEP for all tokens. Whitespace hangs from the word before it in its sentence, or
    else the word after it, or else the sentence's first token.
    """
    n = len(batch.is_space)
    positions = np.arange(n)
    starts = batch.token_starts(batch.starts)
    first = np.maximum.accumulate(positions * starts)
    before = np.maximum.accumulate(np.where(batch.is_space, -1, positions))
    after = np.minimum.accumulate(np.where(batch.is_space, n, positions)[::-1])[::-1]
    has_after = np.append(first, n)[after] == first
    token_heads = np.where(before >= first, before, np.where(has_after, after, first))
    token_heads[batch.words] = batch.words[heads]
    token_deps = batch.string_ids([WHITESPACE, ROOT]).take(token_heads == positions)
    token_deps[batch.words] = deps
    return token_heads - positions, token_deps
