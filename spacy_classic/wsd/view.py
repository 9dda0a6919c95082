"""`token._.sense`, over the span group "senses".

A span's label is a sense's key. In gold data, `kb_id_` has any other right keys, between spaces.
attrs["rows"] has for each span, in order, its characters' start and end, its key, its probability,
and for a glossary its definition and examples. attrs["wordnet"] may have the path of WordNet.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spacy.tokens import Span, SpanGroup, Token

from ..core.span_groups import saved_spans
from ..errors import ClassicError
from ..lexical import Synset, load_wordnet

GROUP = "senses"


@dataclass(frozen=True)
class Sense:
    """The sense of a word or a phrase, whose words are `span`.

    `score` is its probability, or None if the Doc has none: it was set by hand, or has come through
    `Doc.from_docs` or `Doc.from_json`. In a component's `rank`, `overlap` has the words of the
    context that its description shares.
    """

    key: str
    score: float | None
    span: Span
    overlap: tuple[str, ...] = ()
    _glossary: tuple[str, list[str]] | None = field(default=None, repr=False, compare=False)
    _wordnet: str | None = field(default=None, repr=False, compare=False)

    @property
    def definition(self) -> str:
        """Its definition in the glossary or in WordNet."""
        return self._glossary[0] if self._glossary else self.synset.definition

    @property
    def examples(self) -> list[str]:
        """Its example sentences in the glossary or in WordNet."""
        return list(self._glossary[1]) if self._glossary else self.synset.examples

    @property
    def synset(self) -> Synset:
        """WordNet's synset, which has the `name`, `gloss`, `hypernyms` and `hyponyms`."""
        if self._glossary or "%" not in self.key:
            raise ClassicError(
                f"The sense {self.key!r} is not WordNet's. Joining Docs loses a glossary's text."
            )
        wordnet = load_wordnet(self._wordnet if Path(self._wordnet or "").exists() else None)
        if synset := wordnet.synset_of(self.key):
            return synset
        raise ClassicError(f"The WordNet at {wordnet.path} is a version without {self.key}.")

    @property
    def synonyms(self) -> list[str]:
        """The other words of its synset."""
        return [word.replace("_", " ") for word in self.synset.words if word.lower() != self._lemma]

    @property
    def antonyms(self) -> list[str]:
        """The words that WordNet gives as its opposites."""
        return [word.replace("_", " ") for word in self.synset.related_words(self._lemma, "!")]

    @property
    def _lemma(self) -> str:
        return self.key.partition("%")[0]


def get_sense(token: Token) -> Sense | None:
    """Return a token's sense, or None if it has none or has been merged with other words."""
    if GROUP not in token.doc.spans:
        raise ClassicError("This Doc has no senses. Run classic_wsd or classic_lesk on it.")
    group = token.doc.spans[GROUP]
    rows = group.attrs.get("rows", ())
    i = bisect_right(rows, token.idx, key=lambda row: row[0]) - 1
    if len(rows) != len(group) or (i >= 0 and _is_edited(group, i, rows[i])):
        rows = sense_rows(group)
        i = bisect_right(rows, token.idx, key=lambda row: row[0]) - 1
    if i < 0 or token.idx + len(token) > rows[i][1] or token.is_space:
        return None
    start, end, key, score, glossary = rows[i]
    span = token.doc.char_span(start, end, key, alignment_mode="expand")
    assert span is not None
    return Sense(key, score, span, (), glossary, group.attrs.get("wordnet"))


def sense_rows(group: SpanGroup) -> list:
    """Bring the rows up to date with spans that were set by hand, or joined from other Docs."""
    old = {tuple(row[:3]): row for row in group.attrs.get("rows", ())}
    strings = group.doc.vocab.strings
    saved = saved_spans(group)[["start_char", "end_char", "label"]].tolist()
    fields = [(start, end, strings[label]) for start, end, label in saved]
    group.attrs["rows"] = [old.get(row, (*row, None, None)) for row in sorted(fields)]
    if fields != sorted(fields):
        group.attrs["unsorted"] = True
    return group.attrs["rows"]


def _is_edited(group: SpanGroup, i: int, row: Sequence) -> bool:
    try:
        return not group.attrs.get("unsorted") and group[i].label_ != row[2]
    except IndexError:  # spaCy cannot make the span after a merge
        return False
