"""How each component is trained: its config, and the public corpus that it is scored on.

write_recipes.py turns this into configs/ and the steps of the workflows `all` and `long`.
"""

from dataclasses import replace
from typing import Any

from recipe_parts import Benchmark, Encoder, Reader, Recipe, Updates


def _files(suffix: str) -> str:
    return f"--paths.train train.{suffix} --paths.dev dev.{suffix}"


def _spans(layer: str, example: str, **options: Any) -> Reader:
    return Reader("Corpus", example, {**options, "misaligned": "error"}, {"spans": layer})


_COLUMNS: dict[str, Any] = {"gold_preproc": False, "columns": None, "ignore": []}
TREEBANK = Reader("Corpus", f"--nlp.lang tr {_files('conllu')}", {"gold_preproc": False})
ENTITIES = _spans("entities", _files("iob2"), **_COLUMNS)
TREES = Reader("Corpus", _files("mrg"), {"gold_preproc": True})
SENSES = _spans("senses", "--paths.train semcor --paths.dev semeval2007.data.xml")
RATINGS = Reader("TableCorpus", _files("csv"), {"text_column": "text", "label_column": "label"})
TABLE = replace(RATINGS, options=RATINGS.options | {"separator": None})
DOCUMENTS = Reader("DocumentCorpus", _files("csv"), {"text_column": None, "unit": None})

EWT = Benchmark.of("UD English-EWT", "${vars.ewt}-*.conllu")
UNER = replace(
    Benchmark.of("Universal NER", "${vars.uner}/en_ewt-ud-*.iob2", options="--vars.ignore OTH"),
    train="${vars.uner}/prerelease-2022-12-02/en_ewt-ud-train.iob2",
)
GUM = Benchmark.of("GUM's trees", "${vars.trees}/gum/*.ptb")
SST = Benchmark.of("SST-2", "${vars.made}/sst-2/*.csv")
SEMCOR = Benchmark(
    "SemCor and Senseval-2",
    "assets/semcor-3.0",
    "${vars.senses}/semeval2007",
    "${vars.senses}/senseval2",
    options="--paths.wordnet assets/wordnet-3.0",
)
ARTICLES = Benchmark.of(
    "WikiText-2's sections", "${vars.made}/wikitext/sections-*.txt", dev="valid"
)
WIKITEXT = Benchmark.of("WikiText-2", "${vars.made}/wikitext/lines-*.txt", dev="valid")
SICK = Benchmark.of("SICK", "${vars.made}/pairs/sick-*.csv")
SQUAD = Benchmark.of("SQuAD", "${vars.made}/squad/*.json")


def _multi30k(title: str, source: str, target: str) -> Benchmark:
    stems = [f"${{vars.multi30k}}/{s}.lc.norm.tok" for s in ("train", "val", "test_2016_flickr")]
    return Benchmark(
        f"Multi30k, {title}",
        *(f"{stem}.{source}" for stem in stems),
        options=f"--paths.train_target {stems[0]}.{target} --paths.dev_target {stems[1]}.{target}",
        test_options=f"--target {stems[2]}.{target}",
    )


MULTI30K = _multi30k("German to English", "de", "en")

_TAGS = {"XPOS": "tag_acc", "UPOS": "pos_acc", "features": "morph_acc"}
_ARCS = {"UAS": "dep_uas", "LAS": "dep_las"}
_BRACKETS = {"F1": "spans_constituents_f"}
_MINILM = "sentence-transformers/all-MiniLM-L12-v2"
_BY_TOKEN = {"window": 128, "split_tokens": True}
_TAGGER: dict[str, str | None] = {"classic_crf_tagger": "CRFTagger"}
_TARGET = "The translations, if they are in a file of their own."
_PLAIN_TEXT = "A file or a folder of plain text, which teaches more words and abbreviations."
_INVENTORY: dict[str, Any] = {
    "reader": SENSES,
    "benchmark": SEMCOR,
    "scores": {"F1": "spans_senses_f"},
    "paths": {"glossary": None, "wordnet": None},
    "settings": {"glossary": "${paths.glossary}", "wordnet": "${paths.wordnet}"},
}


def _bundled(*names: str) -> dict[str, str | None]:
    return dict.fromkeys(f"classic_{name}" for name in names)


def _reading_text(*names: str) -> str:
    """The sections that give `--paths.text` to the tokenizer and to pipes."""
    blocks = [f"[initialize.components.{name}]" for name in names if name != "tokenizer"]
    first = "[initialize.tokenizer]\ntext = ${paths.text}\n\n" if "tokenizer" in names else ""
    rest = "".join(f"\n{block}\ntext = ${{paths.text}}\n" for block in blocks)
    return f"[initialize]\n\n{first}[initialize.components]\n{rest}"


