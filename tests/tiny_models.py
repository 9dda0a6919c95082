"""Tiny published models of each family, and what they should give, in plain double precision.

Nothing here uses the product: the weights have their published names and layout.
"""

import atexit
import json
import shutil
import string
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import tokenizers
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from tokenizers import pre_tokenizers, processors

FAMILIES = ["bert", "distilbert", "roberta", "xlm-roberta"]
WORDS = "the a of and in was it she he her his to boat man old saw cannot".split()  # noqa: SIM905
LETTERS = string.ascii_letters + string.digits + string.punctuation
ENTITIES = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
CLASSES = {"bert": "Bert", "distilbert": "DistilBert", "roberta": "Roberta"}
CLASSES["xlm-roberta"] = "XLMRoberta"
BLOCK = {
    "distilbert": "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm "
    "ffn.lin1 ffn.lin2 output_layer_norm",
    "bert": "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
}
MASKED = {
    "bert": "cls.predictions.transform.dense cls.predictions.transform.LayerNorm cls.predictions",
    "distilbert": "vocab_transform vocab_layer_norm vocab_projector",
    "roberta": "lm_head.dense lm_head.layer_norm lm_head",
}
TEXT_HEAD = {
    "bert": "bert.pooler.dense classifier",
    "distilbert": "pre_classifier classifier",
    "roberta": "classifier.dense classifier.out_proj",
}


def make_tokenizer(family):
    if family.endswith("bert"):
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS[2:], "the", *LETTERS]
        pieces += [f"##{letter}" for letter in LETTERS]
        vocabulary = {piece: i for i, piece in enumerate(pieces)}
        return tokenizers.BertWordPieceTokenizer(vocabulary, lowercase=family == "distilbert")
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    if family == "roberta":
        merges = [("Ġ", "t"), ("h", "e"), ("Ġt", "he"), ("Ġ", "a")]
        pieces = [*specials, *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
        tokenizer = tokenizers.ByteLevelBPETokenizer({p: i for i, p in enumerate(pieces)}, merges)
    else:
        pieces = [*specials, "▁", *(f"▁{word}" for word in WORDS), *LETTERS]
        tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram([(p, -1) for p in pieces], 3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), True, False)
    tokenizer.add_special_tokens(specials)
    return tokenizer


def kin(family):
    return family.removeprefix("xlm-")


def block_names(family, i):
    stem = "transformer" if family == "distilbert" else "encoder"
    names = BLOCK.get(family, BLOCK["bert"]).split()
    return [f"{kin(family)}.{stem}.layer.{i}.{name}" for name in names]


def write_model(folder, family="bert", head="masked", width=16, longest=64, labels=None, **config):
    """`head` is "masked", "tokens", "texts" or None."""
    folder, tokenizer, random = Path(folder), make_tokenizer(family), np.random.default_rng(0)
    n_pieces, prefix, tensors = tokenizer.get_vocab_size(), kin(family), {}
    n_positions, hidden = longest + 2 * (prefix == "roberta"), 2 * width + 8

    def dense(name, n_out=width, n_in=width):
        tensors[f"{name}.weight"] = random.normal(0, n_in**-0.5, (n_out, n_in))
        tensors[f"{name}.bias"] = random.normal(0, 0.1, n_out)

    def norm(name):
        tensors[f"{name}.weight"] = random.normal(1, 0.1, width)
        tensors[f"{name}.bias"] = random.normal(0, 0.1, width)

    tables = {"word": n_pieces, "position": n_positions}
    tables |= {} if family == "distilbert" else {"token_type": 1 + (family == "bert")}
    for name, rows in tables.items():
        scale = 1 if name == "word" else 0.3
        tensors[f"{prefix}.embeddings.{name}_embeddings.weight"] = random.normal(
            0, scale, (rows, width)
        )
    norm(f"{prefix}.embeddings.LayerNorm")
    for i in range(2):
        *square, first_norm, widen, narrow, second_norm = block_names(family, i)
        list(map(dense, square))
        dense(widen, hidden), dense(narrow, width, hidden), norm(first_norm), norm(second_norm)
    labels = labels or (ENTITIES if head == "tokens" else ["bad", "good"])
    if head == "masked":
        transform, transform_norm, output = MASKED[prefix].split()
        dense(transform), norm(transform_norm)
        tensors[f"{output}.bias"] = random.normal(size=n_pieces)
        if family == "bert":
            dense("bert.pooler.dense"), dense("cls.seq_relationship", 2)
    elif head:
        *first, last = TEXT_HEAD[prefix].split() if head == "texts" else ["classifier"]
        list(map(dense, first)), dense(last, len(labels))
        config["id2label"] = dict(enumerate(labels))
    task = {"masked": "ForMaskedLM", "tokens": "ForTokenClassification", None: "Model"}
    sizes = "dim n_layers n_heads hidden_dim"
    if family != "distilbert":
        sizes = "hidden_size num_hidden_layers num_attention_heads intermediate_size"
        config |= {"type_vocab_size": tables["token_type"]}
    config = {
        "model_type": family,
        "architectures": [CLASSES[family] + task.get(head, "ForSequenceClassification")],
        "vocab_size": n_pieces,
        "max_position_embeddings": n_positions,
        "pad_token_id": int(prefix == "roberta"),
        **dict(zip(sizes.split(), (width, 2, 2, hidden), strict=True)),
    } | config
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer.save(str(folder / "tokenizer.json"))
    tensors = {name: array.astype(np.float32) for name, array in tensors.items()}
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    return folder


