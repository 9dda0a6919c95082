"""The corpora of entities and chunks, and scoring a pipeline on them."""

import random
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from harness.results import Row
from harness.scores import calibration_error
from peers.taggers import Labelled, Task, span_scores
from pipelines import blank, sentence_doc
from spacy_classic.formats.corpus import Corpus
from spacy_classic.formats.iob import Encoding, encode
from spacy_classic.spans import Layer, Segment, get_segments
from spacy_classic.spans.scorer import KEYS, score_spans

from . import find


class SpanCorpus(NamedTuple):
    """A corpus as one Doc for each sentence, and how it is used.

    `pattern` is its files' path, with `{}` for the split. If it is `tagged`, a model is given the
    file's tags. A `size` is that many training sentences, and a small draw is part of a larger one.
    """

    pattern: str
    layer: Layer = Layer.entities
    training_pattern: str | None = None
    tagged: bool = False
    size: int | None = None
    scored_split: str = "test"

    def path(self, split: str) -> Path:
        """Return the file of a split."""
        pattern = self.training_pattern if split == "train" else None
        return find(pattern or self.pattern.format(split))

    def docs(self, nlp: Language, split: str) -> list[Doc]:
        """Return the gold sentences of a split."""
        docs = list(Corpus(None, ignore=["OTH"]).docs(self.path(split), nlp))
        if self.size and split == "train":
            random.Random(0).shuffle(docs)
            return docs[: self.size]
        return docs

    def examples(self, nlp: Language) -> list[Example]:
        """Return the training sentences."""
        return [Example(self._input(nlp, doc), doc) for doc in self.docs(nlp, "train")]

    def task(self, n_words: int) -> Task:
        """Return the corpus as plain lists for a peer, which is timed on that many words."""
        train, test = (
            [
                Labelled([t.text for t in doc], [t.tag_ for t in doc], self._labels(doc))
                for doc in self.docs(blank({}), split)
            ]
            for split in ("train", self.scored_split)
        )
        return Task(train, test, span_scores, n_words)

    def score(self, nlp: Language) -> Row:
        """Return precision, recall and F1. They are checked against conlleval."""
        gold = self.docs(nlp, self.scored_split)
        found = list(nlp.pipe(self._input(nlp, doc) for doc in gold))
        scores = score_spans(map(Example, found, gold), layer=self.layer)
        keys = {"Precision": "p", "Recall": "r", "F1": "f"}
        ours = {name: 100 * scores[f"{KEYS[self.layer]}_{key}"] for name, key in keys.items()}
        theirs = span_scores(*(list(map(self._labels, docs)) for docs in (gold, found)))
        if any(abs(theirs[name] - ours[name]) > 1e-7 for name in keys):
            raise AssertionError(f"We score {ours}, and conlleval {theirs}.")
        return ours

    def score_with_calibration(self, nlp: Language) -> Row:
        """Add the calibration of each word's likeliest label, and of each span's confidence."""
        _, pipe = nlp.pipeline[-1]
        words, spans = [], []
        for doc in self.docs(nlp, self.scored_split):
            found, (right, _) = pipe(self._input(nlp, doc)), get_segments(doc, self.layer)
            labels = encode(len(doc), right, [], Encoding.biluo)
            for label, marginal in zip(labels, pipe.marginals(found), strict=True):
                best, probability = next(iter(marginal.items()))
                words.append((probability, best == label))
            for span in found.ents or found.spans.get("chunks", ()):
                is_right = Segment(span.start, span.end, span.label_) in right
                spans.append((pipe.confidence(span), is_right))
        errors = {"Calibration, words": words, "Calibration, spans": spans}
        return self.score(nlp) | {name: calibration_error(errors[name]) for name in errors}

    def _input(self, nlp: Language, gold: Doc) -> Doc:
        tags = [token.tag_ for token in gold] if self.tagged else None
        return sentence_doc(nlp, [token.text for token in gold], tags=tags)

    def _labels(self, doc: Doc) -> list[str]:
        return encode(len(doc), get_segments(doc, self.layer)[0], [], Encoding.iob2)


UNER = SpanCorpus(
    "assets/uner-english-ewt/*-{}.iob2",
    training_pattern="assets/uner-english-ewt/prerelease-2022-12-02/*-train.iob2",
)
WNUT = SpanCorpus("assets/wnut-17/*{}*")
CONLL_2000 = SpanCorpus("assets/conll-2000/{}.txt", Layer.chunks, tagged=True)
