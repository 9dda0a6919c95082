from profiles import NEEDS_OTHER_PIPES, Profile, on_tokens

PROFILES = {
    "classic_senter": Profile(
        *on_tokens(is_sent_start=True),
        attributes=("SENT_START",),
        other_model={"epochs": 3},
        is_fine_tuned=True,
    ),
    "classic_lemmatizer": Profile(
        *on_tokens(lemma_="person"),
        attributes=("LEMMA",),
        other_model={"suffix_length": 3},
        needs=("classic_crf_tagger",),
        is_fine_tuned=True,
        exempt=NEEDS_OTHER_PIPES,
    ),
}
