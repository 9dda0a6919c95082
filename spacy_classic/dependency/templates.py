"""The default features of the parser, in the manner of Zhang and Nivre (2011).

LEFT joins s0 to b0, and RIGHT joins s1 to s0, so both pairs are described alike. Parsing time
is in proportion to the number of templates, and more of them add little accuracy.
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
    "suffix2[{0}] POS[{0}] POS[{1}]",
    "POS[{0}] suffix2[{1}] POS[{1}]",
)
_PHRASE = (
    "lower[{0}.l2] relation[{0}.l2]",
    "POS[{0}] relation[{0}.l] relation[{0}.l2]",
    "suffix3[{0}]",
)
_CONTEXT = (
    "lower[s0] left_relations[s0]",
    "lower[s1] right_relations[s1]",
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
    "POS[b0] POS[b1] POS[b2] POS[b3]",
    "TAG[s0] TAG[b1]",
    "TAG[s0.prev] TAG[s0] TAG[s0.next]",
)

TEMPLATES = (
    *(t.format(place) for place in ("s1", "s0", "b0", "b1") for t in _WORD),
    *(t.format(*pair) for pair in (("s1", "s0"), ("s0", "b0")) for t in _PAIR),
    *(t.format(place) for place in ("s1", "s0", "b0") for t in _PHRASE),
    *_CONTEXT,
)
