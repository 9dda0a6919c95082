from functools import partial

from profiles import Profile, on_tokens

tagger = partial(Profile, *on_tokens(tag_="VBP", pos_="VERB"), attributes=("TAG", "POS"))
PROFILES = {
    "classic_hmm_tagger": tagger(other_model={"order": 2}),
    "classic_crf_tagger": tagger(other_model={"epochs": 3}, is_fine_tuned=True),
    "classic_memm_tagger": tagger(other_model={"epochs": 3}, is_fine_tuned=True),
    "classic_neural_tagger": tagger(),
}
