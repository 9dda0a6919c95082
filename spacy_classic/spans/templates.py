"""The default features of the entity recogniser and of the chunker.

`labels` is what a word was part of in the training data. A template whose attribute is not there,
such as TAG with no tagger, or `cluster` with no word knowledge, is left out.
"""

_GAZETTEERS = ("GAZETTEER[0]", "GAZETTEER[0] class[0]", "GAZETTEER[-1]", "GAZETTEER[1]")

ENTITY_TEMPLATES = (
    # The word
    "word[0]",
    "lower[0]",
    "shape[0]",
    "class[0] length[0]",
    *(f"prefix{n}[0]" for n in (2, 3, 4)),
    *(f"suffix{n}[0]" for n in (1, 2, 3, 4)),
    "labels[0] class[0]",
    # What plain text says about it
    "cluster[0]",
    "usual_cluster3[0] class[0]",
    "usual_cluster4[0]",
    "casing[0] class[0]",
    "vector[0]",
    # Its neighbours
    *(f"{name}[{i}]" for name in ("lower", "shape", "cluster3") for i in (-2, -1, 1, 2)),
    *(f"{name}[{i}]" for name in ("cluster2", "cluster4", "labels") for i in (-1, 1)),
    "casing[-1] class[-1]",
    "casing[1] class[1]",
    # Words together
    "lower[-1] lower[0]",
    "lower[0] lower[1]",
    "class[-1] class[0] class[1]",
    "lower[-1] class[0]",
    "class[0] lower[1]",
    # What earlier pipes and the user's lists say
    *(f"{name}[{i}]" for name in ("TAG", "POS", "CHUNK") for i in (-1, 0, 1)),
    *_GAZETTEERS,
)

# What a large corpus adds
LARGE_ENTITY_TEMPLATES = (
    "lower[-2] lower[-1]",
    "lower[1] lower[2]",
    "labels[0] labels[1]",
    "class[0] lower[2]",
    "class[0] small[<] small[>] labels[0]",
)

CHUNK_TEMPLATES = (
    *(f"lower[{i}]" for i in range(-2, 3)),
    *(f"{name}[{i}]" for name in ("shape", "suffix2", "suffix3", "cluster") for i in (-1, 0, 1)),
    "prefix3[0]",
    "suffix1[0]",
    "labels[0]",
    "labels[1]",
    "lower[-1] lower[0]",
    "lower[0] lower[1]",
    *(f"TAG[{i}]" for i in range(-2, 3)),
    *(f"TAG[{i}] TAG[{i + 1}]" for i in range(-2, 2)),
    *(f"TAG[{i}] TAG[{i + 1}] TAG[{i + 2}]" for i in range(-2, 1)),
    *(f"lower[0] TAG[{i}]" for i in (-1, 0, 1)),
    *(f"lower[{i}] TAG[0]" for i in (-1, 1)),
    *_GAZETTEERS,
)
