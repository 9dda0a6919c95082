"""Benchmarks of spaCy pipelines: ours, and spaCy's own."""

import random
import shutil
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.converters import conllu_to_docs
from spacy.training.initialize import init_nlp

import spacy_classic
import spacy_peer
from measure import ROOT, Result, calibration_error, cpu_seconds, peak_megabytes, speeds, treebank
from spacy_classic.dependency.scorer import score_arcs
from spacy_classic.formats.conllu import read_conllu
from spacy_classic.formats.conllu_docs import paragraphs, to_doc
from spacy_classic.formats.corpus import Corpus
from spacy_classic.tagging.scorer import score_tags
from spacy_classic.text.scorer import score_lemmas, score_sentences

EWT = "ud-english-ewt"
LAST_TRAINED = ROOT / "training" / "benchmarks" / "last"
NOT_SCORED = [
    "classic_ner",
    "classic_chunker",
    "classic_pcfg_parser",
    "classic_sentiment",
    "classic_aspects",
    "classic_wsd",
    "classic_coref",
]


def ours(pipes: dict[str, dict[str, Any]]) -> Result:
    """Train some components on EWT, and measure them as a user would load them."""
    nlp = spacy.blank("en")
    for factory, config in pipes.items():
        nlp.add_pipe(factory, config=config)
    examples = list(Corpus(treebank(EWT, "train"))(nlp))
    seconds, _ = cpu_seconds(nlp.initialize, lambda: examples)
    megabytes = peak_megabytes()
    shutil.rmtree(LAST_TRAINED, ignore_errors=True)
    LAST_TRAINED.mkdir(parents=True)
    nlp.to_disk(LAST_TRAINED)
    nlp = spacy.load(LAST_TRAINED)
    result = _measure(nlp, Result(seconds=seconds, megabytes=megabytes))
    if nlp.pipe_names == ["classic_crf_tagger"]:
        result.scores["calibration_error"] = _calibration_error(nlp)
    return result


def last_trained(config: dict[str, Any]) -> Result:
    """The parser that `ours` has just trained, with other settings, and more about it as it is."""
    result, nlp = (
        _measure(spacy.load(LAST_TRAINED, config=config), Result()),
        spacy.load(LAST_TRAINED),
    )
    parser, gold, guesses = (
        nlp.get_pipe("classic_dep_parser"),
        _sentences(nlp, treebank(EWT, "test")),
        [],
    )
    for doc in gold:
        for token, marginal in zip(doc, parser.marginals(nlp(_unannotated(doc))), strict=True):
            arc, p = next(iter(marginal.items()))
            guesses.append((p, arc == (token.head.i, token.dep_)))
    words = [token.text for doc in gold for token in doc]

    def speed(n: int) -> float:
        def docs() -> list[Doc]:
            starts = [i == 0 for i in range(n)]
            return [Doc(nlp.vocab, words[i : i + n], sent_starts=starts) for i in range(0, 5000, n)]

        return speeds(lambda docs: deque(nlp.pipe(docs), maxlen=0), docs, 5000)[1]

    result.scores["calibration_error"] = calibration_error(guesses)
    result.scores["growth"] = {n: speed(n) for n in (50, 500, 5000)}
    return result


def baum_welch(n_tagged: int, sources: list[str]) -> Result:
    """Train an HMM on a few paragraphs' tags, and on the training set's text or its dictionary."""
    nlp = spacy.blank("en")
    examples = list(Corpus(treebank(EWT, "train"), gold_preproc=True)(nlp))
    entries = {f"{t.text} {t.tag_}" for eg in examples for t in eg.reference if " " not in t.text}
    lines = {"unlabelled": [eg.reference.text for eg in examples], "dictionary": sorted(entries)}
    untagged = [Example(eg.predicted, eg.predicted) for eg in examples]
    examples = random.Random(0).sample(examples, n_tagged) or untagged
    with TemporaryDirectory() as folder:
        for name in sources:
            Path(folder, name).write_text("\n".join(lines[name]), encoding="utf-8")
        nlp.add_pipe("classic_hmm_tagger", config={"model": {k: f"{folder}/{k}" for k in sources}})
        seconds, _ = cpu_seconds(nlp.initialize, lambda: examples)
    return Result(_scores_on_gold_words(nlp, treebank(EWT, "test")), seconds=seconds)


