"""Who speaks each quotation.

A speech tag decides, and the other speech of its paragraph has the same speaker. For a tag that is
*he* or *she*, and for a paragraph without one, the people who have been mentioned compete. Each
gets points for being the subject nearby, for having been called by name, and for whose turn it is.
Words in quotation marks inside a sentence, such as a title, have a speaker only by a tag.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import pairwise

from spacy.tokens import Doc

from ..lexical import Being
from .cast import Cast, Mention, Person
from .quotations import find_paragraphs
from .tags import read_quotation

PAUSE = 100  # tokens of narration, after which a conversation has ended
LULL = 20  # tokens of narration that halve the points for turns
RECENT = 40  # mentions that compete
FADING = 0.5  # what is left of a mention's points after each paragraph
# The points
SUBJECT, OTHER_MENTION = 1.5, 1.2
OWN_PARAGRAPH, JUST_BEFORE, SILENT, UNNAMED = 5.0, 2.0, 0.6, 0.15  # these multiply those
CALLED, TOLD, TURN, PRESENT, JUST_SPOKE = 4.0, 1.0, 1.3, 1.0, -3.0
SPOKEN_OF, KNOWN_SEX = -2.0, 1.0


@dataclass(eq=False)
class Quotation:
    """The tokens start:end. `source` is a mention of its speaker."""

    start: int
    end: int
    is_speech: bool = True
    tag: Mention | None = None
    source: Mention | None = None
    addressee: Mention | None = None


@dataclass(eq=False)
class Turn:
    """A paragraph, with the mentions in its narration and the people whom its speech calls."""

    start: int
    end: int
    quotations: list[Quotation]
    mentions: list[Mention] = field(default_factory=list)
    called: list[Mention] = field(default_factory=list)
    source: Mention | None = None
    narrated: int = 0  # the tokens of all the paragraphs before it that have no speech

    @property
    def speeches(self) -> list[Quotation]:
        return [quotation for quotation in self.quotations if quotation.is_speech]

    @property
    def speaker(self) -> Person | None:
        return self.source.person if self.source else None


def attribute(doc: Doc, text: str) -> list[Quotation]:
    """Return a Doc's quotations, each with its source and its addressee where those are found."""
    cast = Cast(doc)
    turns = _turns(cast, text)
    for previous, turn in pairwise([Turn(0, 0, []), *turns]):
        _read_narration(cast, turn, previous)
    scene = Scene(cast)
    for turn in turns:
        turn.called = [m for quotation in turn.speeches for m in _called(cast, quotation)]
        scene.add(turn)
    for conversation in scene.conversations:
        _complete(conversation)
    return [quotation for turn in turns for quotation in turn.quotations]


def _turns(cast: Cast, text: str) -> list[Turn]:
    """Two quotations with nothing between them are two turns, even in one paragraph."""
    starts = cast.doc.to_array("IDX").tolist()
    turns = []
    for start, end, extents in find_paragraphs(text):
        turns.append(turn := Turn(bisect_left(starts, start), bisect_left(starts, end), []))
        for first, last in extents:
            previous = turn.quotations[-1].end if turn.quotations else turn.start
            quotation = Quotation(
                max(previous, bisect_left(starts, first + 1) - 1), bisect_left(starts, last)
            )
            if turn.quotations and not "".join(cast.words[previous : quotation.start]).strip():
                turns.append(Turn(quotation.start, turn.end, []))
                turn.end, turn = quotation.start, turns[-1]
            if any(word[0].isalnum() for word in cast.words[quotation.start : quotation.end]):
                turn.quotations.append(quotation)
    return turns


def _read_narration(cast: Cast, turn: Turn, previous: Turn) -> None:
    """A paragraph that ends with a colon leads into the next one's speech."""
    edges = [turn.start, *(at for q in turn.quotations for at in (q.start, q.end)), turn.end]
    gaps = list(zip(edges[::2], edges[1::2], strict=True))
    narration = [cast.mentions(*gap) for gap in gaps]
    turn.mentions = [mention for mentions in narration for mention in mentions]
    if gaps[0][1] == turn.start and previous.mentions and cast.words[previous.end - 1] in ":,":
        gaps[0], narration[0] = (previous.start, turn.start), previous.mentions
    for i, quotation in enumerate(turn.quotations):
        quotation.is_speech, tag = read_quotation(cast, gaps[i : i + 2], narration[i : i + 2])
        if i and not (tag or any(map(cast.ends_sentence, range(gaps[i][0] - 2, gaps[i][1])))):
            tag = turn.quotations[i - 1].tag
        if tag:
            quotation.tag = quotation.source = tag
            tag.is_subject = True
            if tag.person and tag.person.name not in ("it", "they", "we"):
                tag.person.is_human = tag.person.speaks = True


def _called(cast: Cast, quotation: Quotation) -> list[Mention]:
    """The known names that stand between marks, as in "Come on, Jake."."""
    found, words = [], cast.words
    for i in range(quotation.start + 1, quotation.end - 1):
        if words[i][0].isupper() and not words[i - 1][-1].isalnum():
            mention = cast.known_at(i, quotation.end)
            edges = (words[i - 1], words[mention.end]) if mention else ("", "")
            if mention and "," in edges and not edges[1][-1].isalnum():
                found.append(mention)
    return found


