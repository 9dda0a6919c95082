from spacy_classic.tagging.tagset import FEW_TAGS, Tagset


def shared(tagset, first, second, n_parts=None):
    parts = tagset.parts(n_parts)
    return len(set(parts[:, first]) & set(parts[:, second]))


def test_a_few_tags_share_only_their_part_of_speech():
    tagset = Tagset([("NN", "NOUN"), ("NNS", "NOUN"), ("NNP", "PROPN")])
    assert (shared(tagset, 0, 1), shared(tagset, 0, 2)) == (1, 0)


def test_many_tags_share_their_fields():
    others = [(f"x{i:03}", "X") for i in range(FEW_TAGS)]
    labels = [("nsfn", "NOUN"), ("asfg", "ADJ"), ("V|Pl|Past|3", "VERB"), ("A|Pl|Pres|1", "AUX")]
    tagset = Tagset([*labels, *others])
    assert (shared(tagset, 0, 1), shared(tagset, 2, 3), shared(tagset, 0, 2)) == (2, 1, 0)


def test_a_label_that_is_added_leaves_the_others_parts_as_they_are():
    labels = [(f"x{i:03}", "X") for i in range(FEW_TAGS + 1)]
    parts = Tagset(labels).parts()
    assert (
        Tagset([*labels, ("a-much-longer-tag", "ADJ")]).parts(len(parts))[:, :-1] == parts
    ).all()
