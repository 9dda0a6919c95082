from functools import partial

from helpers import DEMO, assert_constituents
from profiles import Profile, in_group

TRAINING = (
    "test_other_settings_or_languages_need_training",
    "test_training_starts_from_nothing",
    "test_its_config_trains_and_evaluates",
    "test_examples_without_gold_are_an_error",
    "test_a_tokenizer_that_misses_the_gold_tokens_is_an_error",
    "test_examples_that_would_be_cut_short_are_an_error",
)

parser = partial(Profile, *in_group("constituents", (1, 3, "NP")), sample="train.ptb")
PROFILES = {
    "classic_pcfg_parser": parser(
        check=assert_constituents, attributes=("TAG",), other_model={"cycles": 2}
    ),
    "classic_history_parser": parser(
        check=assert_constituents, attributes=("TAG",), other_model={"epochs": 3}
    ),
    "classic_cfg_parser": parser(
        attributes=("SENT_START",),
        other_model={},
        required={"grammar": str(DEMO / "grammar.cfg")},
        exempt=dict.fromkeys(TRAINING, "its grammar is written, not learned"),
    ),
}
