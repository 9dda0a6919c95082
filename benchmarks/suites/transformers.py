"""Published encoders: their speed beside PyTorch, onnxruntime and CTranslate2, and fine-tuning."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import spacy
from numpy import ndarray
from spacy.language import Language
from spacy.tokens import DocBin
from thinc.api import Adam
from thinc.compat import has_cupy_gpu

from corpora import EWT, find, ratings, scratch, treebank, unseen
from corpora.spans import UNER
from corpora.treebanks import gold_sentences, on_gold_words, training_paths
from harness.measure import in_new_process, one_pass, run_python, wall_pass
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from peers import encoders
from pipelines import assess, blank, on_sentences, train
from spacy_classic.transformer import Encoder, Transformer

WORDS = 10_000
# Each model, and how many sentences a figure has
MODELS = {
    "MiniLM-L6": ("sentence-transformers/all-MiniLM-L6-v2", 512),
    "BERT-base": ("google-bert/bert-base-cased", 128),
}
PEERS = {
    "PyTorch, float32": encoders.pytorch,
    "onnxruntime, int8": encoders.onnxruntime_int8,
    "CTranslate2, int8": encoders.ctranslate2_int8,
}
BATCH, CHECKED = 32, 16  # sentences in a peer's batch or a step, and those whose cosine is taken
PRETRAINING_LETTERS = 100_000  # of each file
FEW_SETTINGS = {
    "nlp.pipeline": '["classic_transformer","classic_neural_tagger"]',
    "vars.gold_preproc": "true",
    "components.classic_transformer.model.learn_rate": 0.001,
    "components.classic_transformer.model.warmup": 30,
    "training.optimizer.learn_rate.total_steps": 301,
    "training.eval_frequency": 100,
}
FIRST_ANSWER = """
import spacy, sys, time
nlp = spacy.blank("en")
start = time.process_time()
if sys.argv[2] == "saved":
    nlp = spacy.load(sys.argv[1])
else:
    config = {"model": {"name": sys.argv[1]}, "quantize": sys.argv[2] == "quantize"}
    nlp.add_pipe("classic_transformer", config=config)
nlp("This is the first text.").vector
print(time.process_time() - start)
"""


@table(peers=["torch", "transformers", "onnxruntime", "ctranslate2"], decimals=3)
def speed() -> Iterator[Row]:
    """Encoding sentences, in batches and one at a time."""
    for model, (name, n) in MODELS.items():
        exact = in_new_process(_exact_vectors, name)
        for system in ("Ours, float32", "Ours, `quantize`", *PEERS):
            if system in PEERS:
                in_new_process(_prepare, system, name)
            row, vectors = in_new_process(_speed, system, name, n)
            cosines = (vectors * exact).sum(1) / np.prod(
                np.linalg.norm([vectors, exact], axis=2), 0
            )
            yield {"System": f"{model}, {system}"} | row | {"Cosine": float(cosines.mean())}


@table(peers=["torch", "transformers"])
def training() -> Iterator[Row]:
    """A step of fine-tuning, beside PyTorch's."""
    for model, (name, n) in MODELS.items():
        row: Row = {"Model": model}
        for system in ("Ours", "PyTorch"):
            row[f"{system}, pieces/s"] = in_new_process(
                _training_speed, system, name, n // 2, BATCH
            )
        yield row


@table(peers=["torch", "transformers"])
def on_a_gpu() -> Iterator[Row]:
    """Encoding and fine-tuning on a GPU, beside PyTorch. Without one it has no rows."""
    for model, (name, _) in MODELS.items() if has_cupy_gpu else ():
        for system in ("Ours", "PyTorch"):
            peer = "PyTorch, float32" if system == "PyTorch" else "Ours, float32"
            row, _ = in_new_process(_speed, peer, name, 4096, "cuda")
            steps = in_new_process(_training_speed, system, name, 4096, 8 * BATCH, "cuda")
            yield {"System": f"{model}, {system}"} | row | {"Training, pieces/s": steps}


@table()
def start() -> Iterator[Row]:
    """The time to the first answer, once there is a blank pipeline."""
    for model, (name, _) in MODELS.items():
        blank({"classic_transformer": {"model": {"name": name}}}).to_disk(
            saved := scratch("encoder")
        )
        row: Row = {"Model": model}
        for heading, *arguments in [
            ("By name, s", name, "float"),
            ("With `quantize`, s", name, "quantize"),
            ("A saved pipeline, s", saved, "saved"),
        ]:
            command = [sys.executable, "-P", "-c", FIRST_ANSWER, *map(str, arguments)]
            row[heading] = float(subprocess.check_output(command))
        yield row


@table()
def pretraining() -> Iterator[Row]:
    """A tiny model that is pretrained from nothing, under a tagger with 300 sentences."""
    folder, lines = scratch("pretraining"), []
    for path in sorted(find("assets/english-text").glob("*/*.txt")):
        lines += [path.read_text("utf-8")[:PRETRAINING_LETTERS].rpartition("\n")[0], ""]
    (text := folder / "text.txt").write_text("\n".join(lines), "utf-8")
    sentences = gold_sentences(blank({}), treebank(EWT, "train"))
    DocBin(docs=sentences[::41][:300]).to_disk(few := folder / "train.spacy")
    DocBin(docs=sentences[20::41]).to_disk(dev := folder / "dev.spacy")
    tiny = "--depth", 2, "--width", 128, "--vocabulary", 4000, "--length", 32, "--batch", 1024
    for name, options in {
        "Random weights": ("--epochs", 1, "--learn-rate", 1e-9),
        "Pretrained": ("--epochs", 4),
    }.items():
        output = folder / "model"
        cost = run_python("-m", "spacy_classic", "pretrain", text, "-o", output, *tiny, *options)
        overrides = {"paths.train": few, "paths.dev": dev, "vars.name": output, "vars.width": 128}
        load, _ = train("transformer.cfg", "few", {**overrides, **FEW_SETTINGS})
        yield {"Encoder": name} | assess(load, _tag_scores) | {"Pretraining, s": cost.cpu}


