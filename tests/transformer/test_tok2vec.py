"""The Transformer as a tok2vec: its windows, its fine-tuning, and the pipes over it."""

import pickle

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.cli.train import train as spacy_train
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from devices import DEVICES, on
from helpers import DEMO, ROOT, STORY, annotations, blank, examples, train
from spacy_classic import ClassicError
from spacy_classic.formats.corpus import Corpus
from spacy_classic.transformer import Transformer, encoder
from spacy_classic.transformer.pieces import Pieces
from spacy_classic.transformer.windows import cut_windows
from tiny_models import FAMILIES, Oracle, tiny

TEXTS = ["the old man saw her boat", "", "\n \u200b a", STORY[:400]]
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}


def docs(*texts):
    return list(spacy.blank("en").pipe(texts or TEXTS))


def architecture(**settings):
    name = tiny(width=32)
    return {
        "@architectures": "spacy_classic.Transformer.v1",
        "name": name,
        "learn_rate": 0.003,
        "warmup": 2,
        "dropout": 0.0,
    } | settings


def weights(layer):
    return {k: v.copy() for k, v in layer.shims[0].encoder.bert.weights().items()}


def step(layer, optimizer=None):
    arrays, backprop = layer.begin_update(docs())
    backprop([array * array for array in arrays])
    if optimizer:
        layer.finish_update(optimizer)


