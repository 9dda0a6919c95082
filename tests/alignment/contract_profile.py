from profiles import TEXT, WHOLE_DOCS, Profile
from spacy_classic.formats.parallel_corpus import ParallelCorpus


def read(doc):
    return [(i, i + 1, j) for i, j in doc._.links]


def preset(doc):
    doc._.target = ["le", *TEXT.split()]
    doc._.links = [(1, 9)]


def check(doc):
    assert doc._.links == sorted(set(doc._.links))
    assert not any(doc[i].text.isspace() for i, _ in doc._.links)
    assert doc._.links or len(doc) < 100


PROFILES = {
    "classic_aligner": Profile(
        read, preset, check, sample="gold.en-fr", reader=ParallelCorpus, exempt=WHOLE_DOCS
    )
}
