from itertools import islice, pairwise, product

import numpy as np
import pytest
from spacy.training import Example

from helpers import DEMO, STORY, arrays, blank, examples, sentence, train
from spacy_classic import ClassicError
from spacy_classic.tagging import HMMSettings, Tag
from spacy_classic.tagging.baum_welch import BaumWelch
from spacy_classic.tagging.dictionary import read_dictionary
from spacy_classic.tagging.hmm import HMM, fit_hmm
from spacy_classic.tagging.tagset import Tagset

TAGS = {"the": "D", "dog": "N", "fish": "NV", "can": "NV", "eat": "V", "we": "P"}
TEXT = ["the dog eat the fish", "we fish the dog", "we eat the dog", "the dog eat the can"]


def training(order):
    dictionary = {word: [Tag(tag, "") for tag in tags] for word, tags in TAGS.items()}
    blanks = " ".join("_" * len(" ".join(TEXT).split()))
    text, settings = arrays(*TEXT, TAG=blanks, POS=blanks), HMMSettings(order=order)
    state = fit_hmm(text, Tagset.of(text, dictionary), "en", dictionary)
    return BaumWelch(HMM(state | {"settings": settings.to_state()}), text, settings)


@pytest.mark.parametrize("order", [2, 3])
def test_the_likelihood_never_falls(order):
    # The start's emissions are not yet a distribution over the words.
    likelihoods = [e.log_likelihood for e in islice(training(order).passes(), 1, 15)]
    assert all(later > earlier - 1e-4 for earlier, later in pairwise(likelihoods))
    assert likelihoods[-1] > likelihoods[0] + 0.1


def test_a_pass_gives_the_textbooks_probabilities():
    em = training(2)
    first, second = islice(em.passes(), 2)
    a = first.transitions / first.transitions.sum(axis=1, keepdims=True)
    b = dict(zip(em.words, first.emissions / first.emissions.sum(axis=0), strict=True))

    def probability(words):
        return sum(
            np.prod([a[pair] for pair in pairwise([4, *tags, 4])])
            * np.prod([b[word][tag] for word, tag in zip(words, tags, strict=True)])
            for tags in product(range(4), repeat=len(words))
        )

    expected = sum(np.log(probability(text.split())) for text in TEXT)
    assert second.log_likelihood == pytest.approx(expected, abs=1e-3)


def test_a_dictionary_and_plain_text_are_enough(tmp_path):
    (tmp_path / "tags").write_text("".join(f"{word} {' '.join(t)}\n" for word, t in TAGS.items()))
    (tmp_path / "text").write_text("\n\n".join(TEXT))
    nlp = blank("classic_hmm_tagger", model={"dictionary": str(tmp_path / "tags")})
    train(nlp, examples(nlp, tmp_path / "text", format="text"))
    assert [token.tag_ for token in nlp("We fish the fish")] == list("PVDN")
    assert set(nlp.get_pipe("classic_hmm_tagger").marginals(sentence(nlp, "dog"))[0]) == {"N"}


def test_text_adds_to_a_supervised_start():
    plain, both = (
        blank("classic_hmm_tagger", model=model)
        for model in ({}, {"unlabelled": str(DEMO / "story.txt")})
    )
    scores = []
    for nlp in (plain, both):
        train(nlp, examples(nlp))
        assert nlp.evaluate(examples(nlp))["tag_acc"] > 0.97
        scores.append(nlp.get_pipe("classic_hmm_tagger").log_prob(nlp(STORY)))
    assert scores[1] > scores[0] + 10


def test_the_baseline_gives_each_word_its_commonest_tag():
    nlp = blank("classic_hmm_tagger", model={"order": 1})
    gold = sentence(nlp, "a can a can we can x y", tags=list("DNDNPVNN"))
    train(nlp, [Example(nlp.make_doc(gold.text), gold)])
    assert [token.tag_ for token in nlp("we can a zorblax")] == list("PNDN")


@pytest.mark.parametrize(
    "text",
    [
        "can MD NN\n, ,\n",
        "\ufeffcan\tMD\r\n\r\ncan\tNN\r\n,\t,",
        'My tags\nWord,Tags\ncan,MD NN\n,\n",",","\n',
        "can\tMD,NN\n,\t,\n",
        "can;MD;NN\n,;,\n",
    ],
)
def test_a_dictionary_as_people_save_it(text, tmp_path):
    (tmp_path / "tags").write_bytes(text.encode())
    expected = {"can": [Tag("MD", ""), Tag("NN", "")], ",": [Tag(",", "")]}
    assert read_dictionary(tmp_path / "tags", "utf-8") == expected


def test_a_word_without_tags_is_an_error(tmp_path):
    (tmp_path / "tags").write_text("can VERB\nfish\n")
    with pytest.raises(ClassicError, match="line 2: 'fish' has no tag"):
        read_dictionary(tmp_path / "tags", "utf-8")
