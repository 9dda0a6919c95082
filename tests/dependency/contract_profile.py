from functools import partial

from helpers import assert_trees
from profiles import Profile


def read(doc):
    return [(t.i, t.i + 1, (t.head.i - t.i, t.dep_)) for t in doc if t.dep]


def preset(doc):
    doc[1].head, doc[1].dep_ = doc[0], "appos"


parser = partial(Profile, read, preset, assert_trees, attributes=("HEAD", "DEP"))
PROFILES = {
    "classic_dep_parser": parser(other_model={"epochs": 3}, is_fine_tuned=True),
    "classic_neural_dep_parser": parser(),
}
