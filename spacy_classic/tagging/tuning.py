"""Fine-tuning the CRF and the MEMM as taggers, with new tags and new morphology."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ..features.sentences import Sentences
from ..io.storage import State
from ..sequence.window_tuning import WindowTuner
from .morphology_tuning import MorphologyTuner
from .tagset import Tag, Tagset, distinct_tags


class TagTuner(WindowTuner[Any]):
    """Teaches a fitted linear tagger further tags and morphology."""

    def restart(self, start: Any) -> None:
        super().restart(start)
        self._morphology = MorphologyTuner(start.state["morphology"], start.state["lang"])

    def learn_tags(self, sentences: Sentences, string_id: Callable[[str], int]) -> float:
        """Learn the columns TAG, POS and MORPH of some sentences, and return the loss."""
        self._add_tags(sentences)
        tagset = self.start.tagset
        gold = tagset.constraints(sentences)
        loss = self.learn(sentences, gold)
        if sentences.columns["MORPH"].any():
            ids = np.array([list(map(string_id, label)) for label in tagset.labels], np.uint64)
            tags, pos = ids[self.start.decode(sentences, gold)].T
            loss += self._morphology.learn(sentences.with_columns(TAG=tags, POS=pos))
        return loss

    def changes(self) -> State:
        return super().changes() | {"morphology": self._morphology.state()}

    def _add_tags(self, sentences: Sentences) -> None:
        """Add the pairs that no label agrees with, as far as the model has their halves.

        Where only one half is given, the other is what the model most often gives those words.
        """
        labels = self.start.tagset.labels
        has_tag, has_pos = map(any, zip(*labels, strict=True))
        halves = {half for tag, pos in labels for half in (Tag(tag, ""), Tag("", pos))}
        known, new = {*labels, *halves, Tag("", "")}, []
        given, rows = distinct_tags(sentences)
        for row, (tag, pos) in sorted(enumerate(given), key=lambda pair: not all(pair[1])):
            label = Tag(tag if has_tag else "", pos if has_pos else "")
            if label not in known:
                guesses = Counter(self.start.decode(sentences)[rows == row].tolist())
                usual = labels[guesses.most_common(1)[0][0]]
                new.append(label := Tag(label.tag or usual.tag, label.pos or usual.pos))
                known |= {label, Tag(label.tag, ""), Tag("", label.pos)}
        if new:
            tagset = Tagset([*labels, *new])
            self.add_labels(
                tagset.parts(len(self.start.state["parts"])), {"labels": tagset.to_state()}
            )
