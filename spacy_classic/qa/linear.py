"""`classic_qa` with a linear reader: the ranker of spans, or the nearest entity."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..core.words import words_alone
from ..errors import ClassicError, check_choice
from ..features.given import text_of
from ..features.sentences import Sentences
from ..io.storage import State
from ..lexical import WordReader, find_knowledge
from ..linear.reasons import Explanation, Reason, weightiest_first
from ..search.settings import ENGLISH_STOP_WORDS
from .candidates import ATTRIBUTES
from .model import READERS, Found, RankerSettings, ReaderModel
from .questions import Question, read_question
from .reading import Reading, gold_answers
from .training import Lesson, Text, fit_reader
from .view import GROUP, get_question

NO_ANSWER = "(no answer)"
_OTHER_SCHEMES = {"pobj", "dobj", "obj", "obl"}  # by which UD and spaCy's English differ


class LinearReader(Reading, Component[RankerSettings, ReaderModel]):
    """The pipe `classic_qa`, which finds the answers to `doc._.question` in the Doc."""

    model_class = ReaderModel
    learns_from = (GROUP,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: RankerSettings,
        *,
        tokenizer: Callable[[str], Doc],
        stop_words: Iterable[str] = (),
        reader: str = "ranker",
        n_answers: int = 3,
        threshold: float = 0.02,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        check_choice("reader", reader, READERS)
        self.set_up(tokenizer, n_answers, threshold)
        self.reader = reader
        self._stop_words = frozenset(ENGLISH_STOP_WORDS.split() if lang == "en" else stop_words)

    def whole_state(self, model: ReaderModel) -> State:
        return {**model.state, "knowledge": model.knowledge and model.knowledge.state}

    def fit(self, data: TrainingData) -> State:
        texts: dict[bytes, Text] = {}
        for example in data.examples():
            gold = example.reference
            question = get_question(gold) or get_question(example.predicted)
            if question and GROUP in gold.spans:
                if (key := gold.to_array("ORTH").tobytes()) not in texts:
                    doc = example.predicted.copy() if len(example.predicted) == len(gold) else None
                    doc = doc or words_alone(gold, [bool(token.whitespace_) for token in gold])
                    doc.spans.clear()
                    texts[key] = Text(self.text(data.run_pipes(doc, before=self.name)), [])
                texts[key].lessons.append(Lesson(self.analyse(question), gold_answers(gold)))
        if not any(lesson.answers for text in texts.values() for lesson in text.lessons):
            raise data.lacks("questions with answers")
        knowledge = find_knowledge(self.settings.knowledge, self.lang)
        reader = WordReader(self.lang, self._stop_words, knowledge)
        return dict(fit_reader(list(texts.values()), reader, self.settings, data.seed))

    def annotate(self, docs: Sequence[Doc], model: ReaderModel) -> None:
        if docs := self.to_be_asked(docs):
            self.write(docs, self.answer(docs, list(map(self.question_of, docs)), self.n_answers))

    def find(self, docs: Sequence[Doc], questions: Sequence[str], k: int) -> list[list[Found]]:
        model, found = self.get_model(), []
        typed = {text: model.question(self.question_words(text)) for text in set(questions)}
        for doc, question in zip(docs, map(typed.__getitem__, questions), strict=True):
            has_words = any(word[0].isalnum() for word in question.asked.question.words)
            choices = (
                model.choices(self.text(doc, model), question, self.reader) if has_words else []
            )
            found.append(model.answers(choices, self.reader, k))
        return found

    def analyse(self, question: Sentence) -> Question:
        """Return a question's words with what it `asks` and its `answer_type_word`."""
        return read_question(self.question_words(text_of(question)), self.lang)

    def answer_types(self, question: Sentence) -> dict[str, float]:
        """Return the probability of each entity type or part of speech, the likeliest first."""
        return self.get_model().classifier.marginals(self.analyse(question))

    def explain(self, answer: Span, question: str | None = None) -> Explanation:
        """Return the features that speak for a span, against the best other answer or none."""
        model, doc = self.get_model(), answer.doc
        asked = model.question(self.question_words(self.question_of(doc, question)))
        choices, words = (
            model.choices(self.text(doc, model), asked, self.reader),
            Batch([doc]).words,
        )
        first, end = words.searchsorted([answer.start, answer.end]).tolist()
        spans = model.answers(choices, self.reader, 10**6)
        if not (own := next((span for span in spans if span[:2] == (first, end)), None)):
            raise ClassicError(
                f"{answer.text!r} is not among the spans that {self.name} considers."
            )
        rival = next((span for span in spans if span.end <= first or end <= span.first), None)
        is_none = not rival or rival.probability < 1 - sum(span.probability for span in spans)
        totals: dict[str, float] = {}
        for span, sign in [(own, 1), *([] if is_none or not rival else [(rival, -1)])]:
            start, choice = next(pair for pair in reversed(choices) if pair[0] <= span.first)
            is_it = (choice.firsts == span.first - start) & (choice.lasts == span.end - start - 1)
            for k, factor in ((int(is_it.argmax()), sign), (len(is_it), -sign)):
                for name, weight in choice.reasons(k, model.weights(self.reader)):
                    totals[name] = totals.get(name, 0) + factor * weight
        reasons = weightiest_first(Reason(name, round(w, 5)) for name, w in totals.items())
        other = (
            NO_ANSWER
            if is_none or not rival
            else doc[words[rival.first] : words[rival.end - 1] + 1].text
        )
        return Explanation(answer.text, own.probability, other, sum(totals.values()), reasons)

    def text(self, doc: Doc, model: ReaderModel | None = None) -> Sentences:
        """Return a Doc as the model reads it, or refuse one that lacks its annotation."""
        batch = Batch([doc], ATTRIBUTES)
        self.require(batch, ATTRIBUTES)
        if model and len(doc) and not batch.has_any("ENT_IOB") and self._reads_entities(model):
            raise ClassicError(
                f"{self.name} needs entities. Add a pipe that sets them: "
                f"nlp.add_pipe('classic_ner', before={self.name!r})."
            )
        text = batch.sentences()
        found = _OTHER_SCHEMES.intersection(text.spell(np.unique(text.columns["DEP"])))
        if (
            model
            and (new := found.difference(model.state["relations"]))
            and _OTHER_SCHEMES & {*model.state["relations"]}
        ):
            raise ClassicError(
                f"{self.name} was trained on parses that have no {min(new)!r}. Use the parser that "
                "it was trained with, which for the bundled weights is that of load(), or "
                "retrain it."
            )
        return text

    def _reads_entities(self, model: ReaderModel) -> bool:
        return any(label not in IDS for label in model.classifier.labels)
