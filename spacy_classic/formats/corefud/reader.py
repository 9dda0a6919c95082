"""Reading CorefUD.

A document's nodes are its words and its empty nodes, numbered from 0. A mention may have empty
nodes and come in parts, which a Span cannot, so the Doc gets the words of its first part.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...core.quotations import set_speakers
from ...coref import Mention, set_mentions
from ...errors import line_error
from ...io.files import read_lines, source_name, suffix
from ..conllu import Sentence, read_conllu
from ..conllu_docs import documents, to_doc
from ..mention_brackets import Brackets, first_owners

KEY = "Entity="
SPEAKER = re.compile(r"#\s*speaker\s*=\s*(.*)")

_MENTION = re.compile(rf"[\t|]{KEY}")
_PART = re.compile(r"(.*)\[(\d{1,9})/(\d{1,9})\]")
_ID_FIELDS = ("eid", "GRP")


class NodeMention(NamedTuple):
    """An entity's mention as ranges of nodes, with its brackets' other fields by their names."""

    entity: str
    parts: list[range]
    fields: dict[str, str]


def read_corefud(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    """Yield a Doc for each `newdoc`."""
    for sentences in documents(read_conllu(path, encoding)):
        yield _doc(vocab, sentences, source_name(path))


def has_mentions(path: Path, encoding: str) -> bool:
    """Say whether a .conllu file marks any mention. A pipe is not looked into."""
    lines = read_lines(path, encoding, limit=100_000) if suffix(path) == ".conllu" else ()
    return path.is_file() and any(_MENTION.search(line) for line in lines)


def to_coref_doc(vocab: Vocab, sentences: list[Sentence], source: str) -> Doc:
    """Return a document's Doc. If it marks no mention, its coreference is not known."""
    rows = (row for sentence in sentences for row in sentence.rows)
    is_marked = any(_MENTION.search(f"|{row.misc}") for row in rows)
    return _doc(vocab, sentences, source) if is_marked else to_doc(vocab, sentences)


def marked_mentions(sentences: list[Sentence], source: str) -> list[NodeMention]:
    """Return the mentions that a document has in MISC, in the order in which they open."""
    names = sentences[0].entity_fields.split("-") if sentences else []
    id_field = next((i for i, name in enumerate(names) if name in _ID_FIELDS), 0)
    brackets, node = Brackets(source), 0
    for sentence in sentences:
        for line, row in enumerate(sentence.rows, sentence.line):
            for item in row.misc.split("|"):
                if item.startswith(KEY) and row.range:
                    cause = "a mention must be marked on words, not on their multiword token."
                    raise line_error(source, line, cause)
                if item.startswith(KEY):
                    brackets.read(item.removeprefix(KEY), node, line, id_field)
            node += not row.range

    mentions = []
    awaiting: dict[tuple[str, int], list[NodeMention]] = defaultdict(list)
    for start, end, name, values, line in brackets.finish():
        match = _PART.fullmatch(name)
        entity, part, n_parts = (match[1], int(match[2]), int(match[3])) if match else (name, 1, 1)
        if part == 1:
            fields = zip(names, values, strict=False)
            mention = NodeMention(entity, [], {k: v for k, v in fields if k not in _ID_FIELDS})
            mentions.append(mention)
        elif awaiting[entity, part]:
            mention = awaiting[entity, part].pop()
        else:
            raise line_error(source, line, f"{name[:60]} does not follow its mention's last part.")
        mention.parts.append(range(start, end))
        if part < n_parts:
            awaiting[entity, part + 1].append(mention)
    return mentions


def word_mentions(mentions: list[NodeMention], sentences: list[Sentence]) -> list[Mention]:
    """Return them as a Doc has them. A mention of nothing but empty nodes is left out."""
    is_word = (row.is_word for sentence in sentences for row in sentence.rows if not row.range)
    before = list(accumulate(is_word, initial=0))
    spans = ((before[m.parts[0].start], before[m.parts[0].stop], m.entity) for m in mentions)
    return first_owners([span for span in spans if span[0] < span[1]])


def _doc(vocab: Vocab, sentences: list[Sentence], source: str) -> Doc:
    doc, end, turns = to_doc(vocab, sentences), 0, []
    for sentence in sentences:
        start, end = end, end + len(sentence.words)
        turns += [(start, end, m[1]) for m in map(SPEAKER.match, sentence.comments) if m]
    set_mentions(doc, word_mentions(marked_mentions(sentences, source), sentences))
    set_speakers(doc, turns)
    return doc
