"""The component that answers a question from facts."""

import sys
from collections.abc import Callable, Iterable, Sequence
from math import log
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, SpanGroup
from spacy.training import Example

from ..core.component import Component
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..errors import ClassicError, plain_in_spacy_command
from ..features.given import text_of
from ..io.storage import State
from ..lexical import find_knowledge
from .execution import Execution
from .facts import read_facts
from .forms import Form, parse_form
from .graph import Fact, Graph, graph_state
from .learning import Labelled, fit_parser, lessons
from .model import MAX_CHARACTERS, KBModel, KBSettings, KBState, Reading
from .view import GROUP, get_answers, get_form, set_answers, stored


class FactAnswerer(Component[KBSettings, KBModel]):
    """The pipe `classic_kb_qa`, which takes a Doc as a question and writes `doc._.answers`."""

    factory = "classic_kb_qa"
    model_class = KBModel
    learns_from = (GROUP,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: KBSettings,
        *,
        stop_words: Iterable[str] = (),
        facts: str | None = None,
        encoding: str = "utf-8",
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """The facts are read when first needed, which is never if a saved model is loaded."""
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self._path, self._encoding = facts and Path(facts).absolute(), encoding
        self._stop_words = sorted(stop_words)

    @property
    def graph(self) -> Graph:
        """The facts."""
        return self.get_model().graph

    def set_facts(self, facts: str | Path | Iterable[Sequence[Any]]) -> None:
        """Use the facts of a file, or some triples, with whatever has been learned."""
        if isinstance(facts, str | Path):
            facts = read_facts(facts, self._encoding, self.lang)
        triples = [tuple(map(str, fact)) for fact in facts]
        if wrong := [fact for fact in triples if len(fact) != 3 or not all(fact)]:
            raise ClassicError(
                f"A fact has a subject, a relation and an object, unlike {wrong[0]}."
            )
        old = self._model.state if self._model else self._state()
        self._model = KBModel(old | {"graph": graph_state(triples)})

    def default_model(self) -> KBModel | None:
        if self._path:
            with plain_in_spacy_command():
                self.set_facts(self._path)
        return self._model

    def get_model(self) -> KBModel:
        if model := self.find_model():
            return model
        raise ClassicError(
            f'{self.name} has no facts. Add it with config={{"facts": "facts.tsv"}}, call its '
            "`set_facts`, or pass --paths.facts to `spacy train configs/kb_qa.cfg`."
        )

    def whole_state(self, model: KBModel) -> State:
        knowledge = model.matcher.knowledge
        return {**model.state, "knowledge": knowledge and knowledge.state}

    def fit(self, data: TrainingData) -> State:
        golds = (example.reference for example in data.examples())
        rows = [(doc.text, get_answers(doc), get_form(doc)) for doc in golds if stored(doc)]
        if not rows:
            raise data.lacks("answers or forms")
        (untrained := self.get_model().state.copy()).pop("parser", None)
        model = KBModel(untrained)
        examples = [
            Labelled(text, answers, self._checked(text, form, model) if form else None)
            for text, answers, form in rows
            if len(text) <= MAX_CHARACTERS
        ]
        if not (taught := lessons(examples, model.linker)):
            raise ClassicError(
                f"Cannot train {self.name}: no path of facts leads from a name in a question to "
                "its answers. Check that they are spelled as in the facts, or give forms."
            )
        if n_long := len(rows) - len(examples):
            print(f"Warning: {n_long:,} texts are too long to be questions.", file=sys.stderr)
        settings = self.settings
        parser = fit_parser(
            taught, model.linker, model.matcher, settings.epochs, settings.l2, data.seed
        )
        return {**model.state, "parser": parser}

    def annotate(self, docs: Sequence[Doc], model: KBModel) -> None:
        """A Doc that has a form and no answers gets the answers of that form."""
        for doc in docs:
            if not self.overwrite and "answers" in stored(doc):
                continue
            if not self.overwrite and (form := get_form(doc)):
                stored(doc)["answers"] = self.run(form)
                continue
            (reading,) = model.readings(doc.text)
            spans = (doc.char_span(*name, alignment_mode="expand") for name in reading.names)
            attrs: dict[str, Any] = {"answers": reading.answers, "notes": reading.notes}
            if reading.form:
                p = reading.probability
                attrs |= {"form": str(reading.form), "probability": p and round(p, 4)}
            doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs, spans=[*filter(None, spans)])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Compare the answers. A gold Doc that has only a form has the answers of that form."""
        return super().score(list(map(self._answered, examples)), **kwargs)

    def read(self, question: Sentence) -> Reading:
        """Return a question's answers with its form, its probability and any notes."""
        return self.get_model().readings(text_of(question))[0]

    def nbest(self, question: Sentence, k: int) -> list[tuple[str, float | None]]:
        """Return up to k forms, each with its log probability if the parser has found it."""
        readings = self.get_model().readings(text_of(question), k) if k > 0 else []
        return [(str(r.form), r.probability and log(r.probability)) for r in readings if r.form]

    def run(self, form: Form | str) -> list[str]:
        """Return the answers of a logical form."""
        return Execution(self.graph).answers(parse_form(str(form)))

    def facts_used(self, asked: Doc | Form | str) -> list[Fact]:
        """Return the facts behind the answers of a Doc that it has read, or of a form."""
        form = get_form(asked) if isinstance(asked, Doc) else str(asked)
        return Execution(self.graph).facts(parse_form(form)) if form else []

    def _answered(self, example: Example) -> Example:
        if get_answers(example.reference) is None and (form := get_form(example.reference)):
            example = Example(example.predicted, example.reference.copy())
            set_answers(example.reference, self.run(form))
        return example

    def _checked(self, question: str, text: str, model: KBModel) -> Form:
        try:
            Execution(model.graph).value(form := parse_form(text))
        except ClassicError as error:
            raise ClassicError(f"Cannot train {self.name} on {question!r}. {error}") from None
        return form

    def _state(self) -> KBState:
        knowledge = find_knowledge(self.settings.knowledge, self.lang)
        return {
            "lang": self.lang,
            "stop_words": self._stop_words,
            "knowledge": knowledge and knowledge.state,
            "graph": None,
        }


def score_answers(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the share of questions with just the right answers, and with a right first one."""
    pairs = [
        (list(map(_plain, get_answers(example.predicted) or ())), set(map(_plain, gold)))
        for example in examples
        if (gold := get_answers(example.reference)) is not None
    ]
    scores = {
        "answers_acc": sum(set(found) == gold for found, gold in pairs),
        "answers_first": sum(found[0] in gold if found else not gold for found, gold in pairs),
    }
    return {name: n / len(pairs) if pairs else None for name, n in scores.items()}


def make_answer_scorer() -> Callable:
    """Return the scorer of `classic_kb_qa`."""
    return score_answers


def _plain(answer: str) -> str:
    try:
        return f"{float(answer):.6g}"
    except ValueError:
        return answer.casefold()
