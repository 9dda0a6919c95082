"""The names among a cluster's mentions, without the words that have strayed into them."""

from collections import Counter
from collections.abc import Sequence

from spacy.tokens import Span, Token

from ..lexical import being_of_name, title_of
from . import english

_PRONOUNS = frozenset(
    w for _, _, *cases in english.PRONOUNS.values() for c in cases for w in c.split()
)


def is_pronoun(span: Span) -> bool:
    """Say whether a span is one English pronoun."""
    return len(span) == 1 and span[0].lower_ in _PRONOUNS


def core_of(mention: Span) -> Span:
    """Return it without a possessive ending, and without what follows a comma or a bracket."""
    is_list = any(token.lower_ in ("and", "or") for token in mention)
    stops = (
        t.i
        for t in mention[1:]
        if t.text == "(" or (t.text == "," and not is_list and t.nbor(-1).pos_ != "ADJ")
    )
    core = mention.doc[mention.start : next(stops, mention.end)]
    return core[:-1] if len(core) > 1 and core[-1].lower_ in ("'s", "’s", "'", "’") else core


def plain_names(mentions: Sequence[Span]) -> list[Span]:
    """Return the name in each mention that is one: *Anna* for *poor Anna* and for *Anna's*."""
    cores = (core_of(mention) for mention in mentions if not is_pronoun(mention))
    names = [name for core in cores if (name := _name_in(core))]
    known = {name.text for name in names}
    for i, name in enumerate(names):
        while len(name) > 1 and _is_stray(name[0]) and name[1:].text in known:
            names[i] = name = name[1:]
    return names


def commonest(names: Sequence[Span]) -> Span:
    """Return the first of the names that is written most often."""
    counts = Counter(name.text for name in names)
    return max(names, key=lambda name: counts[name.text])


def _name_in(core: Span) -> Span | None:
    """A name ends its mention. Only adjectives, or nouns as in *the poet Keats*, may precede it."""
    if not (core[-1].text[0].isupper() and core[-1].pos_ in ("PROPN", "")):
        return None
    start = len(core) - 1
    while start and (not core[start - 1].is_lower or _joins(core, start - 1)):
        start -= 1
    if start == 1 and core[0].lower_ == "the":
        return core
    before = core[:start]
    is_plain = all(
        t.pos_ in ("ADJ", "ADV", "DET", "NOUN", "NUM") or t.tag_ == "PRP$" for t in before
    )
    return core[start:] if is_plain and "," not in core[start:].text else None


def _joins(core: Span, i: int) -> bool:
    """As *of* does in *the Bank of England*."""
    is_inside = i > 0 and core[i - 1].text[0].isupper() and core[i - 1].pos_ in ("PROPN", "")
    return is_inside and core[i].lower_ in english.IN_NAMES.split()


def _is_stray(token: Token) -> bool:
    if title_of(token.text) or being_of_name(token.text) or token.lower_ == "the":
        return False
    return (
        token.pos_ not in ("PROPN", "")
        or token.nbor().ent_iob_ == "B"
        or (token.is_stop and not token.ent_type)
    )
