"""Published models give what they should: by a plain oracle, and by any `transformers`."""

import json
import shutil

import ml_dtypes
import numpy as np
import pytest
import spacy
from safetensors.numpy import load_file, save_file
from scipy.special import expit, softmax
from spacy.tokens import Doc, Span
from spacy.training import Example

from helpers import STORY, entities
from spacy_classic import ClassicError
from spacy_classic.native._matrices import Matrix
from spacy_classic.transformer import Encoder
from spacy_classic.transformer.bert import Inputs
from spacy_classic.transformer.labels import write_entities
from spacy_classic.transformer.weights import write_weights
from tiny_models import ENTITIES, FAMILIES, Oracle, tiny, write_model

TEXT = "The old man saw her boat, didn't he?"
families = pytest.mark.parametrize("family", FAMILIES)


def pipeline(name, **settings):
    nlp = spacy.blank("en")
    config = {key: settings.pop(key) for key in ("quantize", "overwrite") if key in settings}
    return nlp, nlp.add_pipe(
        "classic_transformer", config=config | {"model": {"name": str(name), **settings}}
    )


def close(ours, theirs, tolerance=1e-4):
    np.testing.assert_allclose(ours, theirs, atol=tolerance)


@families
def test_a_token_has_the_mean_of_the_pieces_that_it_overlaps(family):
    doc, oracle = pipeline(tiny(family))[0](TEXT), Oracle(tiny(family))
    hidden, (starts, ends) = (
        oracle.of_text(TEXT),
        np.transpose(oracle.tokenizer.encode(TEXT).offsets),
    )
    for token in doc:
        close(
            doc.tensor[token.i],
            hidden[(ends > token.idx) & (starts < token.idx + len(token))].mean(0),
        )
    close(doc.vector, hidden.mean(0))


@families
def test_hidden_states_and_gradients_are_those_of_transformers(family):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    theirs = transformers.AutoModel.from_pretrained(tiny(family)).eval()
    ids, bert = (
        Oracle(tiny(family)).tokenizer.encode(TEXT).ids,
        Encoder.published(tiny(family)).bert,
    )
    expected = theirs(torch.tensor([ids])).last_hidden_state[0]
    hidden, backprop = bert(Inputs(np.array(ids), np.array([0, len(ids)])), 0.0)
    close(hidden, expected.detach())
    backprop(dY := np.random.default_rng(0).normal(size=hidden.shape).astype("f"))
    expected.backward(torch.from_numpy(dY))
    close(bert.parts["words"].get_grad("E"), theirs.embeddings.word_embeddings.weight.grad)


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_the_gradient_of_every_weight_is_the_oracles_finite_difference(family, tmp_path):
    oracle, encoder, random = (
        Oracle(tiny(family)),
        Encoder.published(tiny(family)),
        np.random.default_rng(0),
    )
    texts, bert = [oracle.tokenizer.encode(text).ids for text in (TEXT, "", "a boat")], encoder.bert
    offsets = np.cumsum([0, *map(len, texts)])
    hidden, backprop = bert(Inputs(np.concatenate(texts), offsets), 0.0)
    backprop(dY := random.normal(size=hidden.shape).astype("f"))
    gradients = {
        f"{p}.{name}": m.get_grad(name) for p, m in bert.parts.items() for name in m.grad_names
    }
    write_weights(gradients, encoder.shape, tmp_path)
    published = load_file(tmp_path / "model.safetensors")
    assert len(published) >= 36

    def loss(name, change):
        before, oracle.w[name] = oracle.w[name], oracle.w[name] + change
        value = (np.vstack([oracle.hidden(ids) for ids in texts]) * dY).sum()
        oracle.w[name] = before
        return value

    for name, gradient in published.items():
        step = 1e-6 * random.normal(size=gradient.shape)
        numeric = (loss(name, step) - loss(name, -step)) / 2e-6
        assert (gradient * step).sum() / 1e-6 == pytest.approx(numeric, rel=1e-3, abs=1e-3), name


