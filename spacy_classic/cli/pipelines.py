"""The pipelines that commands make, and how they run over a stream."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..dependency import Parser, check_beam
from ..errors import ClassicError
from ..loading import BUNDLES, bundled_config, load
from ..sentiment import SentimentAnalyser
from .packing import remember_msgpack_hooks
from .saved import files_of

CHUNK_CHARACTERS = 50_000
KEPT_STRINGS = 60_000  # the vocabulary may grow to this; later words are forgotten after use

LangOption = Annotated[str, typer.Option(help="The language, whose spaCy tokenizer cuts the text.")]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        help="Any spaCy pipeline by name or path, or our en_web. By default, our en.",
    ),
]
CodeOption = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="Python that registers the model's functions."),
]
LexiconOption = Annotated[
    list[Path] | None,
    typer.Option(
        exists=True, help="A sentiment lexicon to add to the pipeline's. May be repeated."
    ),
]


def blank(lang: str, *, pretokenized: bool = False) -> Language:
    """Return a blank pipeline, by default with spaCy's rules in our linear-time tokenizer."""
    remember_msgpack_hooks()
    try:
        stock = spacy.util.get_lang_class(lang).default_config["nlp"]["tokenizer"]["@tokenizers"]
        name = "spacy_classic.RuleTokenizer.v1" if stock == "spacy.Tokenizer.v1" else stock
        name = "spacy_classic.Pretokenized.v1" if pretokenized else name
        return spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": name}}})
    except ImportError as error:
        raise ClassicError(f"Cannot make a tokenizer for {lang!r}: {error}") from None


@dataclass(frozen=True)
class PipelineSpec:
    """All that it takes to make a pipeline, in this process or another.

    model: a name or a path, or None for the bundled `en`.
    pipes: those to run of `en`, whose parts are known. None is all.
    beam: the width for every dependency parser of ours.
    """

    model: str | None
    pipes: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    code: Path | None = None
    lexicons: tuple[Path, ...] = ()
    encoding: str = "utf-8"
    beam: int | None = None

    @property
    def _bundle(self) -> str | None:
        """The bundled pipeline that it is, if any. A folder of the same name comes first."""
        if not self.model:
            return BUNDLES[0]
        return self.model if self.model in BUNDLES and not Path(self.model).exists() else None

    def load(self) -> Language:
        """Return the pipeline, with the lexicons and the beam set."""
        if self.code:
            spacy.util.import_file("python_code", self.code)
        try:
            if self._bundle:  # no command reads its vectors
                nlp = load(self._bundle, exclude=[*self._unneeded(), *self.exclude, "vectors"])
            else:
                nlp = spacy.load(str(self.model), exclude=self.exclude)
        except (ValueError, ImportError) as error:
            raise ClassicError(str(error)) from None
        if self.exclude and (unknown := set(self.exclude) - set(known := self._pipe_names())):
            raise ClassicError(f"There is no pipe {min(unknown)!r}, only {', '.join(known)}.")
        if self.lexicons:
            paths = [str(path.absolute()) for path in self.lexicons]
            for scorer in _pipes(nlp, SentimentAnalyser, "--lexicon", "no sentiment is scored"):
                scorer.extend(paths, self.encoding)
        if self.beam:
            check_beam(self.beam)
            for parser in _pipes(nlp, Parser, "--beam", "no dependency parser of ours runs"):
                parser.beam = self.beam
        remember_msgpack_hooks()
        return nlp

    def absolute(self) -> "PipelineSpec":
        """Return the same description with paths that hold from any working folder."""
        is_path = self.model and Path(self.model).exists()
        return replace(
            self,
            model=str(Path(self.model or "").absolute()) if is_path else self.model,
            code=self.code and self.code.absolute(),
            lexicons=tuple(path.absolute() for path in self.lexicons),
        )

    def files(self) -> list[Path]:
        """Return the user's files that the pipeline is made from."""
        places = [*self.lexicons, *filter(None, [self.code])]
        places += [] if self._bundle else [self._folder()]
        return [path for place in places for path in files_of(place) if path.is_file()]

    def _folder(self) -> Path:
        name = str(self.model)
        return spacy.util.get_package_path(name) if spacy.util.is_package(name) else Path(name)

    def _pipe_names(self) -> list[str]:
        if self._bundle:
            return bundled_config(self._bundle)["nlp"]["pipeline"]
        configs = sorted(self._folder().rglob("config.cfg"), key=lambda path: len(path.parts))
        return spacy.util.load_config(configs[0])["nlp"]["pipeline"] if configs else []

    def _unneeded(self) -> list[str]:
        wanted = self.pipes if self._bundle == BUNDLES[0] else None
        return [name for name in self._pipe_names() if wanted and name not in wanted]


def _pipes(nlp: Language, kind: type, option: str, lack: str) -> list[Any]:
    if found := [pipe for _, pipe in nlp.pipeline if isinstance(pipe, kind)]:
        return found
    raise ClassicError(f"{option} has no use here, since {lack}.")


def annotated(nlp: Language, texts: Iterable[str]) -> Iterator[list[Doc]]:
    """Yield groups of Docs, each valid only until the next is asked for."""
    for group in groups(texts, len):
        with annotating(nlp, group) as docs:
            yield docs


@contextmanager
def annotating(nlp: Language, inputs: Iterable[str | Doc]) -> Iterator[list[Doc]]:
    """Give the annotated Docs. Their words may be forgotten once the block ends."""
    with nlp.memory_zone() if len(nlp.vocab.strings) > KEPT_STRINGS else nullcontext():
        given = list(inputs)
        if long := [len(text) for text in given if len(text) > nlp.max_length]:
            raise ClassicError(
                f"A text has {long[0]:,} characters; the limit is {nlp.max_length:,}."
            )
        yield list(nlp.pipe(given))


def groups(items: Iterable[Any], size: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Yield the items in lists whose sizes come to about CHUNK_CHARACTERS."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += max(size(item), 50)  # the smallest Doc takes as much memory
        if total >= CHUNK_CHARACTERS:
            yield group
            group, total = [], 0
    if group:
        yield group
