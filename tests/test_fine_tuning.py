"""The linear models learn further, with new labels, and keep what they knew."""

import pickle

import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

import spacy_classic
from helpers import DEMO, ROOT, STORY, annotations, blank, entities, examples, trained
from spacy_classic import ClassicError

FRAMES = [
    "The nurse gave him {} twice a day.",
    "She takes {} for her back.",
    "Mary Smith bought {} in London.",
    "A dose of {} eased the pain.",
    "Do not mix {} with alcohol.",
]
DRUGS = ["aspirin", "ibuprofen", "warfarin", "codeine"]


def example(nlp, text, **gold):
    return Example.from_dict(nlp.make_doc(text), gold)


def drug_examples(nlp):
    """They mark no person and no place."""
    pairs = ((frame.index("{"), frame.format(drug), drug) for frame in FRAMES for drug in DRUGS)
    return [example(nlp, text, entities=[(i, i + len(drug), "DRUG")]) for i, text, drug in pairs]


def teach(nlp, data, epochs=10):
    return [sum(nlp.update(data).values()) for _ in range(epochs)]


def agreement(nlp, other, attribute):
    pairs = list(zip(nlp(STORY), other(STORY), strict=True))
    return sum(getattr(a, attribute) == getattr(b, attribute) for a, b in pairs) / len(pairs)


def test_the_whole_pipeline_learns_a_new_entity_type_and_keeps_the_rest():
    nlp, untouched = spacy_classic.load(), spacy_classic.load()
    ner = nlp.get_pipe("classic_ner")
    assert (ner.add_label("DRUG"), ner.add_label("PERSON"), ner.labels[-1]) == (1, 0, "DRUG")
    nlp.resume_training()
    losses = teach(nlp, drug_examples(nlp))
    assert losses[-1] < losses[0] / 10
    text = "Mary Smith takes aspirin in London."
    assert entities(nlp(text)) == [("Mary Smith", "PERSON"), ("aspirin", "DRUG"), ("London", "GPE")]
    assert annotations(nlp(STORY)) == annotations(untouched(STORY))
    assert ("aspirin", "DRUG") not in entities(untouched(text))
    assert any("aspirin" in name for name, _ in ner.strongest_features("DRUG", 100))


def test_one_example_overturns_what_the_model_is_sure_of():
    nlp, text = blank("classic_ner"), "I live in New York."
    teach(nlp, [example(nlp, text, entities=[(10, 18, "PERSON")])])
    assert entities(nlp(text)) == [("New York", "PERSON")]
    assert entities(nlp("I live in London.")) == [("London", "GPE")]


def test_a_second_new_type_leaves_the_first_alone():
    nlp, text = blank("classic_ner"), "She takes aspirin for fever."
    teach(nlp, [example(nlp, "She takes aspirin.", entities=[(10, 17, "DRUG")])])
    teach(nlp, [example(nlp, text, entities=[(22, 27, "SYMPTOM")])])
    assert entities(nlp(text)) == [("aspirin", "DRUG"), ("fever", "SYMPTOM")]


@pytest.mark.parametrize("step", [1, -1])
def test_unmarked_names_stay_in_any_order_of_the_examples(step):
    nlp, text = blank("classic_ner"), "Maria Lopez flew from Madrid to Tokyo."
    names = entities(nlp(text))
    data = [
        example(nlp, text, entities=[]),
        example(nlp, "I ate ramen.", entities=[(6, 11, "FOOD")]),
    ]
    for one in data[::step] * 5:
        nlp.update([one])
    assert (len(names), entities(nlp(text))) == (3, names)
    assert entities(nlp("I ate ramen.")) == [("ramen", "FOOD")]


def test_heads_without_relations_teach_the_parser():
    nlp, text = blank("classic_dep_parser"), "I saw the man with a telescope."
    heads = [token.head.i for token in nlp(text)]
    heads[6] = 4 - heads[6]  # from the verb to the noun, or back
    teach(nlp, [example(nlp, text, heads=heads)])
    assert [token.head.i for token in nlp(text)] == heads


def test_an_entity_is_unlearned():
    nlp, text = blank("classic_ner"), "We played Paris twice."
    assert entities(nlp(text))
    teach(nlp, [example(nlp, text, entities=[])])
    assert not entities(nlp(text))
    assert entities(nlp("Anna flew to London.")) == [("Anna", "PERSON"), ("London", "GPE")]


