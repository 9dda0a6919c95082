"""The examples that a component is trained on, as arrays."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice, repeat
from operator import itemgetter
from typing import Any
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np
from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import ClassicError
from ..features.sentences import Sentences, concatenate
from ..features.texts import Texts
from ..io.progress import progress
from .batch import Batch, batches, set_starts
from .scoring import word_pairs
from .updates import is_from_config
from .words import words_alone

SAMPLE = 200  # how many examples show whether the tokenizer fits
STREAMED_EXAMPLES = 100

_TAGS = ("TAG", "POS", "MORPH", "LEMMA")
_ANNOTATION = ("TAG", "POS", "LEMMA", "DEP", "SENT_START", "ENT_IOB")

Examples = Callable[[], Iterable[Example]]
# The components of one `spacy train` get the same function, and so read each column only once.
_shared_arrays: WeakKeyDictionary[Examples, dict[tuple, Sentences]] = WeakKeyDictionary()


class NoGoldError(ClassicError):
    """The examples lack what a component learns from."""


class TrainingData:
    """Models learn from the gold tokens, so no annotation is lost where the tokenizer differs."""

    def __init__(
        self,
        get_examples: Callable[[], Iterable[Example]],
        nlp: Language | None,
        name: str,
        *,
        is_update: bool = False,
        may_stream: bool = False,
        is_silver_for_it: Callable[[Doc], bool] | None = None,
    ) -> None:
        """With `is_update` they are for fine-tuning, when every pipe is ready to run.

        If the corpus `is_streamed`, spaCy gives just its first examples. Those will do for a
        network, which `may_stream`. For any other model, the config's corpus is read here. So are
        its model-labelled examples, if some Doc of them `is_silver_for_it`.
        """
        self._gold: Examples = get_examples
        self._silver: Examples | None = None
        self.name = name
        self._is_update = is_update
        examples = get_examples()
        if isinstance(examples, Iterator) and examples is get_examples():
            raise ClassicError(
                f"Cannot train {name}: the examples can be read only once. Put them in a list."
            )
        self.sample = list(islice(examples, SAMPLE))
        self.config = nlp.config.interpolate() if nlp and not is_update else {}
        training = self.config.get("training", {})
        self.seed: int = training.get("seed") or 0
        self._nlp, is_cut = nlp, len(self.sample) == STREAMED_EXAMPLES
        self.is_streamed = training.get("max_epochs") == -1 and is_cut
        self._arrays: dict[tuple, Sentences] = {}
        if nlp and not is_update and is_from_config():
            self._arrays = _shared_arrays.setdefault(get_examples, {})
            if self.is_streamed and not may_stream:
                self._gold = self._corpus(training["train_corpus"])
            self._silver = self._find_silver(is_silver_for_it)

    def _find_silver(self, is_of_use: Callable[[Doc], bool] | None) -> Examples | None:
        corpora = self.config["corpora"]
        if self.config["paths"].get("silver") and "silver" not in corpora:
            raise ClassicError(
                "This config has no use for --paths.silver. Add it to --paths.train."
            )
        if not (is_of_use and corpora.get("silver", {}).get("path")):
            return None
        silver = self._corpus("corpora.silver")
        if any(is_of_use(example.reference) for example in silver()):
            return silver
        print(f"Warning: the silver has nothing that {self.name} learns from.", file=sys.stderr)
        return None

    def _corpus(self, name: str) -> Examples:
        (corpus,) = util.resolve_dot_names(self.config, [name])
        return partial(corpus, self._nlp)

    def held_out(self) -> "TrainingData":
        """The config's dev corpus under `spacy train`, for a model that stops by it, or nothing."""
        read: Examples = list
        if self.config and is_from_config():
            read = self._corpus(self.config["training"]["dev_corpus"])
        return TrainingData(read, None, self.name)

    def examples(self) -> Iterator[Example]:
        """Read the examples once more: the gold ones, and then any silver."""
        return (example for example, _ in self.marked_examples())

    def marked_examples(self) -> Iterator[tuple[Example, bool]]:
        """Yield the same, each with whether it is silver."""
        for read in filter(None, (self._gold, self._silver)):
            yield from zip(read(), repeat(read is self._silver))

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing, or only the dummy that `nlp.initialize()` makes up."""
        if len(self.sample) != 1:
            return not self.sample
        doc = self.sample[0].reference
        annotated = any(map(doc.has_annotation, _ANNOTATION)) or bool(doc.spans or doc.cats)
        return doc.text.split() == ["x", "y", "z"] and not annotated

    def check_tokenizer(self) -> None:
        """Examples that were made before the tokenizer was trained are cut again."""
        found = _share_found(self.sample)
        if found < 0.5 and self._nlp:
            cut = self._nlp.tokenizer
            found = _share_found(
                Example(cut(eg.reference.text), eg.reference) for eg in self.sample
            )
        if found < 0.5:
            raise ClassicError(
                f"Cannot train {self.name}: the tokenizer finds only {found:.0%} of the gold "
                "tokens. To learn one from them, pass --nlp.tokenizer.@tokenizers "
                "spacy_classic.Tokenizer.v1. For text that comes with spaces between its words, "
                "pass --nlp.tokenizer.@tokenizers spacy_classic.Pretokenized.v1"
            )

    def gold(self, attributes: Sequence[str]) -> Sentences:
        """The gold sentences with these attributes. The arrays are shared, and must not change."""
        if (key := (bool(self._silver), *attributes)) not in self._arrays:
            self._arrays[key] = concatenate([b.sentences() for b in self.gold_batches(attributes)])
        return self._arrays[key]

    def gold_batches(self, attributes: Sequence[str]) -> Iterator[Batch]:
        """Yield the annotated Docs, a few at a time, so that a corpus is never all in memory."""
        with progress(desc=f"{self.name}, reading", unit=" words", unit_scale=True) as bar:
            for is_silver, pairs in groupby(self.marked_examples(), itemgetter(1)):
                for docs in batches((example.reference for example, _ in pairs), 1000):
                    bar.update(sum(map(len, docs)))
                    yield Batch(docs, attributes, is_silver=is_silver)

    def setter(self, attribute: str) -> Any:
        """The last component before this one that sets "TAG", "POS" or the like, or None."""
        for name, pipe in reversed(self._before(self.name)):
            if self._nlp and f"token.{attribute.lower()}" in self._nlp.get_pipe_meta(name).assigns:
                return pipe
        return None

    def supplies(self, attribute: str) -> bool:
        """Whether Docs will reach this component with an attribute set."""
        given = (len(eg.predicted) and eg.predicted.has_annotation(attribute) for eg in self.sample)
        return self.setter(attribute) is not None or any(given)

    def tagger_labels(self) -> set[str]:
        """The fine tags that the pipeline's tagger can give, as far as it says."""
        return set(getattr(self.setter("TAG"), "labels", ()))

    def has_before(self, factory: str) -> bool:
        return any(getattr(pipe, "factory", "") == factory for _, pipe in self._before(self.name))

    def tokenized(self, texts: Iterable[str]) -> list[Sentences]:
        """Further text, cut into words as the pipeline would, and into sentences by rule."""
        if self._nlp is None:
            raise ClassicError(f"Cannot train {self.name} on plain text without its pipeline.")
        return [Batch(docs).sentences() for docs in batches(map(self._nlp.tokenizer, texts), 1000)]

    @property
    def has_network(self) -> bool:
        """Whether any component of the pipeline will go on to learn by updates."""
        return any(self.is_learning(pipe) for _, pipe in self._nlp.pipeline) if self._nlp else False

    def is_learning(self, pipe: Any) -> bool:
        """Whether a component learns by updates, which come only after `initialize`."""
        enabled = [other for _, other in self._nlp.pipeline] if self._nlp else []
        return getattr(pipe, "is_trainable", False) and pipe in enabled and not self._is_update

    def inputs(self, attributes: Sequence[str], *, before: str) -> dict[str, np.ndarray]:
        """These attributes of the gold words, as a component will meet them in use."""
        if not attributes:
            return {}
        parts = [batch.sentences() for batch in self.input_batches(attributes, before=before)]
        return concatenate(parts).columns

    def input_batches(self, attributes: Sequence[str], *, before: str) -> Iterator[Batch]:
        """The gold words, with what the earlier components set and the input Docs came with."""
        inputs = (self._on_gold_words(example, before) for example in self.examples())
        for docs in batches(inputs, 1000):
            yield Batch(docs, attributes)

    def tuning_inputs(self, attributes: Sequence[str]) -> list[Doc]:
        """The gold words with these attributes: the gold ones, or else the earlier pipes'."""
        given = [name for name in attributes if name in _TAGS]
        return [self._on_gold_words(example, self.name, given) for example in self.examples()]

    def _on_gold_words(self, example: Example, before: str, given: Sequence[str] = ()) -> Doc:
        gold = example.reference
        if np.array_equal(example.predicted.to_array("ORTH"), gold.to_array("ORTH")):
            doc = example.predicted.copy()
        else:
            doc = words_alone(gold, [bool(token.whitespace_) for token in gold])
        set_starts(doc, gold.to_array("SENT_START"))
        for name in filter(gold.has_annotation, given):
            doc.from_array([name], gold.to_array(name))
        doc = self.run_pipes(doc, before=before)
        if len(doc) != len(gold):
            raise ClassicError(f"Cannot train {self.name} after a pipe that changes tokens.")
        return doc

    def input_texts(self, attributes: Sequence[str]) -> Texts:
        """The Docs as the pipeline will give them, for a model that needs no gold tokens."""
        docs = (self.input_doc(example, attributes) for example in self.examples())
        return join_texts([Batch(group, attributes).texts() for group in batches(docs, 1000)])

    def input_doc(self, example: Example, attributes: Sequence[str]) -> Doc:
        """The pipes before this one are run only if their work is read."""
        if set(attributes) & set(_ANNOTATION):
            return self.run_pipes(example.predicted.copy(), before=self.name)
        return example.predicted

    @property
    def stop_words(self) -> list[str]:
        return sorted(self._nlp.Defaults.stop_words) if self._nlp else []

    def run_pipes(self, doc: Doc, *, before: str) -> Doc:
        """Run those of the components before the named one that are ready."""
        for _, pipe in self._before(before):
            if not self.is_learning(pipe):
                doc = pipe(doc)
        return doc

    def lacks(self, annotation: str) -> ClassicError:
        return NoGoldError(f"Cannot train {self.name}: the examples have no {annotation}.")

    def _before(self, name: str) -> list[tuple[str, Any]]:
        """Frozen components count: they are disabled only during `initialize`."""
        if self._nlp is None or name not in self._nlp.component_names:
            return []
        return self._nlp.components[: self._nlp.component_names.index(name)]


def _share_found(examples: Iterable[Example]) -> float:
    pairs = (pair for example in examples for pair in word_pairs(example))
    found = [word is not None for word, gold in pairs if gold is not None]
    return sum(found) / len(found) if found else 1.0


def join_texts(parts: Sequence[Texts]) -> Texts:
    """Return the texts of several batches, end to end."""
    lengths = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Texts(concatenate([part.sentences for part in parts]), np.cumsum(lengths))


def fingerprint(example: Example) -> int:
    """A hash of an example's words and of its annotation."""
    gold = example.reference
    groups = [(name, len(group)) for name, group in gold.spans.items()]
    table = gold.to_array(["ORTH", "HEAD", "ENT_TYPE", *_ANNOTATION]).tobytes()
    return crc32(repr((groups, gold.cats)).encode(), crc32(table))
