"""What an index is built with."""

from dataclasses import dataclass
from importlib import import_module

from ..core.model import Settings
from ..errors import ClassicError, check_choice, check_range

SCORINGS = ("bm25", "tfidf")
# spaCy's list also has words that people search for, such as "name", "first" and "side".
ENGLISH_STOP_WORDS = """a an and are as at be but by for if in into is it no not of on or such that
    the their then there these they this to was will with what which who whom whose when where why
    how do does did has have had been being am were can could would should might must shall i you he
    she we me him her them my your his its our from so than those any some also about"""


@dataclass(frozen=True)
class IndexSettings(Settings):
    """How texts become terms, and terms a score.

    stems: whether to use the language's Snowball stemmer, if there is one.
    stop_words: None for the language's.
    passage_words: a longer text is cut into passages. With None it never is.
    k1, b: how slowly a repeated word's worth levels off in BM25, and how much length counts.
    """

    lang: str = "en"
    scoring: str = "bm25"
    stems: bool = True
    stop_words: list[str] | None = None
    passage_words: int | None = 400
    k1: float = 1.5
    b: float = 0.75

    def check(self) -> None:
        check_choice("scoring", self.scoring, SCORINGS)
        check_range("passage_words", self.passage_words, 10)
        check_range("k1", self.k1, 0, 1000)
        check_range("b", self.b, 0, 1)


def usual_stop_words(lang: str) -> list[str]:
    """Return the words that an index in some language leaves out by default."""
    if lang == "en":
        return ENGLISH_STOP_WORDS.split()
    try:
        return sorted(import_module("spacy.util").get_lang_class(lang).Defaults.stop_words)
    except ImportError:
        raise ClassicError(f"spaCy has no language {lang!r}. Use 'xx' for any.") from None
