"""Fine-tuning the CRF over segments, with new types.

People who add a type seldom mark the older ones too. Taken at their word, they would teach the
model that names are no entities. So once a model has an added type, an unmarked word is known to be
outside only the newest type and those that the examples have marked since. For the other types,
what the model found before this fine-tuning is taken as right.
"""

from collections.abc import Sequence

import numpy as np

from ..features.sentences import Sentences
from ..linear.weights import label_parts
from ..sequence.lattice import Constraints
from ..sequence.window_tuning import WindowTuner
from .bilou import Bilou
from .crf import SpanCRF

KEEPING_INERTIA = 10  # of the old types' weights, while the examples mark only new types


class SpanTuner(WindowTuner[SpanCRF]):
    """Teaches a fitted CRF further segments, and new types."""

    def __init__(self, start: SpanCRF) -> None:
        super().__init__(start)
        self._teacher = start
        self._marked = set(start.added_types[-1:])

    def add_types(self, marked: Sequence[str]) -> None:
        """Take note of the types in some examples, and give the model those that it lacks."""
        if not self._marked and set(marked) - set(self.start.bilou.types) and self._is_first_pass():
            self.restart(self._teacher)  # the examples so far only lacked the new type
        types = self.start.bilou.types
        if new := [name for name in marked if name not in types]:
            bilou = Bilou([*types, *new])
            changes = {
                "types": bilou.types,
                "added_types": [*self.start.added_types, *new],
                "forbidden": bilou.forbidden,
            }
            self.add_labels(label_parts(bilou.parts), changes)
            self._marked = set()
        self._marked.update(marked)
        is_only_new = self._marked and self._marked.isdisjoint(self._teacher.bilou.types)
        if (inertia := KEEPING_INERTIA if is_only_new else 1) != self.old_inertia:
            self.old_inertia = inertia
            self.restart(self.model)

    def learn(self, sentences: Sentences, gold: Constraints) -> float:
        if self.start.added_types:
            gold = self._with_unmarked_types(sentences, gold)
        return super().learn(sentences, gold)

    def _is_first_pass(self) -> bool:
        seen = [one.words.tobytes() for batch in self._seen for one, _ in batch.runs(1)]
        return len(seen) < 2 * len(set(seen))

    def _with_unmarked_types(self, sentences: Sentences, gold: Constraints) -> Constraints:
        """Give unmarked words the teacher's segments, and leave them open to types it lacks."""
        bilou, found = self.start.bilou, self._teacher.decode(sentences)
        is_unmarked = np.array([*(name not in self._marked for name in bilou.types), True])
        outside = bilou.type_of_row[gold.rows] == -1
        only = len(gold.allowed) + found  # a row for each label, after those that there are
        rows, allowed = gold.rows.copy(), gold.allowed.copy()
        for first, last, number in zip(*bilou.segments(found), strict=True):
            if is_unmarked[number] and outside[first : last + 1].all():
                rows[first : last + 1] = only[first : last + 1]
        is_unmarked[: len(self._teacher.bilou.types)] = False
        allowed[bilou.type_of_row == -1] = is_unmarked[bilou.type_of]
        return Constraints(rows, np.vstack([allowed, np.eye(len(bilou.labels), dtype=bool)]))
