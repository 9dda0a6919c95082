"""The default features of the history-based parser, after Zhang and Clark (2009).

Places are those of the dependency parser, and name a phrase by its head word. `relation` is a
node's label. "s0.l" and "s0.r" are the outermost children beside the head. The last word of s0 is
"b0.prev", and that of s1 is "s0.start.prev".
"""

_NODE = ("relation[{0}] TAG[{0}]", "relation[{0}] lower[{0}]", "relation[{0}] cluster3[{0}]")
_SPAN = (
    "relation[{0}] lower[{0}.start]",
    "relation[{0}] lower[{0}.start.prev]",
    "relation[{0}] TAG[{0}.start] TAG[{0}.start.prev]",
    "relation[{0}] relation[{0}.l] TAG[{0}.l]",
    "relation[{0}] relation[{0}.r] TAG[{0}.r]",
    "relation[{0}] left_relations[{0}] right_relations[{0}]",
)

TEMPLATES = (
    *(t.format(place) for place in ("s0", "s1") for t in (*_NODE, *_SPAN)),
    *("relation[s2] TAG[s2]", "relation[s2] lower[s2]"),
    # The words to come
    *("lower[b0] TAG[b0]", "lower[b1]", "cluster3[b0]", "TAG[b0] TAG[b1]", "lower[b0] lower[b1]"),
    *("TAG[b0] TAG[b1] TAG[b2]", "TAG[b1] TAG[b2] TAG[b3]", "lower[b0] TAG[b1]"),
    # The top two nodes
    "relation[s0] relation[s1]",
    "lower[s0] lower[s1]",
    "relation[s0] lower[s0] relation[s1]",
    "relation[s0] relation[s1] lower[s1]",
    "relation[s0] TAG[s0] relation[s1] TAG[s1]",
    "relation[s0] cluster3[s0] cluster3[s1]",
    "relation[s0] lower[s0.start] lower[s1]",
    "relation[s0] relation[s1] distance[s0] distance[s1]",
    "relation[s0] relation[s1] relation[s1.r] TAG[s1.r]",
    "relation[s0] relation[s0.l] relation[s1] TAG[s1]",
    # With what comes next
    "relation[s0] TAG[s0] TAG[b0]",
    "relation[s0] lower[b0]",
    "relation[s0] lower[s0] TAG[b0]",
    "lower[s0] lower[b0]",
    "cluster3[s0] cluster3[b0]",
    "relation[s0] lower[b0.prev] TAG[b0]",
    "relation[s0] TAG[b0.prev] TAG[b0] TAG[b1]",
    "relation[s0] lower[b0] TAG[b1] TAG[b2]",
    "shape[b0.prev] shape[b0] relation[s0]",
    "relation[s0] relation[s1] TAG[s1] TAG[b0]",
    "relation[s0] relation[s1] TAG[s1] lower[b0]",
    "relation[s0] lower[s1] lower[b0]",
    "relation[s0] lower[s1] TAG[b0] TAG[b1]",
    # And with what lies deeper
    "relation[s0] relation[s1] TAG[s1] relation[s2] TAG[s2]",
    "relation[s0] relation[s1] relation[s2] TAG[b0]",
    "relation[s0] lower[s1] relation[s2]",
    "relation[s0] relation[s1] relation[s2] relation[s3] TAG[s3]",
)
