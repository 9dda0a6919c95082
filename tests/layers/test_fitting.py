"""The training loop, on a task whose losses are given."""

import numpy as np
import pytest

from spacy_classic import ClassicError
from spacy_classic.layers import Dense
from spacy_classic.layers.fitting import WARM_UP, Fitting, fit, hold_out

STEPS = 208


class Scripted:
    """Its one bias is the number of the epoch."""

    def __init__(self, losses, fails_at=None):
        self.network, self.losses, self.fails_at = Dense(1, 1).initialize(), iter(losses), fails_at
        self.rates, self.tried = [], []

    def batches(self, random):
        return range(STEPS)

    def learn(self, batch, rate):
        self.rates.append(rate)
        self.network.get_param("b")[:] = -(-len(self.rates) // STEPS)
        return np.nan if len(self.rates) == self.fails_at else 1.0

    def held_out_loss(self):
        self.tried.append(self.network.get_param("b")[0])
        return next(self.losses)

    def best_epoch(self, **settings):
        weights = fit(self.network, self, Fitting(learn_rate=1.0, **settings), 0, "")
        return self.tried.index(weights["1 b"][0]) + 1


def test_it_halves_the_rate_and_then_stops_and_keeps_the_best_average():
    task = Scripted([5, 4, 4.5, 3, 3.5, 1])
    assert task.best_epoch() == 4
    assert task.rates[STEPS - 1 :: STEPS] == [1, 1, 1, 0.5, 0.5]
    assert task.rates[0] == 1 / WARM_UP
    assert 3.5 < task.tried[3] < 4


def test_the_rate_falls_through_the_last_epochs():
    task = Scripted([4, 3, 2, 1])
    assert task.best_epoch(epochs=4) == 4
    assert task.rates[2 * STEPS] == 1 > task.rates[3 * STEPS] > 0.11 > task.rates[-1] > 0


@pytest.mark.parametrize("task", [Scripted([5, 4, 3], 2 * STEPS + 9), Scripted([5, 4, np.nan])])
def test_a_nan_stops_it_with_a_message_and_the_best_model(task, capsys):
    assert task.best_epoch() == 2
    assert "diverged" in capsys.readouterr().err


def test_a_nan_before_there_is_any_model_is_an_error():
    with pytest.raises(ClassicError, match="lower learn_rate"):
        Scripted([], 9).best_epoch()


def test_how_much_is_held_out():
    assert [hold_out(n).sum() for n in (0, 99, 100, 2000, 10**6)] == [0, 0, 5, 100, 1000]
