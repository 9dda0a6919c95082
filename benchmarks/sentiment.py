"""Print the quality and speed of sentiment, text classification and aspects beside their peers'.

Usage: python benchmarks/sentiment.py [SUITE...]
The suites are lexicon, induction, classifiers, networks and aspects. docs/benchmarks.md has the
method.
"""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

import sentiment_data as data
import sentiment_peers as peers
import spacy_classic
import spacy_peer
from measure import ROOT, calibration_error, cpu_seconds, speeds
from report import header, row, run_suites
from spacy_classic.formats.corpus import Corpus
from spacy_classic.io.tables import table_text
from spacy_classic.sentiment import SEEDS, load_lexicon

SOCIAL = {"nlp": {"tokenizer": {"@tokenizers": "spacy_classic.SocialTokenizer.v1"}}}
PRETOKENIZED = {"nlp": {"tokenizer": {"@tokenizers": "spacy_classic.Pretokenized.v1"}}}
CLASSIFIERS: dict[str, dict[str, Any]] = {
    "NBSVM (default)": {},
    "NBSVM, no lexicon": {"lexicon": None},
    "Naive Bayes": {"algorithm": "nb"},
    "Logistic regression": {"algorithm": "logistic"},
    "Logistic regression, L1": {"algorithm": "logistic", "l1": 0.5, "l2": 0.0},
    "SVM, TF-IDF": {"algorithm": "svm", "weighting": "tfidf"},
}


def rate(run: Callable[[list], Iterable], inputs: Callable[[], list]) -> str:
    """Texts a second at best, and on the first pass."""
    first, best = speeds(lambda own: deque(run(own), maxlen=0), inputs, len(inputs()))
    return f"{best:,.0f} ({first:,.0f})"


def rates(nlp: Language, texts: list[str]) -> list[str]:
    """From raw text, which comes first so that nothing has seen it, and then on ready Docs."""
    raw = rate(nlp.pipe, lambda: texts)
    return [rate(nlp.pipe, lambda: list(map(nlp.make_doc, texts))), raw]


def lexicon() -> None:
    sets = {
        "Tweets": data.ratings("tweets", test=True),
        "NYT": data.ratings("nyt", test=True),
        "Products": data.product_reviews(),
        "SST": data.sst("test"),
    }
    binary = data.sst2("test")
    timed = [text for name in ("Tweets", "NYT") for text, _ in sets[name]]
    warming = [text for name in data.RATED for text, _ in data.ratings(name, test=False)]

    def quality(score: Callable[[str], float]) -> list[str]:
        pairs = ([(score(text), r) for text, r in own] for own in sets.values())
        right = np.mean([(score(text) > 0) == (r > 0) for text, r in binary])
        return [
            *(f"{np.corrcoef(np.array(own).T)[0, 1]:.3f}" for own in pairs),
            f"{100 * right:.1f}",
        ]

    header("Lexicon", *sets, "SST-2", "Texts/s, Docs", "From text")
    for name, config, source in (
        ("Ours", {}, "bundled"),
        ("Ours, social tokenizer", SOCIAL, "bundled"),
        ("Our rules, VADER's entries alone", {}, "vader"),
    ):
        nlp = spacy.blank("en", config=config)
        nlp.add_pipe("classic_sentiment", config={"lexicon": source})
        deque(nlp.pipe(warming), maxlen=0)
        timings = rates(nlp, timed)
        row(name, *quality(lambda text, nlp=nlp: nlp(text)._.sentiment.score), *timings)
    vader = peers.vader()
    row("VADER", *quality(vader), "", rate(partial(map, vader), lambda: timed))
    growth = []
    for n in (100, 1000, 5000):  # the same texts, n to a Doc
        texts = [" ".join(timed[i : i + n]) for i in range(0, len(timed), n)]
        docs = partial(lambda own: list(map(nlp.make_doc, own)), texts)
        _, best = speeds(lambda own: deque(nlp.pipe(own), maxlen=0), docs, len(timed))
        growth.append(f"{n:,}: {best:,.0f}")
    print(f"\n- Texts/s, by how many are joined in a Doc: {', '.join(growth)}")


