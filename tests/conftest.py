import pytest
from hypothesis import settings

import spacy_classic

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def english():
    return spacy_classic.load(
        exclude=["classic_ner", "classic_chunker", "classic_pcfg_parser", "classic_coref"]
    )
