from profiles import Profile, in_group
from spacy_classic.formats.parallel_corpus import ParallelCorpus


def check(doc):
    covered = sorted(t.i for span in doc.spans["translation"] for t in span if not t.is_space)
    assert covered == [token.i for token in doc if not token.is_space]


PROFILES = {
    "classic_translator": Profile(
        *in_group("translation", (0, 13, "tout"), text="tout"),
        check,
        sample="gold.en-fr",
        reader=ParallelCorpus,
    )
}
