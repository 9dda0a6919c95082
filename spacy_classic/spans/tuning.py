"""Fine-tuning the CRF over segments, with new types.

People who add a type seldom mark the old ones too. Taken at their word, they would teach the
model that names are no entities. So as long as the examples mark only types that fine-tuning has
added, a word outside them is known only to be outside those.
"""

from collections.abc import Sequence

from ..features.sentences import Sentences
from ..linear.weights import label_parts
from ..sequence.lattice import Constraints
from ..sequence.window_tuning import WindowTuner
from .bilou import Bilou
from .crf import SpanCRF


class SpanTuner(WindowTuner[SpanCRF]):
    """Teaches a fitted CRF further segments, and new types."""

    def __init__(self, start: SpanCRF) -> None:
        super().__init__(start)
        self._marked: set[str] = set()

    def add_types(self, marked: Sequence[str]) -> None:
        """Take note of the types in some examples, and give the model those that it lacks."""
        self._marked.update(marked)
        types = self.start.bilou.types
        if new := [name for name in marked if name not in types]:
            bilou = Bilou([*types, *new])
            changes = {
                "types": bilou.types,
                "added_types": [*self.start.added_types, *new],
                "forbidden": bilou.forbidden,
            }
            self.add_labels(label_parts(bilou.parts), changes)

    def learn(self, sentences: Sentences, gold: Constraints) -> float:
        bilou, added = self.start.bilou, self.start.added_types
        if self._marked and self._marked <= set(added):
            allowed = gold.allowed.copy()
            allowed[bilou.type_of_row == -1] = bilou.type_of < len(bilou.types) - len(added)
            gold = Constraints(gold.rows, allowed)
        return super().learn(sentences, gold)
