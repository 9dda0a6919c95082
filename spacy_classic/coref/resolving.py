"""Rewriting an English text with names in place of its pronouns."""

from collections.abc import Iterable

from spacy.tokens import Doc, Span, Token

from . import english
from .names import is_pronoun

POSSESSIVE = ("his", "hers", "its", "their", "theirs")
REPLACED = ("he", "him", "she", "her", "it", "they", "them", *POSSESSIVE)
# What follows a pronoun without a space, spelled out for a noun
CLITICS = {"'re": " are", "'ve": " have", "'ll": " will"}
DEEPEST = 2  # mentions inside a main mention that are replaced in turn

_SMALL = frozenset(f"{english.DEFINITE} {english.INDEFINITE}".split())


class Resolver:
    """Rewrites parts of a Doc. It is given each pronoun that may be replaced, with its name."""

    def __init__(self, doc: Doc, pronouns: Iterable[tuple[Span, Span]]) -> None:
        self.doc = doc
        self._names = {
            span.start: name
            for span, name in pronouns
            if not is_pronoun(name) and not name.start <= span.start < name.end
        }

    def text(self) -> str:
        """Return the whole text, with names for the pronouns of the third person."""
        return self._rewrite(0, len(self.doc), ())

    def phrase(self, span: Span) -> str:
        """Return a phrase in the same way. If it is just a pronoun, that may be of any person."""
        if len(span) == 1 and (name := self._names.get(span.start)):
            return self._rewrite(name.start, name.end, (name.start,)).strip()
        return self._rewrite(span.start, span.end, ()).strip()

    def _rewrite(self, start: int, end: int, above: tuple[int, ...]) -> str:
        parts, is_replaced = [], False
        for token in self.doc[start:end]:
            name, text = self._names.get(token.i), token.text
            if is_replaced and not token.nbor(-1).whitespace_:
                text = CLITICS.get(text.replace("’", "'").lower(), text)
            is_replaced = (
                name is not None
                and token.lower_ in REPLACED
                and name.start not in above
                and len(above) <= DEEPEST
                and not (token.lower_ == "they" and _is_singular(name))  # its verb would not agree
            )
            if name is not None and is_replaced:
                inner = self._rewrite(name.start, name.end, (*above, name.start))
                text = _fitted(inner.rstrip(), name, token)
            parts += [text, token.whitespace_]
        return "".join(parts)


def _is_singular(main: Span) -> bool:
    return main.root.tag_ in ("NN", "NNP") and all(token.lower_ != "and" for token in main)


def _fitted(text: str, main: Span, pronoun: Token) -> str:
    """With the capital that its place asks for, and in the pronoun's case."""
    text, first = " ".join(text.split()), main[0]
    if first.lower_ in ("a", "an") and main.start < pronoun.i:  # it is known by now
        text = f"the{text[len(first) :]}"
    is_name = first.pos_ in ("PROPN", "") or first.ent_type or (len(main) > 1 and main[1].is_title)
    is_plain = first.lower_ in _SMALL or (first.is_title and not is_name and first.text != "I")
    if pronoun.text[0].isupper():
        text = text[0].upper() + text[1:] if text.split()[0].islower() else text  # not eBay
    elif is_plain and text.startswith(first.text):
        text = text[0].lower() + text[1:]
    if pronoun.lower_ in POSSESSIVE or (pronoun.lower_ == "her" and _possesses(pronoun)):
        is_plural = pronoun.lower_.startswith("their") and text.endswith("s")
        text += "'" if is_plural else "'s"
    return text


def _possesses(her: Token) -> bool:
    """By its tag or its relation, or without those by whether a word follows that may be a noun."""
    if her.tag_ or her.dep_:
        return her.tag_ == "PRP$" or (not her.tag_ and her.dep_.endswith("poss"))
    after = next((token for token in her.doc[her.i + 1 : her.i + 3] if not token.is_space), None)
    return after is not None and after.is_alpha and (not after.is_stop or after.lower_ == "own")
