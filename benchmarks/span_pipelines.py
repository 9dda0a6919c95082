"""Benchmarks of spaCy pipelines that find entities or chunks: ours, and spaCy's own."""

from collections import deque
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

import spacy_peer
import span_peers
from measure import ROOT, Result, calibration_error, cpu_seconds, peak_megabytes, speeds
from spacy_classic.formats.iob import Encoding, encode
from spacy_classic.spans import Layer, Segment, get_segments
from spacy_classic.spans.scorer import KEYS, score_spans
from span_corpora import CURVE, path, read


def ours(
    corpus: str,
    model: dict[str, Any] | None,
    split: str = "test",
    size: int | None = None,
    tags: bool = True,
) -> Result:
    """Train with these settings, or with None take the bundled weights. `tags` are the file's."""
    nlp, result = spacy.blank("en"), Result()
    factory = "classic_chunker" if corpus == "conll" else "classic_ner"
    pipe = nlp.add_pipe(factory, config={"model": model or {}})
    if model is not None:
        examples = [Example(_input(doc, tags), doc) for doc in read(nlp, corpus, "train", size)]
        result.seconds, _ = cpu_seconds(lambda: pipe.initialize(lambda: examples, nlp=nlp))
        result.megabytes = peak_megabytes()
    _measure(nlp, corpus, split, tags, result, timed=size is None and split == "test")
    if model == {} and size is None and split == "test" and tags:
        result.scores |= _calibration(pipe, read(nlp, corpus, split))
    return result


def neural(corpus: str, config: str) -> Result:
    arguments = [f"--paths.{split}={path(corpus, split)}" for split in ("train", "dev")]
    arguments += ["--vars.ignore=OTH", "--vars.gold_preproc=true"]
    folder = ROOT / "training" / "benchmarks" / f"{corpus}-{config}"
    cost = spacy_peer.run_training(ROOT / "configs" / f"{config}.cfg", folder, *arguments)
    return _measure(spacy.load(folder / "model-best"), corpus, "test", False, Result(**cost))


def spacys(size: int | None) -> Result:
    def docs(split: str) -> list[Doc]:
        return read(spacy.blank("en"), "uner", split, size if split == "train" else None)

    folder = ROOT / "training" / "peers" / f"ner-{size or 'all'}"
    model, cost = spacy_peer.train("ner", docs, folder, steps=CURVE[size])
    return _measure(spacy.load(model), "uner", "test", False, Result(**cost), timed=size is None)


def sentences(corpus: str) -> list[list[span_peers.Sentence]]:
    """The training, warm-up and test sentences as plain lists, for a peer."""
    nlp, layer = spacy.blank("en"), _layer(corpus)
    return [
        [
            ([t.text for t in doc], [t.tag_ for t in doc if t.tag] or None, _labels(doc, layer))
            for doc in docs
        ]
        for docs in (read(nlp, corpus, "train"), _warm_up(nlp, corpus), read(nlp, corpus, "test"))
    ]


def _measure(
    nlp: Language, corpus: str, split: str, tags: bool, result: Result, *, timed: bool = True
) -> Result:
    def run(docs: list[Doc]) -> None:
        deque(nlp.pipe(docs), maxlen=0)

    gold, layer = read(nlp, corpus, split), _layer(corpus)
    if timed:
        run([_input(doc, tags) for doc in _warm_up(nlp, corpus)])
        n_words = sum(map(len, gold))
        result.first_speed, result.speed = speeds(
            run, lambda: [_input(d, tags) for d in gold], n_words
        )
        if not (tags and layer == Layer.chunks):
            _, result.raw_speed = speeds(run, lambda: [doc.text for doc in gold], n_words)
    found = list(nlp.pipe(_input(doc, tags) for doc in gold))
    scores = score_spans(map(Example, found, gold), layer=layer)
    result.scores = {name: scores[f"{KEYS[layer]}_{name}"] for name in "prf"}
    if corpus != "gum":  # conlleval knows no unlabelled words
        theirs = span_peers.scores(*([_labels(d, layer) for d in docs] for docs in (gold, found)))
        assert all(abs(theirs[name] - result.scores[name]) < 1e-9 for name in "prf")
    return result


def _calibration(pipe: Any, gold: list[Doc]) -> dict[str, float]:
    """Of each word's likeliest label, and of the confidence of each segment that is found."""
    words, segments = [], []
    for doc in gold:
        found, (right, _) = pipe(_input(doc, True)), get_segments(doc, pipe.layer)
        labels = encode(len(doc), right, [], Encoding.biluo)
        for label, marginal in zip(labels, pipe.marginals(found), strict=True):
            best, p = next(iter(marginal.items()))
            words.append((p, best == label))
        for span in found.ents or found.spans.get("chunks", ()):
            segments.append(
                (pipe.confidence(span), Segment(span.start, span.end, span.label_) in right)
            )
    return {"words": calibration_error(words), "segments": calibration_error(segments)}


def _warm_up(nlp: Language, corpus: str) -> list[Doc]:
    """The dev set, or where there is none, as much of the end of the training set."""
    return read(nlp, corpus, "train")[-1000:] if corpus == "conll" else read(nlp, corpus, "dev")


def _layer(corpus: str) -> Layer:
    return Layer.chunks if corpus == "conll" else Layer.entities


def _labels(doc: Doc, layer: Layer) -> list[str]:
    return encode(len(doc), get_segments(doc, layer)[0], [], Encoding.iob2)


def _input(gold: Doc, tags: bool) -> Doc:
    given = [token.tag_ for token in gold] if tags else None
    return Doc(gold.vocab, [t.text for t in gold], tags=given, sent_starts=[t.i == 0 for t in gold])
