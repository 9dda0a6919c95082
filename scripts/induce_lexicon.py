"""Usage: induce_lexicon.py WORDNET TEXTS OUTPUT

Give values to the English words that the rated lexicon lacks, from what WordNet says about them.

A word is described by its senses: their definitions, synonyms and related senses, with an antonym's
description negated. A ridge regression learns the rated values from that. Unrated common words
count, faintly, as neutral, and each is given its value by a regression that did not see it. A
second regression, from the bundled vectors, adds how the word is used.

A verb is a mishap, and so a complaint where it is repeated, if the folder TEXTS has it mostly as
what is prevented or avoided. The same regression spreads that to the verbs that are rare there.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr
from spacy.lang.en.stop_words import STOP_WORDS

from spacy_classic.core.word_vectors import bundled_vectors
from spacy_classic.features.factorization import unit_rows
from spacy_classic.io import storage
from spacy_classic.io.files import replacing
from spacy_classic.lexical import Synset, WordNet, load_knowledge
from spacy_classic.sentiment import entries, lexicon

FOLDS = 5
RIDGE = 0.1
UNRATED = {"a": 0.03, "r": 0.03, "v": 0.1, "n": 0.1}  # the weight of such a word as an example
SHRINK, INFLECTED = 0.55, 0.9  # an induced value is less sure than a rated one
DEFINED, USED, CENTRES = (
    0.8,
    0.7,
    600,
)  # the shares of the two regressions, and the second's kernels
FAINT = 0.3
# A common word that nobody rated is probably neutral, and its errors add up in a long text.
COMMON, FAINT_IF_COMMON = 6000, {"a": 0.7, "r": 1.1, "v": 1.1, "n": 1.1}
FAINT_IF_THING = 0.9  # most things lean a little to the good, which is no praise
DENIALS = {"not", "no", "without", "lacking", "lack", "devoid", "free", "never", "deficient"}
AVOIDED = re.compile(
    r"\b(?:(?:prevents?|prevented|preventing|stop|keeps?) (?:\w+ ){1,3}from|avoids?|avoiding|"
    r"prevents?|risks?|(?:risk|danger|fear) of|prone to|accidentally) ([a-z]{2,}ing)\b"
)
MISHAP, MISHAP_ODDS = -1.8, 0.4  # its value, and the log of how much oftener it is avoided
LIGHT = 1500  # a verb with more participles than this in the text says little by itself


def main(wordnet: WordNet, texts: Path, output: Path) -> None:
    rated, knowledge = lexicon.rated().values, load_knowledge("en")
    parts: dict[str, str] = defaultdict(str)
    for part in "arvn":
        for lemma in filter(str.isalpha, wordnet.lemmas(part)):
            if any(lemma in synset.words for synset in wordnet.synsets(lemma, part)):  # no names
                parts[lemma] += part
    words = [word for word in parts if len(word) > 2 and word not in STOP_WORDS]
    X, y = describe(words, wordnet, rated), np.array([rated.get(word, 0) for word in words])
    is_neutral = np.array([rated.get(word) == 0 for word in words])
    weights = np.where(knowledge.rows(words) >= 0, [UNRATED[parts[word][0]] for word in words], 0)
    weights = np.sqrt(np.where(y != 0, 1, weights))
    folds, values = np.random.default_rng(0).integers(FOLDS, size=len(words)), np.zeros(len(words))
    for fold in range(FOLDS):
        own = np.flatnonzero((folds != fold) & (weights > 0))
        scaled = sparse.diags_array(weights[own]) @ X[own]
        w = lsqr(scaled, weights[own] * y[own], damp=RIDGE**0.5, iter_lim=80)[0]
        values[folds == fold] = X[np.flatnonzero(folds == fold)] @ w
    print(f"Held-out correlation: {np.corrcoef(y[y != 0], values[y != 0])[0, 1]:.3f}")

    # A rated word passes its own value on to the forms that were not rated.
    base = dict(
        zip(words, np.where((y != 0) | is_neutral, y * INFLECTED, values * SHRINK), strict=True)
    )
    base |= dict.fromkeys(lexicon.rated().if_negated, 0)  # "no point" does not make "points" good
    induced = {word: v for word, v in base.items() if word in knowledge or parts[word][0] in "ar"}
    for form in sorted(
        {word for word in knowledge.words if word.islower()} | inflected(rated, parts)
    ):
        lemmas = [lemma for part in "van" for lemma in wordnet.base_forms(form, part)]
        if form not in parts and form not in STOP_WORDS and lemmas and lemmas[0] in base:
            induced[form] = base[lemmas[0]]

    def is_word(form: str) -> bool:
        return any(lemma in parts for part in "nvar" for lemma in wordnet.base_forms(form, part))

    for word, value in by_vectors(induced | rated, rated).items():
        if word.isalpha() and len(word) > 2 and word not in STOP_WORDS and is_word(word):
            induced[word] = DEFINED * induced.get(word, 0) + USED * value
    common = set(knowledge.words[:COMMON])

    def faint(word: str) -> float:
        return FAINT_IF_COMMON[parts.get(word, "n")[0]] if word in common else FAINT

    kept = {
        word: round(float(np.clip(value, -3, 3)), 1)
        for word, value in sorted(induced.items())
        if abs(value) >= faint(word) and word not in rated
    }
    known = kept | rated
    uses: dict[str, lexicon.Use] = {w: "thing" for w in known if known[w] and is_thing(w, wordnet)}
    for word in uses.keys() & kept.keys():
        if 0 < kept[word] < FAINT_IF_THING:
            del kept[word], uses[word]
    verbs = [i for i, word in enumerate(words) if "v" in parts[word]]
    events = mishaps([words[i] for i in verbs], X[verbs], wordnet, texts) | set(entries.MISHAPS)
    for form in sorted(inflected(events, dict.fromkeys(events, "v")) | events):
        if -1 < known.get(form, 0) < 0.5 and not rated.get(form):
            kept[form], uses[form] = MISHAP, "if_repeated"
    with replacing(output) as file:
        state = lexicon.SentimentLexicon(kept, uses=uses).to_state()
        file.write(storage.dumps(lexicon.KIND, state))
    print(f"Wrote {len(kept):,} words, with the forms of {len(events)} mishaps.")


def by_vectors(values: dict[str, float], rated: dict[str, float]) -> dict[str, float]:
    """Smooth the values by a ridge regression on the vectors and on Gaussian kernels of them."""
    state = bundled_vectors("en")
    words, vectors = state["words"], unit_rows(state["levels"].astype(np.float32))
    is_rated = np.array([bool(rated.get(word)) for word in words])
    centres = np.random.default_rng(0).choice(vectors[is_rated], CENTRES, replace=False)
    X = np.c_[vectors, np.exp(3 * (vectors @ centres.T - 1)), np.ones(len(words))]
    weighted = X.T * np.where(is_rated, 1, 0.15)
    y = np.array([values.get(word, 0) for word in words])
    w = np.linalg.solve(weighted @ X + RIDGE * np.eye(X.shape[1]), weighted @ y)
    return dict(zip(words, (X @ w).tolist(), strict=True))


def is_thing(word: str, wordnet: WordNet) -> bool:
    """Whether WordNet's counts have a word more often as a noun than otherwise."""
    counts = {
        part: sum(
            wordnet.counts.get(synset.key(lemma), 0) + 1
            for lemma in wordnet.base_forms(word, part)
            for synset in wordnet.synsets(lemma, part)
        )
        for part in "nvar"
    }
    return 2 * counts["n"] > sum(counts.values()) - counts["v"] / 2


