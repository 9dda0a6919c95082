from profiles import Profile, in_group


def check(doc):
    assert all(span.label_ for span in doc.spans["aspects"])


PROFILES = {
    "classic_aspects": Profile(
        *in_group("aspects", (2, 3, "conflict")),
        check,
        sample="aspects.xml",
        exempt={"test_examples_without_gold_are_an_error": "it counts their phrases"},
    )
}