@families
def test_fill_mask(family):
    (_, pipe), oracle = pipeline(tiny(family)), Oracle(tiny(family))
    mask = "[MASK]" if family.endswith("bert") else "<mask>"
    encoded = oracle.tokenizer.encode(text := f"the{mask} saw a{mask}.")
    places = np.flatnonzero(np.array(encoded.ids) == 4)
    for number, p in enumerate(oracle.masked(oracle.of_text(text)[places])):
        best = 5 + np.argsort(-p[5:])[:3]
        expected = [
            (oracle.tokenizer.decode([i]).strip(), pytest.approx(p[i], abs=1e-4)) for i in best
        ]
        assert pipe.fill_mask("the [MASK] saw a <mask>.", 3, mask=number) == expected
    assert len(pipe.fill_mask(f"{STORY} [MASK] {STORY}")) == 5
    with pytest.raises(ClassicError, match=r"has 0 of \[MASK\]"):
        pipe.fill_mask("the boat")


def test_next_sentence():
    (nlp, pipe), oracle = pipeline(tiny()), Oracle(tiny())
    pooled = np.tanh(oracle.dense("bert.pooler.dense", oracle.of_text("the man", "a boat")[0]))
    expected = softmax(oracle.dense("cls.seq_relationship", pooled))[0]
    assert pipe.next_sentence(nlp("the man"), ["a", "boat"]) == pytest.approx(expected, abs=1e-5)
    assert pipe.next_sentence(STORY * 2, STORY) == pipe.next_sentence(STORY, STORY * 2)


def test_a_head_that_is_not_there_is_named():
    _, pipe = pipeline(tiny(head=None))
    with pytest.raises(ClassicError, match=r"cannot fill a mask.*distilbert-base-uncased"):
        pipe.fill_mask("[MASK]")
    with pytest.raises(ClassicError, match="cannot tell which sentence"):
        pipe.next_sentence("a", "b")


def test_attention_and_its_picture():
    (_, pipe), oracle = pipeline(tiny()), Oracle(tiny())
    attention = pipe.attention(text := "the <b> & boat")
    oracle.of_text(text)
    close(attention.weights, oracle.attention)
    assert attention.pieces == ["[CLS]", "the", "<", "b", ">", "&", "boat", "[SEP]"]
    assert attention.svg(0, 1).count(">&lt;</text>") == 2
    assert attention.svg(0, 1).count("<path") == (attention.weights[0, 1] >= 0.02).sum()
    with pytest.raises(ClassicError, match="2 layers of 2 heads"):
        attention.svg(2)
    with pytest.raises(ClassicError, match="attention spans 64"):
        pipe.attention(STORY)


@families
def test_a_text_classifier_writes_cats(family):
    nlp, pipe = pipeline(name := tiny(family, "texts"))
    close(list(nlp(TEXT).cats.values()), softmax(Oracle(name).text_scores(TEXT)))
    assert sum(nlp(STORY).cats.values()) == pytest.approx(1, abs=1e-5)
    assert pipe.labels == ("bad", "good")
    preset = nlp.make_doc(TEXT)
    preset.cats = {"good": 1.0}
    assert nlp(preset).cats["good"] == 1


@pytest.mark.parametrize(
    ("kind", "link"), [("multi_label_classification", expit), ("regression", np.array)]
)
def test_other_kinds_of_text_scores(kind, link):
    name = tiny("bert", "texts", problem_type=kind)
    close(list(pipeline(name)[0](TEXT).cats.values()), link(Oracle(name).text_scores(TEXT)))


@families
def test_a_token_classifier_writes_the_label_of_each_first_piece(family):
    text = "the man of Zor saw her old boat in Qx and it was his"
    (nlp, pipe), oracle = pipeline(name := tiny(family, "tokens")), Oracle(name)
    best = oracle.dense("classifier", oracle.of_text(text)).argmax(1)
    ends, doc = np.array(oracle.tokenizer.encode(text).offsets)[:, 1], nlp(text)
    assert [t.ent_type_ for t in doc] == [ENTITIES[best[(ends > t.idx).argmax()]][2:] for t in doc]
    assert pipe.labels == ("PER", "LOC")
    assert nlp.evaluate([Example(nlp.make_doc(text), doc)])["ents_f"] == 1


def test_a_token_classifier_without_an_outside_writes_tags():
    doc = pipeline(tiny("bert", "tokens", labels=("NN", "VB")))[0](STORY)
    assert {token.tag_ for token in doc if not token.is_space} == {"NN", "VB"}
    assert not doc.ents


