"""How each case's time follows each constant, by simulating it with that constant changed.

Constants are first changed a group at a time. Only a group that matters to a case is then taken apart, and the
simulations that tell the least for their cost are left out when the budget ends. Those slopes stay zero.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.constants import NAMED_COSTS, Constant, Values
from calibration.linear_fit import Array
from calibration.probe import Case, Outcome, Probe

UP, DOWN = 0.3, -0.25
"""Changes of a cost. They are large, since contention makes a time jump by up to a percent with any change."""
LEAST_ELASTICITY = 0.007
LEAST_OF_A_GROUP = 0.017
GROUPS_SHARE = 0.5
"""Of the budget."""


@dataclass(frozen=True)
class _Trial:
    row: int
    changed: Sequence[int]
    """The columns of the constants."""
    worth: float


def _affordable(trials: list[_Trial], base: Sequence[Outcome], seconds: float) -> list[_Trial]:
    kept = []
    for trial in sorted(trials, key=lambda trial: base[trial.row].seconds / trial.worth):
        if base[trial.row].seconds <= seconds:
            seconds -= base[trial.row].seconds
            kept.append(trial)
    return kept


def measure_elasticities(
    probe: Probe,
    cases: Sequence[Case],
    base: Sequence[Outcome],
    weights: Array,
    constants: Sequence[Constant],
    values: Values,
    step: float,
    seconds: float,
) -> tuple[Array, float]:
    """The share of each case's time that each constant makes, and the share of wanted trials that were made."""
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for column, constant in enumerate(constants):
        for chip in constant.chips:
            groups[chip, constant.group].append(column)

    def read(trial: _Trial) -> list[int]:
        keys = {column: constants[column].key for column in trial.changed}
        return [
            column for column, key in keys.items() if not key.startswith(NAMED_COSTS) or key in base[trial.row].reads
        ]

    def change(trial: _Trial) -> dict[str, float]:
        own = values[cases[trial.row].chip]
        return {c.key: own[c.key] * (1 + step) ** c.power for c in (constants[column] for column in trial.changed)}

    noise = np.full(len(cases), LEAST_ELASTICITY)
    effects = np.zeros((len(cases), len(constants)))

    def run(trials: list[_Trial]) -> list[float]:
        outcomes = probe.vary([(cases[trial.row], change(trial)) for trial in trials], values)
        found = [(o.time / base[t.row].time - 1) / step if o.time else 0 for t, o in zip(trials, outcomes, strict=True)]
        for trial, effect in zip(trials, found, strict=True):
            # No cost makes an op faster, so that shows how far its time jumps.
            noise[trial.row] = max(noise[trial.row], -effect)
            if len(columns := read(trial)) == 1:
                effects[trial.row, columns[0]] = effect
        return found

    # A kernel's own steps are what a long op most likely depends on.
    whole = [
        _Trial(row, columns, weights[row] * (4 if group == "named" else 1))
        for row, case in enumerate(cases)
        for (chip, group), columns in groups.items()
        if chip == case.chip and base[row].time > 0 and weights[row] > 0
    ]
    whole = [trial for trial in whole if read(trial)]
    end = probe.seconds + seconds
    tried = _affordable(whole, base, GROUPS_SHARE * seconds)
    parts = [
        _Trial(trial.row, [column], weights[trial.row] * effect / len(read(trial)))
        for trial, effect in zip(tried, run(tried), strict=True)
        if effect > max(LEAST_OF_A_GROUP, noise[trial.row]) and len(read(trial)) > 1
        for column in read(trial)
    ]
    made = len(tried) + len(run(_affordable(parts, base, end - probe.seconds)))
    return np.where(effects > noise[:, None], effects, 0), made / max(len(whole) + len(parts), 1)
