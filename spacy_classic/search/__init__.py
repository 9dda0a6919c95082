"""Ranked search by BM25 or TF-IDF. Nothing here imports spaCy unless it has to."""

from .evaluation import evaluate_run, read_judgements, read_run, run_lines
from .hits import Hit
from .index import Index
from .settings import IndexSettings

__all__ = [
    "Hit",
    "Index",
    "IndexSettings",
    "evaluate_run",
    "read_judgements",
    "read_run",
    "run_lines",
]