@cache
def tiny(family="bert", head="masked", **settings):
    """The folder of a model that all the tests of a process share."""
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(), ignore_errors=True)
    return str(write_model(folder, family, head, **settings))


class Oracle:
    """A model's answers for one window."""

    def __init__(self, folder):
        self.family = json.loads(Path(folder, "config.json").read_text())["model_type"]
        self.tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
        self.w = {k: v.astype(float) for k, v in load_file(f"{folder}/model.safetensors").items()}

    def dense(self, name, x):
        return x @ self.w[f"{name}.weight"].T + self.w[f"{name}.bias"]

    def norm(self, name, x):
        unit = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return unit * self.w[f"{name}.weight"] + self.w[f"{name}.bias"]

    def hidden(self, ids, segments=0):
        prefix, n, self.attention = f"{kin(self.family)}.embeddings", len(ids), []
        x = self.w[f"{prefix}.word_embeddings.weight"][ids]
        x = x + self.w[f"{prefix}.position_embeddings.weight"][2 * ("roberta" in prefix) :][:n]
        if self.family != "distilbert":
            x = x + self.w[f"{prefix}.token_type_embeddings.weight"][segments]
        x = self.norm(f"{prefix}.LayerNorm", x)
        for i in range(2):
            *inputs, output, first_norm, widen, narrow, second_norm = block_names(self.family, i)
            q, k, v = (self.dense(name, x).reshape(n, 2, -1) for name in inputs)
            weights = softmax(np.einsum("ihd,jhd->hij", q, k) / np.sqrt(q.shape[2]), axis=2)
            self.attention.append(weights)
            mixed = np.einsum("hij,jhd->ihd", weights, v).reshape(n, -1)
            x = self.norm(first_norm, x + self.dense(output, mixed))
            x = self.norm(second_norm, x + self.dense(narrow, gelu(self.dense(widen, x))))
        return x

    def of_text(self, *texts):
        encoded = self.tokenizer.encode(*texts)
        return self.hidden(encoded.ids, encoded.type_ids if self.family == "bert" else 0)

    def masked(self, x):
        transform, norm, output = MASKED[kin(self.family)].split()
        words = self.w[f"{kin(self.family)}.embeddings.word_embeddings.weight"]
        x = self.norm(norm, gelu(self.dense(transform, x)))
        return softmax(x @ words.T + self.w[f"{output}.bias"], axis=-1)

    def text_scores(self, text):
        first, last = TEXT_HEAD[kin(self.family)].split()
        x = self.dense(first, self.of_text(text)[0])
        return self.dense(last, np.maximum(x, 0) if self.family == "distilbert" else np.tanh(x))


def gelu(x):
    return x * (1 + erf(x / np.sqrt(2))) / 2
