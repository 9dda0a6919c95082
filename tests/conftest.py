import os

import pytest
from hypothesis import settings

import spacy_classic

# The tests fill every core already, and BLAS's idle threads would spin on them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SLOW = (
    *("fuzzing/", "test_cluster.py", "test_manual.py", "test_treebanks.py", "test_workflows.py"),
    *("a_million_characters", "a_long_sentence", "its_config_trains", "test_reloads_the_same"),
)

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def english():
    return spacy_classic.load(
        exclude=["classic_ner", "classic_chunker", "classic_pcfg_parser", "classic_coref"]
    )


def pytest_collection_modifyitems(items):
    for item in items:
        if any(part in item.nodeid for part in SLOW):
            item.add_marker("slow")
