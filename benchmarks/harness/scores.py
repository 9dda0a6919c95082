"""Scores that several suites report, as percentages."""

from collections.abc import Iterable


def accuracy(is_right: Iterable[bool]) -> float:
    """Return the percentage of the answers that are right."""
    answers = list(map(bool, is_right))
    return 100 * sum(answers) / len(answers)


def calibration_error(guesses: Iterable[tuple[float, bool]]) -> float:
    """Return the mean gap between confidence and accuracy over ten bins, in percent."""
    gaps, count = [0.0] * 10, 0
    for confidence, is_right in guesses:
        gaps[min(int(10 * confidence), 9)] += float(confidence) - bool(is_right)
        count += 1
    return 100 * sum(map(abs, gaps)) / count
