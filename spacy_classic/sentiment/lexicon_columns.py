"""What the columns of lexicons are called, in the form that `column_name` gives."""

import re

POLARITIES = {"positive": 2.0, "pos": 2.0, "negative": -2.0, "neg": -2.0, "neutral": 0.0, "both": 0}
EMOTIONS = {"anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"}
# Loughran and McDonald's lists that have neither a polarity nor an emotion
OTHER_LISTS = {"uncertainty", "litigious", "constraining", "superfluous"}

# The earlier name has the terms, where a file has two of them.
TERMS = ["term", "terms", "word", "words", "english word", "token", "tokens", "phrase", "entry"]
TERMS += ["lemma", "expression", "emoji", "emoticon", "ngram", "feature", "text", "description"]
TERMS += ["wort", "begriff", "mot", "terme", "palabra", "palavra", "parola", "woord", "ord"]

# Numbers that are used as they are, whatever their range
AS_GIVEN = "value"
# Numbers whose sign is taken for the polarity, unless they look like a scale without signs
SIGNED = {"score", "weight", "polarity", "sentiment", "sentiment score", "polarity score", "wert"}
# Ratings on the scale from 1 to 9 of Warriner et al., ANEW and labMT
NINE_POINTS = {"v mean sum", "valmn", "valence mean", "happiness average"}
VALENCE = "valence"
AFFECT = {"arousal", "dominance"}
STRENGTHS = {"strength", "intensity", "magnitude", "emotion intensity score"}
ASSOCIATION = {"association", "associationflag", "association flag", "flag"}
VALUES = {AS_GIVEN, VALENCE, "rating", "stars", *SIGNED, *NINE_POINTS, *STRENGTHS}

POSITIVE, NEGATIVE = ("positive", "positiv", "pos"), ("negative", "negativ", "neg")

_NO_VALUES = re.compile(
    r"(.* )?(counts?|freq|frequency|occurrences|n|id|index|rank|no|number|year|length|sd|std"
    r"|arousal|dominance|unnamed)( .*)?"
)


def column_name(cell: str) -> str:
    """Return a heading in lower case, with one space for whatever parts its words."""
    return " ".join(re.findall(r"[^\W_]+", cell.lower()))


def holds_no_values(name: str) -> bool:
    """Say whether a column is known to hold counts, row numbers or the like."""
    return not name or bool(_NO_VALUES.fullmatch(name))
