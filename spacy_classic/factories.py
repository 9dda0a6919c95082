"""The components' names, defaults and score keys.

Every `spacy.load` and `spacy.blank` imports this file, so a component is imported only when it
is made. `model` is the settings object of the architecture that the config names.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe

from .errors import plain_in_spacy_command
from .extensions import override_spacy, register_extensions

override_spacy()

_TAGGER: dict[str, Any] = {
    "assigns": ["token.tag", "token.pos", "token.morph"],
    "default_score_weights": {"tag_acc": 0.5, "pos_acc": 0.5, "morph_acc": 0.0},
}
_ENTITIES: dict[str, Any] = {
    "assigns": ["doc.ents", "token.ent_iob", "token.ent_type"],
    "default_score_weights": {"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
}
_DEPENDENCIES: dict[str, Any] = {
    "assigns": ["token.dep", "token.head", "token.is_sent_start", "doc.sents"],
    "default_score_weights": {"dep_uas": 0.5, "dep_las": 0.5, "dep_las_per_type": None},
}
_CONSTITUENCY: dict[str, Any] = {
    "default_score_weights": {
        "spans_constituents_f": 1.0,
        "spans_constituents_p": 0.0,
        "spans_constituents_r": 0.0,
        "spans_constituents_per_type": None,
    },
}
_SENSES: dict[str, Any] = {
    "assigns": ["doc.spans", "token._.sense"],
    "requires": ["token.lemma", "token.pos"],
    "default_score_weights": {"spans_senses_f": 1.0, "spans_senses_p": 0.0, "spans_senses_r": 0.0},
}
_NETWORK = {"quantize": False, "device": "auto"}
_INVENTORY = {"glossary": None, "encoding": "utf-8", "wordnet": None, "phrases": True}


def _defaults(architecture: str, scorer: str | None, **settings: Any) -> dict[str, Any]:
    """A pipe whose scores need its model has no scorer."""
    return {
        "model": {"@architectures": f"spacy_classic.{architecture}.v1"},
        "overwrite": False,
        **({"scorer": {"@scorers": f"spacy_classic.{scorer}.v1"}} if scorer else {}),
        **settings,
    }


def _make(component: str, nlp: Language, name: str, **settings: Any) -> Pipe:
    """`component` is "module:class", and the rest are a factory's arguments."""
    module, _, class_name = component.partition(":")
    make = getattr(import_module(f".{module}", __package__), class_name)
    model = [settings.pop("model")] if "model" in settings else []
    register_extensions()
    import_module(".core.lexemes", __package__).quicken_lexemes(nlp.vocab)
    with plain_in_spacy_command():
        return make(nlp.lang, name, *model, **settings)


