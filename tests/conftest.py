import gc
import os
import zlib
from functools import cache
from hashlib import sha1

import catalogue
import pytest
from hypothesis import settings

import spacy_classic

# The tests fill every core already, and BLAS's idle threads would spin on them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SLOW = (
    *("fuzzing/", "test_cluster.py", "test_manual.py", "test_treebanks.py", "test_workflows.py"),
    *("a_million_characters", "a_long_sentence", "its_config_trains", "test_reloads_the_same"),
)

REMEMBERED = 30  # packed models

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def english():
    return spacy_classic.load(
        exclude=["classic_ner", "classic_chunker", "classic_pcfg_parser", "classic_coref"]
    )


@pytest.fixture(scope="session", autouse=True)
def _nothing_is_worked_out_twice():
    """Hundreds of tests save the same bundled weights, and thousands scan the entry points."""
    compress, packed = zlib.compress, {}

    def remembering(data, /, *arguments, **options):
        if len(data) < 1_000_000 or options:
            return compress(data, *arguments, **options)
        key = sha1(data).digest(), arguments
        packed[key] = result = packed.pop(key, None) or compress(data, *arguments)
        if len(packed) > REMEMBERED:
            packed.pop(next(iter(packed)), None)
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zlib, "compress", remembering)
        if scan := getattr(catalogue.Registry, "_get_entry_points", None):
            patch.setattr(catalogue.Registry, "_get_entry_points", cache(scan))
        yield


def pytest_collection_finish():
    """The collector need not go through the tests and the libraries again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if any(part in item.nodeid for part in SLOW):
            item.add_marker("slow")
