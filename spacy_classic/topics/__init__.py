"""Topic models: LDA and NMF."""

from .model import TopicModel, fit_topics
from .report import Report
from .settings import METHODS, TopicSettings

__all__ = ["METHODS", "Report", "TopicModel", "TopicSettings", "fit_topics"]