def neural(architecture: str) -> Result:
    folder = ROOT / "training" / "benchmarks" / architecture
    cost = spacy_peer.run_training(
        *(ROOT / "configs" / "neural_tagger.cfg", folder, "--vars.gold_preproc=true"),
        "--components.classic_neural_tagger.morphology=false",
        *(f"--paths.{split}={treebank(EWT, split)}" for split in ("train", "dev")),
        f"--components.classic_neural_tagger.model.@architectures=spacy_classic.{architecture}.v1",
    )
    return _measure(spacy.load(folder / "model-best"), Result(**cost))


def neural_parser(architecture: str) -> Result:
    """The cost includes the CRF tagger, and its jackknifed copies."""
    folder = ROOT / "training" / "benchmarks" / architecture
    cost = spacy_peer.run_training(
        *(ROOT / "configs" / "neural_dep_parser.cfg", folder, "--vars.gold_preproc=true"),
        *(f"--paths.{split}={treebank(EWT, split)}" for split in ("train", "dev")),
        "--components.classic_neural_dep_parser.model.@architectures="
        f"spacy_classic.{architecture}.v1",
    )
    return _measure(spacy.load(folder / "model-best"), Result(**cost))


def neural_language(corpus: str, overrides: dict[str, str]) -> Result:
    folder = ROOT / "training" / "benchmarks" / corpus
    cost = spacy_peer.run_training(
        *(ROOT / "configs" / "neural_dep_parser.cfg", folder, "--vars.gold_preproc=true"),
        *(f"--paths.{split}={treebank(corpus, split)}" for split in ("train", "dev")),
        *(f"--{name}={value}" for name, value in overrides.items()),
    )
    nlp = spacy.load(folder / "model-best")
    return Result(_scores_on_gold_words(nlp, treebank(corpus, "test")), **cost)


def bundled(config: dict[str, Any]) -> Result:
    return _measure(spacy_classic.load(exclude=NOT_SCORED, config=config), Result())


def bundled_on_gum() -> Result:
    path = ROOT / "training" / "treebanks" / "gum" / "test.conllu"
    return Result(_scores_on_gold_words(spacy_classic.load(exclude=NOT_SCORED), path))


def bundled_tagger(factory: str) -> Result:
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    return Result(_scores_on_gold_words(nlp, treebank(EWT, "test")))


def spacys_language(corpus: str, lang: str) -> Result:
    """Where there is no dev set, spaCy's best step is chosen on the training set."""

    def docs(split: str) -> Iterable[Doc]:
        has_split = any((ROOT / "assets" / corpus).glob(f"*-{split}.conllu"))
        for sentence in read_conllu(treebank(corpus, split if has_split else "train")):
            gold = to_doc(vocab, [sentence])
            gold.has_unknown_spaces = True  # so that spaCy is given the gold words, as we are
            yield gold

    vocab, folder = spacy.blank("xx").vocab, ROOT / "training" / "peers" / f"spacy-{lang}"
    path, cost = spacy_peer.train("morphologizer,parser", docs, folder, steps=4000, lang="xx")
    return Result(_scores_on_gold_words(spacy.load(path), treebank(corpus, "test")), **cost)


def spacys() -> Result:
    def docs(split: str) -> Iterable[Doc]:
        text = treebank(EWT, split).read_text(encoding="utf-8")
        return conllu_to_docs(text, n_sents=10, no_print=True)

    folder = ROOT / "training" / "peers" / "spacy"
    path, cost = spacy_peer.train("tagger,parser", docs, folder, steps=6000)
    return _measure(spacy.load(path), Result(**cost))