def induction() -> None:
    gold = load_lexicon(str(data.ASSETS / "hu-liu-opinion-lexicon"), "en", "latin-1").values
    wikipedia = data.ASSETS / "enwiki-sample" / "AA"
    header("Method", "Terms", "In Hu-Liu", "Same sign", "Seconds")
    with TemporaryDirectory() as folder:
        films, output = _csv(Path(folder), data.sst2("train")), Path(folder, "lexicon.tsv")
        for name, arguments in {
            "WordNet": ["wordnet", "--wordnet", data.ASSETS / "wordnet-3.0"],
            "Vectors": ["vectors"],
            "Conjunctions, Wikipedia": ["conjunctions", wikipedia],
            "PMI, Wikipedia": ["pmi", wikipedia],
            "Labels, SST-2 sentences": ["labels", films],
        }.items():
            command = ["lexicon", "induce", "-o", output, "--method", *arguments]
            seconds = spacy_peer.run_module("spacy_classic", *command)["seconds"]
            values = load_lexicon(str(output), "en").values
            shared = [word for word in values if gold.get(word) and word not in SEEDS]
            same = np.mean([values[word] * gold[word] > 0 for word in shared])
            row(name, len(values), len(shared), f"{100 * same:.1f}", f"{seconds:.0f}")


def classifiers() -> None:
    test = data.sst2("test")
    texts, gold = [text for text, _ in test], np.array([r > 0 for _, r in test])
    header(
        "Classifier",
        "Sentences",
        "Phrases",
        "Calibration",
        "Texts/s, Docs",
        "From text",
        "Training, s",
    )

    def fitted(settings: dict[str, Any], train: data.Rated) -> tuple[Language, float]:
        nlp = spacy.blank("en", config=PRETOKENIZED)
        nlp.add_pipe("classic_textcat", config={"model": settings})
        cats = ({"cats": {"positive": r > 0, "negative": r < 0}} for _, r in train)
        examples = list(map(Example.from_dict, (nlp.make_doc(text) for text, _ in train), cats))
        return nlp, cpu_seconds(nlp.initialize, lambda: examples)[0]

    def positive(nlp: Language) -> np.ndarray:
        return np.array([doc.cats["positive"] for doc in nlp.pipe(texts)])

    sentences, phrases = data.sst2("train"), data.sst2("train", phrases=True)
    for name, settings in CLASSIFIERS.items():
        nlp, seconds = fitted(settings, sentences)
        timings, p = rates(nlp, texts), positive(nlp)
        error = calibration_error(list(zip(np.maximum(p, 1 - p), (p > 0.5) == gold, strict=True)))
        both = (
            100 * np.mean((own > 0.5) == gold)
            for own in (p, positive(fitted(settings, phrases)[0]))
        )
        row(name, *(f"{a:.1f}" for a in both), f"{error:.1%}", *timings, f"{seconds:.1f}")
    for name in peers.CLASSIFIERS:
        seconds, predict = cpu_seconds(peers.classifier, name, sentences)
        both = (
            100 * np.mean(own(texts) == gold) for own in (predict, peers.classifier(name, phrases))
        )
        row(
            name,
            *(f"{a:.1f}" for a in both),
            "",
            "",
            rate(predict, lambda: texts),
            f"{seconds:.1f}",
        )


