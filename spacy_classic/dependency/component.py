"""The dependency parser component, which writes `token.head` and `token.dep_`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ..core.component import Component
from ..core.storage import State
from ..core.training import TrainingData, concatenate
from ..errors import ClassicError
from ..tagging import CRFTagger, kept_tagger, tag_scheme, tagged_batch, training_inputs
from .arcs import ROOT, to_arcs, token_arcs
from .greedy import GreedyParser, ParserSettings, fit_parser


class ParserModel(GreedyParser):
    """A parser, with the tagger that it runs on Docs without tags, if it has one."""

    @cached_property
    def tagger(self) -> CRFTagger | None:
        return kept_tagger(self.state["tagger"], self.state["lang"])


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
        inputs, tagger = training_inputs(data, self.settings.columns, self.lang)
        sentences = replace(gold, columns=inputs)
        state = fit_parser(
            sentences,
            to_arcs(offsets, deps, ids),
            gold.spell(ids),
            self.settings,
            lang=self.lang,
            seed=data.seed,
            title=self.name,
        )
        scheme = tag_scheme(data, inputs.get("TAG"), tagger)
        return state | {"tag_scheme": scheme, "tagger": tagger and tagger.to_bytes()}

    def whole_state(self, model: ParserModel) -> State:
        return model.state | {"tagger": model.tagger and model.tagger.to_bytes()}

    def annotate(self, docs: Sequence[Doc], model: ParserModel) -> None:
        batch = tagged_batch(docs, ["HEAD", "DEP", *model.columns], model.tagger)
        self.require(batch, model.columns)
        self.require_scheme(batch, model.state["tag_scheme"])

        ids = batch.string_ids([*model.relations, ROOT])
        old_heads, old_deps = batch.tokens["HEAD"], batch.tokens["DEP"] * (not self.overwrite)
        # An unset head looks like that of a root, so only the relation can tell them apart.
        is_root = np.isin(old_deps, batch.string_ids([ROOT, ROOT.lower()]))
        has_head = (old_deps != 0) & ((old_heads != 0) | is_root)
        given = to_arcs(batch.head_offsets(), (old_deps * has_head)[batch.words], ids[:-1])
        sentences = batch.sentences()
        parsed = model.parse(sentences, given)
        # A sentence that has all its arcs stays as it is, even if they cross.
        gaps = np.add.reduceat(np.append(given.heads < 0, False), sentences.offsets)[:-1]
        unfinished = np.repeat(gaps > 0, np.diff(sentences.offsets))
        if (unfinished & (given.heads >= 0) & (given.heads != parsed.heads)).any():
            raise ClassicError(
                f"{self.name} cannot complete the preset heads to one tree without crossing arcs. "
                "Unset some, or set overwrite=True."
            )
        heads, deps = token_arcs(batch, parsed.heads, ids[parsed.relations])
        batch.write(
            HEAD=np.where(has_head, old_heads, heads.astype(np.uint64)),
            DEP=np.where(old_deps != 0, old_deps, deps),
        )
