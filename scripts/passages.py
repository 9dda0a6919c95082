"""Labelled text as plain lists of words, and as folders of .spacy files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_classic.formats.docbin import read_docbin

ROOT = Path(__file__).parents[1]
SILVER = ROOT / "training" / "silver"
DOCS_IN_A_FILE = 5000


@dataclass(eq=False, slots=True)
class Word:
    """A word with its labels. A root has no `head`, and `entity` is as in "B-ORG" or "O"."""

    text: str
    lemma: str
    pos: str
    tag: str
    dep: str
    head: "Word | None" = None
    entity: str = "O"
    is_spaced: bool = True


def words_of(part: Doc | Span) -> list[Word]:
    """Return the words of a Doc, or of whole sentences."""
    tokens = list(part)
    words = [Word(token.text, token.lemma_, token.pos_, token.tag_, token.dep_) for token in tokens]
    for word, token in zip(words, tokens, strict=True):
        word.head = None if word.dep == "ROOT" else words[token.head.i - tokens[0].i]
        word.entity = f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else "O"
        word.is_spaced = bool(token.whitespace_)
    return words


def doc_of(words: Sequence[Word], vocab: Vocab) -> Doc:
    places = {word: i for i, word in enumerate(words)}
    return Doc(
        vocab,
        [word.text for word in words],
        [word.is_spaced for word in words],
        lemmas=[word.lemma for word in words],
        pos=[word.pos for word in words],
        tags=[word.tag for word in words],
        heads=[places[word.head or word] for word in words],
        deps=[word.dep if word.head else "ROOT" for word in words],
        ents=[word.entity for word in words],
    )


def read_docs(folder: Path, vocab: Vocab, kind: str = "") -> Iterator[Doc]:
    """Yield the Docs of the files in a folder whose names begin with `kind`."""
    for file in sorted(folder.glob(f"{kind}*.spacy")):
        yield from read_docbin(file, vocab)


def write_docs(docs: Iterable[Doc], folder: Path, kind: str) -> None:
    """Replace a folder's files of a kind by new ones, each small enough to be read at once."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in folder.glob(f"{kind}*.spacy"):
        file.unlink()
    rest, number = iter(docs), 0
    while len(part := DocBin(docs=islice(rest, DOCS_IN_A_FILE))):
        part.to_disk(folder / f"{kind}-{(number := number + 1):03}.spacy")
