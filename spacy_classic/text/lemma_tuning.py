"""Fine-tuning the lemmatizer."""

from collections import Counter

from ..core.tuning import Tuner
from ..features import spelling
from ..features.sentences import Sentences
from ..io.storage import State
from .lemma_context import choice_key
from .lemma_model import Counts, LemmaModel, count_lemmas, counted_state


class LemmaTuner(Tuner[LemmaModel]):
    """A word's lemmas in the new examples replace those that it had with the same tags."""

    def __init__(self, start: LemmaModel) -> None:
        super().__init__(start)
        self._counts: Counts = Counter()
        self._dictionary = start.dictionary

    def learn(self, sentences: Sentences) -> float:
        """Return how many words were not yet known with their lemma."""
        counts = count_lemmas(sentences)
        new = (row for row in counts if row not in self._counts)
        loss = sum(counts[row] for row in new if self.start.lemma(*row[:3]) != row[3])
        self._counts += counts
        self.mark_changed()
        return loss

    def changes(self) -> State:
        taught = {row[:3] for row in self._counts}
        kept = Counter({row: n for row, n in self.start.counts().items() if row[:3] not in taught})
        lang, choices = self.start.state["lang"], dict(self.start.state.get("choices", {}))
        for word, tag, pos, lemma in self._counts:
            if lemma not in choices.get(key := choice_key(word, tag, pos, lang), [lemma]):
                del choices[key]
        irregular = {pos: dict(forms) for pos, forms in self._dictionary["irregular"].items()}
        for word, _, pos, lemma in self._counts:
            if irregular.get(pos, {}).get(lower := spelling.lower(word, lang), lemma) != lemma:
                del irregular[pos][lower]
        dictionary = {**self._dictionary, "irregular": irregular}
        return {
            **counted_state(kept + self._counts, lang),
            "choices": choices,
            "dictionary": dictionary,
        }
