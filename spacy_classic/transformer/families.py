"""The families of published encoders, as data: their settings, and the names of their weights.

They are all BERT's network. DistilBERT has no segment embeddings, and RoBERTa and XLM-R leave the
first rows of their position embeddings unused.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import ClassicError


class Family(NamedTuple):
    """From our name for each part to theirs. Those of `body` may have `prefix` before them."""

    prefix: str
    masked_class: str  # the class in `transformers` for a pretrained one
    body: dict[str, str]
    block: dict[str, str]  # several names are several matrices, side by side
    heads: dict[str, str]


_EMBEDDINGS = {
    "words": "embeddings.word_embeddings",
    "positions": "embeddings.position_embeddings",
    "norm": "embeddings.LayerNorm",
}
_BERT = Family(
    "bert.",
    "BertForPreTraining",
    _EMBEDDINGS | {"segments": "embeddings.token_type_embeddings", "pooler": "pooler.dense"},
    {
        part: " ".join(f"encoder.layer.{{0}}.{name}" for name in names.split())
        for part, names in {
            "inputs": "attention.self.query attention.self.key attention.self.value",
            "output": "attention.output.dense",
            "widen": "intermediate.dense",
            "narrow": "output.dense",
            "attention_norm": "attention.output.LayerNorm",
            "output_norm": "output.LayerNorm",
        }.items()
    },
    {
        "masked_dense": "cls.predictions.transform.dense",
        "masked_norm": "cls.predictions.transform.LayerNorm",
        "masked_bias": "cls.predictions",
        "masked_words": "cls.predictions.decoder",
        "next_sentence": "cls.seq_relationship",
        "classifier": "classifier",
    },
)
_ROBERTA = _BERT._replace(
    prefix="roberta.",
    masked_class="RobertaForMaskedLM",
    heads={
        "masked_dense": "lm_head.dense",
        "masked_norm": "lm_head.layer_norm",
        "masked_bias": "lm_head",
        "masked_words": "lm_head.decoder",
        "classifier": "classifier",
        "text_hidden": "classifier.dense",
        "text_classifier": "classifier.out_proj",
    },
)
_DISTILBERT = Family(
    "distilbert.",
    "DistilBertForMaskedLM",
    _EMBEDDINGS,
    {
        part: " ".join(f"transformer.layer.{{0}}.{name}" for name in names.split())
        for part, names in {
            "inputs": "attention.q_lin attention.k_lin attention.v_lin",
            "output": "attention.out_lin",
            "widen": "ffn.lin1",
            "narrow": "ffn.lin2",
            "attention_norm": "sa_layer_norm",
            "output_norm": "output_layer_norm",
        }.items()
    },
    {
        "masked_dense": "vocab_transform",
        "masked_norm": "vocab_layer_norm",
        "masked_bias": "vocab_projector",
        "masked_words": "vocab_projector",
        "classifier": "classifier",
        "text_hidden": "pre_classifier",
    },
)
FAMILIES = {
    "bert": _BERT,
    "distilbert": _DISTILBERT,
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA._replace(masked_class="XLMRobertaForMaskedLM"),
    "camembert": _ROBERTA._replace(masked_class="CamembertForMaskedLM"),
}


class Shape(NamedTuple):
    """What a config.json says of a network."""

    family: str
    vocabulary: int
    width: int
    depth: int
    heads: int
    hidden: int
    positions: int  # rows of their table
    first_position: int
    segments: int
    activation: str
    epsilon: float
    task: str | None  # "tokens" or "texts", if it is a classifier
    labels: tuple[str, ...]
    scores: str  # how a text's scores are given: "softmax", "sigmoid" or "raw"

    @property
    def longest(self) -> int:
        """The most pieces that it can read at once."""
        return self.positions - self.first_position


def read_shape(config: Mapping[str, Any]) -> Shape:
    """Return the shape in a config.json, or refuse one that we cannot run.

    A setting that is left out has the value that `transformers` gives it.
    """
    family, classes = config.get("model_type", "bert"), " ".join(config.get("architectures") or ())
    if family not in FAMILIES:
        raise ClassicError(
            f"its architecture is {family}, which is not supported. Choose a model whose "
            f"model_type is one of {', '.join(FAMILIES)}"
        )
    is_distilled, is_roberta = family == "distilbert", FAMILIES[family].prefix == "roberta."

    def setting(name: str, distilled_name: str, default: Any) -> Any:
        return config.get(distilled_name if is_distilled else name, default)

    activation = setting("hidden_act", "activation", "gelu")
    for name, value, supported in [
        ("activation", activation, ("gelu", "relu")),
        ("position_embedding_type", config.get("position_embedding_type"), ("absolute", None)),
        ("is_decoder", config.get("is_decoder"), (False, None)),
    ]:
        if value not in supported:
            raise ClassicError(
                f"its {name} is {value}, which is not supported. Choose another model"
            )
    names = {int(i): str(label) for i, label in (config.get("id2label") or {}).items()}
    labels = tuple(names[i] for i in range(len(names))) or ("LABEL_0", "LABEL_1")
    task = "tokens" if "ForTokenClass" in classes else "texts" * ("ForSequenceClass" in classes)
    is_multiple = config.get("problem_type") == "multi_label_classification" or len(labels) == 1
    scores = "sigmoid" if is_multiple else "softmax"
    shape = Shape(
        family,
        vocabulary=config.get("vocab_size", 50265 if family == "roberta" else 30522),
        width=setting("hidden_size", "dim", 768),
        depth=setting("num_hidden_layers", "n_layers", 6 if is_distilled else 12),
        heads=setting("num_attention_heads", "n_heads", 12),
        hidden=setting("intermediate_size", "hidden_dim", 3072),
        positions=config.get("max_position_embeddings", 512),
        first_position=config.get("pad_token_id", 1) + 1 if is_roberta else 0,
        segments=0 if is_distilled else config.get("type_vocab_size", 2),
        activation=activation,
        epsilon=float(config.get("layer_norm_eps", 1e-12)),
        task=task or None,
        labels=labels if task else (),
        scores="raw" if config.get("problem_type") == "regression" else scores,
    )
    sizes = [*shape[1:7], shape.longest, shape.first_position + 1, shape.segments + 1]
    if not all(isinstance(n, int) and n > 0 for n in sizes) or shape.width % shape.heads:
        raise ValueError("its sizes do not fit each other")
    if shape.depth > 1000 or not 0 < shape.epsilon < 1:
        raise ValueError("a setting is out of range")
    return shape


def their_names(shape: Shape) -> dict[str, list[str]]:
    """Return the published names of each of our parts, with the family's prefix."""
    family = FAMILIES[shape.family]
    body = dict(family.body)
    for i in range(shape.depth):
        body |= {f"{i}.{part}": names.format(i) for part, names in family.block.items()}
    prefixed = {part: [family.prefix + n for n in names.split()] for part, names in body.items()}
    heads = family.heads | {"answers": "qa_outputs"}
    return prefixed | {part: [name] for part, name in heads.items()}
