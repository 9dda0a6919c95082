"""Word sense disambiguation on the sets of Raganato and others, beside NLTK's Lesk."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

import spacy_classic
from corpora import find, unseen
from harness.measure import in_new_process, one_pass
from harness.results import Row
from harness.scores import accuracy, calibration_error
from harness.tables import table
from peers import lesk
from pipelines import assess, blank, sentence_doc
from spacy_classic.formats.corpus import Corpus
from spacy_classic.wsd import bootstrap, induce_senses

WORDS = 300_000
SETS = ("senseval2", "senseval3", "semeval2007", "semeval2013")
SYSTEMS: dict[str, dict[str, dict[str, Any]]] = {
    "`classic_wsd`": {"classic_wsd": {}},
    "Lesk": {"classic_lesk": {}},
    "Lesk, no prior or examples": {"classic_lesk": {"prior": False, "examples": False}},
    "Original Lesk": {"classic_lesk": {"method": "original", "prior": False}},
    "Simplified Lesk": {"classic_lesk": {"method": "simplified", "prior": False}},
    "First sense": {"classic_lesk": {"method": "first"}},
}
WITH_PROBABILITIES = ("`classic_wsd`", "Lesk")
# For each noun, seeds for the categories of WordNet that its two commonest senses are in
SEEDS = {
    "plant": {"06": ["industrial", "equipment"], "03": ["flower", "soil"]},
    "table": {"14": ["show", "list"], "06": ["sit", "kitchen"]},
    "head": {"08": ["shake", "hair"], "18": ["department", "government"]},
    "board": {"14": ["member", "school"], "27": ["wood", "inch"]},
    "cell": {"03": ["tissue", "blood"], "06": ["jail", "sample"]},
}


@table(peers=["nltk"], beside=["Words/s", "NLTK"], decimals=1)
def all_words() -> Iterator[Row]:
    """Each method, given gold lemmas, parts of speech and sentences."""
    for name, pipes in SYSTEMS.items():
        score = _with_calibration if name in WITH_PROBABILITIES else _on_gold_words
        yield {"System": name} | assess(partial(blank, pipes), score, _speed)
    instances = {
        name: [
            lesk.Instance([t.text for t in s[0].sent], s[0].lemma_, s[0].pos_, _keys(s))
            for doc in docs
            for s in doc.spans["senses"]
        ]
        for name, docs in _test_sets(blank({})).items()
    }
    yield {"System": "NLTK's `lesk`"} | in_new_process(lesk.assess, instances, WORDS)


@table(decimals=1)
def inputs() -> Iterator[Row]:
    """What is lost with one sentence as the context, and with our own tokens and lemmas."""
    for name in ("`classic_wsd`", "Lesk", "First sense"):
        scores = assess(partial(blank, SYSTEMS[name]), _by_sentence)
        yield {"System": f"{name}, a sentence to a Doc"} | scores
    names = "senter", "crf_tagger", "lemmatizer", "dep_parser", "wsd"
    load = partial(spacy_classic.load, enable=[f"classic_{name}" for name in names])
    yield {"System": "`classic_wsd`, from raw text"} | assess(load, _on_raw_text)


@table(decimals=0)
def few_labels() -> Iterator[Row]:
    """Bootstrapping from seeds and induction without labels, on five nouns of SemCor."""
    nlp = spacy_classic.load(enable=["classic_crf_tagger", "classic_lemmatizer"])
    docs = list(nlp.pipe(Corpus(None).docs(find("assets/semcor-3.0"), nlp)))
    keys = {(id(d), s.start): s.label_ for d in docs for s in d.spans["senses"] if len(s) == 1}
    for word, seeds in SEEDS.items():
        gold = {at: key.split(":")[1] for at, key in keys.items() if key.startswith(f"{word}%1")}
        gold = {at: category for at, category in gold.items() if category in seeds}
        labels = {(id(t.doc), t.i): y for t, y in bootstrap(docs, word, seeds, pos="NOUN").labels}
        commonest = Counter(filter(None, labels.values())).most_common(1)[0][0]
        senses = induce_senses(docs, word, 2, pos="NOUN")
        first, second = (Counter(gold.get((id(t.doc), t.i)) for t in s.tokens) for s in senses)
        matched = max(first[a] + second[b] for a, b in (seeds, reversed(seeds)))
        yield {
            "Noun": word,
            "Examples": len(gold),
            "Commonest": 100 * max(Counter(gold.values()).values()) / len(gold),
            "Bootstrapping": accuracy((labels.get(at) or commonest) == y for at, y in gold.items()),
            "Labelled": accuracy(at in labels and bool(labels[at]) for at in gold),
            "Induction": 100 * matched / len(gold),
            "Clusters": "; ".join(", ".join(sense.words[:3]) for sense in senses),
        }


def _test_sets(nlp: Language) -> dict[str, list[Doc]]:
    folder = find("assets/wsd-eval-raganato")
    return {name: list(Corpus(None).docs(folder / name, nlp)) for name in SETS}


def _keys(span: Span) -> set[str]:
    return {span.label_, *span.kb_id_.split()}


def _given(gold: Doc, start: int = 0, end: int | None = None) -> Doc:
    """Return a Doc with the gold words, lemmas, parts of speech and sentences."""
    columns = ["LEMMA", "POS", "SENT_START"]
    doc = Doc(gold.vocab, [token.text for token in gold[start:end]])
    return doc.from_array(columns, gold.to_array(columns)[start:end])


def _scores(nlp: Language, annotate: Callable[[Doc], Doc]) -> Row:
    sets = {n: [Example(annotate(d), d) for d in docs] for n, docs in _test_sets(nlp).items()}
    sets["All"] = list(chain(*sets.values()))
    _, pipe = nlp.pipeline[-1]
    return {name: 100 * pipe.score(examples)["spans_senses_f"] for name, examples in sets.items()}


def _on_gold_words(nlp: Language) -> Row:
    return _scores(nlp, lambda gold: nlp(_given(gold)))


def _by_sentence(nlp: Language) -> Row:
    return _scores(
        nlp, lambda gold: Doc.from_docs([nlp(_given(gold, s.start, s.end)) for s in gold.sents])
    )


def _on_raw_text(nlp: Language) -> Row:
    return _scores(nlp, lambda gold: nlp(gold.text))


def _with_calibration(nlp: Language) -> Row:
    guesses = []
    for gold in chain(*_test_sets(nlp).values()):
        found = nlp(_given(gold))
        senses = ((found[span.start]._.sense, span) for span in gold.spans["senses"])
        guesses += [(sense.score, sense.key in _keys(span)) for sense, span in senses if sense]
    return _on_gold_words(nlp) | {"Calibration error": calibration_error(guesses)}


def _speed(nlp: Language) -> Row:
    def as_doc(passage: unseen.Passage) -> Doc:
        docs = [sentence_doc(nlp, s.words, lemmas=s.lemmas, pos=s.parts_of_speech) for s in passage]
        return Doc.from_docs(docs)

    warm_up, timed = (list(map(as_doc, part)) for part in unseen.passages(WORDS))
    return {"Words/s": sum(map(len, timed)) / one_pass(nlp.pipe, warm_up, timed)}
