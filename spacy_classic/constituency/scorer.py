"""Bracket scores with the conventions of EVALB and its parameter file COLLINS.prm.

Words whose gold tag is one of five for punctuation are deleted, ADVP equals PRT, and neither the
root nor a tag is a bracket. A bracket that occurs twice must be found twice. Brackets are placed
by their characters, so where EVALB would skip a sentence whose words differ, it is scored too.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..core.scoring import letter_offsets
from . import store
from .analysis import Phrase
from .store import GROUP

PUNCTUATION = (",", ":", "``", "''", ".")
EQUAL_LABELS = {"PRT": "ADVP"}
SHORT = 40  # words

KEY = f"spans_{GROUP}"


def score_brackets(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the PARSEVAL scores of the examples' trees, which are None without gold ones."""
    overall, short = PRFScore(), PRFScore()
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    sentences = exact = crossing = 0
    for example in examples:
        for gold, found, n_words in _sentences(example):
            totals = (overall, short) if n_words <= SHORT else (overall,)
            for phrase in gold | found:
                right = min(gold[phrase], found[phrase])
                for score in (*totals, by_label[phrase.label]):
                    score.tp += right
                    score.fp += found[phrase] - right
                    score.fn += gold[phrase] - right
            sentences += 1
            exact += gold == found
            crossing += sum(any(_cross(p, g) for g in gold) for p in found.elements())
    scores = {
        f"{KEY}_p": overall.precision,
        f"{KEY}_r": overall.recall,
        f"{KEY}_f": overall.fscore,
        f"{KEY}_per_type": {label: by_label[label].to_dict() for label in sorted(by_label)},
        f"{GROUP}_f_{SHORT}": short.fscore,
        f"{GROUP}_exact": exact / max(sentences, 1),
        f"{GROUP}_crossing": crossing / max(sentences, 1),
    }
    return scores if sentences else dict.fromkeys(scores)


def make_bracket_scorer() -> Callable:
    """Return `score_brackets`, for spaCy's registry of scorers."""
    return score_brackets


def _sentences(example: Example) -> Iterable[tuple[Counter[Phrase], Counter[Phrase], int]]:
    """Each gold tree's brackets, those predicted that start in its sentence, and its length."""
    reference = example.reference
    counted = [t.tag_ not in PUNCTUATION for t in reference for _ in "".join(t.text.split())]
    places = list(accumulate(counted, initial=0))
    gold_starts, starts = letter_offsets(reference), letter_offsets(example.predicted)

    def placed(start: int, end: int, label: str) -> list[Phrase]:
        start, end = (places[min(character, len(counted))] for character in (start, end))
        return [Phrase(start, end, EQUAL_LABELS.get(label, label))] if start < end else []

    predicted: dict[int, list[Phrase]] = defaultdict(list)
    for span in example.predicted.spans.get(GROUP, ()):
        predicted[starts[span.start]] += placed(starts[span.start], starts[span.end], span.label_)
    for words, phrases, record in store.read_all(reference):
        if phrases or record is not None:
            edges = [*(gold_starts[word.i] for word in words), gold_starts[words[-1].i + 1]]
            gold = Counter(p for i, j, label in phrases for p in placed(edges[i], edges[j], label))
            found = Counter(p for i in range(edges[0], edges[-1]) for p in predicted.get(i, ()))
            yield gold, found, len(words)


def _cross(a: Phrase, b: Phrase) -> bool:
    return a.start < b.start < a.end < b.end or b.start < a.start < b.end < a.end
