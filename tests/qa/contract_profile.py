from profiles import NEEDS_OTHER_PIPES, WHOLE_DOCS, Profile, in_group
from spacy_classic.formats.squad import QuestionCorpus


def check(doc):
    probabilities = [span._.probability for span in doc.spans["answers"]]
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) <= 1.001


PROFILES = {
    "classic_qa": Profile(
        *in_group("answers", (7, 8, "")),
        check,
        sample="questions.jsonl",
        reader=QuestionCorpus,
        other_model={"epochs": 3},
        needs=("classic_crf_tagger", "classic_dep_parser", "classic_ner"),
        after_bundled=True,
        exempt=NEEDS_OTHER_PIPES | WHOLE_DOCS,
    )
}
