"""The masked language model and next-sentence prediction."""

import random
import re

import numpy as np
import pytest
import spacy
from typer.testing import CliRunner

import helpers
from devices import DEVICES, on
from helpers import STORY
from spacy_classic import ClassicError
from spacy_classic.cli import make_app
from spacy_classic.transformer import Encoder, PretrainingSettings, pretrain
from spacy_classic.transformer.masking import ALONE, FOLLOWS, FOREIGN, masked_batches, read_runs
from spacy_classic.transformer.pieces import train_tokenizer
from spacy_classic.transformer.pretraining import learn
from tiny_models import FAMILIES, tiny

SOUNDS = {"dog": "barks", "cat": "purrs"}
SMALL = ["--depth", "1", "--width", "32", "--vocabulary", "200", "--batch", "200"]


def animals(n):
    """Each document keeps to one animal."""
    chosen = random.Random(0).choices(list(SOUNDS.items()), k=n)
    return "".join(f"the {animal} {sound}. the {animal} {sound}.\n\n" for animal, sound in chosen)


@pytest.fixture
def run(tmp_path_factory):
    """Runs the command, on `input` if it is given "-", and returns the losses."""

    def run(file, *options, input=None):
        if file == "-":
            (file := tmp_path_factory.mktemp("text") / "text.txt").write_text(input, "utf-8")
        arguments = ["pretrain", str(file), *map(str, options)]
        result = CliRunner().invoke(make_app(["pretrain"]), arguments, catch_exceptions=False)
        return list(map(float, re.findall(r"loss ([\d.]+)", result.stderr)))

    return run


def pipe_of(folder):
    return spacy.blank("en").add_pipe(
        "classic_transformer", config={"model": {"name": str(folder)}}
    )


def test_it_learns_both_tasks_from_nothing(tmp_path, run):
    options = "--depth", 2, "--width", 64, "--batch", 200, "--epochs", 4, "--learn-rate", 0.002
    losses = run("-", "-o", tmp_path, *options, input=animals(1500))
    assert losses[-1] < losses[0] / 5
    pipe = pipe_of(tmp_path)
    assert [
        pipe.fill_mask(f"the {a} [MASK]. the {a} {s}.")[0][0] for a, s in SOUNDS.items()
    ] == list(SOUNDS.values())
    assert pipe.next_sentence("the dog barks.", "the dog barks.") > 0.5
    assert pipe.next_sentence("the dog barks.", "the cat purrs.") < 0.5


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("head", ["masked", "texts"])
def test_it_goes_on_from_published_weights(family, head, tmp_path, run):
    (text := tmp_path / "text.csv").write_text(
        "id,text\n" + "1,the old man saw a boat. it was his.\n" * 60
    )
    losses = run(
        text,
        "-o",
        tmp_path / "out",
        "--from",
        tiny(family, head),
        "--learn-rate",
        "0.01",
        "--batch",
        "99",
    )
    assert losses[-1] < losses[0]
    assert pipe_of(tmp_path / "out").fill_mask("the [MASK]")
    assert not Encoder.published(str(tmp_path / "out")).shape.task


@pytest.mark.parametrize("start", [SMALL, *(["--from", family] for family in FAMILIES)])
def test_transformers_reads_what_it_writes(start, tmp_path, run):
    _, transformers = map(pytest.importorskip, ("torch", "transformers"))
    start = start if start is SMALL else ["--from", tiny(start[1])]
    run("-", "-o", tmp_path, *start, "--epochs", "1", input=STORY)
    theirs = transformers.pipeline("fill-mask", str(tmp_path))
    expected = theirs(f"the{theirs.tokenizer.mask_token} boat", top_k=50)
    score = next(guess["score"] for guess in expected if guess["token"] > 4)
    assert pipe_of(tmp_path).fill_mask("the[MASK] boat")[0][1] == pytest.approx(score, abs=1e-5)


