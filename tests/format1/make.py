"""Save the fixtures of a format, with what each gives.

Run it with the release that brought the format installed, from the top of a clone:

    python -P tests/format1/make.py
"""

import json
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import spacy
from spacy.tokens import DocBin

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

import answers  # noqa: E402
import helpers  # noqa: E402
import spacy_classic  # noqa: E402
from helpers import DEMO, STORY  # noqa: E402
from spacy_classic.lexical import load_knowledge  # noqa: E402

TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    **{"width": 8, "depth": 1, "embed_size": 20, "window_size": 1, "maxout_pieces": 2},
    **{"subword_features": False, "pretrained_vectors": None},
}
KNOWING = {"knowledge": "words.model"}
SMALL = {"width": 8, "hidden": 8, "attributes": ["lower", "suffix2", "cluster1"], **KNOWING}
TAGGED = ["classic_crf_tagger"]
PARSED = ["classic_hmm_tagger", "classic_dep_parser"]


def model(architecture, **settings):
    return {"model": {"@architectures": f"spacy_classic.{architecture}.v1", **settings}}


# For each pipeline: the factories before the last, the last, and its config.
PIPELINES = {
    "senter": ([], "classic_senter", {}),
    "hmm_tagger": ([], "classic_hmm_tagger", {}),
    "memm_tagger": ([], "classic_memm_tagger", {}),
    "crf_tagger": ([], "classic_crf_tagger", {"model": KNOWING}),
    "bilstm_tagger": ([], "classic_neural_tagger", model("BiLSTMCRF", **SMALL)),
    "window_tagger": ([], "classic_neural_tagger", model("WindowClassifier", **SMALL)),
    "tok2vec_tagger": ([], "classic_neural_tagger", model("Tok2VecCRF", tok2vec=TOK2VEC)),
    "ner": ([], "classic_ner", {"model": KNOWING | {"gazetteers": {"ports": "ports.txt"}}}),
    "neural_ner": ([], "classic_neural_ner", model("BiLSTMCRF", **SMALL)),
    "chunker": ([], "classic_chunker", {}),
    "lemmatizer": (TAGGED, "classic_lemmatizer", {}),
    "dep_parser": ([], "classic_dep_parser", {"model": KNOWING}),
    "arc_eager_parser": (TAGGED, "classic_dep_parser", {"model": {"system": "arc-eager"}}),
    "bilstm_parser": ([], "classic_neural_dep_parser", model("BiLSTMParser", lstm=8, **SMALL)),
    "chen_manning_parser": ([], "classic_neural_dep_parser", model("ChenManningParser", **SMALL)),
    "tok2vec_parser": (
        [],
        "classic_neural_dep_parser",
        model("Tok2VecParser", tok2vec=TOK2VEC, hidden=8),
    ),
    "latent_pcfg": ([], "classic_pcfg_parser", {"model": {"cycles": 2, "grammars": 2}}),
    "lexicalized_pcfg": ([], "classic_pcfg_parser", {"kind": "lexicalized"}),
    "treebank_pcfg": ([], "classic_pcfg_parser", {"kind": "treebank"}),
    "cfg_parser": ([], "classic_cfg_parser", {"grammar": "grammar.cfg"}),
    "sentiment": ([], "classic_sentiment", {"lexicon": [{"good": 2, "awful": -3, "love": 3}]}),
    "aspects": (
        [],
        "classic_aspects",
        {"model": KNOWING | {"lexicon": {"good": 2}}, "categories": {"food": ["fish", "food"]}},
    ),
    "textcat": ([], "classic_textcat", {}),
    "tfidf_textcat": ([], "classic_textcat", {"model": {"weighting": "tfidf", "surface": True}}),
    "text_cnn": ([], "textcat", model("TextCNN", rows=100, **SMALL)),
    "text_bilstm": ([], "textcat", model("TextBiLSTM", rows=100, **SMALL)),
    "lesk": ([], "classic_lesk", {"glossary": "glossary.csv", "model": KNOWING}),
    "wsd": ([], "classic_wsd", {"glossary": "glossary.csv"}),
    "mention_ranker": (PARSED, "classic_coref", model("MentionRanker", lstm=8, **SMALL)),
    "mention_pair": (PARSED, "classic_coref", model("MentionPair", lstm=8, **SMALL)),
    "entity_ranker": (PARSED, "classic_coref", model("EntityRanker", lstm=8, **SMALL)),
    "end_to_end_coref": ([], "classic_coref", model("EndToEndCoref", lstm=8, **SMALL)),
    "aligner": ([], "classic_aligner", {}),
    "ngram_lm": ([], "classic_ngram_lm", {}),
    "translator": ([], "classic_translator", {}),
}
TOKENIZERS = {"hmm_tagger": "Pretokenized", "sentiment": "SocialTokenizer"}


