"""From a question to its readings: by the trained parser, or else by the names of relations."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, NotRequired, TypedDict

from ..core.model import Model, Settings
from ..errors import check_range
from ..lexical import BUNDLED, restore_knowledge
from .execution import Execution
from .forms import Form
from .graph import Graph
from .linking import Linker, Mention, Question
from .matching import NameMatcher
from .parser import ChainParser
from .paths import PathFinder

MAX_WORDS, MAX_CHARACTERS = 50, 600
MIN_PROBABILITY = 0.02


@dataclass(frozen=True)
class KBSettings(Settings):
    """How the parser is trained. `knowledge` finds the words like a relation's name."""

    epochs: int = 12
    l2: float = 0.003
    knowledge: str | None = BUNDLED

    def check(self) -> None:
        check_range("epochs", self.epochs, 1)
        check_range("l2", self.l2, 0, 1)


class Reading(NamedTuple):
    """What a question was taken to mean. `notes` say what was unknown or ambiguous."""

    answers: list[str]
    form: Form | None
    probability: float | None  # None if it was found by the names of relations
    names: list[tuple[int, int]]  # the characters of each
    notes: list[str]


class KBState(TypedDict):
    """A GraphState, and after training a ParserState."""

    lang: str
    stop_words: list[str]
    knowledge: Any
    graph: Any
    parser: NotRequired[Any]


class KBModel(Model):
    """Facts, and what answers questions about them."""

    state: KBState

    def __init__(self, state: KBState) -> None:
        super().__init__(state)
        self.graph, self._stop_words = Graph(state["graph"]), frozenset(state["stop_words"])
        self.linker = Linker(self.graph, state["lang"], self._stop_words)
        knowledge = restore_knowledge(state["knowledge"], state["lang"])
        self.matcher = NameMatcher(self.linker.stem, state["lang"], knowledge)
        self.paths = PathFinder(self.linker, self.matcher, state["lang"], self._stop_words)
        parser = state.get("parser")
        self.parser = ChainParser(parser, self.linker, self.matcher) if parser else None

    def readings(self, text: str, k: int = 1) -> list[Reading]:
        """Return up to k readings, the best first. There is always one, perhaps with no form."""
        if len(text) > MAX_CHARACTERS or len(self.linker.question(text, []).stems) > MAX_WORDS:
            note = f"A question may have up to {MAX_WORDS} words and {MAX_CHARACTERS} characters."
            return [Reading([], None, None, [], [note])]
        question = self.linker.question(text, self._names(text))
        execution, forms = Execution(self.graph), list[tuple[Form, Any]]()
        if not (unknown := self._unknown(text, question)):
            if self.parser and not self._asks_for_new(question):
                parses = islice(self.parser.parses(question, execution), k)
                forms = [(f, p) for i, (f, p) in enumerate(parses) if i or p >= MIN_PROBABILITY]
            forms = forms or [(form, None) for form in islice(self.paths.forms(question), k)]
        names = [mention.characters for mention in question.mentions]
        if not forms:
            lack = self.paths.obstacle(question) or "No fact fits the question."
            lack = lack if names else "The question has no known name."
            return [Reading([], None, None, names, unknown or [lack])]
        return [
            Reading(
                answers, form, p and min(float(p), 1.0), names, self._notes(question, form, answers)
            )
            for form, p in forms
            for answers in [execution.answers(form)]
        ]

    def _names(self, text: str) -> list[Mention]:
        """A name that is also an ordinary word of questions counts only if there is no other."""

        def is_ordinary(mention: Mention) -> bool:
            stems = self.linker.question(mention.text, []).stems
            knows = self.parser.knows if self.parser else self.paths.stems.__contains__
            return not mention.is_marked and bool(mention.nodes) and all(map(knows, stems))

        mentions = self.linker.mentions(text)
        return [mention for mention in mentions if not is_ordinary(mention)] or mentions[:1]

    def _unknown(self, text: str, question: Question) -> list[str]:
        """What is written as a name, in brackets or with capitals, and is no name or known word."""
        for start, end in (mention.characters for mention in question.mentions):
            text = text[:start] + "\0" * (end - start) + text[end:]
        names = re.findall(r"\[([^\[\]\0]+)\]", text)
        if any(map(str.islower, text.split())):
            for run in re.findall(r"(?<=[\w,\0] )[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)*", text):
                stems, parser = self.linker.question(run, []).stems, self.parser
                if not all(s in self.paths.stems or (parser and parser.knows(s)) for s in stems):
                    names.append(run)
        is_german = self.state["lang"] in ("de", "lb")
        return [] if is_german and question.mentions else [f"No fact has {n!r}." for n in names]

    def _notes(self, question: Question, form: Form, answers: list[str]) -> list[str]:
        notes, used = [], {part.name for part in form.walk() if part.kind in ("entity", "number")}
        for mention in question.mentions:
            names = [self.graph.nodes[node] for node in mention.nodes]
            if len(names) > 1 and (taken := [name for name in names if name in used]):
                chosen = "all" if taken == names else "; ".join(taken[:8])
                listed = "; ".join(names[:8]) + "; …" * (len(names) > 8)
                notes.append(
                    f"{mention.text!r} is ambiguous: {listed}. The answer is for {chosen}."
                )
            if (mention.is_marked or mention.text.isdigit()) and used.isdisjoint(
                [*names, mention.text]
            ):
                notes.append(f"The answer takes no account of {mention.text!r}.")
        return notes + ["No fact answers it."] * (not answers)

    def _asks_for_new(self, question: Question) -> bool:
        """Whether a word is new to the parser, and is in the name of a relation that is too."""
        return any(
            s in self._untaught and not (self.parser and self.parser.knows(s))
            for s in question.stems
        )

    @cached_property
    def _untaught(self) -> frozenset[str]:
        taught = (
            {self.linker.stem(w) for own in self.parser.words for w in own} if self.parser else ()
        )
        return self.paths.stems.difference(taught)
