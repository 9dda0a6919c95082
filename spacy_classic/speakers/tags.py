"""Speech tags: the words beside a quotation that name its speaker, as in `said Tom`."""

from ..lexical import Being
from . import english
from .cast import STOPS, Cast, Mention

REACH = 60  # tokens in which the subject of a quotation's own sentence is sought
_HELPERS = frozenset(english.HELPERS.split())
_SAYING = frozenset(english.IRREGULAR.split()) | {
    form
    for stem in english.SAYING.split()
    for form in (stem, f"{stem}s", f"{stem}d", f"{stem}ed", f"{stem.removesuffix('e')}ing")
}


def read_quotation(
    cast: Cast, gaps: list[tuple[int, int]], mentions: list[list[Mention]]
) -> tuple[bool, Mention | None]:
    """Say whether a quotation is speech, and not words inside a sentence, and return any tag.

    The gaps are the narration before and after it, and each has its mentions.
    """
    (first, start), (end, last) = gaps
    ending = "".join(cast.words[max(start, end - 4) : end]).rstrip("”\"’'»«›‹」』“‘ \n")[-1:]
    lead = start
    while lead > max(first, start - REACH) and not cast.ends_sentence(lead - 1):
        lead -= 1
    before = [word for word in cast.lower[lead:start] if not word.isspace()]
    is_embedded = bool(before) and before[-1][-1].isalnum() and before[-1] not in _SAYING
    is_closed = ending in ",.!?…—–-;:。！？" or cast.words[end : end + 1] == [","]
    is_speech = not is_embedded and (is_closed or bool(before) or end == last)
    tag = _tag_after(cast, end, last, mentions[1], ending) if is_speech or ending == "," else None
    if before and not tag:
        tag = _tag_before(cast, lead, start, [m for m in mentions[0] if m.start >= lead])
    return is_speech, tag


def _tag_after(
    cast: Cast, i: int, end: int, mentions: list[Mention], ending: str
) -> Mention | None:
    """As in `said Tom` or `Tom quietly said`. After a comma, any verb will do."""
    while i < end and not cast.words[i][0].isalnum() and cast.words[i] not in STOPS:
        i += 1
    if i == end or cast.words[i] in STOPS:
        return None
    if cast.lower[i : i + 2] == ["according", "to"]:
        return next(iter(mentions), None)
    goes_on = ending == "," or cast.words[i][0].islower()
    stop = next(filter(cast.ends_sentence, range(i, end)), end)
    if not (near := [mention for mention in mentions[:3] if mention.start < stop]):
        return _unknown_noun(cast, i, stop) if goes_on else None
    first = near[0]
    if (
        len(near) > 1
        and first.person
        and not first.person.words
        and near[1].person
        and near[1].person.words
    ):
        first = (
            near[1] if cast.words[first.end : near[1].start] == [","] else first
        )  # "her son, Tom"
    if near[0].start > i:
        is_inverted = goes_on and (cast.lower[i] in _SAYING or near[0].start - i <= 2)
        return (_unknown_noun(cast, i, near[0].start) or first) if is_inverted or goes_on else None
    verbs = [
        w
        for w in cast.lower[first.end : min(first.end + 5, stop)]
        if w not in _HELPERS and not w.endswith("ly")
    ]
    return first if goes_on or (verbs and verbs[0] in _SAYING and ending != ".") else None


def _unknown_noun(cast: Cast, i: int, stop: int) -> Mention | None:
    """As in `said the dragon` or `the dragon said`, where nothing shows that dragons speak."""
    start = i + (cast.lower[i] in _SAYING)
    if start + 1 >= stop or cast.lower[start] not in ("the", "a", "an"):
        return None
    end = start + 2
    while (
        end < min(stop, start + 4) and cast.words[end].isalpha() and cast.lower[end] not in _SAYING
    ):
        if start > i and cast.pos[end] not in ("NOUN", "PROPN"):
            break
        end += 1
    phrase = " ".join(["the", *cast.words[start + 1 : end]])
    return Mention(start, end, cast.unnamed(phrase, Being.UNKNOWN))


def _tag_before(cast: Cast, lead: int, start: int, mentions: list[Mention]) -> Mention | None:
    """The subject of the last speech verb in the sentence that leads into the quotation."""
    verbs = [i for i in range(lead, start) if cast.lower[i] in _SAYING and cast.pos[i] != "NOUN"]
    if "according" in cast.lower[lead:start]:
        at = lead + cast.lower[lead:start].index("according")
        return next((mention for mention in mentions if mention.start > at), None)
    if not verbs and "".join(cast.words[lead:start]).rstrip()[-1] not in ",:":
        return None
    verb = verbs[-1] if verbs else start
    earlier = [mention for mention in mentions if mention.end <= verb]
    subjects = [
        m for m in earlier if m.is_subject and m.person is not cast.unnamed("it", Being.UNKNOWN)
    ]
    if earlier and all(word in _HELPERS for word in cast.lower[earlier[-1].end : verb]) and verbs:
        subjects = earlier[-1:] if earlier[-1].is_subject or not subjects else subjects
    return next(reversed(subjects or earlier[:1]), None)