def mishaps(verbs: list[str], X: sparse.csr_array, wordnet: WordNet, texts: Path) -> set[str]:
    avoided, seen = Counter[str](), Counter[str]()
    for path in sorted(texts.rglob("*.txt")):
        avoided.update(AVOIDED.findall(text := path.read_text("utf-8").lower()))
        seen.update(re.findall(r"\b[a-z]{2,}ing\b", text))
    rows, counts = {verb: i for i, verb in enumerate(verbs)}, np.zeros((len(verbs), 2))
    for form, n in seen.items():
        for lemma in rows.keys() & wordnet.base_forms(form, "v"):
            counts[rows[lemma]] += avoided[form], n
    found, expected = counts[:, 0], counts[:, 1] * avoided.total() / seen.total()
    weights = np.sqrt(expected / (expected + 1))
    odds = np.log((found + 0.3) / (expected + 0.3))
    prior = X @ lsqr(sparse.diags_array(weights) @ X, weights * odds, damp=0.7, iter_lim=80)[0]
    odds = np.log((found + 3) / (expected + 3 / np.exp(2 * prior)))
    chosen = np.flatnonzero((odds > MISHAP_ODDS) & (counts[:, 1] > 1) & (counts[:, 1] < LIGHT))
    return {verbs[i] for i in chosen}