def test_the_same_text_gives_the_same_model_however_it_is_saved(tmp_path, run):
    (tmp_path / "a.txt").write_text(STORY, "utf-8")
    (tmp_path / "b.txt").write_bytes(STORY.replace("\n", "\r\n").encode("utf-8-sig"))
    for name in "aab":  # it may write over its own folder
        run(tmp_path / f"{name}.txt", "-o", tmp_path / name, *SMALL, "--epochs", "1")
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "too little text"),
        (STORY, ["--width", "50"], "multiple of 32"),
        (STORY, ["--from", "x", "--depth", "2"], "--depth is for a new model"),
    ],
)
def test_what_it_refuses(text, options, message, tmp_path, run):
    with pytest.raises(ClassicError, match=message):
        run("-", "-o", tmp_path, *options, input=text)


def test_a_head_that_has_not_learned_is_not_saved(tmp_path, run):
    run("-", "-o", tmp_path, *SMALL, "--epochs", 1, "--no-next-sentence", input=STORY)
    with pytest.raises(ClassicError, match="no head for that"):
        pipe_of(tmp_path).next_sentence("a", "b")


def test_it_reads_a_pipe(tmp_path):
    helpers.run("spacy_classic", "pretrain", "-", "-o", tmp_path, *SMALL, input=STORY.encode())
    assert pipe_of(tmp_path).attention("the").pieces == ["[CLS]", "the", "[SEP]"]


def test_another_model_is_never_replaced(run):
    with pytest.raises(ClassicError, match="holds something else"):
        run("-", "-o", tiny(), input=STORY)


def test_an_epoch_has_every_piece_once_and_says_truly_what_follows_what():
    lines = [f"w{i} x{i}. y{i} z{i}.\n" if i % 3 else f"w{i} x{i}\n" for i in range(600)]
    lines = [part for line in lines for part in (line, "\n")]
    tokenizer = train_tokenizer(lines * 2, 5000, False)
    runs, seen, relations, n_masks = read_runs(lines, tokenizer, 16), [], [], 0
    for batch in masked_batches(
        runs, tokenizer, np.random.default_rng(0), length=16, size=500, pairs=True
    ):
        ids, offsets, segments, _ = batch.inputs
        n_masks += (ids == tokenizer.mask).sum()
        ids[batch.places] = batch.answers
        seen += ids[ids > 4].tolist()
        for start, end, relation in zip(offsets, offsets[1:], batch.relations, strict=False):
            numbers = set(re.findall(r"\d+", tokenizer.tokenizer.decode(ids[start:end].tolist())))
            assert (len(numbers) > 1, segments[end - 1]) == (relation == FOREIGN, relation != ALONE)
            relations.append(relation)
    assert sorted(seen) == sorted(runs.ids.tolist())
    assert list(map(relations.count, (ALONE, FOLLOWS, FOREIGN))) == [200, 200, 200]
    assert n_masks / len(seen) == pytest.approx(0.12, abs=0.015)


def test_the_gradient_of_the_loss():
    epochs = pretrain(STORY.splitlines, PretrainingSettings(name=tiny()))
    bert, tokenizer = (encoder := next(epochs).encoder).bert, encoder.pieces
    runs, rng = read_runs(STORY.splitlines(), tokenizer, 64), np.random.default_rng(0)
    batch = next(masked_batches(runs, tokenizer, rng, length=64, size=200, pairs=False))
    learn(bert, batch, 0.0)
    for part, name in [
        ("words", "E"),
        ("masked_dense", "W"),
        ("masked_norm", "G"),
        ("masked_bias", "b"),
    ]:
        layer, losses = bert.parts[part], []
        W, direction = (
            layer.get_param(name),
            rng.normal(size=layer.get_param(name).shape).astype("f"),
        )
        for distance in (0.003, -0.003, 0):
            layer.set_param(name, W + distance * direction)
            losses.append(learn(bert, batch, None).loss / len(batch.places))
        assert (layer.get_grad(name) * direction).sum() == pytest.approx(
            (losses[0] - losses[1]) / 0.006, abs=0.01
        )


@pytest.mark.parametrize("device", DEVICES)
def test_a_device_has_the_losses_of_the_cpu(device):
    def losses():
        settings = PretrainingSettings(name=tiny(), batch=300, learn_rate=0.003)
        return [epoch.loss for epoch in pretrain(STORY.splitlines, settings)]

    expected = losses()
    with on(device):
        assert losses() == pytest.approx(expected, rel=0.01)
    assert expected[-1] < expected[0]
