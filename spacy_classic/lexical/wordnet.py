"""WordNet, from its database files (Fellbaum 1998; the format is in the manual page wndb).

A sense is a word in a synset. Its key, such as "bank%1:14:00::", holds across versions, and a
synset's offset does not, so offsets never leave this module. Lines are parsed when they are needed.
"""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ..errors import ClassicError, line_error
from .morphy import base_forms
from .wordnet_files import WordNetFiles, nltk_folders

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
KINDS = "nvars"  # numbered from 1 in a key. "s" is a satellite, a kind of adjective
DOWNLOADS = Path(os.environ.get("XDG_DATA_HOME", "~/.local/share"), "spacy-classic").expanduser()

_COUNT = re.compile(r" ([0-9]{1,9})\s*$")
_MARKER = re.compile(r"\((a|p|ip)\)$")
_EXAMPLE = re.compile(r'"([^"]*)"')


class Pointer(NamedTuple):
    """A relation to a synset. `source` and `target` number words from 1, or are 0 for all."""

    symbol: str
    part: str
    offset: str
    source: int
    target: int


@dataclass(frozen=True, repr=False)
class Synset:
    """A set of synonyms with its gloss and its relations."""

    part: str  # of speech: "n", "v", "a" or "r"
    _offset: str
    _wordnet: "WordNet"
    kind: str = field(compare=False)
    category: int = field(compare=False)  # the number of its lexicographer's file
    words: tuple[str, ...] = field(compare=False)  # with "_" between the parts of one
    gloss: str = field(compare=False)
    _ids: tuple[int, ...] = field(compare=False)
    _pointers: tuple[Pointer, ...] = field(compare=False)

    def __repr__(self) -> str:
        return f"Synset({self.name!r})"

    @property
    def name(self) -> str:
        """Its name as NLTK has it, such as "bank.n.01"."""
        lemma = self.words[0].lower()
        with self._checked("the index does not list this synset"):
            offsets = [synset._offset for synset in self._wordnet.synsets(lemma, self.part)]
            return f"{lemma}.{self.kind}.{offsets.index(self._offset) + 1:02}"

    @property
    def definition(self) -> str:
        """The gloss without its examples."""
        return re.split(r'[;:,]? *"', self.gloss, maxsplit=1)[0].strip("; ") or self.gloss

    @property
    def examples(self) -> list[str]:
        """The quoted examples in the gloss."""
        return _EXAMPLE.findall(self.gloss)

    @property
    def hypernyms(self) -> list["Synset"]:
        """The synsets that it is a kind or an instance of."""
        return self.related("@", "@i")

    @property
    def hyponyms(self) -> list["Synset"]:
        """The synsets that are kinds or instances of it."""
        return self.related("~", "~i")

    def related(self, *symbols: str) -> list["Synset"]:
        """Return what it or one of its words points to, by these kinds of pointer or by any."""
        chosen = (p for p in self._pointers if p.symbol in symbols or not symbols)
        return list(dict.fromkeys(self._wordnet._synset(p.part, p.offset) for p in chosen))

    def related_words(self, lemma: str, *symbols: str) -> list[str]:
        """Return the words that one of its words points to. "!" gives the antonyms."""
        with self._checked("a pointer names a word that is not there"):
            return [
                self._wordnet._synset(p.part, p.offset).words[p.target - 1]
                for p in self._pointers
                if p.symbol in symbols and p.source and self.words[p.source - 1].lower() == lemma
            ]

    def key(self, lemma: str) -> str:
        """Return the sense key of one of its words, which is given in lower case."""
        lex_id = self._ids[[word.lower() for word in self.words].index(lemma)]
        head = self.related("&")[0] if self.kind == "s" else None
        end = f"{head.words[0].lower()}:{head._ids[0]:02}" if head else ":"
        return f"{lemma}%{KINDS.index(self.kind) + 1}:{self.category:02}:{lex_id:02}:{end}"

    def _checked(self, cause: str) -> AbstractContextManager:
        return self._wordnet._checked(f"data.{PARTS[self.part]}", self._offset, cause)


