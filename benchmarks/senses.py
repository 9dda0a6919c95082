"""Print the accuracy, speed and memory of word sense disambiguation beside its peers'.

Usage: python benchmarks/senses.py [SUITE...]
The suites are bundled, peers and few_labels. docs/benchmarks.md has the method.
"""

import os
import shutil
from collections import Counter, deque
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

import spacy_classic
from measure import ROOT, Result, calibration_error, in_new_process, peak_megabytes, speeds
from report import header, row, run_suites
from spacy_classic.formats.corpus import Corpus

SETS = ("senseval2", "senseval3", "semeval2007", "semeval2013")
SYSTEMS: dict[str, tuple[str, dict[str, Any]]] = {
    "First sense": ("classic_lesk", {"method": "first"}),
    "Original Lesk": ("classic_lesk", {"method": "original", "prior": False}),
    "Simplified Lesk": ("classic_lesk", {"method": "simplified", "prior": False}),
    "Lesk, no prior or examples": ("classic_lesk", {"prior": False, "examples": False}),
    "Lesk": ("classic_lesk", {}),
    "`classic_wsd`": ("classic_wsd", {}),
}
# For each noun, seeds for the categories of WordNet that its two commonest senses are in
SEEDS = {
    "plant": {"06": ["industrial", "equipment"], "03": ["flower", "soil"]},
    "table": {"14": ["show", "list"], "06": ["sit", "kitchen"]},
    "head": {"08": ["shake", "hair"], "18": ["department", "government"]},
    "board": {"14": ["member", "school"], "27": ["wood", "inch"]},
    "cell": {"03": ["tissue", "blood"], "06": ["jail", "sample"]},
}


def test_sets(nlp: Language) -> dict[str, list[Doc]]:
    folder = ROOT / "assets" / "wsd-eval-raganato"
    return {name: list(Corpus(None).docs(folder / name, nlp)) for name in SETS}


def given(gold: Doc, start: int = 0, end: int | None = None) -> Doc:
    """The words, lemmas, parts of speech and sentences."""
    doc, columns = (
        Doc(gold.vocab, [t.text for t in gold[start:end]]),
        ["LEMMA", "POS", "SENT_START"],
    )
    return doc.from_array(columns, gold.to_array(columns)[start:end])


def scores(sets: dict[str, list[Doc]], run: Callable[[Doc], Doc], nlp: Language) -> list[str]:
    examples = [[Example(run(gold), gold) for gold in own] for own in sets.values()]
    pipe = nlp.pipeline[-1][1]
    return [
        f"{100 * pipe.score(own)['spans_senses_f']:.1f}"
        for own in (*examples, list(chain(*examples)))
    ]


def ours(factory: str, config: dict[str, Any]) -> Result:
    nlp = spacy.blank("en")
    sets, before = test_sets(nlp), peak_megabytes()
    nlp.add_pipe(factory, config=config)
    gold = [doc for own in sets.values() for doc in own]
    nlp(given(gold[0], 0, 50))  # to load the weights
    n = sum(len(doc.spans["senses"]) for doc in gold)
    first, best = speeds(
        lambda docs: deque(nlp.pipe(docs), maxlen=0), lambda: list(map(given, gold)), n
    )
    megabytes, guesses = peak_megabytes() - before, []
    for doc, found in zip(gold, nlp.pipe(map(given, gold)), strict=True):
        senses = ((found[span.start]._.sense, span) for span in doc.spans["senses"])
        guesses += [
            (s.score, s.key in (span.label_, *span.kb_id_.split())) for s, span in senses if s
        ]
    own = {"f": scores(sets, lambda doc: nlp(given(doc)), nlp), "error": calibration_error(guesses)}
    return Result(own, best, first, megabytes=megabytes)