@pytest.mark.parametrize("factory", ["classic_crf_tagger", "classic_memm_tagger"])
def test_a_tagger_learns_a_new_tag_and_new_morphology(factory):
    nlp = blank(factory)
    morphs = ["Mood=Imp|Tone=Kind", *(str(token.morph) for token in nlp("Eat the egg.")[1:])]
    gold = {"tags": ["VBIMP", "DT", "NN", "."], "morphs": morphs}
    texts = [f"{verb} the {noun}." for verb in ("Preheat", "Whisk") for noun in ("oven", "egg")]
    teach(nlp, [example(nlp, text, **gold) for text in texts])
    verb, *rest = nlp("Whisk the cream.")
    assert (verb.tag_, str(verb.morph), bool(verb.pos)) == ("VBIMP", "Mood=Imp|Tone=Kind", True)
    assert [token.tag_ for token in rest] == ["DT", "NN", "."]
    assert "VBIMP" in nlp.get_pipe(factory).labels
    assert min(agreement(nlp, blank(factory), name) for name in ("tag_", "morph")) > 0.97


@pytest.mark.parametrize("before", [[], ["classic_crf_tagger"]])
def test_the_parser_learns_a_new_relation(before):
    nlp = blank(*before, "classic_dep_parser")
    gold = {"heads": [0, 2, 0, 0], "deps": ["ROOT", "det", "place", "punct"]}
    teach(nlp, [example(nlp, f"Find a {noun}.", **gold) for noun in ("hotel", "cafe", "gym")])
    assert [token.dep_ for token in nlp("Find a hotel.")] == gold["deps"]
    assert agreement(nlp, blank(*before, "classic_dep_parser"), "dep_") > 0.97


def test_the_senter_and_the_lemmatizer_are_corrected():
    nlp = blank("classic_senter", "classic_crf_tagger", "classic_lemmatizer")
    text = "Sgt. Miller fed the pigs."
    starts = [i == 0 for i in range(len(nlp.make_doc(text)))]
    lemmas = [{"fed": "nourish"}.get(token.text, token.text) for token in nlp.make_doc(text)]
    teach(nlp, [example(nlp, text, sent_starts=starts, lemmas=lemmas)], 20)
    assert [token.is_sent_start for token in nlp(text)] == starts
    assert [token.lemma_ for token in nlp("They fed the cats. We left.")[:4]] == [
        *("they", "nourish", "the", "cat")
    ]
    assert len(list(nlp("They fed the cats. We left.").sents)) == 2


def test_a_small_model_learns_further_and_is_saved(tmp_path):
    nlp = trained("classic_ner")
    known = entities(nlp(STORY))
    teach(nlp, drug_examples(nlp))
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert ("codeine", "DRUG") in entities(copy(FRAMES[1].format("codeine")))
        assert entities(copy(STORY)) == known


def test_the_same_updates_give_the_same_model():
    first, second = (blank("classic_ner") for _ in range(2))
    for nlp in (first, second):
        teach(nlp, drug_examples(nlp), 2)
    assert first.get_pipe("classic_ner").to_bytes() == second.get_pipe("classic_ner").to_bytes()


def test_beside_a_network_only_new_examples_are_asked_of_a_fitted_model():
    nlp = blank("classic_hmm_tagger", "classic_neural_dep_parser", lang="xx")
    data = examples(nlp)
    nlp.initialize(lambda: data)
    assert list(nlp.update(data)) == ["classic_neural_dep_parser"]
    with pytest.raises(ClassicError, match="Cannot update classic_hmm_tagger"):
        nlp.update(examples(nlp, DEMO / "dev.conllu"))


def sourced(name, folder, data, **training):
    """Run `spacy train` on a config whose component comes from a saved pipeline."""
    factory = f"classic_{name}"
    blank(factory).to_disk(folder / "source")
    config = spacy.util.load_config(ROOT / "configs" / f"{name}.cfg")
    config["components"][factory] = {"source": str(folder / "source")}
    config["training"] |= training
    config["paths"] |= {"train": str(data), "dev": str(data)}
    config.to_disk(folder / "config.cfg", interpolate=False)
    train(folder / "config.cfg", folder / "out")
    return spacy.load(folder / "out" / "model-best")


@pytest.mark.parametrize("training", [{}, {"max_steps": 21, "eval_frequency": 10}])
def test_spacy_train_fine_tunes_a_sourced_component(training, tmp_path):
    DocBin(docs=[eg.reference for eg in drug_examples(blank())]).to_disk(tmp_path / "d.spacy")
    nlp = sourced("ner", tmp_path, tmp_path / "d.spacy", **training)
    assert entities(nlp("Mary Smith takes codeine.")) == [
        ("Mary Smith", "PERSON"),
        ("codeine", "DRUG"),
    ]


def test_spacy_train_refuses_a_sourced_model_that_cannot_learn_unless_it_is_frozen(tmp_path):
    arguments = "hmm_tagger", tmp_path, DEMO / "train.conllu"
    with pytest.raises(ClassicError, match=r"Cannot update classic_hmm_tagger.*frozen_components"):
        sourced(*arguments)
    nlp = sourced(*arguments, frozen_components=["classic_hmm_tagger"])
    assert annotations(nlp(STORY)) == annotations(blank("classic_hmm_tagger")(STORY))