class WordNet:
    """A WordNet database, in which words and sense keys find their synsets."""

    def __init__(self, path: str | Path) -> None:
        """`path` is a folder or a zip file with data.noun and the others somewhere in it."""
        self.path = Path(path)
        self._parsed: dict[tuple[str, str], Synset] = {}
        self._tables: dict[str, dict[str, str]] = {}
        self._files = WordNetFiles(self.path)

    def __reduce__(self) -> tuple:
        return WordNet, (self.path,)

    def __repr__(self) -> str:
        return f"WordNet({str(self.path)!r})"

    def lemmas(self, part: str) -> list[str]:
        """Return all the base forms in one part of speech."""
        return list(self._table(f"index.{PARTS[part]}"))

    def synsets(self, lemma: str, part: str | None = None) -> list[Synset]:
        """Return the synsets of a base form, the commonest first in each part of speech."""
        lemma, result = "_".join(lemma.lower().split()), []
        for pos in part or PARTS:
            name = f"index.{PARTS[pos]}"
            if (rest := self._table(name).get(lemma)) is None:
                continue
            with self._checked(name, lemma, "this is not a word with the synsets that have it"):
                fields = rest.split()
                found = [self._synset(pos, at) for at in fields[-int(fields[1]) :]]
                if not (found and all(lemma in map(str.lower, s.words) for s in found)):
                    raise ValueError
            result += found
        return result

    def all_synsets(self) -> Iterator[Synset]:
        """Yield every synset, one part of speech after another."""
        for part, name in PARTS.items():
            yield from (self._synset(part, offset) for offset in self._table(f"data.{name}"))

    def base_forms(self, word: str, part: str) -> list[str]:
        """Return the entries that a word or phrase may be a form of: "give_up" for "gave up"."""
        index = self._table(f"index.{PARTS[part]}")
        return base_forms(word, part, index.__contains__, self._table(f"{PARTS[part]}.exc"))

    def irregular_forms(self, part: str) -> dict[str, list[str]]:
        """Return the base forms of each irregular form in one part of speech."""
        return {form: rest.split() for form, rest in self._table(f"{PARTS[part]}.exc").items()}

    def synset_of(self, key: str) -> Synset | None:
        """Return the synset that has the sense with this key, or None."""
        lemma, _, rest = key.lower().partition("%")
        if rest[:1] not in tuple("12345"):
            return None
        synsets = self.synsets(lemma, "nvara"[int(rest[0]) - 1])
        return next((synset for synset in synsets if synset.key(lemma) == key.lower()), None)

    @cached_property
    def counts(self) -> dict[str, int]:
        """How often each sense was tagged in the texts that WordNet's order comes from."""
        counts = {}
        for key, rest in self._table("cntlist.rev").items():
            if not (match := _COUNT.search(rest)):
                raise self._error("cntlist.rev", key, "this does not end in a count")
            counts[re.sub(r"\((a|p|ip)\)", "", key)] = int(match[1])
        return counts

    def _error(self, name: str, first: str, cause: str) -> ClassicError:
        """About the line that has this first field."""
        source = f"{name} of the WordNet at {self.path}"
        for number, line in enumerate(self._files.lines(name), 1):
            if line.partition(" ")[0] == first:
                return line_error(source, number, f"{cause}. The file is damaged.")
        return ClassicError(f"{source} is damaged: no line starts with {first[:40]!r}.")

    @contextmanager
    def _checked(self, name: str, first: str, cause: str) -> Iterator[None]:
        try:
            yield
        except ClassicError:
            raise
        except (LookupError, ValueError):
            raise self._error(name, first, cause) from None

    def _table(self, name: str) -> dict[str, str]:
        """Each line's first field, and the rest. Nothing depends on the line ends."""
        if name not in self._tables:
            table: dict[str, str] = {}
            repeated: dict[str, list[str]] = {}
            for first, _, rest in (line.partition(" ") for line in self._files.lines(name)):
                if first in table:
                    repeated.setdefault(first, [table[first]]).append(rest)
                table[first] = rest
            table |= {first: " ".join(rests) for first, rests in repeated.items()}
            table.pop("", None)  # the licence
            self._tables[name] = table
        return self._tables[name]

    def _synset(self, part: str, offset: str) -> Synset:
        if (part, offset) not in self._parsed:
            with self._checked(f"data.{PARTS[part]}", offset, "this is not a synset"):
                self._parsed[part, offset] = self._parse(part, offset)
        return self._parsed[part, offset]

    def _parse(self, part: str, offset: str) -> Synset:
        head, _, gloss = self._table(f"data.{PARTS[part]}")[offset].partition("|")
        category, kind, size, *fields = head.split()
        n = 2 * int(size, 16)
        rest = fields[n + 1 : n + 1 + 4 * int(fields[n])]
        pointers = tuple(
            Pointer(symbol, to.replace("s", "a"), at, int(words[:2], 16), int(words[2:], 16))
            for symbol, at, to, words in zip(*(rest[i::4] for i in range(4)), strict=True)
        )
        words = tuple(_MARKER.sub("", word) for word in fields[:n:2])
        ids = tuple(int(id, 16) for id in fields[1:n:2])
        has_head = kind != "s" or any(pointer.symbol == "&" for pointer in pointers)
        is_known = kind in tuple(KINDS) and all(pointer.part in PARTS for pointer in pointers)
        in_range = n > 0 and all(0 <= number < 100 for number in (int(category), *ids))
        if not (in_range and has_head and is_known):
            raise ValueError
        return Synset(part, offset, self, kind, int(category), words, gloss.strip(), ids, pointers)


def load_wordnet(path: str | Path | None = None) -> WordNet:
    """Open the WordNet at a path, or the first in $WNSEARCHDIR, our downloads, NLTK or Debian."""
    if path is not None:
        return _opened(Path(path).absolute())
    for place in _usual_places():
        with suppress(PermissionError):  # another user's folder
            if place.exists():
                return _opened(place.absolute())
    raise ClassicError(
        "WordNet is not installed. Get it with `spacy-classic download wordnet`, or set "
        "WNSEARCHDIR to the folder or zip file that has it."
    )


@cache
def _opened(path: Path) -> WordNet:
    return WordNet(path)


def _usual_places() -> list[Path]:
    """Return the folders and zip files where WordNet may be installed, the likeliest first."""
    places = [
        *filter(None, [os.environ.get("WNSEARCHDIR")]),
        str(DOWNLOADS / "wordnet.zip"),
        *(f"{folder}/corpora/wordnet{end}" for folder in nltk_folders() for end in ("", ".zip")),
        "/usr/share/wordnet",
    ]
    return [Path(place).expanduser() for place in places]
