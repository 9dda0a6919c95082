"""Telling Universal Dependencies from the relations of spaCy's English and German pipelines."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from spacy.strings import get_string_id
from spacy.tokens import Doc

SAMPLE = 500  # the tokens at a Doc's start that decide, so that asking takes constant time
MARK = "universal_dependencies"  # an empty span group, on a Doc whose relations do not show it

_STOCK_RULES = ("spacy.lang.en.syntax_iterators", "spacy.lang.de.syntax_iterators")
_OTHERS = """acomp agent attr auxpass csubjpass dative dobj intj neg npadvmod nsubjpass oprd pcomp
pobj poss preconj predet prep prt quantmod relcl ag cj da mnr mo nk oa oc pd pnc sb"""
_UD = """obj iobj obl cop flat fixed discourse vocative list goeswith orphan reparandum dislocated
clf nmod:poss nmod:unmarked nmod:desc nsubj:pass aux:pass acl:relcl obl:unmarked obl:agent
compound:prt det:predet cc:preconj"""
_VOTES = {get_string_id(name): -1 for name in _OTHERS.split()}
_VOTES |= {get_string_id(name): 1 for name in _UD.split()}
_CASE, _CC, _CONJ = map(get_string_id, ("case", "cc", "conj"))


def evidence_of_ud(doc: Doc) -> int:
    """Return 1 if the Doc's relations are UD's, -1 if they are not, and 0 if they could be."""
    leads = False
    for token in islice(doc, SAMPLE):
        if vote := _VOTES.get(relation := token.dep):
            return vote
        if relation == _CASE or (relation == _CC and token.head.dep == _CONJ):
            leads |= token.head.i > token.i  # only in UD do these hang from what follows them
    return int(leads or MARK in doc.spans)


def could_be_ud(relations: Iterable[str]) -> bool:
    """Say whether no more of these relations are of the other schemes alone than of UD alone."""
    return sum(_VOTES.get(get_string_id(name), 0) for name in relations) >= 0


def needs_ud_rules(doc: Doc) -> bool:
    """Whether a Doc's noun chunks are to come from our rules, and not from its vocabulary's."""
    rules: Any = doc.noun_chunks_iterator  # type: ignore[attr-defined]
    if getattr(rules, "prefers_ud", False):
        return doc.has_annotation("DEP") and (rules.stock is None or evidence_of_ud(doc) >= 0)
    return is_for_other_relations(rules) and evidence_of_ud(doc) > 0


def is_for_other_relations(rules: Any) -> bool:
    """Whether these are no rules at all, or spaCy's for English or German."""
    return rules is None or getattr(rules, "__module__", None) in _STOCK_RULES
