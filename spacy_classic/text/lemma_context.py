"""Choosing a lemma by the words around it, where the tags leave several: "'s" is "be" or "have".

Each such word has a logistic regression of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import repeat

import numpy as np

from ..features import spelling
from ..features.sentences import Sentences

MIN_COUNT, MIN_SHARE = 5, 0.03  # of a lemma, for it to be a choice
REACH = 6  # words after it that are read
SKIPPED = ("ADV", "PART", "PRON")  # these may come between an auxiliary and its verb

Choices = dict[str, dict[str, float]]  # for each lemma, the weights of the features


def choice_key(word: str, tag: str, pos: str, lang: str) -> str:
    """Return the name under which a word's choices are kept."""
    return f"{spelling.fold(word, lang)} {tag} {pos}"


def choose(choices: Choices, sentences: Sentences, i: int, lang: str) -> str:
    """Return the lemma of word i, from the columns TAG and POS."""
    features = _features(sentences, i, lang)
    return max(choices, key=lambda lemma: sum(map(choices[lemma].get, features, repeat(0.0))))


def fit_choices(
    sentences: Sentences, counts: Mapping[tuple[str, ...], int], lang: str
) -> dict[str, Choices]:
    """Learn from the column LEMMA too. `counts` are of each word with its tags and its lemma."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, tag, pos, lemma), n in counts.items():
        # Where only some keep the word as its lemma, the annotators differed.
        if lemma.isalpha() and not lemma[0].isupper() and lemma != spelling.lower(word, lang):
            seen[choice_key(word, tag, pos, lang)][lemma] += n
    common = {
        key: sorted(y for y, n in lemmas.items() if n >= max(MIN_COUNT, MIN_SHARE * lemmas.total()))
        for key, lemmas in sorted(seen.items())
    }
    examples: dict[str, list] = {key: [] for key, lemmas in common.items() if len(lemmas) > 1}
    for i, key, lemma in _keys(sentences, lang) if examples else ():
        if key in examples and lemma in common[key]:
            examples[key].append((_features(sentences, i, lang), lemma))
    return {key: _regression(*zip(*rows, strict=True)) for key, rows in examples.items()}


def _keys(sentences: Sentences, lang: str) -> Iterator[tuple[int, str, str]]:
    columns = (sentences.words, *(sentences.columns[name] for name in ("TAG", "POS", "LEMMA")))
    for i, (word, tag, pos, lemma) in enumerate(zip(*map(sentences.spell, columns), strict=True)):
        yield i, choice_key(word, tag, pos, lang), lemma


def _regression(rows: tuple[list[str], ...], lemmas: tuple[str, ...]) -> Choices:
    from ..features.document_terms import presence_matrix  # these import scipy, which is slow
    from ..linear.classifiers import ClassifierSettings, fit_scores

    (X, features), labels = presence_matrix(rows), sorted(set(lemmas))
    Y = np.equal.outer(lemmas, labels).astype(float)
    W, b = fit_scores(X, Y, ClassifierSettings(l1=0.05, l2=0.5), exclusive=True)
    W[features.index("bias")] += b
    return {
        label: {f: round(w, 3) for f, w in zip(features, column, strict=True) if abs(w) > 0.005}
        for label, column in zip(labels, W.T.tolist(), strict=True)
    }


def _features(sentences: Sentences, i: int, lang: str) -> list[str]:
    start, end = sentences.offsets[sentences.offsets.searchsorted(i, side="right") - 1 :][:2]
    place = slice(i + 1, min(end, i + 1 + REACH))
    words = [spelling.fold(word, lang) for word in sentences.spell(sentences.words[place])]
    tags, pos = (sentences.spell(sentences.columns[name][place]) for name in ("TAG", "POS"))
    k = next((k for k, part in enumerate(pos) if part not in SKIPPED), len(pos))
    words, tags = [*words, "", ""], [*(t or p for t, p in zip(tags, pos, strict=True)), "", ""]
    before = (
        spelling.fold(sentences.strings[int(sentences.words[i - 1])], lang) if i > start else ""
    )
    return [
        *("bias", f"before {before}", f"next {words[0]}", f"next tag {tags[0]}"),
        *(f"word {words[k]}", f"tag {tags[k]}", f"ends {words[k][-2:]}"),
        *(f"then {tags[k]} {tags[k + 1]}", f"then word {tags[k]} {words[k + 1]}"),
    ]