def bundled() -> None:
    header("System", *SETS, "All", "Instances/s", "First pass", "MB", "Calibration")
    for name, system in SYSTEMS.items():
        r = in_new_process(ours, *system)
        costs = (f"{n:,.0f}" for n in (r.speed, r.first_speed, r.megabytes))
        row(name, *r.scores["f"], *costs, f"{r.scores['error']:.1%}" * (not system[1]))
    tagging = ["classic_senter", "classic_crf_tagger", "classic_lemmatizer", "classic_dep_parser"]
    nlp = spacy_classic.load(enable=[*tagging, "classic_wsd"])
    sets = test_sets(nlp)
    row("`classic_wsd`, from raw text", *scores(sets, lambda gold: nlp(gold.text), nlp))
    for name in ("First sense", "Lesk", "`classic_wsd`"):
        alone = spacy.blank("en", vocab=nlp.vocab)
        alone.add_pipe(SYSTEMS[name][0], config=SYSTEMS[name][1])

        def by_sentence(gold: Doc, alone: Language = alone) -> Doc:
            return Doc.from_docs([alone(given(gold, sent.start, sent.end)) for sent in gold.sents])

        row(f"{name}, a sentence to a Doc", *scores(sets, by_sentence, alone))


def peers() -> None:
    header("Peer", *SETS, "All", "Instances/s")
    with TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "assets/wordnet-3.0/dict", Path(folder, "corpora", "wordnet"))
        os.environ["NLTK_DATA"] = folder
        from nltk.wsd import lesk

        parts, figures, items = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}, [], []
        for docs in test_sets(spacy.blank("en")).values():
            own = [
                (
                    [t.text for t in s[0].sent],
                    s[0].lemma_,
                    parts[s[0].pos_],
                    {s.label_, *s.kb_id_.split()},
                )
                for doc in docs
                for s in doc.spans["senses"]
            ]
            found = ((lesk(*item[:3]), item[3]) for item in own)
            figures.append([bool(s and keys & {x.key() for x in s.lemmas()}) for s, keys in found])
            items += own
        _, best = speeds(lambda own: [lesk(*item[:3]) for item in own], lambda: items, len(items))
    figures.append([right for own in figures for right in own])
    row("NLTK's `lesk`", *(f"{100 * sum(own) / len(own):.1f}" for own in figures), f"{best:,.0f}")


def few_labels() -> None:
    from spacy_classic.wsd import bootstrap, induce_senses

    nlp = spacy_classic.load(enable=["classic_crf_tagger", "classic_lemmatizer"])
    docs = list(nlp.pipe(Corpus(None).docs(ROOT / "assets" / "semcor-3.0", nlp)))
    header("Noun", "Examples", "Commonest", "Bootstrapping", "Labelled", "Induction", "Clusters")
    for word, seeds in SEEDS.items():
        keys = {(id(d), s.start): s.label_ for d in docs for s in d.spans["senses"] if len(s) == 1}
        gold = {at: key.split(":")[1] for at, key in keys.items() if key.startswith(f"{word}%1")}
        gold = {at: category for at, category in gold.items() if category in seeds}
        labels = {(id(t.doc), t.i): y for t, y in bootstrap(docs, word, seeds, pos="NOUN").labels}
        commonest = Counter(filter(None, labels.values())).most_common(1)[0][0]
        right = sum((labels.get(at) or commonest) == y for at, y in gold.items())
        senses = induce_senses(docs, word, 2, pos="NOUN")
        clusters = [
            Counter(gold[at] for t in s.tokens if (at := (id(t.doc), t.i)) in gold) for s in senses
        ]
        matched = max(clusters[0][a] + clusters[1][b] for a, b in (seeds, reversed(seeds)))
        counts = (
            max(Counter(gold.values()).values()),
            right,
            sum(bool(labels.get(at)) for at in gold),
            matched,
        )
        words = "; ".join(", ".join(sense.words[:3]) for sense in senses)
        row(word, len(gold), *(f"{100 * n / len(gold):.0f}" for n in counts), words)


if __name__ == "__main__":
    run_suites([bundled, peers, few_labels], __doc__)
