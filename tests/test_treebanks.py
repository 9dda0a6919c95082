"""Real treebanks and the official tools. These skip unless the corpora are in assets/."""

import pytest
import spacy
from spacy.cli.train import train
from udtools.udeval import evaluate, load_conllu_file

import spacy_classic
from helpers import ROOT, assert_valid_conllu, blank, corpus, examples, read_docs
from spacy_classic.formats.conllu_writer import to_conllu
from spacy_classic.formats.corpus import Corpus

METRICS = {
    "tag_acc": "XPOS",
    "pos_acc": "UPOS",
    "lemma_acc": "Lemmas",
    "dep_uas": "UAS",
    "dep_las": "LAS",
    "sents_f": "Sentences",
}


@pytest.mark.parametrize(
    "name", ["ud-english-ewt", "ud-turkish-imst", "ud-thai-tud", "ud-latin-perseus"]
)
def test_a_treebank_survives_a_round_trip(name):
    path = corpus(name, "test")
    written = to_conllu(*list(read_docs(path)))
    assert written.splitlines() == path.read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("gold_preproc", [True, False])
def test_our_scores_are_udevals(english, gold_preproc, tmp_path):
    path, output = corpus("ud-english-ewt", "dev"), tmp_path / "system.conllu"
    data = list(Corpus(path, gold_preproc=gold_preproc)(english))
    ours = english.evaluate(data)
    docs = list(english.pipe(example.predicted for example in data))
    output.write_text(to_conllu(*docs), encoding="utf-8")
    assert_valid_conllu(output)
    official = evaluate(load_conllu_file(str(path)), load_conllu_file(str(output)))
    # Inside a multiword token that was split wrongly, udeval matches words by their spelling.
    tolerance = 1e-9 if gold_preproc else 5e-4
    for key, metric in METRICS.items():
        assert ours[key] == pytest.approx(official[metric].f1, abs=tolerance)


def test_the_bundled_weights_are_accurate(english):
    path = corpus("ud-english-ewt", "dev")
    scores = english.evaluate(list(Corpus(path, gold_preproc=True)(english)))
    floors = {"tag_acc": 0.945, "pos_acc": 0.952, "lemma_acc": 0.97, "dep_las": 0.84}
    floors["morph_acc"] = 0.95
    assert all(scores[key] > floor for key, floor in floors.items()), scores
    assert english.evaluate(list(Corpus(path)(english)))["sents_f"] > 0.88
    hmm = blank("classic_hmm_tagger")
    assert hmm.evaluate(examples(hmm, path, gold_preproc=True))["tag_acc"] > 0.93


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("ud-turkish-imst", {"nlp.lang": "tr"}),
        ("ud-latin-perseus", {"nlp.lang": "la"}),
        (
            "ud-thai-tud",
            {"nlp.lang": "th", "nlp.tokenizer.@tokenizers": "spacy_classic.Pretokenized.v1"},
        ),
    ],
)
def test_the_parsers_config_trains_on_other_languages(name, overrides, tmp_path):
    sample = tmp_path / "sample.conllu"
    sentences = corpus(name, "train").read_text(encoding="utf-8").split("\n\n")
    sample.write_text("\n\n".join(sentences[:60]), encoding="utf-8")
    paths = {"paths.train": str(sample), "paths.dev": str(sample), "vars.gold_preproc": True}
    train(ROOT / "configs" / "dep_parser.cfg", tmp_path, overrides=overrides | paths)
    assert spacy.load(tmp_path / "model-best").meta["performance"]["dep_las"] > 0.4


def test_spacy_explains_every_bundled_label():
    english = spacy_classic.load()
    labels = {label for _, pipe in english.pipeline for label in getattr(pipe, "labels", ())}
    assert {"NN", "nsubj:pass", "CONJP"} <= labels
    assert [label for label in labels if not spacy.explain(label)] == []