@given(
    st.lists(st.integers(0, 90), max_size=5),
    st.integers(4, 20),
    st.floats(0, 0.5),
    st.integers(1, 60),
)
def test_every_piece_has_one_window_with_context_on_both_sides(lengths, size, share, n_pieces):
    ids, overlap = (
        np.split(np.arange(sum(lengths)) + 9, np.cumsum(lengths, dtype=int))[:-1],
        int(share * (size - 2)),
    )
    windows = cut_windows([Pieces(*[text] * 4) for text in ids], [1], [2], size, overlap)
    assert windows.ids[windows.rows].tolist() == list(range(9, 9 + sum(lengths)))
    assert np.diff(windows.offsets).max(initial=0) <= size
    assert set(windows.ids[windows.offsets[:-1]]) <= {1}
    assert set(windows.ids[windows.offsets[1:] - 1]) <= {2}
    np.testing.assert_allclose(
        windows.text_means(np.ones((len(windows.texts), 1)), len(ids)), 1, 1e-5
    )
    for text in ids:
        for i, row in enumerate(windows.rows[text - 9]):
            before, after = min(i, overlap // 2), min(len(text) - 1 - i, overlap // 2)
            assert (
                windows.ids[row - before : row + after + 1].tolist()
                == text[i - before : i + after + 1].tolist()
            )
    runs = [inputs.ids for _, inputs in windows.runs(n_pieces)]
    assert np.concatenate([[], *runs]).tolist() == windows.ids.tolist()


def test_a_long_doc_has_the_vectors_of_its_windows():
    words, oracle = "the old man saw her boat and she was in it".split(), Oracle(tiny())  # noqa: SIM905
    (tensor,) = Transformer(tiny(), window=10, overlap=0.25).predict(docs(" ".join(words)))
    first, second = oracle.of_text(" ".join(words[:7])), oracle.of_text(" ".join(words[4:]))
    np.testing.assert_allclose(tensor, np.vstack([first[1:6], second[2:-1]]), atol=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("split_tokens", [False, True])
def test_only_tokens_without_a_piece_get_zeros(family, split_tokens):
    batch = docs("a\n\n the  boat 🎉猫 \t", "", " ", "cannot")
    arrays = Transformer(tiny(family), split_tokens=split_tokens).predict(batch)
    for doc, array in zip(batch, arrays, strict=True):
        assert array.any(axis=1).tolist() == [not token.is_space for token in doc]
    can, not_ = arrays[-1]
    assert np.array_equal(can, not_) == (family != "roberta" and not split_tokens)


def test_threads_change_nothing():
    one, three = (Transformer(tiny(), threads=n).predict(docs(STORY, STORY[:99])) for n in (1, 3))
    assert np.array_equal(np.vstack(one), np.vstack(three))


def test_the_gradient_through_windows_and_tokens():
    layer, random = Transformer(tiny(), window=12, dropout=0).initialize(), np.random.default_rng(0)
    arrays, backprop = layer.begin_update(batch := docs("Zor cannot saw the old boat\n", "", "it"))
    backprop(d_arrays := [random.normal(size=a.shape).astype("f") for a in arrays])
    table = layer.shims[0].encoder.bert.parts["words"]
    E, direction = table.get_param("E"), random.normal(size=table.get_param("E").shape).astype("f")

    def loss(distance):
        table.set_param("E", E + distance * direction)
        return (np.vstack(layer.predict(batch)).astype(float) * np.vstack(d_arrays)).sum()

    numeric = (loss(0.002) - loss(-0.002)) / 0.004
    assert (table.get_grad("E") * direction).sum() == pytest.approx(numeric, rel=0.01)


def test_activations_that_are_not_kept_give_the_same_gradient(monkeypatch):
    def gradient():
        fix_random_seed(0)
        step(layer := Transformer(tiny(), dropout=0.3))
        return layer.shims[0].encoder.bert.parts["words"].get_grad("E"), np.random.random()  # noqa: NPY002

    monkeypatch.setattr(encoder, "LEARNING_PIECES", 64)
    kept = gradient()
    monkeypatch.setattr(encoder, "KEPT_BYTES", 1)
    np.testing.assert_equal(gradient(), kept)


def test_its_rate_warms_up_and_then_follows_the_optimizers():
    """Adam's first steps along one gradient are as long as its rate."""
    layer, optimizer, moves = (
        Transformer(tiny(), learn_rate=1e-4, warmup=2, dropout=0),
        Adam(1.0),
        [],
    )
    for rate in (1.0, 1.0, 1.0, 0.1):
        before, optimizer.learn_rate = weights(layer)["norm.b"], rate
        step(layer, optimizer)
        moves.append(np.median(np.abs(weights(layer)["norm.b"] - before)))
    assert moves == pytest.approx([5e-5, 1e-4, 1e-4, 1e-5], rel=0.05)


def test_frozen_weights_stay_and_initializing_starts_again():
    for frozen in (True, False):
        published = weights(layer := Transformer(tiny(), frozen=frozen))
        step(layer, Adam())
        assert np.array_equal(weights(layer)["0.widen.W"], published["0.widen.W"]) == frozen
        assert ("masked_bias.b" in weights(layer)) == frozen
        np.testing.assert_equal(weights(layer.initialize()), published)


def test_an_uncased_model_learns_to_see_capitals():
    layer, batch = Transformer(tiny("distilbert")), docs("old", "Old", "OLD")
    assert len(np.unique(np.vstack(layer.predict(batch)), axis=0)) == 1
    step(layer, Adam())
    for copy in (
        layer,
        layer.copy(),
        pickle.loads(pickle.dumps(layer)),
        Transformer("absent/").from_bytes(layer.to_bytes()),
    ):
        assert np.array_equal(np.vstack(copy.predict(batch)), np.vstack(layer.predict(batch)))
        assert not np.array_equal(*copy.predict(batch)[:2])


HEADS = {
    "classic_neural_tagger": ("spacy_classic.Tok2VecCRF.v1", "tag_acc"),
    "classic_neural_ner": ("spacy_classic.Tok2VecCRF.v1", "ents_f"),
    "classic_neural_dep_parser": ("spacy_classic.Tok2VecParser.v1", "dep_las"),
    "classic_coref": ("spacy_classic.EndToEndCoref.v1", "coref_conll_f"),
    "textcat": ("spacy_classic.Tok2VecClassifier.v1", "cats_macro_f"),
    "tagger": ("spacy.Tagger.v2", "tag_acc"),
    "ner": ("spacy.TransitionBasedParser.v2", "ents_f"),
}
PARSER = {
    "state_type": "ner",
    "extra_state_tokens": False,
    "hidden_width": 32,
    "maxout_pieces": 2,
    "use_upper": True,
}


def pipeline(factory, upstream):
    model = {
        "@architectures": HEADS[factory][0],
        "tok2vec": LISTENER if upstream else architecture(),
    }
    nlp = blank(factory, model=model | (PARSER if factory == "ner" else {}))
    if upstream:
        nlp.add_pipe(upstream, first=True, config={"model": architecture()})
    teacher = blank({"ner": "classic_ner", "textcat": "classic_textcat"}.get(factory, factory))
    data = [
        Example(nlp.make_doc(eg.text), eg.reference)
        for eg in examples(teacher)[: 3 if factory == "classic_coref" else 6]
    ]
    return nlp, data


@pytest.mark.parametrize("upstream", [None, "tok2vec", "classic_transformer"])
@pytest.mark.parametrize("factory", HEADS)
def test_a_pipe_fine_tunes_it_and_reloads(factory, upstream, tmp_path):
    nlp, data = pipeline(factory, upstream)
    train(nlp, data, 40)
    assert nlp.evaluate(data)[HEADS[factory][1]] > 0.7
    (layer,) = [node for node in nlp.pipeline[0][1].model.walk() if node.shims]
    assert not np.array_equal(
        weights(layer)["0.widen.W"], weights(Transformer(tiny(width=32)))["0.widen.W"]
    )
    nlp.to_disk(tmp_path)
    texts = [*filter(None, TEXTS), data[0].text]
    assert list(map(annotations, spacy.load(tmp_path).pipe(texts))) == list(
        map(annotations, map(nlp, texts))
    )


def test_coreference_without_gold_still_passes_on_the_others_gradient():
    nlp, _ = pipeline("classic_coref", "classic_transformer")
    tagger = {"@architectures": "spacy_classic.Tok2VecCRF.v1", "tok2vec": LISTENER}
    nlp.add_pipe("classic_neural_tagger", before="classic_coref", config={"model": tagger})
    data, tagged = examples(nlp)[:2], list(Corpus(DEMO / "train.conllu")(nlp))[:2]
    train(nlp, [*data, *tagged], 0)
    nlp.update(tagged, sgd=False)
    assert nlp.get_pipe("classic_transformer").shim.encoder.bert.parts["words"].get_grad("E").any()


def test_a_classifier_refuses_docs_that_its_encoder_has_not_read():
    nlp = train(*pipeline("textcat", "classic_transformer"), 0)
    with pytest.raises(ClassicError, match="must run before it"):
        nlp("the boat", disable=["classic_transformer"])


def test_an_exclusive_classifier_refuses_several_labels():
    nlp = blank(
        "textcat_multilabel",
        model={"@architectures": HEADS["textcat"][0], "tok2vec": architecture()},
    )
    with pytest.raises(ClassicError, match="exclusive_classes"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("a"), {"cats": {"x": 1, "y": 1}})])


