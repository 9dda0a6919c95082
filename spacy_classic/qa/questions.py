"""What a question asks for: its question word, its answer-type word, and the words to look for."""

from collections.abc import Container, Sequence
from typing import NamedTuple

ASKING = ("what", "which", "who", "whom", "whose", "when", "where", "why", "how")
COMMANDS = ("name", "list", "give", "define", "describe", "tell")
# "What kind of bird" asks for a bird.
EMPTY_NOUNS = """name names kind kinds type types sort sorts form forms part one example examples
    species breed brand group term word variety style""".split()  # noqa: SIM905
_COPULAS = ("is", "are", "was", "were", "'s", "’s")
_HELPERS = "do does did has have had can could will would should may might must".split()  # noqa: SIM905
_ENDERS = """of in on at for to by from with that who which as and or than about after before
    during between into when where if there ever not also sometimes often usually
    given known taken shown most how what""".split()  # noqa: SIM905
_OPENERS = ("the", "a", "an", "some", "this", "these", "another", "other")
_VERBS = """won wrote made took gave became began led built held sang ran said came went got has
    contains makes uses lies means runs gives takes features includes produces""".split()  # noqa: SIM905


class Question(NamedTuple):
    """A question's words. Outside English, its first word is taken to be the question word."""

    words: list[str]
    asks: str  # such as "who" or "how many"
    place: int  # of that among the words
    focus: int | None  # the place of the answer-type word: "city" in "Which German city …"
    after: int  # the place of the first word past the asking phrase
    frame: str  # what follows the question word: "be", "do", "noun", "end" or "other"

    @property
    def answer_type_word(self) -> str:
        """That word in lower case, or ""."""
        return "" if self.focus is None else self.words[self.focus].lower()

    def keywords(self, stop_words: Container[str]) -> list[str]:
        """Return the words to search for: not those that only ask, and no stop words."""
        asking = range(self.place, self.place + len(self.asks.split()))
        kept = (
            word
            for i, word in enumerate(self.words)
            if i not in asking and not (i < self.after and word.lower() in EMPTY_NOUNS)
        )
        return [w for w in kept if w.lower() not in stop_words and any(map(str.isalnum, w))]


def read_question(words: Sequence[str], lang: str) -> Question:
    """Analyse a question by its words alone."""
    words, lower = list(words), [word.lower() for word in words]
    if lang != "en" or not words:
        return Question(words, "".join(lower[:1]), 0, 1 if len(words) > 1 else None, 1, "other")
    places = [i for i, word in enumerate(lower) if word in ASKING]
    if len(places) > 1 and (lower[0] == "when" or places[0] > 1):  # "When he died, who …"
        strong = [i for i in places if lower[i] in ("what", "how") or lower[i - 1] == ","]
        places = strong or places
    place = places[0] if places else 0
    asks, i = lower[place] if places or lower[0] in COMMANDS else "", place + 1
    lower += ["?"] * 3
    if asks == "how" and lower[i].isalpha() and lower[i] not in (*_COPULAS, *_HELPERS):
        asks, i = f"how {lower[i]}", i + 1
    frame = "be" if lower[i] in _COPULAS else "do" if lower[i] in _HELPERS else "other"
    frame = frame if lower[i][0].isalnum() or frame == "be" else "end"
    if frame in ("do", "end") or asks not in (
        "what",
        "which",
        "who",
        "how many",
        "how much",
        *COMMANDS,
    ):
        return Question(words, asks, place, None, i, frame)
    if asks == "who" and frame != "be":
        return Question(words, asks, place, None, i, frame)
    focus, after = _noun(words, lower, i + (frame == "be"), passes_owner=frame == "be")
    is_direct = frame == "other" and focus is not None
    return Question(
        words, asks, place, focus, after if is_direct else i, "noun" if is_direct else frame
    )


def _noun(
    words: list[str], lower: list[str], i: int, *, passes_owner: bool
) -> tuple[int | None, int]:
    """The last noun of the phrase that starts at a word, and the phrase's end."""
    found, run = None, 0
    while i < len(words):
        word = lower[i]
        if (word == "of" and (found is None or lower[found] in EMPTY_NOUNS)) or (
            word in ("'s", "’s", "'") and passes_owner
        ):
            run = 0
        elif not ((word in _OPENERS and not run) or word in ("-", '"', "``", "''")):
            is_verb = word in _VERBS or (run and word.endswith("ed") and lower[i - 1] != "-")
            is_verb = is_verb or (
                run and word.endswith("s") and lower[i + 1] in (*_OPENERS, *ASKING)
            )
            is_verb = is_verb or (run and word.endswith("ally"))
            is_over = (
                run and found is not None and words[found].islower() and lower[found].endswith("s")
            )
            is_first = word == "most" and not run
            if not is_first and (
                is_verb
                or not word[0].isalnum()
                or word in (*_ENDERS, *_COPULAS, *_HELPERS, *_OPENERS)
            ):
                break
            if is_over and not lower[found or 0].endswith(("ss", "us")):
                break
            found, run = i, run + 1
        i += 1
    return found, i
