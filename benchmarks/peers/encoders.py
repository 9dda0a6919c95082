"""PyTorch, onnxruntime and CTranslate2 on a published encoder, each on one thread."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from corpora import scratch

Encode = Callable[[Sequence[list[int]]], Any]  # from some texts' ids to their padded vectors
INPUTS = ("input_ids", "attention_mask")


def padded(texts: Sequence[list[int]]) -> tuple[ndarray, ndarray]:
    """Return the ids of some texts as one array, and its mask."""
    mask = np.arange(max(map(len, texts))) < np.array(list(map(len, texts)))[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(texts)
    return ids, mask.astype(np.int64)


def torch_model(name: str, **settings: Any) -> Any:
    """Return the encoder as `transformers` has it, without the pooler, which we do not run."""
    import torch
    import transformers

    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    return transformers.AutoModel.from_pretrained(name, add_pooling_layer=False, **settings).eval()


def pytorch(name: str, device: str = "cpu") -> Encode:
    """Return PyTorch's eager mode in float32."""
    import torch

    model = torch_model(name).to(device)

    @torch.inference_mode()
    def encode(texts: Sequence[list[int]]) -> ndarray:
        ids, mask = (torch.from_numpy(array).to(device) for array in padded(texts))
        return model(ids, mask).last_hidden_state.cpu().numpy()

    return encode


def pytorch_step(name: str, device: str = "cpu") -> Encode:
    """Return a step of fine-tuning as ours is: dropout but for attention's, clipping and AdamW."""
    import torch

    model = torch_model(name, attention_probs_dropout_prob=0.0).to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True)

    def step(texts: Sequence[list[int]]) -> float:
        ids, mask = (torch.from_numpy(array).to(device) for array in padded(texts))
        loss = model(ids, mask).last_hidden_state.square().sum() / 2
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    return step


def onnxruntime_int8(name: str) -> Encode:
    """Return onnxruntime on the fused graph, with dynamic 8-bit products by channel."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(_onnx_file(name), options)
    return lambda texts: session.run(None, dict(zip(INPUTS, padded(texts), strict=True)))[0]


def _onnx_file(name: str) -> Path:
    folder = scratch(f"onnx-{Path(name).name}")
    if (quantized := folder / "int8.onnx").exists():
        return quantized
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    model = torch_model(name, attn_implementation="eager")

    class Exported(torch.nn.Module):
        """The plain additive mask is the one that onnxruntime can fuse with the attention."""

        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: Any, mask: Any) -> Any:
            hidden = (1.0 - mask[:, None, None, :].float()) * -10000.0
            return self.model.encoder(self.model.embeddings(ids), hidden).last_hidden_state

    axes = {key: {0: "texts", 1: "pieces"} for key in INPUTS}
    sample = tuple(map(torch.from_numpy, padded([[101, 1000, 102], [101, 102]])))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Exported().eval(),
            sample,
            plain := str(folder / "plain.onnx"),
            input_names=INPUTS,
            dynamic_axes=axes,
            opset_version=14,
            dynamo=False,
        )
    sizes = model.config.num_attention_heads, model.config.hidden_size
    fused = optimize_model(plain, "bert", *sizes, opt_level=0)
    print(fused.get_fused_operator_statistics())
    types = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(
        fused.model, quantized, per_channel=True, reduce_range=True, extra_options=types
    )
    return quantized


def ctranslate2_int8(name: str) -> Encode:
    """Return CTranslate2 with 8-bit products."""
    import ctranslate2

    folder = scratch(f"ctranslate2-{Path(name).name}")
    if not (folder / "model.bin").exists():
        converter = ctranslate2.converters.TransformersConverter(name)
        converter.convert(str(folder), quantization="int8", force=True)
    encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)
    return lambda texts: np.array(encoder.forward_batch(list(texts)).last_hidden_state)
