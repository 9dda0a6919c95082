"""The translator component: `doc._.translation`, and the phrases that made it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example
from spacy.util import minibatch

from ..alignment import Pair
from ..alignment.view import GROUP as TARGET
from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..core.words import form, is_word
from ..errors import ClassicError, plain_in_spacy_command
from ..io.storage import State
from ..lm import read_sentences
from .decoder import MAX_LENGTH, Translation
from .detokenizer import Detokenizer, fit_detokenizer
from .examples import SpacedPair, sentence_pairs, spaced_pairs
from .glossary import Glossary, read_glossary
from .model import Source, TranslationModel
from .parses import check_parses, fit_transfer, parse_of
from .rescorers import Pipelines, find_rescorers, rescoring_state, restore_rescoring
from .rescoring import Rescoring
from .settings import SearchSettings, TranslatorSettings
from .tokenizer import target_tokenizer
from .training import fit_translator, link_words
from .transfer import TransferRule, TransferRules
from .tuning import AT_ONCE, tune, tune_rescoring
from .view import get_translation, set_translation

MAX_WORDS = 10_000_000  # on the source side of the training text


class Translator(Component[TranslatorSettings, TranslationModel]):
    """The `classic_translator` pipe, which translates each sentence of a Doc phrase by phrase."""

    factory = "classic_translator"
    model_class = TranslationModel
    learns_from = (TARGET,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: TranslatorSettings,
        *,
        beam: int,
        distortion: int,
        candidates: int = SearchSettings.candidates,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.search, self._glossary = SearchSettings(beam, distortion, candidates), Glossary({})
        self._rescoring: Rescoring | None = None

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each feature in a translation's score."""
        model = self.get_model()
        weights = (self._rescoring or model).weights.tolist()
        return dict(zip([*model.features, *self.rescorers], weights, strict=True))

    @property
    def rescorers(self) -> list[str]:
        """The names of the pipes that it rescores with."""
        return list(self._rescoring.models) if self._rescoring else []

    @property
    def transfer_rules(self) -> list[TransferRule]:
        """The rules that reorder a tree. Of those that fit a pair of subtrees, the last decides."""
        return self._transfer().rules

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        dev: Callable[..., Iterable[Example]] | None = None,
        text: str | None = None,
        rescore: str | list[str] | None = None,
    ) -> None:
        """Train, and tune on the pairs of `dev`.

        `text` is a file of more target sentences, and `rescore` names pipelines to rescore with.
        """
        with plain_in_spacy_command():
            if (data := TrainingData(get_examples, nlp, self.name)).is_empty:
                return
            data.check_tokenizer()
            held_out = list(sentence_pairs(dev(nlp))) if dev else []
            if (rescorers := find_rescorers(rescore or ())) and not held_out:
                raise _needs_dev()
            model = self._fit(data, nlp, text)
            if held_out and self.settings.tuning_rounds:
                tune(model, held_out, self.search, self.settings.tuning_rounds)
            rescoring = tune_rescoring(model, rescorers, held_out, self.search)
            self._model, self._rescoring = model, rescoring
            self.note_fitted(data)

    def rescore_with(self, pipelines: Pipelines, dev: Iterable[Example] = ()) -> None:
        """Rescore with these trained pipelines in place of any others, as tuned on `dev`.

        Each is a path or a Language. With none, there is no more rescoring.
        """
        model, held_out = self.get_model(), list(sentence_pairs(dev))
        if (rescorers := find_rescorers(pipelines)) and not held_out:
            raise _needs_dev()
        self._rescoring = tune_rescoring(model, rescorers, held_out, self.search)

    def add_glossary(
        self, entries: Mapping[str, str] | str | Path, encoding: str = "utf-8"
    ) -> None:
        """Force these translations. A file is a table with the columns source and target."""
        if not isinstance(entries, Mapping):
            entries = read_glossary(Path(entries), encoding)
        self._glossary = self._glossary.updated(entries)

    def annotate(self, docs: Sequence[Doc], model: TranslationModel) -> None:
        docs = [doc for doc in docs if self.overwrite or get_translation(doc) is None]
        by_doc = list(map(_sentences, docs))
        found = self._translate((words for sentences in by_doc for words in sentences), 1)
        for doc, sentences in zip(docs, by_doc, strict=True):
            best = [one for (one,) in islice(found, len(sentences))]
            phrases = [phrase for one in best for phrase in one.phrases]
            set_translation(
                doc,
                model.detokenizer.join_sentences([(one.words, one.text) for one in best]),
                sum(one.score for one in best),
                in_pieces=any(len(words) > MAX_LENGTH for words in sentences),
                spans=[Span(doc, a, b, model.detokenizer.join(to)) for a, b, to in phrases],
                words=[word for one in best for word in one.words],
            )

    def nbest(self, sent: Sentence, k: int) -> list[tuple[Translation, float]]:
        """Return the k best translations with their scores. Phrases count the Doc's tokens."""
        if k < 1:
            raise ClassicError(f"k is {k}, but must be at least 1.")
        (found,) = self._translate([_words(self.upstream.tokenize(sent))], k)
        return [(translation, translation.score) for translation in found]

    def word_by_word(self, sent: Sentence, *, transfer: bool = False) -> str:
        """Return the baseline: each word's likeliest translation in the aligner's dictionary.

        With `transfer`, the words are first put in the target language's order.
        """
        model = self.get_model()
        given = self.as_doc(sent) if transfer else self.upstream.tokenize(sent)
        sentences = _sentences(given) if isinstance(given, Doc) else [_words(given)]
        sentences = self._reordered(sentences) if transfer else sentences
        found = (model.word_by_word(list(map(form, words))) for words in sentences)
        return model.detokenizer.join_sentences([(to, model.detokenizer(to)) for to in found])

    def reorder(self, sent: Sentence) -> list[Token]:
        """Return the words of a parsed sentence in the order that the transfer rules give."""
        return self._reordered([_words(self.as_doc(sent))])[0]

    def saved_state(self) -> State:
        """The glossary is saved even before there is a model."""
        return super().saved_state() | {
            "glossary": [*self._glossary.entries.items()],
            "rescoring": self._rescoring and rescoring_state(self._rescoring),
        }

    def restore(self, state: State) -> None:
        glossary, rescoring = Glossary(dict(state.pop("glossary"))), state.pop("rescoring")
        super().restore(state)
        self._glossary, self._rescoring = glossary, None
        if rescoring is not None:
            self._rescoring = restore_rescoring(rescoring, self.get_model())

    def _fit(self, data: TrainingData, nlp: Language | None, more: str | None) -> TranslationModel:
        if self.settings.transfer:
            check_parses(data)
        if not (spaced := list(_limited(spaced_pairs(data.examples())))):
            raise data.lacks("translations (doc._.target, or `source ||| target` lines)")
        detokenizer = Detokenizer(fit_detokenizer(pair[1:] for pair in spaced))
        pairs: list[Pair] = [(source, detokenizer.truecase(target)) for source, target, _ in spaced]
        del spaced
        sentences = read_sentences(Path(more), "utf-8") if more else ()
        if nlp and detokenizer.is_for_raw_text:
            cut = (_words(doc) for doc in map(target_tokenizer(nlp), sentences))
            sentences = (" ".join(detokenizer.truecase([t.text for t in words])) for words in cut)
        text = link_words(pairs)
        state = fit_translator(text, self.settings, detokenizer, sentences)
        state["transfer"] = fit_transfer(data, text) if self.settings.transfer else None
        return TranslationModel(state)

    def _transfer(self) -> TransferRules:
        if (rules := self.get_model().transfer) is None:
            raise ClassicError(
                f"{self.name} has no transfer rules. Train it after a parser, with "
                "`model.transfer = true`, as configs/transfer.cfg does."
            )
        return rules

    def _reordered(self, sentences: list[list[Token]]) -> list[list[Token]]:
        rules = self._transfer()
        return [[words[i] for i in rules.order(parse_of(words, self.name))] for words in sentences]

    def _translate(self, sentences: Iterable[list[Token]], k: int) -> Iterator[list[Translation]]:
        model = self.get_model()
        for group in minibatch(sentences, AT_ONCE):
            texts = ([token.text for token in tokens] for tokens in group)
            sources = [Source(words, [*self._glossary.find(words)]) for words in texts]
            lists = model.translate(sources, self.search, k, self._rescoring)
            for tokens, source, found in zip(group, sources, lists, strict=True):
                yield [_on_tokens(model.written(one, source.terms), tokens) for one in found]


def _sentences(doc: Doc) -> list[list[Token]]:
    batch = Batch([doc])
    words = [doc[i] for i in batch.words.tolist()]
    return [words[start:end] for start, end in pairwise(batch.sentences().offsets.tolist())]


def _words(sent: Doc | Span) -> list[Token]:
    return list(filter(is_word, sent))


def _on_tokens(translation: Translation, tokens: list[Token]) -> Translation:
    phrases = [(tokens[a].i, tokens[b - 1].i + 1, to) for a, b, to in translation.phrases]
    return translation._replace(phrases=phrases)


def _limited(pairs: Iterable[SpacedPair]) -> Iterator[SpacedPair]:
    size = 0
    for pair in pairs:
        if (size := size + len(pair[0])) > MAX_WORDS:
            raise ClassicError(f"A translator learns from up to {MAX_WORDS:,} source words.")
        yield pair


def _needs_dev() -> ClassicError:
    return ClassicError("Rescoring needs dev pairs to tune its weights on, and there are none.")
