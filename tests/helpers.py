"""What many tests need."""

import subprocess
import sys
import time
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.pipeline import Pipe
from spacy.strings import StringStore
from spacy.tokens import Doc
from thinc.api import Adam, fix_random_seed
from typer.testing import CliRunner

from profiles import profiles
from spacy_classic.cli import make_app
from spacy_classic.features.sentences import Sentences
from spacy_classic.formats.corpus import Corpus

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "assets" / "demo"
STORY = (DEMO / "story.txt").read_text(encoding="utf-8")
ATTRIBUTES = [
    "ORTH",
    "SENT_START",
    "TAG",
    "POS",
    "MORPH",
    "LEMMA",
    "HEAD",
    "DEP",
    "ENT_IOB",
    "ENT_TYPE",
]


def annotations(doc):
    trees = [str(sent._.tree) for sent in doc.sents] if "constituents" in doc.spans else []
    senses = [
        (span.text, span.label_, span[0]._.sense.score) for span in doc.spans.get("senses", ())
    ]
    return (
        doc.to_array(ATTRIBUTES).tolist(),
        trees,
        doc._.links,
        chunks(doc),
        opinions(doc),
        senses,
        mentions(doc),
        [token._.surprisal for token in doc] if "surprisal" in doc.spans else None,
        doc._.translation,
        (doc.vector.round(3).tolist(), doc._.keywords) if "doc_vector" in doc.spans else None,
        doc._.topics.round(4).tolist() if "topic_shares" in doc.spans else None,
        [(span.text, span._.probability) for span in doc.spans.get("answers", ())],
        (doc._.answers, doc._.logical_form),
    )


def opinions(doc):
    sentiment = str(doc._.sentiment) if "sentiment" in doc.spans else None
    return sentiment, aspects(doc), {label: round(p, 4) for label, p in doc.cats.items()}


def aspects(doc):
    return [(span.text, span.label_) for span in doc.spans.get("aspects", ())]


def mentions(doc):
    return [(span.start, span.end, span.label_) for span in doc.spans.get("coref", ())]


def chunks(doc):
    return [(span.text, span.label_) for span in doc.spans.get("chunks", ())]


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def read_docs(path, lang="xx", **settings):
    return list(Corpus(path, **settings).docs(path, spacy.blank(lang)))


def _teacher(factories):
    """The profile of the last factory that does not learn from the treebank, or else a tagger's."""
    known = [profiles()[name] for name in factories if name in profiles()]
    others = [profile for profile in known if profile.sample != "train.conllu"]
    return others[-1] if others else profiles()["classic_crf_tagger"]


def training_file(factories):
    return DEMO / _teacher(factories).sample


def examples(nlp, path=None, **settings):
    profile = _teacher(nlp.pipe_names)
    return list(profile.reader(path or DEMO / profile.sample, **settings | profile.reading)(nlp))


def blank(*factories, lang="en", **config):
    """A pipeline whose last component has this config."""
    nlp = spacy.blank(lang)
    for factory in factories:
        required = profiles()[factory].required if factory in profiles() else {}
        nlp.add_pipe(factory, config=required | (config if factory == factories[-1] else {}))
    return nlp


def trained(*factories, lang="xx", **config):
    nlp = blank(*factories, lang=lang, **config)
    return train(nlp, examples(nlp))


def train(nlp, data, steps=25):
    """Initialize, and then update whatever learns in that way."""
    fix_random_seed(0)
    optimizer = nlp.initialize(lambda: data, sgd=Adam(0.02))
    for _ in range(
        steps * any(pipe.is_trainable for _, pipe in nlp.pipeline if isinstance(pipe, Pipe))
    ):
        nlp.update(data, sgd=optimizer, drop=0.1)
    return nlp


def sentence(nlp, text, **annotation):
    """A Doc that is one sentence of these words."""
    words = text.split(" ")
    return Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))], **annotation)


def arrays(*texts, **columns):
    """Sentences for a model. Each column is its values for all the words, between spaces."""
    strings = StringStore()

    def ids(text):
        return np.array([strings.add(word.strip("_")) for word in text.split()], np.uint64)

    offsets = np.cumsum([0, *(len(text.split()) for text in texts)])
    return Sentences(
        ids(" ".join(texts)), offsets, strings, {k: ids(v) for k, v in columns.items()}
    )


@cache
def corpus(name, split):
    for path in (ROOT / "assets" / name).glob(f"*-{split}.conllu"):
        return path
    pytest.skip(f"assets/{name} is not there")


@cache
def asset(path):
    if not (ROOT / "assets" / path).exists():
        pytest.skip(f"assets/{path} is not there")
    return ROOT / "assets" / path


def invoke(*arguments):
    """Run `spacy-classic` in this process."""
    line = list(map(str, arguments))
    result = CliRunner().invoke(make_app(line[:1]), line, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def command(module, *arguments):
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def run(module, *arguments, cwd=None, input=b"", check=True):
    line = command(module, *arguments)
    result = subprocess.run(line, cwd=cwd, input=input, capture_output=True, check=False)
    assert not check or result.returncode == 0, (result.stdout + result.stderr).decode()
    return result


def assert_valid_conllu(path):
    run("udtools.cli", "--lang", "ud", "--level", "2", path)


def assert_readable(value):
    """Its repr has no address in memory, and would not flood a terminal unless it lists fields."""
    assert " at 0x" not in repr(value)
    assert isinstance(value, tuple) or 0 < len(repr(value)) < 10_000, type(value)


def assert_apart(spans):
    assert all(first.end <= second.start for first, second in pairwise(spans))


def assert_trees(doc):
    """Each sentence has one root, which all its tokens lead to."""
    for sent in doc.sents:
        heads = {token.i: token.head.i for token in sent}
        assert [t.dep_ for t in sent if t.head.i == t.i] == ["ROOT"]
        assert sum(token.dep_ == "ROOT" for token in sent) == 1
        for _ in range(len(sent).bit_length()):
            heads = {i: heads[head] for i, head in heads.items()}
        assert len(set(heads.values())) == 1


def assert_constituents(doc):
    """Each sentence has a tree whose leaves are its words, and whose phrases are the spans."""
    phrases = []
    for sent in doc.sents:
        if words := [token for token in sent if not token.text.isspace()]:
            tree = sent._.tree
            assert tree.leaves() == words
            nodes = (t for t in tree.subtrees() if not t.is_preterminal)
            phrases += [node.label for node in nodes if node.label != "ROOT"]
    assert phrases == [span.label_ for span in doc.spans["constituents"]]


@spacy.Language.component("translation")
def translation(doc):
    """Gives the aligner a target."""
    if doc._.target is None:
        doc._.target = ["le", *(token.text for token in doc)]
    return doc


@spacy.Language.component("asking")
def asking(doc):
    """Gives the reader a question."""
    if doc._.question is None:
        doc._.question = "Who saw the boat?"
    return doc