@pytest.mark.parametrize(
    ("words", "labels", "expected"),
    [
        ("a b c d", "B-X I-X B-X O", ["a b", "c"]),
        ("a b c d", "O I-X I-Y I-Y", ["b", "c d"]),
        ("a b c d", "S-X B-X E-X I-X", ["a", "b c", "d"]),
        ("a b c d", "X X O X", ["a b", "d"]),
        ("a b c d", "B I B O", ["a b", "c"]),
        ("a \n b \n", "B-X - I-X -", ["a \n b"]),
        ("a \n\n b c", "B-X - I-X O", ["a", "b"]),
    ],
)
def test_entities_from_labels(words, labels, expected):
    doc, labels = Doc(spacy.blank("en").vocab, words.split(" ")), labels.split()
    write_entities(
        doc, labels, np.array([-1 if x == "-" else i for i, x in enumerate(labels)]), False
    )
    assert [span.text for span in doc.ents] == expected


@pytest.mark.parametrize(("overwrite", "expected"), [(False, ("b", "Z")), (True, ("a b", "X"))])
def test_preset_entities_stay(overwrite, expected):
    doc = Doc(spacy.blank("en").vocab, list("abc"), ents=["O", "B-Z", "O"])
    write_entities(doc, ["B-X", "I-X", "B-Y"], np.arange(3), overwrite)
    assert entities(doc) == [expected, ("c", "Y")]


def test_blocked_tokens_stay_out_and_a_replaced_entity_leaves_no_id():
    doc = Doc(spacy.blank("en").vocab, list("abc"))
    doc.set_ents([Span(doc, 0, 1, "Z", kb_id="Q1")], blocked=[doc[1:2]], default="unmodified")
    write_entities(doc, ["B-X"], np.zeros(3, int), False)
    assert [(span.text, span.kb_id_) for span in doc.ents] == [("a", "Q1"), ("c", "")]
    write_entities(doc, ["B-X"], np.zeros(3, int), True)
    assert [span.kb_id_ for span in doc.ents] == [""] * 3


def test_tokens_that_share_a_piece_are_one_entity():
    nlp, pipe = pipeline(tiny("bert", "tokens", labels=("O", "S-X"), longest=200))
    pipe.shim.encoder.bert.parts["classifier"].set_param("b", np.array([0, 99], "f"))
    assert [span.text for span in nlp("he cannot saw").ents] == ["he", "cannot", "saw"]
    assert pipe.shim.window == 128


def test_a_classifier_writes_nothing_for_its_listeners():
    nlp, pipe = pipeline(tiny("bert", "texts"))
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 16, "upstream": "*"}
    nlp.add_pipe("tagger", config={"model": {"tok2vec": listener}})
    assert (pipe(nlp.make_doc(TEXT)).cats, pipe.labels) == ({}, ())
    assert pipe.predict([nlp.make_doc("")])[0].shape == (0, 16)


def sentence_encoder(folder, pooling, *kinds):
    write_model(folder, head=None)
    modules = [
        {"path": kind, "type": f"sentence_transformers.models.{kind}"}
        for kind in ("Pooling", *kinds)
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "Pooling").mkdir()
    (folder / "Pooling/config.json").write_text(json.dumps(pooling))
    return Oracle(folder).of_text(TEXT)


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True}, lambda x: x[0]),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, lambda x: x.sum(0) / len(x) ** 0.5),
        (
            {"pooling_mode_weightedmean_tokens": True},
            lambda x: np.average(x, 0, np.arange(len(x)) + 1),
        ),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
            lambda x: np.append(x.max(0), x.mean(0)),
        ),
    ],
)
def test_the_models_own_pooling(pooling, pool, tmp_path):
    hidden = sentence_encoder(tmp_path, pooling)
    close(pipeline(tmp_path)[0](TEXT).vector, pool(hidden))


def test_a_dense_module_lower_case_and_a_shorter_window_are_kept(tmp_path):
    sentence_encoder(folder := tmp_path / "model", {"pooling_mode": "mean"}, "Dense", "Normalize")
    (folder / "Dense").mkdir()
    (folder / "Dense/config.json").write_text('{"activation_function": "torch.nn.Tanh"}')
    (folder / "sentence_bert_config.json").write_text(
        '{"max_seq_length": 32, "do_lower_case": true}'
    )
    W = np.random.default_rng(0).normal(size=(3, 16)).astype("f")
    save_file({"linear.weight": W}, folder / "Dense/model.safetensors")
    expected = np.tanh(W @ Oracle(folder).of_text(TEXT.lower()).mean(0))
    pipeline(folder)[0].to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    nlp = spacy.load(tmp_path / "saved")
    close(nlp(TEXT).vector, expected / np.linalg.norm(expected))
    assert nlp.get_pipe("classic_transformer").shim.window == 32


