"""PyTorch, onnxruntime and CTranslate2 on a published encoder, each on one thread."""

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
    ids = np.zeros(mask.shape, np.int32)
    ids[mask] = np.concatenate(texts)
    return ids, mask.astype(np.int32)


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
    """Without VNNI its 8-bit sums can overflow, so its manual asks for `reduce_range`."""
    if not (path := scratch("onnx") / f"{Path(name).name}.onnx").exists():
        import onnx
        from onnxruntime.quantization import quantize_dynamic

        is_reduced = "vnni" not in Path("/proc/cpuinfo").read_text()
        types = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        graph = _fused_graph(name)
        quantize_dynamic(
            graph, path, per_channel=True, reduce_range=is_reduced, extra_options=types
        )
    return path


def _fused_graph(name: str) -> Any:
    """BERT in onnxruntime's own fused operators, which its optimizer misses in PyTorch's export."""
    import torch
    from onnx import TensorProto, helper, numpy_helper

    model, nodes, constants = torch_model(name), [], []

    def node(kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else f"w{len(nodes)}_{i}" for i, x in enumerate(inputs)]
        for x, key in zip(inputs, names, strict=True):
            if not isinstance(x, str):
                constants.append(numpy_helper.from_array(x.detach().contiguous().numpy(), key))
        domain, outputs = "" if kind == "MatMul" else "com.microsoft", [f"x{len(nodes)}"]
        outputs += ["lengths"] if kind.startswith("Embed") else []
        nodes.append(
            helper.make_node(kind, names, outputs, outputs[0], domain=domain, **attributes)
        )
        return outputs[0]

    def add_and_norm(part: Any, x: str, residual: str) -> str:
        product, norm = node("MatMul", x, part.dense.weight.T), part.LayerNorm
        weights = norm.weight, norm.bias, part.dense.bias
        return node("SkipLayerNormalization", product, residual, *weights, epsilon=norm.eps)

    first = model.embeddings
    words = first.word_embeddings.weight + first.token_type_embeddings.weight[0]
    tables = (
        words,
        first.position_embeddings.weight,
        "",
        first.LayerNorm.weight,
        first.LayerNorm.bias,
    )
    x = node(
        "EmbedLayerNormalization", INPUTS[0], "", *tables, INPUTS[1], epsilon=first.LayerNorm.eps
    )
    for layer in model.encoder.layer:
        parts = [getattr(layer.attention.self, key) for key in ("query", "key", "value")]
        W, b = (torch.cat([getattr(part, key) for part in parts]) for key in ("weight", "bias"))
        mixed = node("Attention", x, W.T, b, "lengths", num_heads=model.config.num_attention_heads)
        x, widen = add_and_norm(layer.attention.output, mixed, x), layer.intermediate.dense
        x = add_and_norm(
            layer.output, node("BiasGelu", node("MatMul", x, widen.weight.T), widen.bias), x
        )
    inputs = [helper.make_tensor_value_info(key, TensorProto.INT32, ["m", "n"]) for key in INPUTS]
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["m", "n", words.shape[1]])
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph(nodes, "bert", inputs, [output], constants)
    return helper.make_model(graph, opset_imports=sets, ir_version=9)


def ctranslate2_int8(name: str) -> Encode:
    """Return CTranslate2 with 8-bit products."""
    import ctranslate2

    folder = scratch(f"ctranslate2-{Path(name).name}")
    if not (folder / "model.bin").exists():
        converter = ctranslate2.converters.TransformersConverter(name)
        converter.convert(str(folder), quantization="int8", force=True)
    encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)
    return lambda texts: np.array(encoder.forward_batch(list(texts)).last_hidden_state)
