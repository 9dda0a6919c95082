"""Docs as CorefUD, with the fields eid-etype-head-other.

While a Doc's mentions are those that it was read with, they are written whole from what it kept of
MISC: with their types, heads, parts, empty nodes and links. Otherwise they come from its spans.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate, count

import numpy as np
from spacy.tokens import Doc

from ...core.batch import Batch
from ...coref import GROUP, Mention
from ...errors import ClassicError
from ..conll2012 import mentions_on_words, speakers_of_words
from ..conllu import Sentence
from ..conllu_writer import to_sentences
from ..mention_brackets import first_owners, to_brackets
from .heads import MentionHeads
from .reader import KEY, SPEAKER, NodeMention, marked_mentions, word_mentions

FIELDS = "eid-etype-head-other"
CLUSTERS = 1_000_000  # the numbers that each document has for them

_LINKS = ("Bridge=", "SplitAnte=")
_LINK = re.compile(r"([^<:]+)<([^<:]+)(:.*)?")
_HEAD = re.compile(r"[1-9][0-9]{0,8}")
_TYPES = re.compile(
    "person|place|organization|animal|plant|object|substance|time|number|abstract|event|other"
)


def to_corefud(doc: Doc, source: str, number: int) -> list[Sentence]:
    """Return a Doc's sentences. The document's number keeps its clusters apart from others'."""
    if GROUP not in doc.spans:
        raise ClassicError("There is no coreference to write as CorefUD.")
    batch, title = Batch([doc]), f"{source}-{number}"
    spans = mentions_on_words(batch)
    starts = _sentence_starts(batch, spans)
    sentences = to_sentences([doc], opens=title, starts=starts)
    gold = _unchanged_gold(sentences, spans)
    mentions = _from_spans(spans, sentences) if gold is None else gold
    mentions = _distinct(_uncrossed(_within_sentences(mentions, sentences)))

    entities = dict.fromkeys(mention.entity for mention in mentions)
    ids = {entity: f"e{n}" for entity, n in zip(entities, count((number - 1) * CLUSTERS + 1))}
    heads = MentionHeads(sentences, lambda word: doc.vocab[word].is_stop)
    n_nodes = sum(map(_count_nodes, sentences))
    marks = iter(to_brackets(_labelled_parts(mentions, ids, heads), n_nodes, ""))
    for sentence in sentences:
        for i, row in enumerate(sentence.rows):
            mark = "" if row.range else next(marks)
            sentence.rows[i] = row._replace(misc=_misc(row.misc, mark, ids if gold else {}))
    speakers = speakers_of_words(batch)
    _add_comments(sentences, title, [speakers[word] for word in np.flatnonzero(starts)])
    return sentences


def _sentence_starts(batch: Batch, spans: list[Mention]) -> np.ndarray:
    """Where the Doc leaves the boundaries to the rules, no sentence starts inside a mention."""
    changes = np.zeros(len(batch.words) + 1, int)
    for start, end, _ in spans:
        changes[start + 1] += 1
        changes[end] -= 1
    is_inside = changes.cumsum()[:-1] > 0
    return batch.starts & ~(is_inside & (batch.preset_starts() == 0))


def _unchanged_gold(sentences: list[Sentence], spans: list[Mention]) -> list[NodeMention] | None:
    try:
        marked = marked_mentions(sentences, "")
    except ClassicError:  # half of a pair of brackets went with a node or a sentence
        return None
    return marked if set(word_mentions(marked, sentences)) == set(spans) else None


def _from_spans(spans: list[Mention], sentences: list[Sentence]) -> list[NodeMention]:
    rows = (row for sentence in sentences for row in sentence.rows if not row.range)
    nodes = [node for node, row in enumerate(rows) if row.is_word]
    return [
        NodeMention(entity, [range(nodes[start], nodes[end - 1] + 1)], {})
        for start, end, entity in spans
    ]


def _within_sentences(mentions: list[NodeMention], sentences: list[Sentence]) -> list[NodeMention]:
    """The format lets no mention leave its sentence, so one that does ends with its first."""
    sizes = list(map(_count_nodes, sentences))
    ends = np.repeat(list(accumulate(sizes)), sizes).tolist()
    result = []
    for mention in mentions:
        end = ends[mention.parts[0].start]
        parts = [range(part.start, min(part.stop, end)) for part in mention.parts]
        result.append(mention._replace(parts=list(filter(None, parts))))
    return result


