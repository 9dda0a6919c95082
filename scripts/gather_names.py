"""Write Few-NERD's names into training/silver/names, with OntoNotes' types.

Few-NERD has no dates or numbers, most of its sentences are labelled for some types only, and some
of its types straddle two of OntoNotes'. So a word is labelled only if it is in a name of a clear
type, or is one that the teacher hardly ever puts in an entity. The others are left open.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import spacy
import srsly
from spacy.tokens import Doc
from spacy.vocab import Vocab

from passages import ROOT, SILVER, read_docs, write_docs
from spacy_classic.formats.corpus import Corpus
from spacy_classic.spans import Layer, Segment, get_segments, set_segments

FEW_NERD = ROOT / "assets" / "few-nerd"
TYPES = {  # by the type, or else by its group
    **{"person": "PERSON", "organization": "ORG", "art": "WORK_OF_ART", "event": "EVENT"},
    **{"location-GPE": "GPE", "location-bodiesofwater": "LOC", "location-mountain": "LOC"},
    **{"location-road/railway/highway/transit": "FAC", "building-airport": "FAC"},
    **{"building-sportsfacility": "FAC", "other-law": "LAW", "product": "PRODUCT"},
    **dict.fromkeys(["organization-religion", "event-election", "product-food", "product-game"]),
}
SELDOM = 0.03  # a word is outside if the teacher has less than this share of it in entities
COUNTED = 40_000  # of the teacher's paragraphs
_MARKS = {"``": '"', "''": '"'}


def sentences() -> Iterator[tuple[list[str], list[Segment]]]:
    for doc in Corpus(None).docs(FEW_NERD / "full.iob2", spacy.blank("en")):
        yield [token.text for token in doc], get_segments(doc, Layer.entities)[0]
    for record in srsly.read_jsonl(FEW_NERD / "partial.jsonl"):
        yield record["tokens"], [Segment(*entity) for entity in record["entities"]]


def plain_words_and_nationalities(vocab: Vocab) -> tuple[set[str], set[str]]:
    seen = Counter[tuple[str, str]]()
    for doc in islice(read_docs(SILVER / "web" / "train", vocab, "text"), COUNTED):
        seen.update((token.text, token.ent_type_) for token in doc)
    totals = Counter[str]()
    for (word, _), count in seen.items():
        totals[word] += count
    plain = {word for word, n in totals.items() if seen[word, ""] >= max(2, (1 - SELDOM) * n)}
    return plain, {word for word, n in totals.items() if 2 * seen[word, "NORP"] > n}


def named_docs(vocab: Vocab) -> Iterator[Doc]:
    plain, nationalities = plain_words_and_nationalities(vocab)
    for words, entities in sentences():
        words, names, taken = [_MARKS.get(word, word) for word in words], [], set()
        for start, end, label, *_ in entities:
            taken.update(range(start, end))
            type = TYPES.get(label, TYPES.get(label.partition("-")[0]))
            is_name = words[start][0].isupper() and not words[end - 1].islower()
            if type and is_name and words[end - 1] not in nationalities:
                has_article = start > 0 and words[start - 1].lower() == "the"
                names.append(Segment(start, end, type, has_article, words[end : end + 1] == ["'s"]))
        unknown = [i for i, word in enumerate(words) if i in taken or word not in plain]
        if names:
            doc = Doc(vocab, words, sent_starts=[i == 0 for i in range(len(words))])
            set_segments(doc, Layer.entities, names, unknown)
            yield doc


if __name__ == "__main__":
    write_docs(named_docs(spacy.blank("en").vocab), SILVER / "names", "few-nerd")
