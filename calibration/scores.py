"""The errors of whole profiles, by their distinct ops."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from calibration.probe import Case

Timed = tuple[Case, float]
"""With its simulated time, which is 0 if it is not modelled."""


def grouped(timed: Iterable[Timed], key: Callable[[Case], str]) -> dict[str, list[Timed]]:
    groups = defaultdict(list)
    for case, time in timed:
        groups[key(case)].append((case, time))
    return groups


@dataclass(frozen=True)
class Score:
    ops: int
    per_op: float
    """The sum of absolute errors over the sum of measured times."""
    total: float
    within_a_fifth: float
    off_by_half: float

    def __str__(self) -> str:
        return (
            f"{self.ops:5} ops, per op {self.per_op:5.1%}, total {self.total:+6.1%}, "
            f"within 20%: {self.within_a_fifth:4.0%}, off by half: {self.off_by_half:5.1%}"
        )


def _score(timed: Sequence[Timed]) -> Score:
    measured = sum(case.rows * case.measured for case, _ in timed)
    errors = [abs(time / case.measured - 1) for case, time in timed]
    return Score(
        len(timed),
        sum(case.rows * abs(time - case.measured) for case, time in timed) / measured,
        sum(case.rows * time for case, time in timed) / measured - 1,
        statistics.fmean(error <= 0.2 for error in errors),
        statistics.fmean(error >= 0.5 for error in errors),
    )


def by_profile(timed: Iterable[Timed]) -> dict[str, Score]:
    return {name: _score(own) for name, own in grouped(timed, lambda case: PurePath(case.file).stem).items()}


def overall(scores: Sequence[Score]) -> Score:
    """Errors are means of their sizes over the profiles. Shares are of all distinct ops."""
    counts = [score.ops for score in scores]
    return Score(
        sum(counts),
        statistics.fmean(score.per_op for score in scores),
        statistics.fmean(abs(score.total) for score in scores),
        statistics.fmean([score.within_a_fifth for score in scores], counts),
        statistics.fmean([score.off_by_half for score in scores], counts),
    )


def print_scores(title: str, timed: Sequence[Timed]) -> None:
    scores = by_profile(timed)
    print(f"\n{title}")
    for name, score in (scores | {"mean": overall(list(scores.values()))}).items():
        print(f"  {name:38}{score}")