@pytest.mark.parametrize("change", ["bare names", "gamma", "shards", "float16", "bfloat16"])
def test_other_ways_to_store_the_weights(change, tmp_path):
    file = write_model(tmp_path) / "model.safetensors"
    tensors = load_file(file)
    if change == "shards":
        file.unlink()
        shards = {name: f"{i % 2}.safetensors" for i, name in enumerate(tensors)}
        for shard in set(shards.values()):
            save_file({k: v for k, v in tensors.items() if shards[k] == shard}, tmp_path / shard)
        (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    elif "float" in change:
        dtype = np.float16 if change == "float16" else ml_dtypes.bfloat16
        save_file({name: array.astype(dtype) for name, array in tensors.items()}, file)
    else:
        old, new = (
            ("bert.", "") if change == "bare names" else ("LayerNorm.weight", "LayerNorm.gamma")
        )
        save_file({name.replace(old, new): array for name, array in tensors.items()}, file)
    tolerance = 0.05 if "float" in change else 0
    close(pipeline(tmp_path)[0](TEXT).tensor, pipeline(tiny())[0](TEXT).tensor, tolerance)


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta"])
def test_a_vocabulary_in_place_of_the_tokenizers_file(family, tmp_path):
    Oracle(write_model(tmp_path, family)).tokenizer.model.save(str(tmp_path))
    (tmp_path / "tokenizer.json").unlink()
    if family == "bert":
        (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    (ours, pipe), (theirs, other) = pipeline(tmp_path), pipeline(tiny(family))
    close(ours(TEXT).tensor, theirs(TEXT).tensor, 0)
    assert pipe.fill_mask("a [MASK]") == other.fill_mask("a [MASK]")


def test_the_tokenizers_settings_decide_its_letter_case(tmp_path):
    (write_model(tmp_path) / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    close(pipeline(tmp_path)[0]("THE Boat").tensor, pipeline(tiny())[0]("the boat").tensor, 0)


def test_a_text_that_spells_a_special_piece_is_text():
    pieces = pipeline(tiny())[1].attention("[SEP]").pieces
    assert pieces == ["[CLS]", "[", "S", "##E", "##P", "]", "[SEP]"]
    assert pipeline(tiny("xlm-roberta"))[1].attention("a</s><mask>").pieces[2:-1] == ["<unk>"] * 2


def test_the_tokenizers_settings_may_add_a_space(tmp_path):
    (write_model(tmp_path, "roberta") / "tokenizer_config.json").write_text(
        '{"add_prefix_space": true}'
    )
    close(pipeline(tmp_path)[0]("the").vector, pipeline(tiny("roberta"))[0](" the").vector, 0)


def test_quantize_stays_close_and_is_the_same_in_any_batch():
    name, texts = tiny(width=64), STORY.split("\n\n")
    exact, (nlp, _) = pipeline(name)[0], pipeline(name, quantize=True)
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        close(doc.tensor, nlp(text).tensor, 0)
        assert 0.999 < doc.similarity(exact(text)) <= 1
        is_quantized = Matrix(np.ones((64, 64), "f"), True).is_quantized
        assert np.array_equal(doc.tensor, exact(text).tensor) != is_quantized


def downloaded(name):
    try:
        nlp, _ = pipeline(name)
        nlp("")
    except ClassicError as error:
        if "Hugging Face Hub" not in str(error):
            raise
        pytest.skip(f"{name} cannot be downloaded")
    return nlp


@pytest.mark.download
def test_the_default_sentence_encoder():
    nlp = downloaded("sentence-transformers/all-MiniLM-L6-v2")
    doc = nlp("This is an example sentence")
    close(doc.vector[:3], [0.06766, 0.06350, 0.04871])  # as `transformers` gives them
    assert doc.similarity(nlp("Here is a sample sentence")) > 0.6 > doc.similarity(nlp("Dogs bark"))
