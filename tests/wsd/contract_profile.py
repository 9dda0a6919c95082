from functools import partial

from helpers import assert_apart
from profiles import NEEDS_OTHER_PIPES, Profile, in_group

disambiguator = partial(
    Profile,
    *in_group("senses", (1, 2, "man%1:06:00::")),
    lambda doc: assert_apart(doc.spans["senses"]),
    sample="senses.jsonl",
    reading={"spans": "senses"},
    needs=("classic_crf_tagger", "classic_lemmatizer"),
    after_bundled=True,
    exempt=NEEDS_OTHER_PIPES,
)
PROFILES = {
    "classic_lesk": disambiguator(other_model={"knowledge": None}),
    "classic_wsd": disambiguator(other_model={"epochs": 3}),
}
