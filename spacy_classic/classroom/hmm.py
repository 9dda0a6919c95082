"""A bigram hidden Markov model, from tables of probabilities or from tagged sentences.

It runs on the lattice that every tagger decodes on. The forward and the backward tables are that
lattice's sums over each start and each end of the sentence.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy import ndarray
from spacy.language import Language

from ..core.table import Table
from ..errors import ClassicError, check_range
from ..features.given import Words, checked, words_of
from ..features.sentences import Sentences, ranges
from ..features.vocabulary import Vocabulary
from ..io import display
from ..sequence.explanation import END, START
from ..sequence.labeller import sentence_posteriors
from ..sequence.lattice import Lattice
from ..sequence.trellis import Trellis
from ..tagging import UNKNOWN, HMMTagger, TableHMM, expected_counts
from .examples import check_rounds, check_sum, distribution, rows, tagged_words
from .rounds import Rounds

MAX_WORDS = 500  # in a forward table, whose time and memory grow with the square

Probabilities = Mapping[str, float]


class HMM:
    """A hidden Markov model, with the probabilities as they are written.

    `start[tag]`, `transitions[tag][next]`, `emissions[tag][word]` and `end[tag]` are 0 where they
    are left out. Without `end`, a sentence may stop anywhere at no cost. A row may sum to less
    than 1, as in an excerpt of a larger table. The word "<unk>" stands for any that is not listed.
    """

    rounds: Rounds | None = None  # if it comes from `baum_welch`
    transition_counts: Table | None = None  # what it was estimated from, if it was
    emission_counts: Table | None = None

    def __init__(
        self,
        start: Probabilities,
        transitions: Mapping[str, Probabilities],
        emissions: Mapping[str, Probabilities],
        end: Probabilities | None = None,
    ) -> None:
        tags = list(rows("emissions", emissions))
        e = [distribution(f"emissions[{tag!r}]", emissions[tag]) for tag in tags]
        q = {
            y: distribution(f"transitions[{y!r}]", row)
            for y, row in rows("transitions", transitions).items()
        }
        start, ends = distribution("start", start), distribution("end", end or {})
        if unknown := sorted(set(start).union(ends, q, *q.values()) - set(tags)):
            raise ClassicError(
                f"The tag {unknown[0]!r} has no emissions. They are written {{tag: {{word: p}}}}, "
                "and the probabilities of starting and ending go in `start` and `end`."
            )
        if not (words := list(dict.fromkeys(word for row in e for word in row))):
            raise ClassicError("The emissions have no words.")
        check_sum("start", sum(start.values()))
        for tag, row in zip(tags, e, strict=True):
            check_sum(f"emissions[{tag!r}]", sum(row.values()))
            check_sum(f"what follows {tag!r}", sum(q.get(tag, {}).values()) + ends.get(tag, 0))
        steps = [[row.get(y, 0.0) for y in tags] for row in (*(q.get(y, {}) for y in tags), start)]
        if end is not None:
            steps = [[*row, ends.get(y, 0.0)] for row, y in zip(steps, [*tags, ""], strict=True)]
        table = [[row.get(word, 0.0) for word in words] for row in e]
        self._set(tags, words, np.array(steps), np.array(table))

    @classmethod
    def train(cls, sentences: Iterable[Any], *, smoothing: float = 0, end: bool = True) -> Self:
        """Return the relative frequencies in some tagged sentences.

        Each is a list of (word, tag) pairs, a string of word/tag, or a tagged Doc. `smoothing` is
        added to each count, also for "<unk>". With `end`, stopping is a transition too.
        """
        tagged = [pairs for pairs in map(tagged_words, checked(sentences)) if pairs]
        if not tagged:
            raise ClassicError("Cannot train an HMM: there are no tagged words.")
        words = Vocabulary(word for pairs in tagged for word, _ in pairs)
        tags = Vocabulary(tag for pairs in tagged for _, tag in pairs)
        edge = len(tags)  # the start and the end
        transitions, emissions = np.zeros((edge + 1, edge + 1)), np.zeros((edge, len(words)))
        for pairs in tagged:
            x, y = [words[word] for word, _ in pairs], [tags[tag] for _, tag in pairs]
            np.add.at(transitions, ([edge, *y], [*y, edge]), 1)
            np.add.at(emissions, (y, x), 1)
        transitions = transitions if end else transitions[:, :-1]
        return cls._estimated(list(tags), list(words), transitions, emissions, smoothing)

    def smoothed(self, k: float) -> Self:
        """Return the HMM with k added to each probability and to "<unk>", and then normalised."""
        model = self._estimated(self.tags, self.words, self._q, self._e, k)
        model.transition_counts = model.emission_counts = None
        return model

    def baum_welch(self, sentences: Iterable[Words], rounds: int = 5) -> Self:
        """Return the HMM after so many rounds of EM on sentences without tags.

        Its `rounds` has the model after each, and this one as round 0.
        """
        check_rounds("rounds", rounds)
        if not (text := [words for words in map(words_of, checked(sentences)) if words]):
            raise ClassicError("Cannot run Baum-Welch: there are no words.")
        for words in text:
            self._possible(words)
        ids = self._model.rows([word for words in text for word in words])
        flat = Sentences(ids, _offsets(map(len, text)), self.words)
        models, likelihoods = [self], []
        for number in range(rounds + 1):
            last = models[-1]._model
            found = expected_counts(last.lattice, last.word_scores, ids, flat)
            likelihoods.append(found.log_likelihood)
            if number < rounds:
                counts = found.transitions[:, : self._q.shape[1]], found.emissions[:-1].T
                models.append(self._estimated(self.tags, self.words, *counts, 0))
        models[-1].rounds = Rounds(dict(enumerate(models)), dict(enumerate(likelihoods)))
        return models[-1]

    @property
    def transitions(self) -> Table:
        """q(column | row). The start is a row, and the end, if it has one, a column."""
        return self._transition_table("Transitions, q(column | row)", self._q)

    @property
    def emissions(self) -> Table:
        """e(word | tag), with a row for each tag."""
        return Table("Emissions, e(word | tag)", self.tags, self.words, self._e)

    @property
    def parameters(self) -> dict[str, Table]:
        """Its tables, by their symbols."""
        return {"q": self.transitions, "e": self.emissions}

    def tag(self, sent: Words) -> list[str]:
        """Return the likeliest tags of a sentence's words."""
        words = words_of(sent)
        return self.nbest(self._possible(words), 1)[0][0] if words else []

    def log_prob(self, sent: Words, tags: Words | None = None) -> float:
        """Return the natural logarithm of p(words), or of p(words, tags)."""
        emissions = self._model.emissions_of(words_of(sent))
        if tags is not None:
            if len(tags := words_of(tags)) != len(emissions) or set(tags) - set(self.tags):
                raise ClassicError(f"Give each word one of the tags {', '.join(self.tags)}.")
            emissions[np.array(tags, str)[:, None] != self.tags] = -np.inf
        return float(sentence_posteriors(self._model.lattice, emissions).log_z[0])

    def probability(self, sent: Words, tags: Words | None = None) -> float:
        """Return p(words), or p(words, tags)."""
        return float(np.exp(self.log_prob(sent, tags)))

    def nbest(self, sent: Words, k: int) -> list[tuple[list[str], float]]:
        """Return the k likeliest sequences of tags, each with its log p(tags | words)."""
        words = words_of(sent)
        paths, total = (
            self._model.lattice.nbest(self._model.emissions_of(words), k),
            self.log_prob(words),
        )
        return [([self.tags[y] for y in path], min(0.0, score - total)) for path, score in paths]

    def marginals(self, sent: Words) -> Table:
        """Return p(tag | words) for each word, by forward-backward."""
        words = self._possible(words_of(sent))
        posteriors = sentence_posteriors(self._model.lattice, self._model.emissions_of(words))
        return Table("Marginals, p(tag | words)", self.tags, words, posteriors.marginals.T)

    def trellis(self, sent: Words, *, log: bool = False) -> Trellis:
        """Return the Viterbi trellis, in probabilities or with `log` their natural logarithms."""
        words = words_of(sent)
        emissions = self._model.emissions_of(words)
        return Trellis(self._model.lattice, emissions, words, self.tags, log=log)

    def forward(self, sent: Words, *, log: bool = False) -> Table:
        """Return alpha: the probability of the words up to each one, with that one's tag."""
        words, emissions = self._within_limit(sent)
        steps, sizes = self._model.lattice.transitions.copy(), np.arange(1, len(words) + 1)
        steps[:, -1] = 0  # the sentence goes on
        offsets = _offsets(sizes)
        sums = Lattice(steps).posteriors(emissions[ranges(0 * sizes, sizes)], offsets)
        with np.errstate(divide="ignore"):
            alpha = np.log(sums.marginals[offsets[1:] - 1].T, dtype=float) + sums.log_z
        return self._of_words("Forward probabilities", words, alpha, log)

    def backward(self, sent: Words, *, log: bool = False) -> Table:
        """Return beta: the probability of all that follows each word, given that word's tag."""
        words, emissions = self._within_limit(sent)
        steps, firsts = self._model.lattice.transitions, np.arange(1, len(words) + 1)
        rests = emissions[ranges(firsts, len(words) - firsts)], _offsets(len(words) - firsts)
        from_tags = (Lattice(np.vstack([steps[:-1], row])) for row in steps[:-1])
        beta = np.array([lattice.posteriors(*rests).log_z for lattice in from_tags])
        return self._of_words("Backward probabilities", words, beta, log)

    def add_to(self, nlp: Language, name: str | None = None) -> HMMTagger:
        """Add a `classic_hmm_tagger` with these tables to a pipeline, which saves them."""
        tagger = nlp.add_pipe(HMMTagger.factory, name)
        assert isinstance(tagger, HMMTagger)
        tagger.restore({**self._model.state, "settings": tagger.saved_settings()})
        return tagger

    def __repr__(self) -> str:
        return f"{self.transitions!r}\n\n{self.emissions!r}"

    def _repr_html_(self) -> str:
        return display.side_by_side(self.parameters.values())

    def _set(self, tags: list[str], words: list[str], q: ndarray, e: ndarray) -> None:
        """q has the start's row last, and the end's column if there is one."""
        self.tags, self.words, self._q, self._e = tags, words, q, e
        ending = np.pad(q, [(0, 0), (0, len(q) - q.shape[1])], constant_values=1)
        self._model = TableHMM.of(tags, words, ending, e)

    @classmethod
    def _estimated(
        cls, tags: list[str], words: list[str], transitions: ndarray, emissions: ndarray, k: float
    ) -> Self:
        """The M-step: each row of counts, with k added, is divided by its sum."""
        check_range("smoothing", k, 0)
        if k and UNKNOWN not in words:
            words, emissions = [*words, UNKNOWN], np.pad(emissions, [(0, 0), (0, 1)])
        q, e = transitions + k, emissions.astype(float) + k
        q[-1, len(tags) :] = 0  # no sentence is empty
        model = cls.__new__(cls)
        model._set(
            tags, words, *(x / x.sum(axis=1, keepdims=True).clip(min=1e-300) for x in (q, e))
        )
        model.transition_counts = model._transition_table("Counts of transitions", transitions)
        model.emission_counts = Table("Counts of emissions", tags, words, emissions)
        return model

    def _transition_table(self, title: str, values: ndarray) -> Table:
        columns = [*self.tags, END][: values.shape[1]]
        return Table(title, [START, *self.tags], columns, np.roll(values, 1, axis=0))

    def _of_words(self, title: str, words: Sequence[str], logs: ndarray, log: bool) -> Table:
        title = f"{title}, as logarithms" if log else title
        return Table(title, self.tags, words, logs if log else np.exp(logs))

    def _possible(self, words: list[str]) -> list[str]:
        if self.log_prob(words) == -np.inf:
            raise self._model.impossible(words)
        return words

    def _within_limit(self, sent: Words) -> tuple[list[str], ndarray]:
        if len(words := words_of(sent)) > MAX_WORDS:
            raise ClassicError(f"The sentence has {len(words):,} words; the limit is {MAX_WORDS}.")
        return words, self._model.emissions_of(words)


def _offsets(sizes: Iterable[int]) -> ndarray:
    return np.array(list(accumulate(sizes, initial=0)), np.int64)
