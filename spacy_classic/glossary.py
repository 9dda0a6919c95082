"""What `spacy.explain` says of the labels that we write and that spaCy's glossary lacks."""

RELATIONS = {
    "acl:relcl": "relative clause that modifies a nominal",
    "advcl:relcl": "relative clause that modifies a clause",
    "aux:pass": "passive auxiliary",
    "cc:preconj": "word before the first conjunct, such as 'both'",
    "compound:prt": "particle of a phrasal verb",
    "csubj:outer": "clausal subject of a copula whose predicate is a clause",
    "csubj:pass": "clausal subject of a passive",
    "det:predet": "predeterminer",
    "nmod:desc": "title or other descriptor of a name",
    "nmod:poss": "possessive modifier of a nominal",
    "nmod:unmarked": "nominal modifier without a preposition",
    "nsubj:outer": "nominal subject of a copula whose predicate is a clause",
    "nsubj:pass": "nominal subject of a passive",
    "obl:agent": "agent of a passive",
    "obl:unmarked": "oblique nominal without a preposition",
    "predet": "predeterminer",
}
PHRASES = {
    "CONJP": "conjunction of several words",
    "FRAG": "fragment",
    "LST": "marker of a list's item",
    "NAC": "modifier in a noun phrase that is not a constituent",
    "NML": "nominal modifier in a noun phrase",
    "NX": "head of a complex noun phrase",
    "PRN": "parenthetical",
    "QP": "quantifier phrase",
    "RRC": "reduced relative clause",
    "S": "simple clause",
    "SBARQ": "direct question that opens with a wh-phrase",
    "SINV": "declarative clause with inverted subject",
    "SQ": "yes-no question, or the main clause of a wh-question",
    "UCP": "coordination of unlike phrases",
    "WHADJP": "wh-adjective phrase",
    "WHADVP": "wh-adverb phrase",
    "WHNP": "wh-noun phrase",
    "WHPP": "wh-prepositional phrase",
}


def extend_glossary() -> None:
    """Add these to spaCy's glossary, whose own entries stay."""
    from spacy.glossary import GLOSSARY

    for label, meaning in (RELATIONS | PHRASES).items():
        GLOSSARY.setdefault(label, meaning)
