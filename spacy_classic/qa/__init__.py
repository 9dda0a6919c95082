"""Answering a question from a text, or from an index of texts."""

from .answer_types import QuestionClassifier
from .asking import Answer, Asker, RankedPassage
from .linear import LinearReader
from .model import RankerSettings
from .questions import Question, read_question

__all__ = [
    "Answer",
    "Asker",
    "LinearReader",
    "Question",
    "QuestionClassifier",
    "RankedPassage",
    "RankerSettings",
    "read_question",
]