def _uncrossed(mentions: list[NodeMention]) -> list[NodeMention]:
    """Brackets cannot show two crossing mentions of one entity, so the first takes in the other."""
    result: list[NodeMention] = []
    enclosing: dict[str, list[list[range]]] = defaultdict(list)
    for mention in sorted(mentions, key=lambda m: (m.parts[0].start, -m.parts[0].stop)):
        (span, *others), stack = mention.parts, enclosing[mention.entity]
        while stack and stack[-1][0].stop <= span.start:
            stack.pop()
        if others:
            result.append(mention)
        elif stack and stack[-1][0].stop < span.stop:
            for parts in stack:
                parts[0] = range(parts[0].start, max(parts[0].stop, span.stop))
        else:
            result.append(mention)
            stack.append(mention.parts)
    return result


def _distinct(mentions: list[NodeMention]) -> list[NodeMention]:
    """The format lets no two mentions have the same nodes. The reader's choice of them stays."""
    numbers = defaultdict[tuple[range, ...], int](count().__next__)
    keys = [(numbers[tuple(mention.parts)], 0, mention.entity) for mention in mentions]
    kept = set(first_owners(keys))
    return [m for key, m in dict(zip(keys, mentions, strict=True)).items() if key in kept]


def _labelled_parts(
    mentions: list[NodeMention], ids: Mapping[str, str], heads: MentionHeads
) -> Iterator[Mention]:
    """An entity has the first valid type of its mentions. Any other goes into `other`."""
    types: dict[str, str] = {}
    for mention in mentions:
        if _TYPES.fullmatch(given := _type(mention)):
            types.setdefault(mention.entity, given)
    for mention in mentions:
        entity, parts, fields = mention
        entity_type, head = types.get(entity, ""), fields.get("head", "")
        if not (_HEAD.fullmatch(head) and int(head) <= sum(map(len, parts))):
            head = str(heads.head(parts))
        label = f"{entity_type}-{head}-{_other(mention, entity_type)}".removesuffix("-")
        for i, part in enumerate(parts, 1):
            place = f"[{i}/{len(parts)}]" if len(parts) > 1 else ""
            yield part.start, part.stop, f"{ids[entity]}{place}-{label}"


def _type(mention: NodeMention) -> str:
    return mention.fields.get("etype", mention.fields.get("entity", ""))


def _other(mention: NodeMention, entity_type: str) -> str:
    """A corpus's further fields become name:value pairs."""
    fields = {k: v for k, v in mention.fields.items() if k not in ("etype", "entity", "head")}
    other = fields.pop("other", "")
    if _type(mention) != entity_type:
        fields["orig_etype"] = _type(mention)
    pairs = (f"{name}:{value}".replace(",", "%2C") for name, value in fields.items() if value)
    return ",".join(filter(None, [other, *pairs])).replace(" ", "%20")


def _misc(misc: str, mark: str, linked_ids: Mapping[str, str]) -> str:
    """A link stays if `linked_ids` has its entities, and a mention of its target opens here."""
    items, opened = [KEY + mark] if mark else [], set(re.findall(r"\((e\d+)", mark))
    for item in misc.split("|"):
        if item.startswith(_LINKS):
            name, _, value = item.partition("=")
            links = [
                f"{linked_ids[link[1]]}<{linked_ids[link[2]]}{link[3] or ''}"
                for link in map(_LINK.fullmatch, value.split(","))
                if link and link[1] in linked_ids and linked_ids.get(link[2]) in opened
            ]
            items += [f"{name}={','.join(links)}"] if links else []
        elif item != "_" and not item.startswith(KEY):
            items.append(item)
    return "|".join(items) or "_"


def _add_comments(sentences: list[Sentence], title: str, speakers: list[str]) -> None:
    for sentence, speaker in zip(sentences, speakers, strict=True):
        sentence.comments = [c for c in sentence.comments if "global.Entity" not in c]
        if speaker and not any(map(SPEAKER.match, sentence.comments)):
            sentence.comments.append(f"# speaker = {speaker}")
    for first in sentences[:1]:
        if not first.has_comment("newdoc"):
            first.comments.insert(0, f"# newdoc id = {title}")
        first.comments.insert(1, f"# global.Entity = {FIELDS}")


def _count_nodes(sentence: Sentence) -> int:
    return sum(not row.range for row in sentence.rows)