def raw_text() -> Result:
    """Score the bundled pipeline on the test set as one text, with a blank line at each newpar."""
    nlp = spacy_classic.load(exclude=NOT_SCORED)
    groups = paragraphs(read_conllu(treebank(EWT, "test")), limit=10**9)
    gold = [to_doc(nlp.vocab, group) for group in groups]
    text = "\n\n".join(doc.text.strip() for doc in gold)
    example = Example(nlp(text), Doc.from_docs(gold, exclude=["spans"]))
    return Result(_scores([example]) | score_sentences([example]))


def golden_rules() -> Result:
    nlp = spacy_classic.load(enable="classic_senter")
    rules = srsly.read_jsonl(ROOT / "assets" / "golden-rules" / "golden_rules.jsonl")
    passed = [
        ["".join(sent.text.split()) for sent in nlp(rule["text"]).sents]
        == ["".join(sentence.split()) for sentence in rule["sentences"]]
        for rule in rules
        if rule["lang"] == "en"
    ]
    return Result({"passed": sum(passed), "rules": len(passed)})


def language(corpus: str, config: str, overrides: dict[str, str]) -> Result:
    """Train a config as `spacy train` does, and score it on gold words and sentences."""
    train = str(treebank(corpus, "train"))
    overrides = overrides | {"paths.train": train, "paths.dev": train}
    seconds, nlp = cpu_seconds(
        init_nlp, spacy.util.load_config(ROOT / "configs" / config, overrides)
    )
    scores = _scores_on_gold_words(nlp, treebank(corpus, "test"))
    return Result(scores, seconds=seconds, megabytes=peak_megabytes())


def _measure(nlp: Language, result: Result) -> Result:
    def run(inputs: list[Doc] | list[str]) -> None:
        deque(nlp.pipe(inputs), maxlen=0)

    run([_unannotated(doc) for doc in _sentences(nlp, treebank(EWT, "dev"))])
    gold = _sentences(nlp, treebank(EWT, "test"))
    n_words = sum(map(len, gold))
    result.first_speed, result.speed = speeds(run, lambda: list(map(_unannotated, gold)), n_words)
    _, result.raw_speed = speeds(run, lambda: [doc.text for doc in gold], n_words)
    result.scores = _scores_on_gold_words(nlp, treebank(EWT, "test"))
    return result


def _calibration_error(nlp: Language) -> float:
    """That of the likeliest fine tag."""
    tagger, guesses = nlp.get_pipe("classic_crf_tagger"), []
    for doc in _sentences(nlp, treebank(EWT, "test")):
        for token, marginal in zip(doc, tagger.marginals(doc), strict=True):
            tag, p = next(iter(marginal.items()))
            guesses.append((p, tag == token.tag_))
    return calibration_error(guesses)


def _sentences(nlp: Language, path: Path) -> list[Doc]:
    return [to_doc(nlp.vocab, [sentence]) for sentence in read_conllu(path)]


def _unannotated(gold: Doc) -> Doc:
    words, spaces = [t.text for t in gold], [bool(t.whitespace_) for t in gold]
    return Doc(gold.vocab, words, spaces, sent_starts=[t.i == 0 for t in gold])


def _scores_on_gold_words(nlp: Language, path: Path) -> dict[str, Any]:
    gold = _sentences(nlp, path)
    return _scores(list(map(Example, nlp.pipe(map(_unannotated, gold)), gold)))


def _scores(examples: list[Example]) -> dict[str, Any]:
    """The scores of whatever the pipeline set."""
    scores = score_tags(examples) | score_lemmas(examples) | score_arcs(examples)
    needs = {
        "tag_acc": "TAG",
        "pos_acc": "POS",
        "morph_acc": "MORPH",
        "lemma_acc": "LEMMA",
        "dep_uas": "DEP",
        "dep_las": "DEP",
    }
    doc = examples[0].predicted
    return {key: scores[key] for key, attribute in needs.items() if doc.has_annotation(attribute)}
