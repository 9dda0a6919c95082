"""The default features of the sentence splitter. The boundary in question is before word 0."""

TEMPLATES = (
    # The words on either side
    "lower[-3]",
    "lower[-2]",
    "lower[-1]",
    "lower[0]",
    "word[0]",
    "lower[1]",
    "lower[2]",
    "suffix2[-1]",
    "suffix2[0]",
    "shape[-2]",
    "shape[-1]",
    "shape[0]",
    "shape[1]",
    # Across the boundary
    "lower[-2] lower[-1]",
    "lower[-1] shape[0]",
    "shape[-1] word[0]",
    "word[0] lower[1]",
    "shape[-1] shape[0]",
    "shape[-2] shape[-1] shape[0]",
    "shape[-1] shape[0] shape[1]",
    "class[-2] class[-1] class[0] class[1] class[2]",
    # Spacing
    "SPACY[-1]",
    "SPACY[-2] shape[-1] SPACY[-1]",
    "SPACY[-1] shape[0] SPACY[0]",
    "shape[-1] SPACY[-1] shape[0] SPACY[0]",
    "shape[-2] SPACY[-2] shape[-1] SPACY[-1] class[0]",
    # Abbreviations
    "abbreviation[-2] shape[-1]",
    "abbreviation[-2] shape[-1] class[0]",
    "shape[-2] length[-2] shape[-1]",
    "shape[-1] length[-1] class[0]",
    # Capitals that the word does not usually have, and the habits of words
    "class[0] case[0]",
    "shape[-1] class[0] case[0]",
    "suffix1[-1] class[0] case[0]",
    "class[-1] case[-1] class[0] case[0]",
    "class[0] case[0] class[1] case[1]",
    "edge[-1]",
    "class[0] edge[0]",
    "edge[-1] class[0] edge[0]",
)