def trained(name):
    before, factory, config = PIPELINES[name]
    tokenizer = {"@tokenizers": f"spacy_classic.{TOKENIZERS.get(name)}.v1"}
    nlp = spacy.blank("xx", config={"nlp": {"tokenizer": tokenizer}} if name in TOKENIZERS else {})
    for other in before:
        nlp.add_pipe(other)
    if factory == "classic_coref":
        helpers.train(nlp, helpers.examples(nlp))
    nlp.add_pipe(factory, config=config)
    examples = helpers.examples(nlp)
    if name == "crf_tagger":
        for token in (token for example in examples for token in example.reference):
            token.set_morph(f"Odd={len(token) % 2}|Long={len(token) > 4}")
    with nlp.select_pipes(disable=before if factory == "classic_coref" else []):
        helpers.train(nlp, examples, steps=60)
    if name == "translator":
        nlp.get_pipe(factory).add_glossary({"black dog": "chien noir"})
    return nlp


def annotated_docs(pipelines):
    """Every annotation that a component or a reader keeps on a Doc."""
    english = spacy_classic.load()
    docs = list(english.pipe([STORY, *answers.TEXTS]))
    docs[1]._.stemmer, docs[1]._.columns = "porter", {"id": 7, "shop": "Cork"}
    for name in ("cfg_parser", "aspects", "textcat", "lesk", "ngram_lm", "translator"):
        docs += pipelines[name].pipe(answers.TEXTS)
    doc = pipelines["aligner"].make_doc("the boat is red")
    doc._.target = "le bateau est rouge"
    docs.append(pipelines["aligner"](doc))
    docs.append(helpers.examples(pipelines["aligner"])[0].reference)
    Path("partly.iob2").write_text("Anna\tB-PER\nLee\t_\nleft\tO\n", encoding="utf-8")
    for path in (DEMO / "dev.conllu", DEMO / "dev.ptb", DEMO / "aspects.xml", Path("partly.iob2")):
        docs += helpers.read_docs(path)[:1]
    return docs + helpers.read_docs(DEMO / "coref.conllu", coref=True)[:1]


def command(*arguments):
    subprocess.run(helpers.command("spacy_classic", *arguments), check=True, capture_output=True)


def make():
    """The current folder is an empty one, so no path of the maker's is saved."""
    for name in ("ports.txt", "grammar.cfg", "glossary.csv"):
        Path(name).write_bytes((DEMO / name).read_bytes())
    Path("text.txt").write_text(STORY * 5, encoding="utf-8")
    command("words", "text.txt", "-o", "words.model", "--clusters", 16, "--dimensions", 4)
    command("lm", "train", DEMO / "story.txt", "--order", 3, "--output", "language.model")
    command("align", "-i", DEMO / "corpus.en-fr", "--save", "aligner.model")
    aligning = spacy.blank("xx")
    aligning.add_pipe("classic_aligner").load("aligner.model")
    given = {
        "words.model": answers.knowledge_answers(load_knowledge("words.model")),
        "language.model": answers.language_model_answers(spacy.blank("xx"), "language.model"),
        "aligner.model": answers.pipeline_answers(aligning),
    }
    pipelines = {name: trained(name) for name in PIPELINES}
    for name, nlp in pipelines.items():
        nlp.to_disk(name)
        given[name] = answers.pipeline_answers(spacy.load(name))
    docs = annotated_docs(pipelines)
    DocBin(docs=docs).to_disk("docs.spacy")
    given["docs.spacy"] = list(map(answers.doc_answers, docs))
    for name, answer in given.items():
        with ZipFile(HERE / f"{name}.zip", "w", ZIP_DEFLATED, compresslevel=9) as archive:
            archive.writestr("answers.json", json.dumps(answer))
            for file in sorted(Path(name).rglob("*")) or [name]:
                archive.write(file)
            if name == "ngram_lm":  # its bytes are laid out otherwise than its folder
                archive.writestr("pipeline.bytes", pipelines[name].to_bytes())


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        make()
