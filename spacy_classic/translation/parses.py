"""The trees that transfer reorders, from Docs."""

from collections.abc import Iterator, Sequence
from itertools import chain

from spacy.tokens import Token

from ..core.training import TrainingData
from ..core.words import form, is_word
from ..errors import ClassicError
from .examples import target_words
from .training import LinkedText
from .transfer import Parse, TransferState, learn_transfer


def parse_of(words: Sequence[Token], name: str) -> Parse:
    """Return the words' tree, for the pipe `name`. A word whose head is elsewhere is a root."""
    if words and not any(word.dep for word in words):
        raise _needs_parser(name)
    places = {word.i: i for i, word in enumerate(words)}
    return Parse(
        list(map(form, words)),
        [word.tag_ or word.pos_ for word in words],
        [word.dep_ for word in words],
        [places.get(word.head.i, i) for i, word in enumerate(words)],
    )


def check_parses(data: TrainingData) -> None:
    """Refuse to train if the sources will have no trees."""
    if not (data.supplies("DEP") or _has_gold_trees(data)):
        raise _needs_parser(data.name)


def fit_transfer(data: TrainingData, text: LinkedText) -> TransferState:
    """Learn the rules from the trees that the earlier pipes give, or else from the gold ones."""
    sentences = zip(_parses(data), text.links_by_pair(), strict=True)
    return learn_transfer(
        sentences, data.tagger_labels(), getattr(data.setter("DEP"), "labels", ())
    )


def _parses(data: TrainingData) -> Iterator[Parse]:
    """One for each example that has words on both sides."""
    docs = (example.reference for example in data.examples())
    parsed = chain.from_iterable(b.docs for b in data.input_batches((), before=data.name))
    for example, doc in zip(data.examples(), parsed if data.supplies("DEP") else docs, strict=True):
        if (words := list(filter(is_word, doc))) and target_words(example)[0]:
            yield parse_of(words, data.name)


def _has_gold_trees(data: TrainingData) -> bool:
    return any(len(eg.reference) and eg.reference.has_annotation("DEP") for eg in data.sample)


def _needs_parser(name: str) -> ClassicError:
    return ClassicError(
        f"Transfer needs the source's dependency trees. Add a trained parser before {name}: "
        f"nlp.add_pipe('classic_dep_parser', before={name!r}), after a tagger. "
        "configs/transfer.cfg has the bundled English ones."
    )
