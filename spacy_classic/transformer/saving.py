"""Saving a model as a folder that we and `transformers` both read."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import ClassicError
from ..io.files import writing
from .encoder import Encoder
from .files import CONFIG
from .weights import FILE, write_weights

FILES = (FILE, "tokenizer.json", "tokenizer_config.json", CONFIG)
MARK = "pretrained_by_spacy_classic"  # in the config of a folder that may be written again
_SPECIALS = {
    "pad_token": ("[PAD]", "<pad>"),
    "unk_token": ("[UNK]", "<unk>"),
    "cls_token": ("[CLS]", "<s>"),
    "sep_token": ("[SEP]", "</s>"),
    "mask_token": ("[MASK]", "<mask>"),
}


def check_model_folder(folder: Path) -> None:
    """Refuse a path unless it is new, empty, or a model that `save_model` wrote."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not ((folder / CONFIG).is_file() and MARK.encode() in (folder / CONFIG).read_bytes()):
        raise ClassicError(
            f"{folder} holds something else, which would be lost. Name a new folder."
        )


def save_model(encoder: Encoder, folder: Path) -> None:
    """Write a pretrained model's files. None is replaced until all are written."""
    check_model_folder(folder)
    tokenizer = encoder.pieces.tokenizer
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_max_length": encoder.shape.longest,
        "model_input_names": ["input_ids", "attention_mask"]
        + ["token_type_ids"] * (encoder.shape.segments > 1),
        **{
            role: piece
            for role, pieces in _SPECIALS.items()
            for piece in pieces
            if tokenizer.token_to_id(piece) in encoder.pieces.specials
        },
    }
    texts = (
        encoder.pieces.definition,
        json.dumps(settings),
        json.dumps(encoder.config | {MARK: True}, indent=2),
    )
    folder = folder.resolve()
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".part", f".{folder.name}.", folder.parent) as draft:
            write_weights(encoder.bert.weights(), encoder.shape, Path(draft))
            for name, text in zip(FILES[1:], texts, strict=True):
                Path(draft, name).write_text(text, "utf-8")
            for name in FILES:
                Path(draft, name).replace(folder / name)
