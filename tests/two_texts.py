"""What the tests of the networks that read two texts share."""

import numpy as np
import pytest
from thinc.api import fix_random_seed, set_dropout_rate

from devices import on


def assert_gradient(pipe, examples):
    """Along one random direction for each weight, the loss changes as the gradient says."""
    gold, random = pipe.read_gold(examples), np.random.default_rng(0)
    networks = [pipe.model, *(s.encoder.bert.network for n in pipe.model.walk() for s in n.shims)]
    set_dropout_rate(pipe.model, 0)

    def loss():
        return pipe.get_loss(gold, pipe.model.begin_update(gold.words)[0])[0] / len(examples)

    scores, backprop = pipe.model.begin_update(gold.words)
    backprop(pipe.get_loss(gold, scores)[1])
    weights = [(node, name) for net in networks for node in net.walk() for name in node.grad_names]
    checked = 0
    for node, name in weights:
        gradient, old = node.get_grad(name), node.get_param(name).copy()
        if (size := np.linalg.norm(gradient)) > 0.02:
            step = 2e-3 * gradient / size * random.uniform(0, 2, old.shape).astype("f")
            changed = [node.set_param(name, old + sign * step) or loss() for sign in (1, -1, 0)]
            assert (changed[0] - changed[1]) / 2 == pytest.approx((step * gradient).sum(), rel=0.1)
            checked += 1
    assert checked > 2


def assert_same_on(device, make, examples, name):
    """A saved pipeline has the same loss there as on the CPU."""

    def loss():
        nlp = make()
        fix_random_seed(0)
        return nlp.update(examples(nlp), sgd=False)[name]

    expected = loss()
    with on(device):
        assert loss() == pytest.approx(expected, rel=1e-3)
