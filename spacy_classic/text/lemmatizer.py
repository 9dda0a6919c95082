"""The lemmatizer component, which writes `token.lemma_`."""

import sys
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer, bundled_model
from ..core.training import TrainingData
from ..features.sentences import Sentences
from ..io.storage import State
from ..lexical import BUNDLED, find_knowledge, load_wordnet
from ._lemmas import ANY
from .lemma_dictionary import WordLists, wordnet_dictionary
from .lemma_model import LemmaModel, LemmaSettings, fit_lemmas
from .lemma_tuning import LemmaTuner
from .punkt import count_text

TAGS = ("TAG", "POS")
MAX_LISTED = 500_000
REAL_WORDS = 30_000  # the rarer words of a large text include common misspellings


class Lemmatizer(Component[LemmaSettings, LemmaModel]):
    """The component `classic_lemmatizer`, which finds lemmas by dictionary and by rule."""

    factory = "classic_lemmatizer"
    model_class = LemmaModel
    learns_from = ("LEMMA",)
    tuner_class = LemmaTuner
    _text: str | None = None
    _wordnet: str | None = None

    def __init__(
        self,
        lang: str,
        name: str,
        settings: LemmaSettings,
        *,
        needs_tags: bool = True,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """Unless it `needs_tags`, a word without any gets the lemma that it most often has."""
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.needs_tags = needs_tags

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        text: str | None = None,
        wordnet: str | None = None,
        optional: bool = False,
    ) -> None:
        """Train. It prefers lemmas that are in `text`, a word list or any plain text, or a folder.

        `wordnet` is the path of one, for its words and irregular forms. English has one bundled.
        If it is `optional` and the examples have no lemmas, it leaves the pipeline.
        """
        data = TrainingData(get_examples, nlp, self.name) if optional else None
        has_lemmas = not data or any(self.has_gold(eg.reference) for eg in data.examples())
        if data and nlp and not (has_lemmas or data.is_empty):
            print(f"The examples have no lemmas, so {self.name} is left out.", file=sys.stderr)
            nlp.remove_pipe(self.name)
            return
        self._text, self._wordnet = text, wordnet
        super().initialize(get_examples, nlp=nlp)

    def fit(self, data: TrainingData) -> State:
        """Learn from the gold tags that the pipeline will supply, and without the others."""
        gold = _without_misleading_typos(data.gold([*TAGS, "LEMMA", "MORPH"]), self.lang)
        if not gold.columns["LEMMA"].any():
            raise data.lacks("lemmas")
        unread = {name for name in TAGS if not data.supplies(name)}
        scheme = set(gold.spell(np.unique(gold.columns["TAG"]))) - {""}
        labels = data.tagger_labels()
        if labels and len(scheme & labels) <= len(scheme) / 2:  # the tagger has a scheme of its own
            unread.add("TAG")
        gold = gold.with_columns(**dict.fromkeys(unread, np.zeros_like(gold.words)))
        state = fit_lemmas(gold, self.lang)
        reads_tags = any(tag for tag, _ in state["tags"])
        tag_scheme = sorted(scheme | labels) if reads_tags else []
        return {**state, "tag_scheme": tag_scheme, "dictionary": self._dictionary(data)}

    def _dictionary(self, data: TrainingData) -> WordLists:
        dictionary: WordLists = {"words": {}, "irregular": {}}
        if self._wordnet:
            dictionary = wordnet_dictionary(load_wordnet(self._wordnet))
        elif bundled := bundled_model(self.factory, self.model_class, self.lang):
            dictionary = bundled.dictionary
        if self._text is None:
            return dictionary
        listed = count_text([], self._text, data.config, self.lang).words(MAX_LISTED)
        return {**dictionary, "words": {**dictionary["words"], ANY: listed}}

    def tune(self, data: TrainingData, tuner: LemmaTuner) -> float:
        gold, columns = data.gold(["LEMMA"]), tuner.start.columns
        batch = Batch(data.tuning_inputs(columns), columns)
        self.require(batch, columns)
        self.require_scheme(batch, tuner.start.tag_scheme)
        tags = {k: batch.column(k) if k in columns else np.zeros_like(gold.words) for k in TAGS}
        return tuner.learn(gold.with_columns(**tags))

    def annotate(self, docs: Sequence[Doc], model: LemmaModel) -> None:
        batch = Batch(docs, ["LEMMA", *model.columns])
        self.require(batch, model.columns if self.needs_tags else ())
        self.require_scheme(batch, model.tag_scheme)
        sentences = batch.sentences()
        unread = {k: np.zeros_like(sentences.words) for k in TAGS if k not in model.columns}
        found, numbers = model.lemmas(sentences.with_columns(**unread))
        of_spaces, old = batch.tokens["ORTH"], batch.tokens["LEMMA"]  # each is its own lemma
        lemmas = batch.of_tokens(batch.chosen_ids(found, numbers), of_spaces)
        batch.write(LEMMA=lemmas if self.overwrite else np.where(old, old, lemmas))


def _without_misleading_typos(gold: Sentences, lang: str) -> Sentences:
    """A treebank's "leaned" for "learned" has the lemma "learn", which the real word must not get.

    A typo counts as a real word if it also occurs unmarked, or if the bundled knowledge has it.
    """
    morphs = np.unique(gold.columns["MORPH"])
    is_marked = np.array(["Typo=Yes" in morph for morph in gold.spell(morphs)], bool)
    typos = np.flatnonzero(np.isin(gold.columns["MORPH"], morphs[is_marked]))
    is_real = np.isin(gold.words[typos], np.delete(gold.words, typos))
    if len(typos) and (knowledge := find_knowledge(BUNDLED, lang)):
        rows = knowledge.rows(gold.spell(gold.words[typos]))
        is_real |= (rows >= 0) & (rows < REAL_WORDS)
    lemmas = gold.columns["LEMMA"].copy()
    lemmas[typos[is_real]] = 0
    return gold.with_columns(LEMMA=lemmas)