def networks() -> None:
    header("Network, on phrases", "SST-2", "Texts/s, Docs", "From text", "Training, s")
    test = data.sst2("test")
    for name in ("TextCNN", "TextBiLSTM"):
        folder = ROOT / "training" / "benchmarks" / name
        folder.mkdir(parents=True, exist_ok=True)
        cost = spacy_peer.run_training(
            *(ROOT / "configs" / "neural_textcat.cfg", folder),
            f"--paths.train={_csv(folder, data.sst2('train', phrases=True))}",
            f"--paths.dev={_csv(folder, data.sst2('dev'), 'dev')}",
            "--nlp.tokenizer.@tokenizers=spacy_classic.Pretokenized.v1",
            f"--components.textcat.model.@architectures=spacy_classic.{name}.v1",
        )
        nlp = spacy.load(folder / "model-best")
        right = np.mean([(nlp(text).cats["positive"] > 0.5) == (r > 0) for text, r in test])
        row(name, f"{100 * right:.1f}", *rates(nlp, [t for t, _ in test]), f"{cost['seconds']:.0f}")


def aspects() -> None:
    header("Aspects", "MAMS polarity", "MAMS terms, F1", "Products, P", "R", "F1", "Polarity")
    trained = spacy.blank("en")
    trained.add_pipe("classic_aspects")
    examples = list(Corpus(data.MAMS / "train.xml")(trained))
    seconds, _ = cpu_seconds(trained.initialize, lambda: examples)
    plain = spacy_classic.load(
        exclude=[
            "classic_ner",
            "classic_chunker",
            "classic_pcfg_parser",
            "classic_wsd",
            "classic_coref",
        ]
    )
    row("Trained on MAMS", *_on_mams(trained), *_on_products(trained, count=False))
    row("Rules", *_on_mams(plain), *_on_products(plain, count=False))
    row("Rules, with each product's frequent aspects", "", "", *_on_products(plain, count=True))
    print(f"\n- Training on MAMS: {seconds:.0f} s")


def _on_mams(nlp: Language, split: str = "test") -> list[str]:
    examples, right = list(Corpus(data.MAMS / f"{split}.xml", gold_preproc=True)(nlp)), []
    for example in examples:
        doc, gold = example.predicted.copy(), example.reference.spans["aspects"]
        doc.spans["aspects"] = [Span(doc, span.start, span.end) for span in gold]
        right += [a.label == b.label for a, b in zip(nlp(doc).spans["aspects"], gold, strict=True)]
    found = nlp.evaluate(list(Corpus(data.MAMS / f"{split}.xml")(nlp)))["spans_aspects_f"]
    return [f"{100 * np.mean(right):.1f}", f"{100 * found:.1f}"]


def _on_products(nlp: Language, *, count: bool) -> list[str]:
    """Aspects with a polarity, against the rated features that their sentence spells out."""
    finder, n_found, n_gold, signs = nlp.get_pipe("classic_aspects"), 0, 0, []
    for product in data.products():
        docs = list(nlp.pipe((text for text, _ in product), disable=["classic_aspects"]))
        if count:
            finder.count(docs)
        for doc, (text, rated) in zip(finder.pipe(docs), product, strict=True):
            gold = {f.removesuffix("s"): r for f, r in rated.items() if f in text.lower()}
            spans = (span for span in doc.spans["aspects"] if span.label_ != "neutral")
            found = {span.text.lower().removesuffix("s"): span.label_ for span in spans}
            n_found, n_gold = n_found + len(found), n_gold + len(gold)
            signs += [(found[f] == "positive") == (gold[f] > 0) for f in found.keys() & gold.keys()]
    shares = (len(signs) / n for n in (n_found, n_gold, (n_found + n_gold) / 2))
    return [f"{100 * share:.1f}" for share in (*shares, np.mean(signs))]


def _csv(folder: Path, rated: data.Rated, name: str = "train") -> Path:
    rows = ((f"{text}".lstrip("-+=@ "), "positive" if r > 0 else "negative") for text, r in rated)
    (path := folder / f"{name}.csv").write_text(table_text([("text", "label"), *rows]), "utf-8")
    return path


if __name__ == "__main__":
    run_suites([lexicon, induction, classifiers, networks, aspects], __doc__)