@table()
def dependencies() -> Iterator[Row]:
    """The tagger and the parser over one encoder, on EWT."""
    load, cost = train("transformer.cfg", "transformer", training_paths(EWT))
    yield {"Encoder": "MiniLM-L12"} | assess(load, _tree_scores, on_sentences(WORDS)) | cost


@table()
def entities() -> Iterator[Row]:
    """The CRF over an encoder, on Universal NER."""
    overrides = {f"paths.{split}": UNER.path(split) for split in ("train", "dev")}
    options = {"vars.ignore": "OTH", "vars.gold_preproc": "true"}
    load, cost = train("transformer_ner.cfg", "transformer-ner", {**overrides, **options})
    yield {"Encoder": "MiniLM-L12"} | assess(load, UNER.score, on_sentences(WORDS)) | cost


@table(decimals=1)
def classification() -> Iterator[Row]:
    """The text classifier over an encoder, on SST-2's sentences."""
    overrides = {f"paths.{split}": ratings.sst2_table(split) for split in ("train", "dev")}
    load, cost = train("transformer_textcat.cfg", "transformer-textcat", overrides)
    yield {"Encoder": "DistilBERT"} | assess(load, _sst2_score, on_sentences(WORDS)) | cost


def _sentences(name: str, n: int) -> tuple[list[list[str]], Any]:
    """Return sentences to warm up on and two lots to time, and the model's tokenizer."""
    warm_up, timed = unseen.texts(80 * n)
    step = len(timed) // (2 * n)
    lots = [warm_up[:CHECKED], timed[:: 2 * step][:n], timed[step :: 2 * step][: n // 2]]
    return lots, Encoder.published(name).pieces.tokenizer


def _exact_vectors(name: str) -> ndarray:
    (checked, *_), tokenizer = _sentences(name, 1)
    encode = encoders.pytorch(name)
    return np.vstack([encode([tokenizer.encode(text).ids])[0] for text in checked])


def _prepare(system: str, name: str) -> None:
    PEERS[system](name)


def _speed(system: str, name: str, n: int, device: str = "cpu") -> tuple[Row, ndarray]:
    """We are given Docs to annotate. A peer's batches are sorted by length."""
    lots, tokenizer = _sentences(name, n)
    counts = [sum(len(tokenizer.encode(text)) for text in lot) for lot in lots]
    inputs: list[list[Any]] = lots
    if system in PEERS:
        encode = PEERS[system](name, device) if device != "cpu" else PEERS[system](name)

        def together(texts: list[str]) -> Iterator[Any]:
            ids = sorted((tokenizer.encode(text).ids for text in texts), key=len)
            return map(encode, spacy.util.minibatch(ids, BATCH if device == "cpu" else 8 * BATCH))

        def alone(text: str) -> Any:
            return encode([tokenizer.encode(text).ids])[0]

        vectors = list(map(alone, lots[0]))
    else:
        if device != "cpu":
            spacy.require_gpu()
        nlp = blank(
            {"classic_transformer": {"model": {"name": name}, "quantize": "quant" in system}}
        )
        alone = pipe = nlp.get_pipe("classic_transformer")
        together, inputs = (
            partial(pipe.pipe, batch_size=1000),
            [list(map(nlp.make_doc, lot)) for lot in lots],
        )
        vectors = [pipe.model.ops.to_numpy(pipe.shim.read([doc])[0].vectors) for doc in inputs[0]]
    timed = one_pass if device == "cpu" else wall_pass
    row = {
        "Batched, pieces/s": counts[1] / timed(together, inputs[0], inputs[1]),
        "One at a time, pieces/s": counts[2] / timed(partial(map, alone), inputs[0], inputs[2]),
    }
    return row, np.vstack(vectors)


def _training_speed(system: str, name: str, n: int, size: int, device: str = "cpu") -> float:
    """Both get batches of sentences of about one length, so that PyTorch has little padding."""
    (warm_up, timed, _), tokenizer = _sentences(name, n)
    timed.sort(key=lambda text: len(tokenizer.encode(text)))
    step: Callable[[list], Any]
    if system == "PyTorch":
        step, read = encoders.pytorch_step(name, device), lambda text: tokenizer.encode(text).ids
    else:
        if device != "cpu":
            spacy.require_gpu()
        layer, optimizer, read = Transformer(name).initialize(), Adam(), blank({}).make_doc

        def step(docs: list) -> None:
            arrays, backprop = layer.begin_update(docs)
            backprop(arrays)
            layer.finish_update(optimizer)

    batches = (list(spacy.util.minibatch(map(read, texts), size)) for texts in (warm_up, timed))
    seconds = (one_pass if device == "cpu" else wall_pass)(partial(map, step), *batches)
    return sum(len(tokenizer.encode(text)) for text in timed) / seconds


def _tag_scores(nlp: Language) -> Row:
    scores = on_gold_words(nlp)
    return {heading: scores[heading] for heading in ("XPOS", "UPOS")}


def _tree_scores(nlp: Language) -> Row:
    scores = on_gold_words(nlp)
    return {heading: scores[heading] for heading in ("XPOS", "UPOS", "UAS", "LAS")}


def _sst2_score(nlp: Language) -> Row:
    docs = nlp.pipe(ratings.sst2("test"), as_tuples=True)
    return {"SST-2": accuracy((doc.cats["positive"] > 0.5) == (rating > 0) for doc, rating in docs)}
