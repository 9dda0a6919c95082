"""Learn from plain text which given names are men's or women's, and which nouns stand for people.

A word is counted with the pronoun that follows it, as in "Anna Hale took off her hat" and "the firm
which" (after Bergsma and Lin 2006). Such counts are few and noisy, so the words for which they are
clear train a classifier on the bundled word vectors, which then judges all the others.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from spacy_classic.core import word_vectors
from spacy_classic.coref import english
from spacy_classic.io import storage
from spacy_classic.lexical import people

GROUPS = """administration agency airline army association audience authority band bank board
bureau business cabinet cast choir church class club coalition college commission committee
community company congress corporation council country couple court crew crowd department enemy
faculty family firm force gang generation government group household industry institute jury
league majority management manufacturer media military ministry minority mob nation navy network
office opposition orchestra organisation organization pair panel parliament party police
population press public school senate side society squad staff state studio team tribe union unit
university"""
EITHER = "Alex Andrea Chris Dana Jean Jordan Kim Lee Leslie Pat Robin Sam Terry".split()  # noqa: SIM905
SEXES = ("MAN", "WOMAN")
SURE = 0.8  # a probability
NAME = re.compile(
    r"(?<![A-Z]\. )(?<![\w-])([A-Z][a-zà-ž]+)((?: [A-Z][a-zà-ž]*\.?){1,2})\b"
    r"(?=(?:[^A-Z\"“”]{1,90}?\b(he|his|himself|she|her|herself)\b"
    r"|[^A-Z\"“”]{0,160}\. (He|His|She|Her) )?)"
)
NOUN = re.compile(
    r"\b(?:[Tt]he|[Aa]n?) (?:[a-z-]+ )??([a-z]+)"
    r"(?:,? (who|whom|which) |(?: [a-z]+ed| had| took| made| said) (his|her|its) "
    r"|[,.]| (?:of|is|was) )"
)


def count(lines: Iterable[str]) -> tuple[dict[str, Counter], dict[str, Counter]]:
    """Return the counts of each name and of each noun."""
    names, nouns = defaultdict[str, Counter](Counter), defaultdict[str, Counter](Counter)
    for line in lines:
        for given, rest, near, far in NAME.findall(line):
            pronoun = (near or far).lower()
            is_woman = pronoun.startswith(("she", "her"))
            names[given].update(["first", "WOMAN" if is_woman else "MAN"] if pronoun else ["first"])
            names[rest.split()[-1].rstrip(".")]["last"] += 1
        for noun, relative, possessive in NOUN.findall(line):
            kind = {"": "seen", "which": "THING", "its": "THING"}.get(
                relative or possessive, "PERSON"
            )
            nouns[noun][kind] += 1
    return names, nouns


def clear_label(counts: Counter, labels: tuple[str, ...], least: int) -> str | None:
    """Return the one of these labels that has nearly all of a word's counts, if it has enough."""
    best = max(labels, key=counts.__getitem__)
    return best if counts[best] >= max(least, 0.85 * sum(map(counts.__getitem__, labels))) else None


def judged(
    labels: dict[str, str], words: Iterable[str], vectors: dict[str, np.ndarray]
) -> dict[str, tuple[str, float]]:
    """Return each word's label and its probability, by a classifier that learns from `labels`."""
    examples = {word: label for word, label in labels.items() if word.lower() in vectors}
    model = LogisticRegression(C=2, class_weight="balanced", max_iter=1000)
    model.fit([vectors[word.lower()] for word in examples], list(examples.values()))
    words = [word for word in words if word.lower() in vectors]
    p = model.predict_proba([vectors[word.lower()] for word in words])
    best = model.classes_[p.argmax(axis=1)].tolist()
    return dict(zip(words, zip(best, p.max(axis=1).tolist(), strict=True), strict=True))


def learn_names(
    names: dict[str, Counter], nouns: dict[str, Counter], vectors: dict[str, np.ndarray]
) -> dict[str, str]:
    """The names that coreference lists are further examples. Surnames and common words are not."""
    given = {name: c for name, c in names.items() if c["first"] >= 2 * c["last"]}
    listed = {
        name.capitalize(): sex
        for pronoun, sex in (("he", "MAN"), ("she", "WOMAN"))
        for name in english.NAMES[pronoun].split()
    }
    common = {word.capitalize() for word in list(vectors)[:1500]}
    labels = {name: "" for name, c in names.items() if c["last"] > 10 + 5 * c["first"]}
    labels |= {
        name: "" for name, c in given.items() if c["first"] > 20 * (1 + c["MAN"] + c["WOMAN"])
    }
    labels |= {name: sex for name, c in given.items() if (sex := clear_label(c, SEXES, 8))}
    labels |= dict.fromkeys(common, "") | listed
    words = (name for name, c in given.items() if nouns[name.lower()].total() <= c["first"] / 10)
    found = {n: sex for n, (sex, p) in judged(labels, words, vectors).items() if p > SURE}
    agrees = {n: s for n, s in found.items() if clear_label(names[n], SEXES, 3) in (None, s)}
    return {
        name: sex
        for name, sex in (agrees | listed).items()
        if name not in EITHER and not people.title_of(name)
    }


def learn_nouns(nouns: dict[str, Counter], vectors: dict[str, np.ndarray]) -> dict[str, str]:
    """Abstract nouns lie near people's, so only a thing may go by its vector alone."""
    kinds, groups = ("PERSON", "THING"), dict.fromkeys(GROUPS.split(), "GROUP")
    labels = {
        n: kind for n, c in nouns.items() if n not in groups and (kind := clear_label(c, kinds, 4))
    }
    singular = [n for n, c in nouns.items() if c.total() > 1 and not re.search("[^su]s$", n)]
    found = {}
    for noun, (kind, p) in judged(labels, singular, vectors).items():
        counted = clear_label(nouns[noun], kinds, 1 if p > SURE else 3)
        if counted == kind or (kind == "THING" and p > SURE and not nouns[noun]["PERSON"]):
            found[noun] = kind
    return found | groups


def learn(names: dict[str, Counter], nouns: dict[str, Counter]) -> dict[str, dict[str, str]]:
    """Return the state of the file."""
    folder = people.FILE.parents[1] / word_vectors.KIND
    state = storage.load(word_vectors.KIND, folder / storage.MODEL_FILE)
    table = state["levels"] / np.linalg.norm(state["levels"].astype(float), axis=1, keepdims=True)
    vectors = dict(zip(state["words"], table, strict=True))
    found = {
        "names": learn_names(names, defaultdict(Counter, nouns), vectors),
        "nouns": learn_nouns(nouns, vectors),
    }
    return {
        kind: {
            being: " ".join(sorted(word for word in beings if beings[word] == being))
            for being in sorted(set(beings.values()) - {""})
        }
        for kind, beings in found.items()
    }


def main(folder: str) -> None:
    def lines() -> Iterable[str]:
        for path in sorted(Path(folder).glob("*/*.txt")):
            if path.parent.name != "fiction":  # on which the speakers are scored
                with path.open(encoding="utf-8") as file:
                    yield from file

    source = Path(__file__).parents[1] / "spacy_classic/models/en" / people.KIND
    storage.save(
        people.KIND, learn(*count(lines())), source / storage.MODEL_FILE, level=storage.TIGHT
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
