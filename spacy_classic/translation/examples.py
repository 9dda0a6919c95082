"""The words of parallel text, from the examples that hold it."""

from collections.abc import Iterable, Iterator

from spacy.training import Example

from ..alignment import Pair
from ..alignment.view import stored
from ..core.words import form, is_word

SpacedPair = tuple[list[str], list[str], list[bool]]


def sentence_pairs(examples: Iterable[Example]) -> Iterator[Pair]:
    """Yield the source words and the target words of each example that has both."""
    return ((source, target) for source, target, _ in spaced_pairs(examples))


def spaced_pairs(examples: Iterable[Example]) -> Iterator[SpacedPair]:
    """Yield the same, and whether a space follows each word of the target."""
    for example in examples:
        source = [form(token) for token in example.reference if is_word(token)]
        target, spaces = target_words(example)
        if source and target:
            yield source, target, spaces


def target_words(example: Example) -> tuple[list[str], list[bool]]:
    """Return the words of an example's target, if any, and whether a space follows each."""
    attrs = stored(example.reference)
    attrs = attrs if attrs.get("words") else stored(example.predicted)
    words: list[str] = []
    spaces: list[bool] = []
    for token, has_space in zip(attrs.get("words", ()), attrs.get("spaces", ()), strict=True):
        if spaces and token[0].isspace():
            spaces[-1] = True
        if parts := token.split():
            words += parts
            spaces += [True] * (len(parts) - 1) + [has_space or token[-1].isspace()]
    return words, spaces
