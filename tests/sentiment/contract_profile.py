import pytest

from profiles import Profile, in_group
from spacy_classic.formats.table_corpus import TableCorpus


def check(doc):
    total = sum(evidence.contribution for evidence in doc._.sentiment.evidence)
    assert total == pytest.approx(doc._.sentiment.score)


PROFILES = {
    "classic_sentiment": Profile(
        *in_group("sentiment", (1, 2, "negative"), evidence=[[4, 7, -1, -1, 0]], room=[1, 1]),
        check,
        sample="reviews.csv",
        reader=TableCorpus,
        other_model={},
        exempt={
            "test_other_settings_or_languages_need_training": "it has rules",
            "test_training_starts_from_nothing": "it starts from its `lexicon`",
        },
    )
}