def _on_ewt(title: str, pipes: dict[str, str | None], scores: dict[str, str]) -> Recipe:
    return Recipe(title, "tagging", pipes, TREEBANK, EWT, scores)


_SEQ2SEQ = Recipe(
    "LSTMs with attention, which write one sequence for another. They stop by the dev pairs.",
    "seq2seq",
    {"classic_seq2seq": "LSTMSeq2Seq"},
    Reader("ParallelCorpus", _files("de-en"), {"tokenized": None}),
    MULTI30K,
    paths={"train_target": _TARGET, "dev_target": None},
    fits_network=True,
)

RECIPES = {
    "senter": replace(
        _on_ewt("A sentence splitter.", {"classic_senter": "Senter"}, {"F1": "sents_f"}),
        page="tokenization",
        paths={"text": _PLAIN_TEXT},
        sections=_reading_text("classic_senter"),
    ),
    "hmm_tagger": _on_ewt("An HMM tagger.", {"classic_hmm_tagger": "HMMTagger"}, _TAGS),
    "memm_tagger": _on_ewt("A MEMM tagger.", {"classic_memm_tagger": "MEMMTagger"}, _TAGS),
    "crf_tagger": _on_ewt("A CRF tagger.", _TAGGER, _TAGS),
    "neural_tagger": Recipe(
        "A BiLSTM-CRF tagger.",
        "neural",
        {"classic_neural_tagger": "BiLSTMCRF"},
        TREEBANK,
        EWT,
        _TAGS,
        Updates(5000),
    ),
    "lemmatizer": replace(
        _on_ewt(
            "A lemmatizer, after the tagger that it needs.",
            _TAGGER | {"classic_lemmatizer": "Lemmatizer"},
            {"accuracy": "lemma_acc"},
        ),
        paths={"text": _PLAIN_TEXT},
        sections=_reading_text("classic_lemmatizer"),
    ),
    "dep_parser": Recipe(
        "A dependency parser, after the tagger that it needs.",
        "dependencies",
        _TAGGER | {"classic_dep_parser": "DepParser"},
        TREEBANK,
        EWT,
        _ARCS,
    ),
    "neural_dep_parser": Recipe(
        "A BiLSTM dependency parser, after the tagger that it needs.",
        "neural",
        _TAGGER | {"classic_neural_dep_parser": "BiLSTMParser"},
        TREEBANK,
        EWT,
        _ARCS,
        Updates(6000, eval_frequency=300, patience=1500, learn_rate=0.002),
    ),
    "pipeline": Recipe(
        "Tokens, sentences, tags, lemmas and dependencies, as in the bundled English weights.",
        "components",
        {"classic_senter": "Senter"}
        | _TAGGER
        | {"classic_lemmatizer": "Lemmatizer", "classic_dep_parser": "DepParser"},
        TREEBANK,
        EWT,
        {"tokens": "token_f", "sentences": "sents_f", "XPOS": "tag_acc", "LAS": "dep_las"},
        paths={"text": _PLAIN_TEXT},
        sections=_reading_text("tokenizer", "classic_senter", "classic_lemmatizer")
        + "# It is left out for a treebank without lemmas.\noptional = true\n",
        tokenizer="Tokenizer",
    ),
    "ner": Recipe(
        "A CRF entity recogniser.",
        "entities",
        {"classic_ner": "NER"},
        ENTITIES,
        UNER,
        {"F1": "ents_f"},
    ),
    "neural_ner": Recipe(
        "A BiLSTM-CRF entity recogniser.",
        "neural",
        {"classic_neural_ner": "BiLSTMCRF"},
        ENTITIES,
        UNER,
        {"F1": "ents_f"},
        Updates(5000),
    ),
    "chunker": Recipe(
        "A CRF chunker. If the data has tags, it trains a tagger of its own and keeps it.",
        "entities",
        {"classic_chunker": "Chunker"},
        _spans("chunks", _files("txt"), **_COLUMNS),
        GUM,
        {"F1": "spans_chunks_f"},
    ),
    "pcfg_parser": Recipe(
        "A constituency parser, from a treebank in Penn brackets. It tags the words itself.",
        "constituency",
        {"classic_pcfg_parser": "PCFG"},
        TREES,
        GUM,
        _BRACKETS,
        settings={"kind": '"latent"'},
    ),
    "history_parser": Recipe(
        "A constituency parser that takes linear time. It learns a tagger of its own.",
        "constituency",
        {"classic_history_parser": "HistoryParser"},
        TREES,
        GUM,
        _BRACKETS,
    ),
    "cfg_parser": Recipe(
        "A parser for a grammar that you wrote. It learns nothing, so `spacy assemble` will do.",
        "grammars",
        {"classic_cfg_parser": None},
        replace(TREES, example=f"--paths.grammar grammar.cfg {TREES.example}"),
        Benchmark(
            "GUM's tags",
            *(f"${{vars.made}}/tags/{split}.ptb" for split in ("dev", "dev", "test")),
            options="--paths.grammar ${vars.made}/tags/grammar.cfg",
        ),
        _BRACKETS,
        paths={"grammar": None},
        settings={"grammar": "${paths.grammar}", "encoding": "${vars.encoding}"},
    ),
    "sentiment": Recipe(
        "The sentiment lexicon, fitted to labelled texts.",
        "sentiment",
        {"classic_sentiment": "Sentiment"},
        RATINGS,
        SST,
        {"accuracy": "sentiment_acc"},
    ),
    "textcat": Recipe(
        "A linear text classifier.",
        "classification",
        {"classic_textcat": "Textcat"},
        TABLE,
        SST,
        {"macro F1": "cats_macro_f"},
    ),
    "neural_textcat": Recipe(
        "spaCy's own textcat with our CNN, or with spacy_classic.TextBiLSTM.v1.",
        "classification",
        {"textcat": "TextCNN"},
        TABLE,
        SST,
        {"macro F1": "cats_macro_f"},
        Updates(3000, patience=1000, learn_rate=0.002, dropout=0.4),
    ),
    "aspects": Recipe(
        "Aspects and their polarities, learned from labelled ones.",
        "aspects",
        {"classic_aspects": "Aspects"},
        _spans("aspects", _files("xml")),
        Benchmark.of("MAMS", "${vars.mams}/*.xml", dev="val"),
        {"F1": "spans_aspects_f", "polarity": "aspect_polarity_acc"},
    ),
    "lesk": Recipe(
        "Lesk, with the counts and the contexts of labelled senses.",
        "senses",
        _bundled("crf_tagger", "lemmatizer") | {"classic_lesk": "Lesk"},
        **_INVENTORY,
    ),
    "wsd": Recipe(
        *("A classifier of senses for each word.", "senses"),
        _bundled("crf_tagger", "lemmatizer", "dep_parser") | {"classic_wsd": "WSD"},
        **_INVENTORY,
    ),
    "coref": Recipe(
        "Coreference by mention ranking.",
        "coreference",
        _bundled("crf_tagger", "dep_parser", "ner", "speakers")
        | {"classic_coref": "MentionRanker"},
        Reader("Corpus", _files("conll"), {"gold_preproc": True}, {"coref": True}),
        Benchmark.of("OntoGUM", "training/coref/ontogum/*"),
        {"CoNLL F1": "coref_conll_f"},
        Updates(2000, patience=600),
        sections="[training.score_weights]\n"
        + "".join(f"{key} = null\n" for key in (*_TAGS.values(), *_ARCS.values(), "ents_f")),
    ),
    "aligner": Recipe(
        "A word aligner, from tokenised parallel text. The dev file has links as a third field.",
        "alignment",
        {"classic_aligner": "Aligner"},
        Reader("ParallelCorpus", "--paths.train corpus.en-fr --paths.dev gold.en-fr"),
        Benchmark.of("XL-WA, English and Spanish", "${vars.xl_wa}/*.tsv"),
        {"AER": "align_aer"},
        paths={"train_target": _TARGET},
        tokenizer="Pretokenized",
    ),
    "ngram_lm": Recipe(
        "An n-gram language model, from plain text or any corpus, in the pipeline's tokens.",
        "language-models",
        {"classic_ngram_lm": "NgramLM"},
        Reader("LineCorpus", _files("txt")),
        WIKITEXT,
        {"perplexity": "lm_perplexity"},
    ),
    "doc_vectors": Recipe(
        "Document vectors and keywords, from plain text, a folder or a table.",
        "vectors",
        {"classic_doc_vectors": "DocVectors"},
        DOCUMENTS,
        ARTICLES,
        {"retrieval": "vectors_retrieval"},
        paths={"vectors": 'A pipeline with word vectors, for the method "average".'},
        sections="[initialize]\nvectors = ${paths.vectors}\n",
    ),
    "topics": Recipe(
        "Topics, from plain text, a folder or a table.",
        "topics",
        {"classic_topics": "Topics"},
        DOCUMENTS,
        ARTICLES,
        {"coherence": "topics_coherence", "perplexity": "topics_perplexity"},
    ),
    "translator": Recipe(
        "A phrase-based translator, from parallel text. It is tuned on the dev pairs.",
        "translation",
        {"classic_translator": "Translator"},
        Reader("ParallelCorpus", _files("de-en"), {"tokenized": None}),
        MULTI30K,
        {"BLEU": "bleu"},
        paths={
            "train_target": _TARGET,
            "dev_target": None,
            "text": "More sentences of the target language, for the language model.",
            "rescore": "Trained neural pipelines that rescore its n-best, with commas between.",
        },
        sections="""\
[initialize]

[initialize.components]

[initialize.components.classic_translator]
text = ${paths.text}
rescore = ${paths.rescore}

[initialize.components.classic_translator.dev]
@readers = "spacy_classic.TuningCorpus.v1"
path = ${paths.dev}
target = ${paths.dev_target}
encoding = ${vars.encoding}
tokenized = ${vars.tokenized}
""",
    ),
    "neural_lm": Recipe(
        "An LSTM language model, from plain text or any corpus, in the pipeline's tokens.",
        "neural-language-models",
        {"classic_neural_lm": "LSTMLM"},
        Reader("LineCorpus", _files("txt")),
        WIKITEXT,
        fits_network=True,
    ),
    "seq2seq": _SEQ2SEQ,
    "transformer_seq2seq": replace(
        _SEQ2SEQ,
        title="A Transformer that writes one sequence for another, in subwords.",
        pipes={"classic_seq2seq": "TransformerSeq2Seq"},
        model_settings={"source_units": "subwords", "target_units": "subwords"},
    ),
    "summary": replace(
        _SEQ2SEQ,
        title="A pointer-generator, from texts with their summaries or titles.",
        reader=replace(_SEQ2SEQ.reader, example=_files("tsv")),
        benchmark=Benchmark.of("Stack Exchange's titles", "${vars.made}/sequences/titles-*.tsv"),
        settings={"no_repeat": "2"},
        scorer="RougeScorer",
        model_settings={
            "summary": True,
            "copy": True,
            "coverage": 0.5,
            "max_length": 120,
            "min_count": 3,
            "width": 128,
            "hidden": 128,
        },
        sections="[training.score_weights]\nbleu = null\nrouge1 = 1.0\nrouge2 = 0\nrougeL = 0\n",
    ),
    "speakers": Recipe(
        "Quotations and their speakers. It learns nothing, so `spacy assemble` will do.",
        "people",
        {"classic_speakers": None},
        Reader("Corpus", _files("spacy")),
    ),
    "transformer": Recipe(
        "A tagger and a dependency parser that share one fine-tuned Transformer.",
        "transformers",
        {
            "classic_transformer": "Transformer",
            "classic_neural_tagger": "Tok2VecCRF",
            "classic_neural_dep_parser": "Tok2VecParser",
        },
        replace(TREEBANK, example=_files("conllu")),
        EWT,
        updates=Updates(2400, eval_frequency=600, patience=0, learn_rate=0.002, dropout=0.1),
        encoder=Encoder(_MINILM, _BY_TOKEN | {"learn_rate": 0.0002}, width=384),
        model_settings={"hidden": 384},
    ),
    "transformer_ner": Recipe(
        "An entity recogniser: a CRF over a fine-tuned Transformer.",
        "transformers",
        {"classic_neural_ner": "Tok2VecCRF"},
        ENTITIES,
        UNER,
        updates=Updates(1800, eval_frequency=300, patience=0, learn_rate=0.002, dropout=0.1),
        encoder=Encoder(_MINILM, _BY_TOKEN | {"learn_rate": 0.0001}),
    ),
    "transformer_textcat": Recipe(
        "spaCy's own textcat over a fine-tuned Transformer.",
        "transformers",
        {"textcat": "Tok2VecClassifier"},
        TABLE,
        SST,
        updates=Updates(800, patience=0, learn_rate=0.001, dropout=0.1),
        encoder=Encoder(
            "distilbert/distilbert-base-uncased", {"window": 256, "learn_rate": 5e-5, "warmup": 60}
        ),
    ),
}
RECIPES["transformer_coref"] = replace(
    RECIPES["coref"],
    title="Coreference by mention ranking, over a fine-tuned Transformer.",
    scores={},
    updates=Updates(2000, eval_frequency=400, patience=0, learn_rate=0.002, dropout=0.2),
    encoder=Encoder(_MINILM, {"window": 256, "split_tokens": True, "learn_rate": 0.0001}),
)
RECIPES["transfer"] = replace(
    RECIPES["translator"],
    title="A translator from English, with rules that reorder the source's dependency trees.",
    pipes=_bundled("crf_tagger", "dep_parser") | RECIPES["translator"].pipes,
    reader=replace(RECIPES["translator"].reader, example=_files("en-de")),
    benchmark=_multi30k("English to German", "en", "de"),
    model_settings={"transfer": True},
    sections="[training.score_weights]\n"
    + "".join(f"{key} = null\n" for key in (*_TAGS.values(), *_ARCS.values()))
    + f"\n{RECIPES['translator'].sections}",
)