class Scene:
    """The text so far: its conversations, and who has lately been mentioned."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.conversations = cast, [list[Turn]()]
        self._recent: deque[tuple[int, Mention]] = deque(maxlen=RECENT)  # with their paragraphs
        self._number, self._narrated = 0, 0  # this paragraph's; the tokens of those without speech
        self._previous: Turn | None = None

    def add(self, turn: Turn) -> None:
        """Resolve a paragraph's pronouns, and find its speaker as far as the past shows."""
        talk, turn.narrated = self.conversations[-1], self._narrated
        if turn.speeches and talk and turn.narrated - talk[-1].narrated > PAUSE:
            self.conversations.append([])
        for mention in turn.mentions:
            if not mention.person:
                best = self._best(turn, mention.sex)
                pronoun = "he" if mention.sex == Being.MAN else "she"
                mention.person = best.person if best else self.cast.unnamed(pronoun, mention.sex)
                if turn.speeches and mention.person:
                    mention.person.pronouns[mention.sex] += 1
            self._recent.append((self._number, mention))
        if turn.speeches:
            tags = [quotation.tag for quotation in turn.speeches if quotation.tag]
            turn.source = tags[0] if tags else self._best(turn, None)
            self._recent.extend((self._number, mention) for mention in turn.called)
            self.conversations[-1].append(turn)
        self._narrated += 0 if turn.speeches else turn.end - turn.start
        self._number, self._previous = self._number + 1, turn

    def _best(self, turn: Turn, sex: Being | None) -> Mention | None:
        """The latest mention of whoever has most points, for a pronoun or else for a speaker."""
        points: dict[Person | None, float] = defaultdict(float)
        latest: dict[Person | None, Mention] = {}
        for number, mention in self._recent:
            worth = self._worth(turn, number, mention)
            points[mention.person] = max(worth, points[mention.person]) + 0.1 * worth
            latest[mention.person] = mention
        if turn.speeches:
            for mention, worth in self._turn_taking():
                points[mention.person] += worth
                latest.setdefault(mention.person, mention)
            spoken = {word for q in turn.speeches for word in self.cast.lower[q.start : q.end]}
            for person in points:
                points[person] += SPOKEN_OF * bool(person and person.words & spoken)
        called = [mention.person for mention in turn.called]
        totals = {
            person: total + KNOWN_SEX * (person.sex == sex)
            for person, total in points.items()
            if person and person.is_human and person not in called
            if (person.fits(sex) if sex else total > 0)
        }
        return latest[max(totals, key=totals.__getitem__)] if totals else None

    def _worth(self, turn: Turn, number: int, mention: Mention) -> float:
        age, person, previous = self._number - number, mention.person, self._previous
        worth = (SUBJECT if mention.is_subject else OTHER_MENTION) * FADING**age
        if person and not person.speaks:
            worth *= SILENT if person.words else SILENT * UNNAMED
        if age == 0:
            return worth * OWN_PARAGRAPH
        if age == 1 and previous and not previous.speeches:
            return worth * JUST_BEFORE
        return worth

    def _turn_taking(self) -> list[tuple[Mention, float]]:
        """Narration between two speeches lessens what the order of turns is worth."""
        if not (talk := self.conversations[-1]):
            return []
        last, found = talk[-1], list[tuple[Turn, Mention, float]]()
        found += [(last, mention, CALLED) for mention in last.called[-1:]]
        found += [(last, m, TOLD) for m in last.mentions if m.person is not last.speaker][:1]
        found += [(last, last.source, JUST_SPOKE)] if last.source else []
        others = [turn for turn in talk[-5:-1] if turn.speaker is not last.speaker]
        found += [(turn, turn.source, TURN) for turn in others[-1:] if turn.source]
        present = {turn.speaker: (turn, turn.source, PRESENT) for turn in talk[-8:] if turn.source}
        return [
            (mention, worth / (1 + (self._narrated - turn.narrated) / LULL))
            for turn, mention, worth in (*found, *present.values())
        ]


def _complete(talk: list[Turn]) -> None:
    """Find the rest of the speakers from what follows, and then who is spoken to."""
    for i in reversed(range(len(talk) - 1)):
        if not talk[i].source:
            later = [*talk[i + 1].called, *(turn.source for turn in talk[i + 2 : i + 3])]
            beside = [turn.speaker for turn in talk[max(0, i - 1) : i + 2]]
            talk[i].source = next((m for m in later if m and m.person not in beside), None)
    for i, turn in enumerate(talk):
        near = [other.source for other in (*talk[max(0, i - 1) : i], *talk[i + 1 : i + 2])]
        source = turn.source
        for quotation in turn.speeches:
            quotation.source = source = quotation.tag or source
            others = (
                m for m in (*turn.called, *near) if m and source and m.person is not source.person
            )
            quotation.addressee = next(others, None)
