"""Write what the bundled entity recogniser learns from into training/entities/, as IOB2.

That is Universal NER, and the named mentions in the genres of GUM whose texts allow commercial use.
GUM marks whole mentions ("the Kennedy Space Center in Florida"), so the name is cut out of each by
its syntax. A proper noun whose type cannot be told in this way is left unlabelled.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import spacy

from spacy_classic.formats.column_writer import to_columns
from spacy_classic.formats.conllu import ConlluRow, read_conllu
from spacy_classic.formats.corpus import Corpus
from spacy_classic.formats.iob import Encoding, encode
from spacy_classic.io.files import replacing
from spacy_classic.spans import Segment
from split_treebanks import ROOT, gum, is_free

UNER = ROOT / "assets" / "uner-english-ewt"
OUTPUT = ROOT / "training" / "entities"
TYPES = {"person": "PER", "place": "LOC", "organization": "ORG"}

_BRACKET = re.compile(r"\((\d+)-(\w+)[^()]*(\))?|(\d+)\)")
_IN_A_NAME = ("flat", "compound", "amod", "nmod", "conj", "nummod", "dep")


def mentions(words: list[ConlluRow]) -> Iterator[Segment]:
    opened = defaultdict(list)
    for i, word in enumerate(words):
        marks = "".join(part for part in word.misc.split("|") if part.startswith("Entity="))
        for entity, type, closed, closing in _BRACKET.findall(marks):
            if entity:
                opened[entity].append((i, type))
            if (closed or closing) and opened[entity or closing]:
                start, type = opened[entity or closing].pop()
                yield Segment(start, i + 1, type)


def name(words: list[ConlluRow], mention: Segment) -> Segment | None:
    """The words with capitals that hang together around the mention's head, without a title."""
    heads, inside = [int(word.head) - 1 for word in words], range(mention.start, mention.end)
    head = next(i for i in inside if heads[i] not in inside)
    if words[head].upos != "PROPN":
        return None
    own, is_person = [head], mention.label == "person"
    for parent in own:
        for i in (i for i in inside if heads[i] == parent):
            relation = words[i].deprel
            markers = {
                w.form.lower() for w in words if w.head == words[i].id and w.deprel == "case"
            }
            if is_person:
                belongs = relation == "flat"
            elif relation.startswith("nmod"):
                belongs = bool(markers & {"of", "for", "'s", "’s"})
            else:
                belongs = relation.startswith(_IN_A_NAME) and (
                    relation != "conj" or mention.label == "organization"
                )
            own += [i] * (belongs and words[i].xpos.startswith("NNP"))
    if is_person and words[head].xpos == "NNPS":  # "Americans"
        return None
    return Segment(min(own), max(own) + 1, mention.label)


def tags(words: list[ConlluRow]) -> list[str]:
    names = [found for mention in mentions(words) if (found := name(words, mention))]
    taken: set[int] = set()
    entities, settled = [], set()
    for start, end, type, *_ in sorted(names, key=lambda name: name.start - name.end):
        if type in TYPES and taken.isdisjoint(range(start, end)):
            entities.append(Segment(start, end, TYPES[type]))
            taken.update(range(start, end))
        elif type == "time":
            settled.update(range(start, end))
    unknown = [
        i
        for i, word in enumerate(words)
        if word.upos == "PROPN" and word.deprel != "nmod:desc" and i not in taken | settled
    ]
    return encode(len(words), entities, unknown, Encoding.iob2)


def gum_text(paths: list[Path]) -> Iterator[str]:
    for path in filter(is_free, paths):
        for sentence in read_conllu(path):
            words = sentence.words
            yield from (f"{w.form}\t{tag}\n" for w, tag in zip(words, tags(words), strict=True))
            yield "\n"


def main() -> None:
    for split in ("train", "dev", "test"):
        path = (
            UNER / ("prerelease-2022-12-02" if split == "train" else "") / f"en_ewt-ud-{split}.iob2"
        )
        docs = list(Corpus(path, ignore=["OTH"]).docs(path, spacy.blank("en")))
        uner = to_columns(docs, Encoding.iob2)
        named = "".join(gum_text(gum(split, "dep")))
        for prefix, text in {"gum": named, "english": uner + named}.items():
            with replacing(OUTPUT / f"{prefix}-{split}.iob2") as file:
                file.write(text.encode())


if __name__ == "__main__":
    main()
