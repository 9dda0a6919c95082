"""`token._.sense`, over the span group "senses".

A span's label is a sense's key. In gold data, `kb_id_` has any other right keys, between spaces.
attrs["rows"] has for each span, in order, its characters' start and end, its key, its probability,
and for a glossary its definition and examples. attrs["wordnet"] may have the path of WordNet.
"""

from bisect import bisect_right
from dataclasses import dataclass, field

from spacy.tokens import Span, SpanGroup, Token

from ..errors import ClassicError
from ..lexical import Synset, load_wordnet

GROUP = "senses"


@dataclass(frozen=True)
class Sense:
    """`score` is its probability, or 1 if it was set beforehand. `span` has all a phrase's words.

    `overlap` has the words of the context that its description shares, in a component's `rank`.
    """

    key: str
    score: float
    span: Span
    overlap: tuple[str, ...] = ()
    _glossary: tuple[str, list[str]] | None = field(default=None, repr=False, compare=False)
    _wordnet: str | None = field(default=None, repr=False, compare=False)

    @property
    def definition(self) -> str:
        return self._glossary[0] if self._glossary else self.synset.definition

    @property
    def examples(self) -> list[str]:
        return list(self._glossary[1]) if self._glossary else self.synset.examples

    @property
    def synset(self) -> Synset:
        """It has the `name`, the `gloss`, the `hypernyms` and the `hyponyms`."""
        if self._glossary or "%" not in self.key:
            raise ClassicError(f"The sense {self.key!r} is not WordNet's, and so has no synset.")
        wordnet = load_wordnet(self._wordnet)
        if synset := wordnet.synset_of(self.key):
            return synset
        raise ClassicError(f"The WordNet at {wordnet.path} is a version without {self.key}.")

    @property
    def synonyms(self) -> list[str]:
        return [word.replace("_", " ") for word in self.synset.words if word.lower() != self._lemma]

    @property
    def antonyms(self) -> list[str]:
        return [word.replace("_", " ") for word in self.synset.related_words(self._lemma, "!")]

    @property
    def _lemma(self) -> str:
        return self.key.partition("%")[0]


def get_sense(token: Token) -> Sense | None:
    """None also for a token that has been merged from the words of several senses."""
    if GROUP not in token.doc.spans:
        raise ClassicError("This Doc has no senses. Run classic_wsd or classic_lesk on it.")
    group = token.doc.spans[GROUP]
    rows = sense_rows(group)
    i = bisect_right(rows, token.idx, key=lambda row: row[0]) - 1
    if i < 0 or token.idx + len(token) > rows[i][1] or token.is_space:
        return None
    start, end, key, score, glossary = rows[i]
    span = token.doc.char_span(start, end, key, alignment_mode="expand")
    assert span is not None
    return Sense(key, score, span, (), glossary, group.attrs.get("wordnet"))


def sense_rows(group: SpanGroup) -> list:
    """They are made afresh for spans that were set by hand, or joined from other Docs."""
    rows = group.attrs.get("rows", ())
    if len(rows) != len(group):
        old = {tuple(row[:3]): row for row in rows}
        fields = sorted((span.start_char, span.end_char, span.label_) for span in group)
        group.attrs["rows"] = [old.get(own, (*own, 1.0, None)) for own in fields]
    return group.attrs.get("rows", [])