def inflected(rated: Iterable[str], parts: dict[str, str]) -> set[str]:
    def form(word: str, end: str) -> str:
        if end == "s":
            return word + ("es" if word.endswith(("s", "sh", "ch", "x", "z")) else "s")
        doubles = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word)
        return word.removesuffix("e") + (word[-1] if doubles else "") + end

    endings = {"v": ("s", "ed", "ing"), "n": ("s",), "a": (), "r": ()}
    return {
        form(word, end) for word in rated for part in parts.get(word, "") for end in endings[part]
    }


def describe(words: list[str], wordnet: WordNet, rated: dict[str, float]) -> sparse.csr_array:
    synsets = {synset: i for i, synset in enumerate(wordnet.all_synsets())}

    def linked(*symbols: str) -> sparse.csr_array:
        rows = ({synsets[other]: 1.0 for other in own.related(*symbols)} for own in synsets)
        return normalised(matrix(rows, len(synsets)), 1)

    def senses(word: str) -> dict[int, float]:
        return {
            synsets[synset]: (wordnet.counts.get(synset.key(word), 0) + 1 / rank) ** 0.7
            for part in "nvar"
            for rank, synset in enumerate(wordnet.synsets(word, part), 1)
        }

    names: dict[str, int] = defaultdict(count().__next__)
    own = matrix(({names[k]: v for k, v in features(s).items()} for s in synsets), None)
    rarity = np.log(len(synsets) / np.bincount(own.indices))
    own = normalised(own @ sparse.diags_array(rarity), 2)
    values = np.array([[defined_value(synset, rated)] for synset in synsets])
    own = sparse.hstack([own, values / 10], format="csr")
    of_word = normalised(matrix(map(senses, words), len(synsets)), 1)
    near = 0.7 * linked("&", "^") + 0.7 * linked("+", "\\") + 0.4 * linked("@") - 0.4 * linked("!")
    affixes: dict[str, int] = defaultdict(count().__next__)
    spelled = (
        {affixes[a]: 0.1 for a in (f"{w[:2]}-", f"{w[:3]}-", f"{w[:4]}-", w[-4:])} for w in words
    )
    return sparse.hstack([(of_word + of_word @ near) @ own, matrix(spelled, None)], format="csr")


def defining_words(synset: Synset) -> Iterable[tuple[str, int]]:
    """Each with -1 if it is denied."""
    for clause in synset.definition.lower().split(";"):
        sign = 1
        for word in re.findall("[a-z]+", clause):
            yield word, sign
            sign = -1 if word in DENIALS else sign


def features(synset: Synset) -> dict[str, float]:
    examples = dict.fromkeys(re.findall("[a-z]+", " ".join(synset.examples).lower()), 0.2)
    defining = {word: 1.0 if sign > 0 else -0.6 for word, sign in defining_words(synset)}
    synonyms = dict.fromkeys(synset.words, 1.0)
    return examples | defining | synonyms | {f"#{synset.category}": 1.0}


def defined_value(synset: Synset, rated: dict[str, float]) -> float:
    values = [sign * rated[word] for word, sign in defining_words(synset) if word in rated]
    return sum(values) / (len(values) + 1)


def matrix(rows: Iterable[dict[int, float]], width: int | None) -> sparse.csr_array:
    rows = list(rows)
    columns = np.array([column for row in rows for column in row])
    data = ([v for row in rows for v in row.values()], columns, np.cumsum([0, *map(len, rows)]))
    return sparse.csr_array(data, (len(rows), width or columns.max() + 1))


def normalised(table: sparse.csr_array, power: int) -> sparse.csr_array:
    lengths = abs(table).power(power).sum(axis=1) ** (1 / power)
    return sparse.diags_array(1 / lengths.clip(min=1e-9)) @ table


if __name__ == "__main__":
    main(WordNet(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
