"""A tiny trained model of each kind, and all that a user would do with one."""

import warnings
from contextlib import suppress
from importlib.metadata import distribution

import spacy
from spacy.tokens import Doc

import helpers
from helpers import DEMO, STORY
from spacy_classic import ClassicError
from spacy_classic.io import storage
from spacy_classic.lexical import learn_knowledge
from tiny_models import tiny

FACTORIES = sorted(distribution("spacy-classic").entry_points.select(group="spacy_factories").names)
BEFORE = {
    "classic_lemmatizer": ["classic_crf_tagger"],
    "classic_coref": ["classic_crf_tagger", "classic_dep_parser"],
    "classic_qa": ["classic_crf_tagger", "classic_dep_parser", "classic_ner"],
    "wordnet": ["classic_crf_tagger", "classic_lemmatizer"],
}
LOG_LINEAR = {"@architectures": "spacy_classic.LogLinearLM.v1", "epochs": 1, "ngram_order": 2}
POINTER = {"@architectures": "spacy_classic.TransformerSeq2Seq.v1", "copy": True, "epochs": 1}
POINTER |= {"width": 4, "hidden": 4, "depth": 1, "source_units": "subwords"}
TEXT = "Anna left the old port, and she saw the Zorblax in Cork. The food was not very good!"


def variants(folder):
    """The factory and config of each subject. `folder` has the samples."""
    words = folder / "words.model"
    if not words.exists():
        lines = [line.split() for line in STORY.splitlines()] * 5
        learn_knowledge(lines, lang="en", clusters=8, dimensions=4).to_disk(words)
    knowing, small = {"knowledge": str(words)}, {"width": 8, "hidden": 8, "knowledge": None}
    ports = {"gazetteers": {"ports": str(DEMO / "ports.txt")}}
    return {factory: (factory, {}) for factory in FACTORIES} | {
        "doc2vec": ("classic_doc_vectors", {"model": {"method": "doc2vec", "form": "dm"}}),
        "nmf vectors": ("classic_doc_vectors", {"model": {"method": "nmf", "dimensions": 4}}),
        "nmf topics": ("classic_topics", {"model": {"method": "nmf", "n_topics": 3}}),
        "classic_coref": ("classic_coref", {"model": small | {"lstm": 8}}),
        "classic_ner": ("classic_ner", {"model": knowing | ports}),
        "classic_neural_dep_parser": ("classic_neural_dep_parser", {"model": small | {"lstm": 8}}),
        "classic_neural_ner": ("classic_neural_ner", {"model": small}),
        "classic_neural_tagger": ("classic_neural_tagger", {"model": small}),
        "classic_qa": ("classic_qa", {"model": knowing}),
        "classic_kb_qa": ("classic_kb_qa", {"model": {"knowledge": None, "epochs": 1}}),
        "classic_pcfg_parser": ("classic_pcfg_parser", {"model": {"cycles": 3, "grammars": 1}}),
        "classic_transformer": (
            "classic_transformer",
            {"model": {"name": tiny(head="tokens"), "frozen": True}},
        ),
        "categories": ("classic_aspects", {"model": knowing, "categories": {"food": ["fish"]}}),
        "dictionary": ("classic_hmm_tagger", {"model": {"dictionary": str(folder / "tags.csv")}}),
        "lexicalized": ("classic_pcfg_parser", {"kind": "lexicalized"}),
        "model2": ("classic_aligner", {"model": {"models": ["model2"]}, "symmetrize": "grow-diag"}),
        "log-linear": ("classic_neural_lm", {"model": LOG_LINEAR}),
        "pointer": ("classic_seq2seq", {"model": POINTER}),
        "morphology": ("classic_crf_tagger", {}),
        "tfidf": ("classic_textcat", {"model": {"weighting": "tfidf", "surface": True}}),
        "treebank": ("classic_pcfg_parser", {"kind": "treebank"}),
        "wordnet": ("classic_lesk", {"model": knowing, "wordnet": str(folder)}),
    }


NAMES = [
    *FACTORIES,
    *("categories", "dictionary", "lexicalized", "model2", "morphology", "tfidf", "treebank"),
    *("wordnet", "doc2vec", "nmf vectors", "nmf topics", "log-linear", "pointer"),
]


class Subject:
    def __init__(self, name, folder):
        self.factory, config = variants(folder)[name]
        before = BEFORE.get(name, [])
        self.nlp = nlp = helpers.blank(
            *before, self.factory, lang="en" if before else "xx", **config
        )
        with nlp.select_pipes(enable=[self.factory]):
            helpers.train(nlp, _examples(name, nlp, folder), steps=3)
        self.pipe = nlp.get_pipe(self.factory)
        self.state = storage.loads(self.factory, self.pipe.to_bytes())
        with nlp.select_pipes(disable=[self.factory]):
            self._input = nlp("the man saw the boat" if "_cfg" in name else TEXT)

    def load(self, state):
        self.pipe.from_bytes(storage.dumps(self.factory, state))

    def use(self):
        pipe, doc = self.pipe, Doc(self.nlp.vocab).from_bytes(self._input.to_bytes())
        if self.factory == "classic_qa":
            doc._.question = "Who left the port?"
        if self.factory in ("classic_aligner", "classic_pairs"):
            doc._.target = ["le", "vieux", "port", "est", "Zorblax"]
        helpers.annotations(pipe(doc))
        doc.to_bytes(), doc._.conllu, getattr(pipe, "labels", None)
        part = doc[4] if hasattr(pipe, "rank") else doc
        calls = {
            "nbest": [part, 3],
            "marginals": [doc],
            "log_prob": [doc],
            "rank": [part],
            "word_by_word": [doc],
            "next_words": ["the"],
            "sample": [],
            "top_words": [0],
            "perplexity": [[doc]],
            "explain": [doc if doc.cats else doc[4:5] if "aspects" in doc.spans else doc[4]],
            "strongest_features": [*getattr(pipe, "labels", ())[:1]],
        }
        if self.factory == "classic_qa":
            calls["explain"] = [doc[:1]]
        if self.factory == "classic_seq2seq":
            calls |= {"sample": [doc], "log_prob": [doc, "le port"], "attention": [doc]}
        for name, arguments in calls.items():
            if hasattr(pipe, name) and (arguments or name == "sample"):
                with suppress(ClassicError):
                    getattr(pipe, name)(*arguments)
        if hasattr(pipe, "dictionary"):
            list(pipe.dictionary.entries()), pipe.dictionary.translations("the")

    def outcome(self, state):
        """Anything but a ClassicError is let through. Nonsense may make numpy warn."""
        with warnings.catch_warnings(action="ignore"):
            try:
                self.load(state)
            except ClassicError as error:
                return str(error)
            with suppress(ClassicError):
                self.use()
        return None


def _examples(name, nlp, folder):
    if name == "wordnet":
        doc = nlp.make_doc("The ferry left port")
        gold = Doc(nlp.vocab, [t.text for t in doc], lemmas=[t.text for t in doc], pos=["NOUN"] * 4)
        gold.spans["senses"] = [spacy.tokens.Span(gold, 3, 4, "port%1:15:00::")]
        return [spacy.training.Example(doc, gold)]
    examples = helpers.examples(nlp)
    if name == "morphology":
        for token in (token for example in examples for token in example.reference):
            token.set_morph(f"Odd={len(token) % 2}|Long={len(token) > 4}")
    return examples
