"""Where a network lives once spaCy has been told to use a GPU."""

import multiprocessing

import spacy.language
from thinc.api import Model, NumpyOps, Ops, get_current_ops

from ..errors import check_choice, plain_in_spacy_command
from .arrays import on_gpu
from .from_docs import uses_static_vectors
from .packed import PackedModel

DEVICES = ("auto", "cpu", "gpu")
SMALL = 2_000_000  # with fewer weights in its products, a GPU's time would go on launching them


def current_ops() -> Ops:
    """Return the ops for a new network. If they use CUDA, `n_process` will spawn and not fork.

    The child of a fork cannot use a CUDA that its parent has started.
    """
    ops = get_current_ops()
    if on_gpu(ops) and spacy.language.mp.get_start_method(allow_none=True) in ("fork", None):
        spacy.language.mp = multiprocessing.get_context("spawn")  # type: ignore[assignment]
    return ops


def move(network: Model, ops: Ops) -> None:
    """Put a network's weights and gradients where these ops keep arrays."""
    for layer in network.walk():
        if layer.ops.xp is not ops.xp:
            layer.ops = ops
            for name in filter(layer.has_param, layer.param_names):
                layer.set_param(name, ops.asarray(layer.get_param(name)))
            for name in layer.grad_names:
                layer.set_grad(name, ops.asarray(layer.get_grad(name)))
            for shim in layer.shims:
                shim.to_device(ops.device_type, ops.device_id)


class Placement:
    """Keeps a network on the device that a setting asks for, if spaCy has a GPU.

    With "auto" it goes there to learn, and then stays. One that is only used goes if it is large.
    """

    def __init__(self, device: str) -> None:
        with plain_in_spacy_command():
            check_choice("device", device, DEVICES)
        self.device, self.ops, self.has_learned = device, current_ops(), False

    def place(self, network: Model, *, learns: bool) -> None:
        """Move the network, if it is not where it should be for learning or for use."""
        if on_gpu(self.ops):
            self.has_learned |= learns
            gains = self.device == "auto" and (self.has_learned or not _is_small(network))
            move(network, self.ops if gains or self.device == "gpu" else NumpyOps())


def _is_small(network: Model) -> bool:
    """A tok2vec and pretrained vectors are wherever spaCy has put them, so their readers stay."""
    if network.has_ref("tok2vec") or uses_static_vectors(network):
        return False
    layers = [layer for layer in network.walk() if isinstance(layer, PackedModel)]
    names = [(layer, name) for layer in layers for name in "WU" if layer.has_param(name)]
    return sum(layer.get_param(name).size for layer, name in names) < SMALL