def test_a_listener_of_another_width_and_an_update_without_one_are_errors():
    nlp = blank("classic_transformer", model={"name": tiny()})
    with pytest.raises(ClassicError, match=r"none does.*frozen_components"):
        nlp.update(examples(nlp))
    nlp.add_pipe(
        "tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": LISTENER}}
    )
    with pytest.raises(ClassicError, match=r"has the width 32, but .* gives 16"):
        nlp.initialize(lambda: examples(nlp))


@pytest.mark.parametrize(
    ("config", "sample", "score"),
    [
        ("transformer", "train.conllu", "dep_las"),
        ("transformer_ner", "train.jsonl", "ents_f"),
        ("transformer_coref", "coref.conllu", "coref_conll_f"),
        ("transformer_textcat", "reviews.csv", "cats_score"),
    ],
)
def test_its_configs_train(config, sample, score, tmp_path):
    overrides = dict.fromkeys(["paths.train", "paths.dev"], str(DEMO / sample))
    overrides |= {"vars.name": tiny(width=32), "training.eval_frequency": 10}
    overrides |= {"training.optimizer.learn_rate.total_steps": 11}
    overrides |= {"vars.width": 32} if config == "transformer" else {}
    spacy_train(ROOT / "configs" / f"{config}.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"][score] is not None
    assert annotations(nlp(STORY)) != annotations(nlp.make_doc(STORY))
    assert nlp.resume_training().learn_rate > 0


@pytest.mark.parametrize("device", DEVICES)
def test_a_device_gives_the_vectors_heads_and_steps_of_the_cpu(device):
    def results(half):
        nlp = blank("classic_transformer", model={"name": tiny(), "half": half, "dropout": 0.2})
        pipe, doc = nlp.get_pipe("classic_transformer"), nlp(STORY)
        found = [pipe.model.ops.to_numpy(doc.tensor), doc.vector, pipe.next_sentence("a", "the")]
        found += [pipe.fill_mask("a [MASK]")[0][1], pipe.attention("a boat").weights]
        found += [
            list(
                blank("classic_transformer", model={"name": tiny("bert", "texts"), "half": half})(
                    STORY
                ).cats.values()
            )
        ]
        np.random.seed(0)  # noqa: NPY002
        step(pipe.model)
        found.append(
            pipe.model.ops.to_numpy(pipe.shim.encoder.bert.parts["0.inputs"].get_grad("W")) / 1000
        )
        pipe.finish_update(Adam())
        return [*found, weights(pipe.model)["norm.G"] * 100]

    expected = results(False)
    for half, tolerance in ((False, 1e-4), (True, 2e-2)):
        with on(device):
            found = results(half)
        for ours, theirs in zip(found, expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=tolerance)
    assert not np.allclose(found[0], expected[0], atol=1e-5)
