"""The default features of the CRF tagger. `tags` is the set of tags that a word is known with."""

TEMPLATES = (
    # The word
    "word[0]",
    "lower[0]",
    "shape[0]",
    "class[0] length[0]",
    "prefix1[0]",
    "prefix2[0]",
    "prefix3[0]",
    "prefix4[0]",
    "suffix1[0]",
    "suffix2[0]",
    "suffix3[0]",
    "suffix4[0]",
    "suffix5[0]",
    "class[0] suffix2[0]",
    "tags[0]",
    "tags[0] class[0]",
    # Its neighbours
    "lower[-2]",
    "lower[-1]",
    "lower[1]",
    "lower[2]",
    "shape[-1]",
    "shape[1]",
    "suffix3[-1]",
    "suffix3[1]",
    "suffix2[2]",
    "tags[-2]",
    "tags[-1]",
    "tags[1]",
    "tags[2]",
    # What plain text says about them, if there is word knowledge
    "cluster[0]",
    "usual_cluster3[0]",
    "casing[0] class[0]",
    "cluster3[-1]",
    "cluster3[1]",
    "cluster3[2]",
    # Words together
    "lower[-1] lower[0]",
    "lower[0] lower[1]",
    "class[-1] class[0] class[1]",
    "tags[-1] tags[0]",
    "lower[0] tags[1]",
    "tags[1] tags[2]",
)

# What a large corpus adds. `verb` is the tags of a word that is nearly always one, or an auxiliary.
LARGE_TEMPLATES = (
    "lower[-2] lower[-1]",
    "lower[1] lower[2]",
    "lower[-1] lower[1]",
    "lower[-1] tags[0]",
    "tags[-2] tags[-1]",
    "tags[0] tags[1]",
    "cluster3[-2]",
    # The rest of the sentence: whether it has its verb yet, asks a question, or is a headline
    "verb[<] tags[0]",
    "verb[>] tags[0]",
    "verb[<] verb[>] tags[-1]",
    "stop[>] verb[<] class[1]",
    "class[0] small[<] small[>] stop[>]",
    "class[0] suffix1[0] small[<] small[>] verb[<] verb[>]",
)

# Those of the morphology, which has the tags of all the words
MORPHOLOGY_TEMPLATES = (
    "TAG[0] POS[0]",
    "lower[0] POS[0]",
    *(f"suffix{n}[0] POS[0]" for n in range(1, 7)),
    "prefix3[0]",
    "shape[0]",
    *(f"lower[{i}] TAG[0]" for i in (-2, -1, 1)),
    *(f"suffix2[{i}] suffix2[0]" for i in (-1, 1)),
    "TAG[-2] TAG[-1] TAG[0]",
    "TAG[-1] TAG[0] TAG[1]",
    "POS[0] POS[1] POS[2]",
    "lower[-3] TAG[0]",
)
