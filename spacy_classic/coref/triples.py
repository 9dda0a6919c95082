"""`doc._.triples`: who does what to whom, from UD's relations or spaCy's English ones."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..errors import ClassicError
from .store import GROUP
from .view import get_coref

SUBJECTS, PASSIVE_SUBJECTS = ("nsubj",), ("nsubj:pass", "nsubjpass")
OBJECTS, PASSIVE_HELPERS = ("obj", "dobj"), ("aux:pass", "auxpass")
RELATIVES, PARTICLES = ("acl:relcl", "relcl"), ("compound:prt", "prt")
BEFORE = ("det", "amod", "compound", "nummod", "nmod:poss", "poss", "nmod:desc", "flat", "nmod")
AFTER = ("flat", "compound", "nummod", "goeswith")
NEGATORS = ("not", "n't", "n’t", "nt", "never", "no", "neither", "nor")
# A triple is marked as negated, so these words must not deny it again.
NOBODY = {"nobody": "anybody", "nothing": "anything", "none": "any", "neither": "either"}
MEANS = (
    "chance",
    "accident",
    "mistake",
    "hand",
    "default",
    "design",
    "now",
    "then",
    "far",
    "heart",
)
MOST = 12  # conjuncts of one word that are taken, and verbs that a subject is sought through


class Triple(NamedTuple):
    """A statement in the active voice. The verb is a lemma, and `i` is its token's number."""

    subject: str
    verb: str
    object: str
    negated: bool
    passive: bool  # whether the text has it in the passive
    i: int


def get_triples(doc: Doc) -> list[Triple]:
    """Return a Doc's triples in order. With coreference, sure pronouns are replaced by names."""
    if len(doc) and not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
        raise ClassicError("This Doc has no parse. Run classic_dep_parser on it.")
    spell: Callable[[Span], str] = lambda span: span.text  # noqa: E731
    if GROUP in doc.spans:
        spell = get_coref(doc).resolver.phrase
    return [triple for token in doc if token.pos_ == "VERB" for triple in _triples(token, spell)]


def _triples(verb: Token, spell: Callable[[Span], str]) -> Iterator[Triple]:
    words, clause = [_lemma(verb)], verb
    # "Anna wants to buy it" does not say that she buys it, so the verb is "want to buy".
    while len(words) < MOST and (above := _first_conjunct(clause)).dep_ == "xcomp":
        if _children(above.head, (*OBJECTS, "iobj", *PASSIVE_SUBJECTS)) or _children(
            clause, SUBJECTS
        ):
            break
        words[:0] = [_lemma(above.head), *(["to"] if above.tag_ == "VB" else [])]
        clause = above.head
    agents = _agents(verb)
    subjects, objects = (
        (agents, _patients(clause)) if agents else (_subjects(clause), _objects(verb))
    )
    is_negated = _is_negated(verb) != (clause != verb and _is_negated(clause))
    for subject in (s for token in subjects for s in _referents(token, clause)):
        for object in (o for token in objects for o in _referents(token, clause)):
            negated = is_negated or _is_none(subject) or _is_none(object)
            texts = _spelled(subject, spell), " ".join(words), _spelled(object, spell)
            who, does, what = (" ".join(text.split()) for text in texts)
            yield Triple(who, does, what, negated, bool(agents), verb.i)


def _spelled(noun: Token, spell: Callable[[Span], str]) -> str:
    phrase = _phrase(noun)
    if noun.lower_ not in NOBODY:
        return spell(phrase)
    return "".join(
        NOBODY[t.lower_] + t.whitespace_ if t == noun else t.text_with_ws for t in phrase
    )


def _children(token: Token, relations: tuple[str, ...]) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def _lemma(verb: Token) -> str:
    return " ".join([verb.lemma_ or verb.lower_, *(t.lower_ for t in _children(verb, PARTICLES))])


def _earlier_conjuncts(token: Token) -> Iterator[Token]:
    """The token, and then the conjuncts that it hangs from."""
    for _ in range(MOST):
        yield token
        if token.dep_ != "conj":
            return
        token = token.head


def _first_conjunct(token: Token) -> Token:
    return list(_earlier_conjuncts(token))[-1]


