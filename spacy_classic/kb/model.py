"""From a question to its readings: by the trained parser, or else by the names of relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from ..core.model import Model, Settings
from ..errors import ClassicError, check_range
from ..lexical import BUNDLED, restore_knowledge
from .execution import Execution
from .forms import Form, operator
from .graph import ALIASES, LABELS, Graph, letters
from .linking import NAME, NUMBER, Linker, Mention, Question
from .matching import HINT, KIN, NameMatcher, name_words
from .parser import ChainParser

MAX_WORDS, MAX_CHARACTERS = 50, 600
MIN_FIT = 0.45  # of a relation's name, for an answer without training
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
            forms = forms or [(form, None) for form in islice(self._by_names(question), k)]
        names = [mention.characters for mention in question.mentions]
        if not forms:
            lack = "No relation fits the question." if names else "The question has no known name."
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
            knows = self.parser.knows if self.parser else self._relation_stems.__contains__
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
                if not all(
                    s in self._relation_stems or (parser and parser.knows(s)) for s in stems
                ):
                    names.append(run)
        is_german = self.state["lang"] in ("de", "lb")
        return [] if is_german and question.mentions else [f"No fact has {n!r}." for n in names]

    def _notes(self, question: Question, form: Form, answers: list[str]) -> list[str]:
        notes, used = [], {part.name for part in form.walk() if part.kind == "entity"}
        for mention in question.mentions:
            names = [self.graph.nodes[node] for node in mention.nodes]
            if len(names) > 1 and (taken := [name for name in names if name in used]):
                chosen = "all" if taken == names else "; ".join(taken[:8])
                listed = "; ".join(names[:8]) + "; …" * (len(names) > 8)
                notes.append(
                    f"{mention.text!r} is ambiguous: {listed}. The answer is for {chosen}."
                )
        return notes + ["No fact answers it."] * (not answers)

    def _asks_for_new(self, question: Question) -> bool:
        """Whether a word is new to the parser, and is in the name of a relation that is too."""
        return any(
            s in self._untaught and not (self.parser and self.parser.knows(s))
            for s in question.stems
        )

    @cached_property
    def _relation_words(self) -> list[list[str]]:
        words = (name_words(self.graph.relation(2 * i)) for i in range(len(self.graph.relations)))
        return [[word for word in own if word not in self._stop_words] or own for own in words]

    @cached_property
    def _relation_stems(self) -> frozenset[str]:
        kinds = {kind for own in self.graph.types.values() for kind in own}
        named = (name_words(Form("entity", self.graph.name(kind))) for kind in kinds)
        return frozenset(
            self.linker.stem(w) for own in (*self._relation_words, *named) for w in own
        )

    @cached_property
    def _untaught(self) -> frozenset[str]:
        taught = (
            {self.linker.stem(w) for own in self.parser.words for w in own} if self.parser else ()
        )
        return self._relation_stems.difference(taught)

    def _by_names(self, question: Question) -> Iterator[Form]:
        """The paths of one or two steps from a name, by how well they fit the other words."""
        words = [word for word in question.words if word not in (NAME, NUMBER)]
        is_plain = np.array([word in self._stop_words for word in words])
        scored = []
        for mention in (mention for mention in question.mentions if mention.nodes):
            start = self.linker.form(mention.nodes), np.array(sorted(mention.nodes))
            for form, nodes, fits, score in self._steps(*start, words, np.zeros(len(words))):
                scored.append((score, form))
                if not (is_plain | (fits > HINT)).all() and len(nodes) < 1000:
                    later = self._steps(form, nodes, words, fits)
                    scored += [(score + more - 0.3, outer) for outer, _, _, more in later]
        for _, form in sorted(scored, key=lambda pair: -pair[0]):
            is_count = "how many" in " ".join(words) and self.state["lang"] == "en"
            values = self.graph.values[np.asarray(Execution(self.graph).value(form))]
            yield operator("count", form) if is_count and np.isnan(values).any() else form

    def _steps(
        self, form: Form, nodes: np.ndarray, words: list[str], used: np.ndarray
    ) -> Iterator[tuple[Form, np.ndarray, np.ndarray, float]]:
        """Each step whose name fits words that are not used up, with those and its score."""
        try:
            links, ends = self.graph.links_from(nodes)
        except ClassicError:
            return
        for link in np.unique(links).tolist() if words else ():
            named, relation = self._relation_words[link // 2], self.graph.relation(link, form)
            is_back = form.is_relation and self.graph.link(form) == link ^ 1
            if named and not is_back and letters(relation.name) not in (*LABELS, *ALIASES):
                table = np.array([[self.matcher.fit(w, n) for n in named] for w in words])
                table *= (used <= HINT)[:, None]
                best = table.max(axis=0)
                is_first = not form.is_relation
                if best.max() >= (MIN_FIT if is_first else KIN) or (
                    best.min() >= HINT and is_first
                ):
                    score = (
                        best.max()
                        + 0.2 * (best.sum() - best.max())
                        - 0.2 * (best == 0).sum()
                        - 0.05 * (link % 2)
                    )
                    yield (
                        relation,
                        np.unique(ends[links == link]),
                        np.maximum(used, table.max(axis=1)),
                        score,
                    )
