from profiles import NEEDS_OTHER_PIPES, WHOLE_DOCS, Profile, in_group


def check(doc):
    assert sum(map(len, doc._.coref.clusters)) == len(doc.spans["coref"])


PROFILES = {
    "classic_coref": Profile(
        *in_group("coref", (2, 3, "0"), (6, 7, "0")),
        check,
        sample="coref.conllu",
        reading={"coref": True, "gold_preproc": True},
        other_model={"hidden": 32},
        needs=("classic_crf_tagger", "classic_dep_parser"),
        after_bundled=True,
        exempt=NEEDS_OTHER_PIPES | WHOLE_DOCS,
    )
}
