"""The treebank parser component."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..core.words import form
from ..errors import check_choice
from ..features.sentences import Sentences
from ..io.storage import State
from . import pieces, store
from .analysis import Analysis, Query
from .arrays import Trees
from .boundaries import Odds
from .component import on_tokens
from .heads import HeadFinder
from .latent import LatentGrammar, fit_latent
from .lexicalized import LexicalizedGrammar, fit_lexicalized
from .lexicon import TagLexicon, fit_lexicon
from .model import TreebankModel
from .settings import PCFGSettings
from .steps import to_steps
from .store import StoredTree
from .tree import Tree
from .treebank import TreebankGrammar, fit_treebank
from .treebank_parser import TreebankParser, gold_trees

KINDS: dict[str, Callable[[Any], TreebankModel]] = {
    "treebank": TreebankGrammar,
    "lexicalized": LexicalizedGrammar,
    "latent": LatentGrammar,
}
_FITTERS: dict[str, Callable[..., Any]] = {
    "treebank": fit_treebank,
    "lexicalized": fit_lexicalized,
    "latent": fit_latent,
}
RUN_WORDS = 2500  # in one forest, so that each grammar's weights are fetched once for many


@dataclass(frozen=True)
class _Settings(PCFGSettings):
    kind: str = "latent"


def _load(state: State) -> TreebankModel:
    return KINDS[_Settings.from_state(state["settings"]).kind](state)


class PCFGParser(TreebankParser[_Settings, TreebankModel]):
    """A parser that learns a plain, lexicalised or latent PCFG from a treebank."""

    factory = "classic_pcfg_parser"
    model_class = staticmethod(_load)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: PCFGSettings,
        *,
        kind: str,
        max_length: int,
        prune: bool = True,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """Unless it may `prune`, no classifier closes cells of the chart."""
        check_choice("kind", kind, KINDS)
        settings = _Settings(**asdict(settings), kind=kind)
        super().__init__(lang, name, settings, max_length, overwrite=overwrite, scorer=scorer)
        self.prune = prune

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        return tuple(sorted({x for chain in model.labels for x in chain})) if model else ()

    def fit(self, data: TrainingData) -> State:
        trees = (tree for example in data.examples() for tree in gold_trees(example.reference))
        treebank = [(list(map(form, words)), analysis) for words, analysis in trees]
        if not any(analysis.phrases for _, analysis in treebank):
            raise self.lacks_trees(data)
        tagged = (pair for words, (tags, _) in treebank for pair in zip(words, tags, strict=True))
        lexicon = TagLexicon(fit_lexicon(tagged, lang=self.lang, rare=self.settings.rare))
        fit = _FITTERS[self.settings.kind]
        return dict(fit(treebank, lexicon, self.settings, seed=data.seed, title=self.name))

    def whole_state(self, model: TreebankModel) -> State:
        return {**model.state, "boundaries": model.boundaries and model.boundaries.whole_state()}

    def batch(self, parts: Sequence[Doc | Span], model: TreebankModel) -> Batch:
        batch = Batch(parts, ["IDX", "TAG"])
        self.require_scheme(batch, () if self.overwrite else model.lexicon.tags)
        return batch

    def best_trees(self, sentences: Sentences, model: TreebankModel) -> tuple[Trees, list[int]]:
        if self.overwrite:
            sentences = sentences.with_columns(TAG=np.zeros_like(sentences.words))
        parts, others, in_pieces, first = [], {}, [], 0
        for run, _ in sentences.runs(RUN_WORDS):
            odds = self._odds(run, model)
            parts.append(model.best_trees(run, odds, self.max_length))
            for s in (~parts[-1].found).nonzero()[0].tolist():
                place = slice(*run.offsets[s : s + 2])
                words, tags = run.spell(run.words[place]), run.spell(run.columns["TAG"][place])
                query = Query(words, tags, odds=odds and odds.select(place))
                others[first + s], is_cut = pieces.parse(model, query, self.max_length)
                in_pieces += [first + s] if is_cut else []
            first += len(run)
        trees = Trees.joined(parts or [Trees.none(sentences.offsets)])
        return trees.completed(sentences.offsets, others) if others else trees, in_pieces

    def complete(self, sentence: StoredTree, model: TreebankModel) -> StoredTree:
        words = sentence.words
        query = self._with_odds(Query(list(map(form, words)), *sentence.analysis), model)
        (tags, phrases), in_pieces = pieces.parse(model, query, self.max_length)
        for word, tag in zip(words, tags, strict=True):
            word.tag_ = tag
        return StoredTree(words, phrases, {"in_pieces": True} if in_pieces else {})

    def nbest(
        self, sent: Sentence, k: int, *, constrained: bool = False
    ) -> list[tuple[Tree, float]]:
        """Return the k best trees, best first, each with log p(words, tree).

        With `constrained`, only those that have the tags and the phrases that are on the Doc.
        """
        model = self.get_model()
        words, query = self._query(sent, constrained)
        heads = HeadFinder(self.head_rules(model))
        ranked = islice(model.ranked(self._with_odds(query, model)), max(k, 0)) if words else ()
        trees = ((pieces.with_constraints(query, analysis), score) for analysis, score in ranked)
        return [(Tree.from_steps(to_steps(words, tree), heads), score) for tree, score in trees]

    def marginals(
        self, sent: Sentence, *, constrained: bool = False
    ) -> dict[tuple[int, int, str], float]:
        """Return the probability of each label over doc[start:end], likeliest first."""
        words, query = self._query(sent, constrained)
        return on_tokens(self.get_model().marginals(query), words) if words else {}

    def log_prob(self, sent: Sentence, *, constrained: bool = False) -> float:
        """Return log p(words), or with `constrained`, that with the Doc's tags and phrases."""
        words, query = self._query(sent, constrained)
        return self.get_model().log_prob(query) if words else float("-inf")

    def _query(self, sent: Sentence, constrained: bool) -> tuple[list[Token], Query]:
        words = self.words_within_limit(sent)
        given = store.read(words).analysis if constrained else Analysis([""] * len(words), [])
        return words, Query(list(map(form, words)), *given)

    def _odds(self, sentences: Sentences, model: TreebankModel) -> Odds | None:
        return model.boundaries.odds(sentences) if model.boundaries and self.prune else None

    def _with_odds(self, query: Query, model: TreebankModel) -> Query:
        """The classifiers know nothing of required phrases, and could close their cells."""
        if query.required:
            return query
        ids = list(map(get_string_id, query.words))
        strings = dict(zip(ids, query.words, strict=True))
        sentence = Sentences(np.array(ids, np.uint64), np.array([0, len(ids)]), strings)
        return query._replace(odds=self._odds(sentence, model))