def _subjects(verb: Token) -> list[Token]:
    """A verb after *and* shares the subject of the one before it, even a passive's."""
    if _children(verb, (*PASSIVE_SUBJECTS, *PASSIVE_HELPERS)):
        return []
    for token in _earlier_conjuncts(verb):
        if found := _children(token, (*SUBJECTS, *PASSIVE_SUBJECTS)):
            return found
    return (
        [token.head]
        if token.dep_ == "acl" and token.tag_ == "VBG" and not _children(token, ("mark",))
        else []
    )


def _objects(verb: Token) -> list[Token]:
    """In "bought and sold cars" the verbs share one, and in "the car I sold" it is the noun."""
    if found := _children(verb, OBJECTS):
        return found
    if shared := [
        c for c in _children(verb, ("conj",)) if c.i == verb.i + 2 and c.tag_ == verb.tag_
    ]:
        return _children(shared[0], OBJECTS)
    if verb.dep_ == "conj" and verb.head.i == verb.i - 2:
        return [token for token in _children(verb.head, OBJECTS) if token.i > verb.i]
    has_gap = verb.dep_ in RELATIVES and all(
        c.dep_ in (*SUBJECTS, "aux", "neg", "punct") for c in verb.children
    )
    is_bare = has_gap and not any(map(_is_relative, _children(verb, SUBJECTS)))
    return (
        [verb.head]
        if is_bare and verb.head.lemma_ not in ("time", "way", "day", "reason", "moment")
        else []
    )


def _agents(verb: Token) -> list[Token]:
    if verb.tag_ not in ("VBN", "VBD", ""):
        return []
    behind = [t for by in _children(verb, ("agent",)) for t in _children(by, ("pobj",))]
    found = _children(verb, ("obl:agent",)) + behind
    return [t for t in found if t.lower_ not in MEANS or _children(t, BEFORE)]


def _patients(verb: Token) -> list[Token]:
    for token in _earlier_conjuncts(verb):
        if found := _children(token, (*PASSIVE_SUBJECTS, *SUBJECTS)):
            return found
    return [token.head] if token.dep_ == "acl" else []


def _is_relative(token: Token) -> bool:
    return token.lower_ in ("who", "whom", "which", "that")


def _referents(token: Token, verb: Token) -> list[Token]:
    """The word and its conjuncts. A relative pronoun stands for the noun that its clause is of."""
    if _is_relative(token) and (clause := _first_conjunct(verb)).dep_ in RELATIVES:
        return [clause.head]
    found = [token]
    for noun in found if token.head.i != token.i and token != verb.head else ():
        found += [c for c in _children(noun, ("conj",)) if c.pos_ != "VERB"][: MOST - len(found)]
    return found


def _is_negated(verb: Token) -> bool:
    """In "did not buy or sell" the second verb has no helper of its own, and shares the first's."""
    for token in _earlier_conjuncts(verb):
        for child in token.children:
            is_only = child.i + 1 < len(verb.doc) and child.nbor().lower_ in ("only", "just")
            if child.lower_ in NEGATORS and child.dep_ != "det" and not is_only:
                return True
            if child.lower_ == "longer" and child.i and child.nbor(-1).lower_ == "no":
                return True
        joins = [*_children(token, ("cc",)), *_children(token.head, ("cc",))]
        if _children(token, (*SUBJECTS, *PASSIVE_SUBJECTS, "aux")) or not (
            token.tag_ == "VB" or any(t.lower_ in ("or", "nor") for t in joins)
        ):
            break
    return False


def _is_none(noun: Token) -> bool:
    children = (child for token in _earlier_conjuncts(noun) for child in token.lefts)
    return noun.lower_ in NOBODY or any(child.lower_ in ("no", "neither") for child in children)


def _phrase(noun: Token) -> Span:
    """The noun with the modifiers before it, the rest of its name, and any *of* phrase."""
    lefts = [t for t in noun.lefts if t.dep_ in BEFORE and t.lower_ not in ("no", "neither")]
    start = min((t.left_edge.i for t in lefts), default=noun.i)
    end = noun.i
    for token in noun.rights:
        if token.dep_ in AFTER:
            end = token.right_edge.i
        elif token.left_edge.i == end + 1 and token.left_edge.lower_ == "of":
            inner = token if token.lower_ != "of" else next(token.rights, token)
            end = max([inner.i, *(t.i for t in inner.rights if t.dep_ in AFTER)])
    return noun.doc[start : end + 1]
