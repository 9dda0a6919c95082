"""Running a trainer's epochs, with a progress bar and each epoch's loss."""

from collections.abc import Callable, Iterable
from math import inf, isfinite
from typing import NamedTuple

from ..errors import ClassicError
from ..io.parallel import Job, in_turns
from ..io.progress import progress

OnEpoch = Callable[[int, float], None] | None  # it is given the epoch's number and its loss


class Step(NamedTuple):
    """What a job gives: the summed loss of its examples, and the share of an epoch that it was."""

    loss: float
    n_examples: int
    share: float


def run_epochs(
    epoch: Callable[[int], Iterable[Job]],
    n: int,
    *,
    threads: int = 1,
    ahead: int = 0,
    on_epoch: OnEpoch = None,
    highest_loss: float = inf,
) -> list[float]:
    """Run n epochs of jobs, and return the mean loss of an example in each.

    So many jobs are made `ahead`. A loss over the highest that makes sense is an error.
    """
    losses = []
    layout = "{l_bar}{bar}| {n:.1f}/{total} epochs [{elapsed}<{remaining}{postfix}]"
    with progress(total=n, desc="training", bar_format=layout) as bar:
        for number in range(n):
            total, n_examples = 0.0, 0
            for step in in_turns(epoch(number), threads, ahead):
                total, n_examples = total + step.loss, n_examples + step.n_examples
                bar.set_postfix_str(f"loss {total / max(n_examples, 1):.4f}", refresh=False)
                bar.update(min(step.share, n - bar.n))
            if not (isfinite(total) and total <= highest_loss * max(n_examples, 1)):
                raise ClassicError("Training has diverged. Lower learn_rate (--learn-rate).")
            losses.append(total / max(n_examples, 1))
            if on_epoch:
                bar.clear()
                on_epoch(number + 1, losses[-1])
    return losses