@Language.factory(
    "classic_senter",
    assigns=["token.is_sent_start"],
    default_config=_defaults("Senter", "SenterScorer", final=True),
    default_score_weights={"sents_f": 1.0, "sents_p": None, "sents_r": None},
)
def make_senter(
    nlp: Language, name: str, model: Any, final: bool, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the sentence splitter."""
    return _make("text:Senter", **locals())


@Language.factory(
    "classic_hmm_tagger",
    default_config=_defaults("HMMTagger", "TaggerScorer", morphology=True, beam=100.0),
    **_TAGGER,
)
def make_hmm_tagger(
    nlp: Language,
    name: str,
    model: Any,
    beam: float | None,
    morphology: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the HMM tagger."""
    return _make("tagging:HMMTagger", **locals())


@Language.factory(
    "classic_memm_tagger",
    default_config=_defaults("MEMMTagger", "TaggerScorer", morphology=True, beam=1000.0),
    **_TAGGER,
)
def make_memm_tagger(
    nlp: Language,
    name: str,
    model: Any,
    beam: float | None,
    morphology: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the MEMM tagger."""
    return _make("tagging:MEMMTagger", **locals())


@Language.factory(
    "classic_crf_tagger",
    default_config=_defaults("CRFTagger", "TaggerScorer", morphology=True),
    **_TAGGER,
)
def make_crf_tagger(
    nlp: Language, name: str, model: Any, morphology: bool, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the CRF tagger."""
    return _make("tagging:CRFTagger", **locals())


@Language.factory(
    "classic_neural_tagger",
    default_config=_defaults("BiLSTMCRF", "TaggerScorer", morphology=True, **_NETWORK),
    **_TAGGER,
)
def make_neural_tagger(
    nlp: Language,
    name: str,
    model: Any,
    morphology: bool,
    quantize: bool,
    device: str,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the neural tagger."""
    return _make("tagging:NeuralTagger", **locals())


@Language.factory(
    "classic_ner",
    default_config=_defaults("NER", "EntityScorer", recall=0.0, whole_doc=True),
    **_ENTITIES,
)
def make_ner(
    nlp: Language,
    name: str,
    model: Any,
    recall: float,
    whole_doc: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the CRF entity recogniser."""
    return _make("spans:EntityRecognizer", **locals())


@Language.factory(
    "classic_neural_ner",
    default_config=_defaults("BiLSTMCRF", "EntityScorer", **_NETWORK),
    **_ENTITIES,
)
def make_neural_ner(
    nlp: Language,
    name: str,
    model: Any,
    quantize: bool,
    device: str,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the neural entity recogniser."""
    return _make("spans:NeuralEntityRecognizer", **locals())


@Language.factory(
    "classic_chunker",
    assigns=["doc.spans"],
    default_config=_defaults("Chunker", "ChunkScorer"),
    default_score_weights={
        "spans_chunks_f": 1.0,
        "spans_chunks_p": 0.0,
        "spans_chunks_r": 0.0,
        "spans_chunks_per_type": None,
    },
)
def make_chunker(
    nlp: Language, name: str, model: Any, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the CRF chunker."""
    return _make("spans:Chunker", **locals())


@Language.factory(
    "classic_lemmatizer",
    assigns=["token.lemma"],
    requires=["token.tag", "token.pos"],
    default_config=_defaults("Lemmatizer", "LemmaScorer", needs_tags=True),
    default_score_weights={"lemma_acc": 1.0},
)
def make_lemmatizer(
    nlp: Language, name: str, model: Any, needs_tags: bool, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the lemmatizer."""
    return _make("text:Lemmatizer", **locals())


@Language.factory(
    "classic_dep_parser",
    default_config=_defaults("DepParser", "ParserScorer", beam=8),
    **_DEPENDENCIES,
)
def make_dep_parser(
    nlp: Language, name: str, model: Any, beam: int, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the linear dependency parser."""
    return _make("dependency:DependencyParser", **locals())


@Language.factory(
    "classic_neural_dep_parser",
    default_config=_defaults("BiLSTMParser", "ParserScorer", beam=4, **_NETWORK),
    **_DEPENDENCIES,
)
def make_neural_dep_parser(
    nlp: Language,
    name: str,
    model: Any,
    beam: int,
    quantize: bool,
    device: str,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the neural dependency parser."""
    return _make("dependency:NeuralDependencyParser", **locals())


@Language.factory(
    "classic_pcfg_parser",
    assigns=["doc.spans", "token.tag", "token.is_sent_start", "doc.sents"],
    default_config=_defaults("PCFG", "BracketScorer", kind="latent", max_length=150, prune=True),
    **_CONSTITUENCY,
)
def make_pcfg_parser(
    nlp: Language,
    name: str,
    model: Any,
    kind: str,
    max_length: int,
    prune: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the treebank parser."""
    return _make("constituency:PCFGParser", **locals())


@Language.factory(
    "classic_history_parser",
    assigns=["doc.spans", "token.is_sent_start", "doc.sents"],
    default_config=_defaults("HistoryParser", "BracketScorer", beam=8),
    **_CONSTITUENCY,
)
def make_history_parser(
    nlp: Language, name: str, model: Any, beam: int, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the history-based constituency parser."""
    return _make("constituency.history:HistoryParser", **locals())


@Language.factory(
    "classic_cfg_parser",
    assigns=["doc.spans", "token.is_sent_start", "doc.sents"],
    default_config={
        "grammar": None,
        "encoding": "utf-8",
        "max_length": 300,
        "overwrite": False,
        "scorer": {"@scorers": "spacy_classic.BracketScorer.v1"},
    },
    **_CONSTITUENCY,
)
def make_cfg_parser(
    nlp: Language,
    name: str,
    grammar: str | None,
    encoding: str,
    max_length: int,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the parser of a written grammar."""
    return _make("constituency:CFGParser", **locals())


@Language.factory(
    "classic_sentiment",
    assigns=["doc.spans", "doc._.sentiment", "span._.sentiment"],
    default_config=_defaults(
        "Sentiment",
        "SentimentScorer",
        lexicon="bundled",
        encoding="utf-8",
        lemmas=False,
        **dict.fromkeys(["negators", "intensifiers", "contrasts"]),
    ),
    default_score_weights={"sentiment_acc": 1.0, "sentiment_r": 0.0},
)
def make_sentiment(
    nlp: Language,
    name: str,
    model: Any,
    lexicon: str | dict | list[str | dict],
    encoding: str,
    lemmas: bool,
    negators: list[str] | None,
    intensifiers: dict[str, float] | None,
    contrasts: list[str] | None,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the lexicon-based sentiment pipe."""
    return _make("sentiment:SentimentAnalyser", **locals())


@Language.factory(
    "classic_aspects",
    assigns=["doc.spans"],
    requires=["token.pos", "doc._.sentiment"],
    default_config=_defaults("Aspects", "AspectScorer", categories=None),
    default_score_weights={
        "spans_aspects_f": 0.5,
        "spans_aspects_p": 0.0,
        "spans_aspects_r": 0.0,
        "aspect_polarity_acc": 0.5,
    },
)
def make_aspects(
    nlp: Language,
    name: str,
    model: Any,
    categories: dict[str, list[str]] | None,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the finder of aspects."""
    return _make("aspects:AspectFinder", **locals())


@Language.factory(
    "classic_textcat",
    assigns=["doc.cats"],
    default_config=_defaults("Textcat", "TextcatScorer"),
    default_score_weights={
        "cats_acc": 0.5,
        "cats_macro_f": 0.5,
        **dict.fromkeys(["cats_macro_p", "cats_macro_r", "cats_macro_auc"], 0.0),
        **dict.fromkeys(["cats_micro_f", "cats_f_per_type", "cats_auc_per_type"]),
    },
)
def make_textcat(
    nlp: Language, name: str, model: Any, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the linear text classifier."""
    return _make("classification:TextCategorizer", **locals())


@Language.factory(
    "classic_lesk",
    default_config=_defaults(
        "Lesk", "SenseScorer", method="extended", prior=True, examples=True, **_INVENTORY
    ),
    **_SENSES,
)
def make_lesk(
    nlp: Language,
    name: str,
    model: Any,
    method: str,
    prior: bool,
    examples: bool,
    glossary: str | None,
    encoding: str,
    wordnet: str | None,
    phrases: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the Lesk disambiguator."""
    return _make("wsd:LeskDisambiguator", **locals(), stop_words=nlp.Defaults.stop_words)


@Language.factory(
    "classic_wsd", default_config=_defaults("WSD", "SenseScorer", **_INVENTORY), **_SENSES
)
def make_wsd(
    nlp: Language,
    name: str,
    model: Any,
    glossary: str | None,
    encoding: str,
    wordnet: str | None,
    phrases: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the supervised disambiguator."""
    return _make("wsd:SupervisedDisambiguator", **locals(), stop_words=nlp.Defaults.stop_words)


@Language.factory(
    "classic_speakers",
    assigns=["doc.spans"],
    default_config={"overwrite": False},
    default_score_weights={"spans_speakers_f": 1.0},
)
def make_speakers(nlp: Language, name: str, overwrite: bool) -> Pipe:
    """Return the pipe that finds quotations and their speakers."""
    return _make("speakers:Speakers", **locals())


@Language.factory(
    "classic_coref",
    assigns=["doc.spans", "doc._.coref"],
    requires=["token.pos", "token.dep", "token.head"],
    default_config=_defaults("MentionRanker", "CorefScorer", singletons=None, **_NETWORK),
    default_score_weights={
        "coref_conll_f": 1.0,
        **{f"coref_{name}_f": 0.0 for name in ("muc", "b3", "ceafe", "lea")},
    },
)
def make_coref(
    nlp: Language,
    name: str,
    model: Any,
    singletons: bool | None,
    quantize: bool,
    device: str,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the coreference resolver."""
    return _make("coref:Coreference", **locals())


@Language.factory(
    "classic_aligner",
    assigns=["doc._.links"],
    requires=["doc._.target"],
    default_config=_defaults(
        "Aligner", "AlignmentScorer", symmetrize=None, threshold=None, threads=1
    ),
    default_score_weights={"align_f": 1.0, "align_aer": 0.0, "align_p": 0.0, "align_r": 0.0},
)
def make_aligner(
    nlp: Language,
    name: str,
    model: Any,
    symmetrize: str | None,
    threshold: float | None,
    threads: int,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the word aligner."""
    return _make("alignment.component:Aligner", **locals())


@Language.factory(
    "classic_ngram_lm",
    assigns=["doc._.perplexity", "token._.surprisal"],
    default_config=_defaults("NgramLM", "PerplexityScorer"),
    default_score_weights={"lm_likelihood": 1.0, "lm_perplexity": None},
)
def make_ngram_lm(
    nlp: Language, name: str, model: Any, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the n-gram language model."""
    return _make("lm.component:NgramLM", **locals())


@Language.factory(
    "classic_neural_lm",
    assigns=["doc._.perplexity", "token._.surprisal"],
    default_config=_defaults("LSTMLM", "PerplexityScorer", quantize=False),
    default_score_weights={"lm_likelihood": 1.0, "lm_perplexity": None},
)
def make_neural_lm(
    nlp: Language, name: str, model: Any, quantize: bool, overwrite: bool, scorer: Callable | None
) -> Pipe:
    """Return the neural or log-linear language model."""
    return _make("lm.neural.component:NeuralLM", **locals())


@Language.factory(
    "classic_seq2seq",
    assigns=["doc.spans", "doc._.translation"],
    default_config=_defaults(
        "LSTMSeq2Seq", "BleuScorer", beam=5, length_penalty=1.0, no_repeat=0, quantize=False
    ),
    default_score_weights={"bleu": 1.0},
)
def make_seq2seq(
    nlp: Language,
    name: str,
    model: Any,
    beam: int,
    length_penalty: float,
    no_repeat: int,
    quantize: bool,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the network that writes one sequence for another."""
    return _make("seq2seq:Seq2Seq", **locals())


@Language.factory(
    "classic_translator",
    assigns=["doc.spans", "doc._.translation"],
    default_config=_defaults("Translator", "BleuScorer", beam=50, distortion=6, candidates=100),
    default_score_weights={"bleu": 1.0},
)
def make_translator(
    nlp: Language,
    name: str,
    model: Any,
    beam: int,
    distortion: int,
    candidates: int,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the phrase-based translator."""
    return _make("translation:Translator", **locals())


@Language.factory(
    "classic_doc_vectors",
    assigns=["doc.vector", "doc._.keywords"],
    default_config=_defaults("DocVectors", None, keywords=10),
    default_score_weights={"vectors_retrieval": 1.0},
)
def make_doc_vectors(nlp: Language, name: str, model: Any, keywords: int, overwrite: bool) -> Pipe:
    """Return the pipe that gives Docs a vector and keywords."""
    return _make("vectors.component:DocVectors", **locals())


@Language.factory(
    "classic_topics",
    assigns=["doc._.topics"],
    default_config=_defaults("Topics", None),
    default_score_weights={"topics_coherence": 1.0, "topics_perplexity": None},
)
def make_topics(nlp: Language, name: str, model: Any, overwrite: bool) -> Pipe:
    """Return the topic model."""
    return _make("topics.component:Topics", **locals())


@Language.factory(
    "classic_transformer",
    assigns=["doc.tensor", "doc.vector"],
    default_config=_defaults("Transformer", None, quantize=False),
)
def make_transformer(nlp: Language, name: str, model: Any, quantize: bool, overwrite: bool) -> Pipe:
    """Return the pipe that runs BERT or a relative."""
    return _make("transformer.component:TransformerPipe", **locals())


@Language.factory(
    "classic_kb_qa",
    assigns=["doc._.answers", "doc._.logical_form"],
    default_config=_defaults("SemanticParser", "AnswerScorer", facts=None, encoding="utf-8"),
    default_score_weights={"answers_acc": 0.5, "answers_first": 0.5},
)
def make_kb_qa(
    nlp: Language,
    name: str,
    model: Any,
    facts: str | None,
    encoding: str,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the pipe that answers questions from facts."""
    return _make("kb:FactAnswerer", **locals(), stop_words=nlp.Defaults.stop_words)


@Language.factory(
    "classic_qa",
    assigns=["doc.spans"],
    requires=["token.tag", "token.pos", "token.dep", "doc.ents", "doc._.question"],
    default_config=_defaults(
        "SpanRanker", "ReadingScorer", reader="ranker", n_answers=3, threshold=0.02, **_NETWORK
    ),
    default_score_weights={"spans_answers_f": 1.0, "spans_answers_exact": 0.0},
)
def make_qa(
    nlp: Language,
    name: str,
    model: Any,
    reader: str,
    n_answers: int,
    threshold: float,
    quantize: bool,
    device: str,
    overwrite: bool,
    scorer: Callable | None,
) -> Pipe:
    """Return the reader that the model is for: a linear one, or a network."""
    given: dict[str, Any] = locals() | {"tokenizer": nlp.tokenizer}
    if hasattr(model, "ops"):
        del given["reader"]
        return _make("qa.neural:NeuralReader", **given)
    del given["quantize"], given["device"]
    return _make("qa.linear:LinearReader", **given, stop_words=nlp.Defaults.stop_words)


@Language.factory(
    "classic_pairs",
    assigns=["doc.cats"],
    requires=["doc._.target"],
    default_config=_defaults("InferSent", None, **_NETWORK),
    default_score_weights={
        "pairs_score": 1.0,
        "pairs_acc": 0.0,
        "pairs_map": 0.0,
        "pairs_mrr": 0.0,
    },
)
def make_pairs(
    nlp: Language, name: str, model: Any, quantize: bool, device: str, overwrite: bool
) -> Pipe:
    """Return the pipe that scores or labels two texts."""
    return _make("pairs:PairScorer", **locals(), tokenizer=nlp.tokenizer)
