"""The textbook's models in one call, from tables and lists, with their insides on show.

Each runs on the model and the kernel of the component that does the same job at scale.
"""

from ..core.table import Table
from .grammars import read_grammar
from .hmm import HMM
from .ibm import IBMModel1, IBMModel2
from .naive_bayes import NaiveBayes
from .ngrams import Ngrams
from .rounds import Rounds

__all__ = [
    "HMM",
    "IBMModel1",
    "IBMModel2",
    "NaiveBayes",
    "Ngrams",
    "Rounds",
    "Table",
    "read_grammar",
]
