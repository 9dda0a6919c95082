"""Sentences as users give them to a model, with no pipeline to tokenise them."""

from collections.abc import Iterable
from reprlib import repr as brief
from typing import Any, TypeVar

from ..errors import ClassicError

# A string with whitespace between its words, a list of words, or a Doc or a Span
Words = str | Iterable[Any]
T = TypeVar("T")


def words_of(sentence: Words) -> list[str]:
    """Return the words of a sentence, without those that are only whitespace."""
    if isinstance(sentence, str):
        return sentence.split()
    return [word for word in listed_words(sentence) if word.strip()]


def text_of(sentence: Words) -> str:
    """Return the text of a sentence. The words of a list get spaces between them."""
    text = getattr(sentence, "text", sentence)
    return text if isinstance(text, str) else " ".join(listed_words(text))


def listed_words(sentence: Iterable[Any]) -> list[str]:
    """Return the text of each word or token of a list, and refuse anything else."""
    if not isinstance(sentence, Iterable) or isinstance(sentence, set | dict | bytes):
        raise _no_sentence(f"is {brief(sentence)}")
    words = [getattr(word, "orth_", word) for word in sentence]
    for word in words:
        if not isinstance(word, str):
            raise _no_sentence(f"holds {brief(word)}")
    return words


def checked(sentences: Iterable[T]) -> Iterable[T]:
    """Return the sentences, or refuse a string, whose letters would be taken for them."""
    if isinstance(sentences, str):
        raise ClassicError("Pass a list of sentences, not one string.")
    return sentences


def _no_sentence(fault: str) -> ClassicError:
    return ClassicError(
        f"A sentence is a string, a list of words, a Doc or a Span, but this {fault}."
    )
