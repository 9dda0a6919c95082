"""Rewriting an English text with names in place of its pronouns."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Doc, Span, Token

from . import english

POSSESSIVE = ("his", "hers", "its", "their", "theirs")
REPLACED = ("he", "him", "she", "her", "it", "they", "them", *POSSESSIVE)
# What follows a pronoun without a space, spelled out for a noun
CLITICS = {"'re": " are", "'ve": " have", "'ll": " will"}
DEEPEST = 2  # mentions inside a main mention that are replaced in turn

_PRONOUNS = frozenset(
    w for _, _, *cases in english.PRONOUNS.values() for c in cases for w in c.split()
)
_SMALL = frozenset(f"{english.DEFINITE} {english.INDEFINITE}".split())


def is_pronoun(span: Span) -> bool:
    """Say whether a span is one English pronoun."""
    return len(span) == 1 and span[0].lower_ in _PRONOUNS


def resolved_text(doc: Doc, clusters: Iterable[tuple[Sequence[Span], Span]]) -> str:
    """Return the text with each cluster's pronouns replaced by the main mention that it comes with.

    A pronoun inside that mention stays.
    """
    mains = {
        span.start: main
        for spans, main in clusters
        for span in spans
        if len(span) == 1 and span[0].lower_ in REPLACED and not is_pronoun(main)
        if not main.start <= span.start < main.end
        if span[0].lower_ != "they" or not _is_singular(main)  # its verb would not agree
    }

    def rewrite(start: int, end: int, above: tuple[int, ...]) -> str:
        parts, is_replaced = [], False
        for token in doc[start:end]:
            main, text = mains.get(token.i), token.text
            if is_replaced and not token.nbor(-1).whitespace_:
                text = CLITICS.get(text.replace("’", "'").lower(), text)
            is_replaced = main is not None and main.start not in above and len(above) <= DEEPEST
            if main is not None and is_replaced:
                core = _core(main)
                text = _fitted(
                    rewrite(core.start, core.end, (*above, main.start)).rstrip(), core, token
                )
            parts += [text, token.whitespace_]
        return "".join(parts)

    return rewrite(0, len(doc), ())


def _is_singular(main: Span) -> bool:
    return main.root.tag_ in ("NN", "NNP") and all(token.lower_ != "and" for token in main)


def _core(main: Span) -> Span:
    """Without its possessive ending, and without what is added after a comma or in brackets."""
    is_list = any(token.lower_ in ("and", "or") for token in main)
    stops = (
        t.i
        for t in main[1:]
        if t.text == "(" or (t.text == "," and not is_list and t.nbor(-1).pos_ != "ADJ")
    )
    core = main.doc[main.start : next(stops, main.end)]
    return core[:-1] if len(core) > 1 and core[-1].lower_ in ("'s", "’s", "'", "’") else core


def _fitted(text: str, main: Span, pronoun: Token) -> str:
    """With the capital that its place asks for, and in the pronoun's case."""
    text, first = " ".join(text.split()), main[0]
    if first.lower_ in ("a", "an") and main.start < pronoun.i:  # it is known by now
        text = f"the{text[len(first) :]}"
    is_plain = first.lower_ in _SMALL or (
        first.is_title and first.pos_ not in ("PROPN", "") and first.text != "I"
    )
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
