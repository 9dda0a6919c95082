from helpers import assert_apart
from profiles import WHOLE_DOCS, Profile, in_group

RULES = [
    "test_other_settings_or_languages_need_training",
    "test_training_starts_from_nothing",
    "test_its_config_trains_and_evaluates",
    "test_an_update_changes_it_or_is_an_error",
    "test_examples_without_gold_are_an_error",
    "test_a_tokenizer_that_misses_the_gold_tokens_is_an_error",
    "test_examples_that_can_be_read_only_once_are_an_error",
]

PROFILES = {
    "classic_speakers": Profile(
        *in_group("speakers", (0, 3, "Ann")),
        lambda doc: assert_apart(list(doc.spans["speakers"])),
        other_model={},
        exempt=WHOLE_DOCS | dict.fromkeys(RULES, "it has rules, and learns nothing"),
    )
}
