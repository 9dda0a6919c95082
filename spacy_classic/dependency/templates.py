"""The default features of the parser, in the manner of Zhang and Nivre (2011).

LEFT joins s0 to b0, and RIGHT joins s1 to s0, so both pairs are described alike. Parsing time
is in proportion to the number of templates, and more of them add little accuracy. Those
whose attributes the language or the data lacks are left out.
"""

_WORD = ("lower[{0}]", "TAG[{0}]")
_PAIR = (
    "lower[{0}] lower[{1}]",
    "lower[{0}] POS[{1}]",
    "POS[{0}] lower[{1}]",
    "TAG[{0}] TAG[{1}]",
    "POS[{0}] POS[{1}] distance[{0}]",
    "POS[{0}] POS[{1}] lower[{1}.l]",
    "lower[{0}] lower[{1}.l]",
    "lower[{0}.l] POS[{0}] POS[{1}]",
    "POS[{0}] TAG[{1}] left_relations[{1}]",
    "POS[{0}] right_relations[{0}] POS[{1}]",
    "left_relations[{0}] left_relations[{1}]",
    "POS[{0}] lower[{1}.start.prev] POS[{1}]",
    "cluster3[{0}] cluster3[{1}]",
)
_PHRASE = ("POS[{0}] relation[{0}.l] relation[{0}.l2]", "cluster4[{0}]")
_CONTEXT = (
    "TAG[s0] left_relations[s0] POS[b0]",
    "lower[s0.start] POS[s0]",
    "lower[s1.r.l] relation[s1.r] POS[s1]",
    "shape[s0] shape[b0]",
    "TAG[s1] TAG[s0] TAG[b0]",
    "POS[s1] relation[s0.l] POS[s0] relation[b0.l] POS[b0]",
    "POS[s2] POS[s1] POS[s0]",
    "POS[s1] POS[s0] POS[b0] POS[b1]",
    "POS[s0] POS[b0] POS[b1] POS[b2]",
    "lower[b0] lower[b1]",
    "TAG[b0] TAG[b1] TAG[b2]",
    "TAG[s0.prev] TAG[s0] TAG[s0.next]",
)
_INFLECTED_PAIR = (
    "POS[{0}] MORPH_Case[{0}] POS[{1}] MORPH_Case[{1}]",
    "MORPH_Case[{0}] MORPH_Number[{0}] MORPH_Gender[{0}]"
    " MORPH_Case[{1}] MORPH_Number[{1}] MORPH_Gender[{1}]",
    "MORPH[{0}] POS[{1}]",
    "POS[{0}] MORPH[{1}]",
    "suffix2[{0}] POS[{0}] POS[{1}]",
    "POS[{0}] suffix2[{1}] POS[{1}]",
)
_PAIRS, _PLACES = (("s1", "s0"), ("s0", "b0")), ("s1", "s0", "b0")

TEMPLATES = (
    *(t.format(place) for place in (*_PLACES, "b1") for t in _WORD),
    *(t.format(*pair) for pair in _PAIRS for t in _PAIR),
    *(t.format(place) for place in _PLACES for t in _PHRASE),
    *_CONTEXT,
)

# What is added to those, unless the data's features show a language with little inflection
INFLECTION_TEMPLATES = (
    *(t.format(*pair) for pair in _PAIRS for t in _INFLECTED_PAIR),
    *(t.format(place) for place in _PLACES for t in ("MORPH[{0}]", "suffix3[{0}]")),
)

# What a large corpus adds, mostly to choose between two heads for a phrase or a conjunct
LARGE_TEMPLATES = (
    "lower[s2] lower[s0] POS[s1]",
    "lower[s2] lower[s0.l] POS[s0]",
    "POS[s1] lower[s0] cluster3[s0.r]",
    "TAG[s1] lower[s1.r] TAG[s0]",
    "TAG[s2] relation[s2.r] TAG[s1] TAG[s0]",
    "TAG[s1] lower[s0] TAG[b0] TAG[b1]",
    "lower[s0] TAG[s0] TAG[b0]",
    "cluster4[b1]",
)

# And what each system adds
SYSTEM_TEMPLATES = {
    "arc-hybrid": (),
    "arc-eager": (
        "relation[s0] POS[s0] POS[b0]",
        "relation[s0] relation[s1] POS[b0] lower[b0.l]",
        "relation[s0] lower[b0]",
    ),
    "arc-standard": (
        "POS[s1] POS[s0] right_relations[s0] TAG[b0]",
        "POS[s2] left_relations[s1] POS[s1] POS[s0]",
        "lower[s0] POS[b0] POS[b1]",
    ),
}

# What the neural parsers read. A word's vector from a BiLSTM or a tok2vec knows its neighbours.
_RELATIONS = tuple(f"relation[{p}.{s}]" for p in ("s0", "s1") for s in ("l", "l2", "r", "r2"))
_BUILT = (*_RELATIONS, "relation[b0.l]", "relation[b0.l2]", "relation[s0]")
_DISTANCES = ("distance[s0]", "distance[s1]")
INPUTS = (
    *(f"word[{place}]" for place in ("s0", "s1", "s2", "b0", "s0.l", "s1.r", "b0.l")),
    *_BUILT,
    *_DISTANCES,
)
CHEN_MANNING_INPUTS = (
    *(f"word[{base}{depth}]" for base in "sb" for depth in range(3)),
    *(f"word[{p}.{s}]" for p in ("s0", "s1") for s in ("l", "l2", "r", "start.prev")),
    *(f"word[{place}]" for place in ("b0.l", "b0.l2", "b0.start.prev", "s1.r.l")),
    *_BUILT,
    *_DISTANCES,
)
