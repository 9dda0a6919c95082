"""The base of the parsers that learn from a treebank, and parse a batch of sentences at once."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.component import S
from ..core.pipe import M
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences
from . import store
from .analysis import Analysis
from .arrays import Trees
from .component import ConstituencyParser
from .store import GROUP, StoredTree

WHITESPACE_TAG = "_SP"
UNTAGGED = "XX"  # stands for the tag of a training word that has none


class TreebankParser(ConstituencyParser[S, M]):
    """A subclass defines `batch`, `best_trees` and `complete`. Its settings have `head_rules`."""

    def batch(self, parts: Sequence[Doc | Span], model: M) -> Batch:
        """Return the tokens with IDX, TAG, and what else the model reads."""
        raise NotImplementedError

    def best_trees(self, sentences: Sentences, model: M) -> tuple[Trees, list[int]]:
        """Return a tree for each sentence, and the numbers of those that were made of pieces."""
        raise NotImplementedError

    def complete(self, sentence: StoredTree, model: M) -> StoredTree:
        """Return the tree of a sentence that may have some of its phrases already."""
        raise NotImplementedError

    def head_rules(self, model: Any) -> dict[str, str] | None:
        """Return the head rules that a model was trained with, if they are the user's."""
        return model.state["settings"]["head_rules"]

    def lacks_trees(self, data: TrainingData) -> ClassicError:
        """Return the error for examples that have no trees."""
        return data.lacks(f'constituency trees (doc.spans["{GROUP}"], or a file of brackets)')

    def annotate(self, docs: Sequence[Doc], model: M) -> None:
        batch, rules = self.batch(docs, model), self.head_rules(model)
        attrs = {} if rules is None else {"head_rules": rules}
        fresh = [doc for doc in docs if self.overwrite or GROUP not in doc.spans]
        if batch.has_spaces:
            is_bare = batch.is_space & (batch.tokens["TAG"] == 0)
            batch.tokens["TAG"][is_bare] = batch.strings.add(WHITESPACE_TAG)
            batch.write(TAG=batch.tokens["TAG"])
        if len(fresh) < len(docs):
            for doc in (doc for doc in docs if GROUP in doc.spans):
                parsed = [
                    self.complete(sentence, model) if sentence.record is None else sentence
                    for sentence in self.sentences(doc)
                ]
                store.write(doc, parsed, keep=True, **attrs)
        if fresh:
            self._parse(
                batch if len(fresh) == len(docs) else self.batch(fresh, model), model, attrs
            )

    def _parse(self, batch: Batch, model: M, attrs: dict[str, Any]) -> None:
        """Give new trees to all the sentences of some Docs."""
        sentences, tags, columns = batch.sentences(), batch.tokens["TAG"], {}
        trees, in_pieces = self.best_trees(sentences, model)
        if np.count_nonzero(starts := batch.tokens["SENT_START"]) < len(starts):
            columns["SENT_START"] = np.where(batch.token_starts(batch.starts), 1, -1)
        if self.overwrite or not batch.has_all("TAG"):
            old, new = sentences.columns["TAG"], batch.chosen_ids([*trees.labels, ""], trees.tags)
            is_new = (old == 0) | (self.overwrite & (new != 0))
            columns["TAG"] = batch.of_tokens(np.where(is_new, new, old), tags)
        if columns:
            batch.write(**columns)

        (starts, ends, labels), offsets = trees.phrases.T, sentences.offsets
        places, ids = (
            (batch.words[starts], batch.words[ends - 1] + 1),
            batch.chosen_ids(trees.labels, labels),
        )
        records: list[dict[str, store.Record]] = [{} for _ in batch.docs]
        firsts, flagged = offsets[:-1], set(in_pieces)
        rows = zip(
            batch.doc_of_word[firsts].tolist(),
            sentences.columns["IDX"][firsts].tolist(),
            pairwise(offsets.tolist()),
            pairwise(starts.searchsorted(offsets).tolist()),
            strict=True,
        )
        for s, (d, at, (first, end), (i, j)) in enumerate(rows):
            flags = {"in_pieces": True} if s in flagged else {}
            records[d][str(at)] = {**flags, "size": [end - first, j - i]}
        groups = batch.groups(GROUP, *places, ids)
        for doc, group, found in zip(batch.docs, groups, records, strict=True):
            group.attrs.update(attrs, trees=found)
            doc.spans[GROUP] = group


def gold_trees(doc: Doc) -> Iterator[tuple[Sequence[Token], Analysis]]:
    """Yield the words and the tree of each sentence that has one."""
    for sentence in store.read_all(doc):
        if sentence.phrases or sentence.record is not None:
            tags = [word.tag_ or UNTAGGED for word in sentence.words]
            yield sentence.words, Analysis(tags, sentence.phrases)
