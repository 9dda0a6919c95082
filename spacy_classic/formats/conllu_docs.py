"""CoNLL-U sentences as Docs.

A Doc's text is the sentences' `# text`, and its tokens are the syntactic words, as core/words.py
tells. What a Doc has no place for (comments, empty nodes, DEPS and MISC) is kept in the attrs of
the span group "conllu", for the writer.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import numpy as np
from spacy.tokens import Doc, SpanGroup
from spacy.vocab import Vocab

from ..core.batch import set_starts
from ..core.words import Multiword, set_multiwords
from ..text import share_spelling
from .conllu import ConlluRow, Sentence

GROUP = "conllu"
MAX_SENTENCES = 50

_TEXT = re.compile(r"#\s*text\s*=(.*)")


def paragraphs(
    sentences: Iterable[Sentence], limit: int = MAX_SENTENCES
) -> Iterator[list[Sentence]]:
    """Yield groups of up to `limit` sentences, with a new one at each `newpar` or `newdoc`."""
    group: list[Sentence] = []
    for sentence in sentences:
        if group and (len(group) >= limit or sentence.has_comment("new(?:par|doc)")):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def documents(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Yield groups of sentences, with a new one only at each `newdoc`."""
    group: list[Sentence] = []
    for sentence in sentences:
        if group and sentence.has_comment("newdoc"):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def to_doc(vocab: Vocab, sentences: list[Sentence], *, spelled_out: bool = False) -> Doc:
    """Return one Doc of these sentences, with all their annotation.

    With `spelled_out`, the text has the words of a fused token, "de le", in its place.
    """
    words: list[ConlluRow] = []
    texts: list[str] = []
    spaces: list[bool] = []
    multiwords: list[Multiword] = []
    heads: list[int] = []
    starts = []
    for sentence in sentences:
        first, rows = len(words), sentence.words
        starts.append(first)
        words += rows
        for token, forms, is_spaced in _tokens(sentence):
            pieces, gaps = _pieces(token, forms, is_spaced, spelled_out)
            if len(forms) > 1 and not any(gaps[:-1]):
                fused = forms if pieces != forms else ()
                multiwords.append(Multiword(len(texts), len(texts) + len(forms), fused))
            texts += pieces
            spaces += gaps
        heads += [
            i if word.head == "_" or int(word.head) == 0 else first + int(word.head) - 1
            for i, word in enumerate(rows, first)
        ]
    doc = Doc(
        vocab,
        words=texts,
        spaces=spaces,
        lemmas=[
            word.lemma if word.form == "_" != word.upos else _value(word.lemma) for word in words
        ],
        pos=[_value(word.upos) for word in words],
        tags=[_value(word.xpos) for word in words],
        morphs=[word.feats for word in words] if any(word.feats != "_" for word in words) else None,
        heads=heads,
        deps=[_relation(word) for word in words],
    )
    # Set last, since spaCy derives boundaries from the heads, which may be only partly known.
    is_start = np.full(len(doc), -1)
    is_start[starts] = 1
    set_multiwords(set_starts(doc, is_start), multiwords)
    records = [_record(s, doc[start].idx) for s, start in zip(sentences, starts, strict=True)]
    attrs: dict[str, Any] = {"sentences": records}
    if sentences and sentences[0].entity_fields:
        attrs["entity_fields"] = sentences[0].entity_fields
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs)
    return doc


def kept_sentences(doc: Doc) -> dict[int, Sentence]:
    """Return what `to_doc` kept of each sentence, by the offset of its first character."""
    attrs = doc.spans[GROUP].attrs if GROUP in doc.spans else {}
    return {
        record["start"]: Sentence(
            list(record["comments"]),
            [ConlluRow(*row.split("\t")) for row in record["rows"]],
            entity_fields=attrs.get("entity_fields", ""),
        )
        for record in attrs.get("sentences", [])
    }


def _record(sentence: Sentence, start: int) -> dict[str, Any]:
    def rest(word: ConlluRow) -> ConlluRow:
        deprel = word.deprel if word.head == "_" else "_"  # a Doc has no relation without a head
        return ConlluRow(word.id, word.form, deprel=deprel, deps=word.deps, misc=word.misc)

    rows = (rest(row) if row.is_word else row for row in sentence.rows)
    return {"start": start, "comments": sentence.comments, "rows": list(map("\t".join, rows))}


def _tokens(sentence: Sentence) -> list[tuple[str, list[str], bool]]:
    """Each token's text and words, and whether a space follows: by `# text` if that fits them."""
    words = sentence.words
    rows = sentence.tokens
    spaces = [row.space_after for row in rows]
    text = next((match[1] for line in sentence.comments if (match := _TEXT.match(line))), "")
    if "".join(text.split()) == "".join("".join(row.form for row in rows).split()):
        spaced = set(accumulate(map(len, text.split())))
        ends = accumulate(len("".join(row.form.split())) for row in rows[:-1])
        spaces[:-1] = [end in spaced for end in ends]
    forms = ([words[i - 1].form for i in row.range] or [row.form] for row in rows)
    return list(zip((row.form for row in rows), forms, spaces, strict=True))


def _pieces(
    token: str, forms: list[str], is_spaced: bool, spelled_out: bool
) -> tuple[list[str], list[bool]]:
    """The Doc's tokens for one token's words, and whether a space follows each."""
    if "".join(forms) == token or not spelled_out:
        if pieces := share_spelling(token, forms):
            return pieces, [False] * (len(forms) - 1) + [is_spaced]
        if is_spaced and (pieces := share_spelling(f"{token} ", forms)):
            return pieces, [False] * len(forms)
    return forms, [True] * (len(forms) - 1) + [is_spaced]


def _relation(word: ConlluRow) -> str:
    if word.head == "_":
        return ""
    return "ROOT" if int(word.head) == 0 else word.deprel


def _value(text: str) -> str:
    return "" if text == "_" else text
