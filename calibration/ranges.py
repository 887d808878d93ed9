"""Makes configs/errors.json from left-out errors. runtime/profile/error_range.cpp gives ranges by the same rules."""

import json
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from calibration.probe import Case
from calibration.scores import Timed, by_profile, grouped

VERSION = 1
LEVEL = 0.87
"""The quantile that a range covers. It is above four in five, since the kernels were written with these ops in view."""
POOLED_WEIGHT = 3.0
"""What all kernels' errors count for in one kernel's, where a model with N of its ops counts for the root of N."""
LEAST_FACTORS = {"unchecked": 1.3, "approximate": 1.5, "unknown": 1.75}
"""Judged, since nothing can be measured: a variant or chip with no data, an approximation, a kernel with no data."""
GAP_FACTORS = {"traced": 1.25, "untraced": 1.5}
"""Judged too. Without a trace, the gaps between kernels depend on the host."""
LEAST_OWN_SHARE = 0.2

Kernels = dict[str, dict[str, dict[str, float]]]


def _error(each: Timed) -> float:
    return math.log(each[1] / each[0].measured)


def _quantile(sizes: Sequence[float], weights: Sequence[float], level: float) -> float:
    order = np.argsort(sizes)
    reached = np.cumsum(np.array(weights)[order])
    return sizes[int(order[np.searchsorted(reached, level * reached[-1])])]


def kernel_factors(timed: Sequence[Timed], level: float) -> Kernels:
    """Approximated ops do not tell how good a kernel is."""
    exact = [each for each in timed if not each[0].approximate]
    pooled = [abs(_error(each)) for each in exact]
    kernels: Kernels = defaultdict(dict)
    for kernel, on_both in sorted(grouped(exact, lambda case: case.kernel).items()):
        for chip, own in sorted(grouped(on_both, lambda case: case.chip).items()):
            counts = Counter(case.model for case, _ in own)
            weights = [counts[case.model] ** -0.5 for case, _ in own] + [POOLED_WEIGHT / len(pooled)] * len(pooled)
            size = _quantile([abs(_error(each)) for each in own] + pooled, weights, level)
            kernels[kernel][chip] = {"factor": round(math.exp(size), 3), "ops": len(own), "models": len(counts)}
    return dict(kernels)


def factor_of(case: Case, kernels: Kernels) -> float:
    if case.kernel not in kernels:
        return LEAST_FACTORS["unknown"]
    chips = kernels[case.kernel]
    own = chips.get(case.chip, next(iter(chips.values())))["factor"]
    if case.approximate:
        return max(own, LEAST_FACTORS["approximate"])
    return own if case.chip in chips and case.checked else max(own, LEAST_FACTORS["unchecked"])


def _factors_without_own_model(timed: Sequence[Timed], level: float) -> dict[Case, float]:
    models = {case.model for case, _ in timed}
    kernels = {model: kernel_factors([each for each in timed if each[0].model != model], level) for model in models}
    return {case: factor_of(case, kernels[case.model]) for case, _ in timed}


def variance_shares(timed: Sequence[Timed], factors: dict[Case, float]) -> dict[str, float]:
    """How much of an op's error all ops of its profile share, and how much more those of its kernel do.

    These are mean correlations between pairs of ops. An op counts by its share of the time, as it does in a total.
    """
    products, pairs = np.zeros(3), np.zeros(3)
    for profile in grouped(timed, lambda case: case.file).values():
        errors = np.clip([_error(each) / math.log(max(factors[each[0]], 1.001)) for each in profile], -2, 2)
        shares = np.array([case.rows * time for case, time in profile])
        both = np.outer(shares, shares) / shares.sum() ** 2
        names = np.array([case.kernel for case, _ in profile])
        # 0 for ops of two kernels, 1 for two ops of one, and 2 for an op with itself.
        kinship = (names[:, None] == names) + np.eye(len(profile), dtype=int)
        products += np.bincount(kinship.ravel(), (both * np.outer(errors, errors)).ravel(), 3)
        pairs += np.bincount(kinship.ravel(), (both * np.add.outer(errors**2, errors**2) / 2).ravel(), 3)
    apart, alike, _ = np.clip(products / np.maximum(pairs, 1e-12), 0, 1 - LEAST_OWN_SHARE)
    return {"chip": round(float(apart), 2), "kernel": round(float(max(alike - apart, 0)), 2)}


def _total_factor(profile: Sequence[Timed], factors: dict[Case, float], shares: dict[str, float]) -> float:
    kernels = grouped(profile, lambda case: case.kernel).values()
    errors = [np.array([case.rows * time * math.log(factors[case]) for case, time in own]) for own in kernels]
    variance = (
        shares["chip"] * sum(own.sum() for own in errors) ** 2
        + shares["kernel"] * sum(own.sum() ** 2 for own in errors)
        + (1 - sum(shares.values())) * sum(own @ own for own in errors)
    )
    return math.exp(math.sqrt(variance) / sum(case.rows * time for case, time in profile))


def errors_file(left_out: Sequence[Timed], method: str, level: float = LEVEL) -> dict[str, Any]:
    """Its `checks` give each op and profile the range that the other models alone would."""
    timed = [(case, time) for case, time in left_out if time > 0]
    factors = _factors_without_own_model(timed, level)
    shares = variance_shares(timed, factors)
    totals = [
        (abs(math.log(1 + score.total)), _total_factor(profile, factors, shares))
        for profile in grouped(timed, lambda case: case.file).values()
        for score in by_profile(profile).values()
    ]
    checks = {
        "ops_inside": statistics.fmean(abs(_error(each)) <= math.log(factors[each[0]]) for each in timed),
        "median_op_width": statistics.median(factors.values()) ** 2,
        "totals_inside": statistics.fmean(error <= math.log(factor) for error, factor in totals),
        "median_total_width": statistics.median(factor for _, factor in totals) ** 2,
    }
    return {
        "version": VERSION,
        "method": method,
        "level": level,
        "checks": {name: round(value, 3) for name, value in checks.items()},
        "least_factors": LEAST_FACTORS,
        "gap_factors": GAP_FACTORS,
        "variance_shares": shares,
        "kernels": kernel_factors(timed, level),
        "profiles": {
            name: {field: round(value, 4) for field, value in asdict(score).items()}
            for name, score in by_profile(left_out).items()
        },
    }


def errors_text(file: dict[str, Any]) -> str:
    """With a line for each kernel and profile."""

    def text(key: str) -> str:
        if key not in ("kernels", "profiles"):
            return json.dumps(file[key])
        return "{\n" + ",\n".join(f'    "{name}": {json.dumps(own)}' for name, own in file[key].items()) + "\n  }"

    return "{\n" + ",\n".join(f'  "{key}": {text(key)}' for key in file) + "\n}\n"
