"""Sentiment from a lexicon and rules, and the making of lexicons."""

from .component import SentimentAnalyser, lexicon_state
from .english import terms, valued
from .fitting import fit_lexicon
from .gold import SIGNS, rated_texts, rating
from .induction import (
    SEEDS,
    from_conjunctions,
    from_cooccurrence,
    from_vectors,
    from_wordnet,
    strongest,
)
from .lexicon import SentimentLexicon
from .lexicon_files import load_lexicon, read_lexicon
from .rules import SentimentModel, SentimentSettings, SentimentState, normalizer, sentiment_state
from .view import COLOURS, LABELS, Evidence, Sentiment, get_sentiment, has_sentiment, label_of

__all__ = [
    "COLOURS",
    "LABELS",
    "SEEDS",
    "SIGNS",
    "Evidence",
    "Sentiment",
    "SentimentAnalyser",
    "SentimentLexicon",
    "SentimentModel",
    "SentimentSettings",
    "SentimentState",
    "fit_lexicon",
    "from_conjunctions",
    "from_cooccurrence",
    "from_vectors",
    "from_wordnet",
    "get_sentiment",
    "has_sentiment",
    "label_of",
    "lexicon_state",
    "load_lexicon",
    "normalizer",
    "rated_texts",
    "rating",
    "read_lexicon",
    "sentiment_state",
    "strongest",
    "terms",
    "valued",
]