_QUESTIONS = Reader("QuestionCorpus", _files("json"))
_PAIRS = Reader(
    "PairCorpus", _files("csv"), {f"{name}_column": name for name in ("text", "target", "label")}
)
RECIPES |= {
    "qa": Recipe(
        "The ranker of spans that answer a question, with its classifier of questions.",
        "questions",
        _bundled("senter", "crf_tagger", "dep_parser", "ner") | {"classic_qa": "SpanRanker"},
        _QUESTIONS,
        Benchmark.of("SQuAD's dev file, split by article", "${vars.made}/squad/part-*.json"),
        {"F1": "spans_answers_f", "exact": "spans_answers_exact"},
    ),
    "neural_qa": Recipe(
        "A BiLSTM with attention that finds the answer to a question.",
        "questions",
        {"classic_qa": "BiLSTMReader"},
        _QUESTIONS,
        SQUAD,
        updates=Updates(
            18000, eval_frequency=1500, patience=4500, learn_rate=0.002, dropout=0.15, batch=4400
        ),
    ),
    "transformer_qa": Recipe(
        "A fine-tuned Transformer that finds the answer to a question.",
        "questions",
        {"classic_qa": "TransformerReader"},
        _QUESTIONS,
        SQUAD,
        updates=Updates(
            3000, eval_frequency=1000, patience=0, learn_rate=0.001, dropout=0.1, batch=2000
        ),
        encoder=Encoder(_MINILM, {"window": 384, "learn_rate": 0.0001}),
    ),
    "kb_qa": Recipe(
        "A parser of questions to a knowledge base, from their forms or their answers.",
        "knowledge-bases",
        {"classic_kb_qa": "SemanticParser"},
        Reader("FactQuestionCorpus", f"--paths.facts facts.tsv {_files('jsonl')}"),
        Benchmark.of(
            "GeoQuery",
            "${vars.made}/facts/geoquery-forms-*.jsonl",
            options="--paths.facts ${vars.made}/facts/geobase.tsv",
        ),
        {"accuracy": "answers_acc"},
        paths={"facts": "Triples in TSV or CSV, or N-Triples."},
        settings={"facts": "${paths.facts}", "encoding": "${vars.encoding}"},
    ),
    "pairs": Recipe(
        "InferSent, which labels two texts.",
        "pairs",
        {"classic_pairs": "InferSent"},
        _PAIRS,
        SICK,
        {"accuracy": "pairs_acc"},
        updates=Updates(2400, patience=1000, learn_rate=0.002, dropout=0.1, batch=600),
    ),
    "dssm": Recipe(
        "Two towers over letter trigrams, from texts that match.",
        "pairs",
        {"classic_pairs": "DSSM"},
        _PAIRS,
        Benchmark.of("SQuAD's questions and paragraphs", "${vars.made}/pairs/paragraphs-*.csv"),
        {"MRR": "pairs_mrr"},
        updates=Updates(1000, patience=600, learn_rate=0.002, dropout=0.1, batch=1500),
    ),
    "conv_ranker": Recipe(
        "The convolutional ranker of short texts.",
        "pairs",
        {"classic_pairs": "ConvRanker"},
        _PAIRS,
        Benchmark.of("TrecQA", "${vars.made}/pairs/trecqa-*.csv"),
        {"MAP": "pairs_map", "MRR": "pairs_mrr"},
        updates=Updates(
            600, eval_frequency=50, patience=300, learn_rate=0.001, dropout=0.3, batch=500
        ),
    ),
    "transformer_pairs": Recipe(
        "A fine-tuned Transformer that reads two texts together.",
        "pairs",
        {"classic_pairs": "TransformerPairs"},
        _PAIRS,
        SICK,
        updates=Updates(600, patience=0, learn_rate=0.001, dropout=0.1, batch=250),
        encoder=Encoder(_MINILM, {"window": 256, "learn_rate": 0.0001, "warmup": 60}),
    ),
}
