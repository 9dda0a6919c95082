from profiles import Profile, in_group
from spacy_classic.formats.parallel_corpus import ParallelCorpus


def check(doc):
    covered = [t.i for span in doc.spans["translation"] for t in span if not t.is_space]
    assert covered == [token.i for token in doc if not token.is_space]
    assert doc._.translation == " ".join(span.label_ for span in doc.spans["translation"])


PROFILES = {
    "classic_seq2seq": Profile(
        *in_group("translation", (0, 13, "tout"), text="tout"),
        check,
        sample="gold.en-fr",
        reader=ParallelCorpus,
        required={"beam": 2, "model": {"width": 8, "hidden": 8, "epochs": 1, "learn_rate": 0.1}},
        is_fine_tuned=True,
        training={"width": 32, "hidden": 32, "epochs": 4, "learn_rate": 0.02, "dropout": 0.0},
    )
}
