"""The treebank parser component."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from spacy.tokens import Doc, Token

from ..core.batch import Batch
from ..core.pipe import Scorer
from ..core.training import TrainingData
from ..core.words import form, is_word
from ..errors import check_choice
from ..io.storage import State
from . import pieces, store
from .analysis import Analysis, Query
from .component import ConstituencyParser, Sentence, on_tokens
from .heads import HeadFinder
from .latent import LatentGrammar, fit_latent
from .lexicalized import LexicalizedGrammar, fit_lexicalized
from .lexicon import TagLexicon, fit_lexicon
from .model import TreebankModel
from .settings import PCFGSettings
from .steps import to_steps
from .store import GROUP, StoredTree
from .tree import Tree
from .treebank import TreebankGrammar, fit_treebank

KINDS: dict[str, Callable[[Any], TreebankModel]] = {
    "treebank": TreebankGrammar,
    "lexicalized": LexicalizedGrammar,
    "latent": LatentGrammar,
}
WHITESPACE_TAG = "_SP"
UNTAGGED = "XX"  # stands for the tag of a training word that has none


@dataclass(frozen=True)
class _Settings(PCFGSettings):
    kind: str = "latent"


def _load(state: State) -> TreebankModel:
    return KINDS[_Settings.from_state(state["settings"]).kind](state)


class PCFGParser(ConstituencyParser[_Settings, TreebankModel]):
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
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        check_choice("kind", kind, KINDS)
        settings = _Settings(**asdict(settings), kind=kind)
        super().__init__(lang, name, settings, max_length, overwrite=overwrite, scorer=scorer)

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        return tuple(sorted({x for chain in model.labels for x in chain})) if model else ()

    def fit(self, data: TrainingData) -> State:
        treebank = [tree for example in data.examples() for tree in _trees(example.reference)]
        if not any(analysis.phrases for _, analysis in treebank):
            raise data.lacks(f'constituency trees (doc.spans["{GROUP}"], or a file of brackets)')
        tagged = (pair for words, (tags, _) in treebank for pair in zip(words, tags, strict=True))
        lexicon = TagLexicon(fit_lexicon(tagged, lang=self.lang, rare=self.settings.rare))
        if self.settings.kind == "latent":
            return dict(
                fit_latent(treebank, lexicon, self.settings, seed=data.seed, title=self.name)
            )
        fit = fit_treebank if self.settings.kind == "treebank" else fit_lexicalized
        return dict(fit(treebank, lexicon, self.settings))

    def annotate(self, docs: Sequence[Doc], model: TreebankModel) -> None:
        if not self.overwrite:
            self.require_scheme(Batch(docs, ["TAG"]), model.lexicon.tags)
        rules = model.state["settings"]["head_rules"]
        for doc in docs:
            parsed = [self._parse(sentence, model) for sentence in self.sentences(doc)]
            attrs = {} if rules is None else {"head_rules": rules}
            store.write(doc, parsed, keep=not self.overwrite, **attrs)
            for token in doc:
                if not token.tag and not is_word(token):
                    token.tag_ = WHITESPACE_TAG

    def nbest(
        self, sent: Sentence, k: int, *, constrained: bool = False
    ) -> list[tuple[Tree, float]]:
        """Return the k best trees, best first, each with log p(words, tree).

        With `constrained`, only those that have the tags and the phrases that are on the Doc.
        """
        model = self.get_model()
        words, query = self._query(sent, constrained)
        heads = HeadFinder(model.state["settings"]["head_rules"])
        ranked = islice(model.ranked(query), max(k, 0)) if words else ()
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

    def _parse(self, sentence: StoredTree, model: TreebankModel) -> StoredTree:
        if sentence.record is not None:
            return sentence
        words = sentence.words
        preset = ["" if self.overwrite else word.tag_ for word in words]
        query = Query(list(map(form, words)), preset, sentence.phrases)
        (tags, phrases), in_pieces = pieces.parse(model, query, self.max_length)
        for word, tag in zip(words, tags, strict=True):
            word.tag_ = tag
        return StoredTree(words, phrases, {"in_pieces": True} if in_pieces else {})


def _trees(doc: Doc) -> Iterator[tuple[list[str], Analysis]]:
    for sentence in store.read_all(doc):
        if sentence.phrases or sentence.record is not None:
            tags = [word.tag_ or UNTAGGED for word in sentence.words]
            yield list(map(form, sentence.words)), Analysis(tags, sentence.phrases)
