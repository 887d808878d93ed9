"""The fit, on simulators whose true constants are known, and the files that it writes."""

import json
import math
import shutil

import numpy as np
import pytest

from calibration import ROOT, Error, fit, ranges, tables
from calibration.constants import Chips, Constant, read_constants
from calibration.linear_fit import Pinned
from calibration.probe import Case, Outcome
from calibration.stage import Stage, weights_of

CHIP = "blackhole"
TRUTH = {"step_cycles.a": 60, "step_cycles.b": 25, "step_cycles.unused": 40, "noc.bytes_per_cycle": 50}
CONSTANTS = [Constant(key, (CHIP,), "profiles", key.partition(".")[0], 40, 20, 80) for key in TRUTH]


def case(number, measured, model="m", kernel="K", rows=1, approximate=False):
    return Case(number, "", CHIP, kernel, approximate, True, rows, measured, f"{model}.csv", model)


class ClosedForm:
    """A simulator whose op takes some of steps a and b, and moves some bytes."""

    def __init__(self, work):
        self.work = work
        self.seconds = 0

    def time(self, number, values):
        a, b, size = self.work[number]
        return 100 + a * values["step_cycles.a"] + b * values["step_cycles.b"] + size / values["noc.bytes_per_cycle"]

    def simulate(self, cases, values):
        return self.vary([(each, {}) for each in cases], values)

    def vary(self, tasks, values):
        self.seconds += len(tasks)
        reads = ["step_cycles.a", "step_cycles.b"]
        return [Outcome(self.time(each.number, values[CHIP] | change), 1, reads) for each, change in tasks]


def fitted(work, models=None, truth=TRUTH, wrong=(), seconds=math.inf):
    probe = ClosedForm(work)
    times = [probe.time(number, truth) * (5 if number in wrong else 1) for number in range(len(work))]
    cases = [case(number, time, models[number] if models else "m") for number, time in enumerate(times)]
    stage = Stage(probe, cases, CONSTANTS, {CHIP: {}})
    stage.fit(3, seconds)
    return stage


def some_work(count=60):
    return np.random.default_rng(0).uniform(0, 1, (count, 3)) ** 2 * (100, 200, 200_000)


def test_finds_the_true_constants_despite_a_few_wrong_kernels():
    values = fitted(some_work(), wrong=(3, 20, 41)).values[CHIP]
    assert values == pytest.approx(TRUTH, rel=0.03)


def test_a_constant_that_no_op_reads_stays_and_says_so():
    value, how = fitted(some_work()).results()[CONSTANTS[2]]
    assert value == 40
    assert how.startswith("not pinned down")


def test_constants_that_always_come_together_are_pinned_only_loosely():
    work = some_work()
    work[:, 1] = work[:, 0]
    assert fitted(work).model.pinned() == [Pinned.WITH_OTHERS, Pinned.WITH_OTHERS, Pinned.NOT, Pinned.ALONE]


def test_a_bound_holds_and_is_reported():
    value, how = fitted(some_work(), truth=TRUTH | {"step_cycles.a": 200}).results()[CONSTANTS[0]]
    assert value == 80
    assert how.endswith("at its bound")


def test_no_time_for_slopes_moves_nothing():
    assert set(fitted(some_work(), seconds=0).values[CHIP].values()) == {40}


def test_a_left_out_model_learns_nothing_from_itself():
    work = some_work()
    work[:40, 0] = 0
    work[40:] = (1000, 0, 0)
    models = ["first"] * 20 + ["second"] * 20 + ["alone"] * 20
    model = fitted(work, models).model
    left_out = model.left_out(models)
    assert model.times == pytest.approx(model.measured, rel=0.03)
    assert left_out[:40] == pytest.approx(model.measured[:40], rel=0.03)
    assert left_out[40:] == pytest.approx(100 + 1000 * 40)


def test_an_op_counts_once_and_by_its_share_of_the_time():
    assert weights_of([case(0, 1, rows=30), case(1, 10)]) == pytest.approx([1 + 2 * 0.75, 1 + 2 * 0.25])


def test_writing_changes_only_the_fitted_entries_and_keeps_their_priors(tmp_path):
    shutil.copytree(ROOT / "configs/chips", tmp_path, dirs_exist_ok=True)
    before = (tmp_path / "wormhole.json").read_text().splitlines()
    constants = read_constants(Chips(tmp_path))
    # The section before it has a key of this name too.
    constant = next(each for each in constants if each.key == "compute.buffer_call_cycles")
    for value in (7.5, 29):
        Chips(tmp_path).write({constant: (value, "fitted here")})
    after = (tmp_path / "wormhole.json").read_text().splitlines()
    assert sum(old != new for old, new in zip(before, after, strict=True)) == 1
    for entries in Chips(tmp_path).entries.values():
        assert entries[constant.key].value == 29
        assert entries[constant.key].source.count("fitted here") == 1
    assert read_constants(Chips(tmp_path)) == constants


def test_every_fitted_constant_of_the_chips_is_within_its_bounds():
    chips = Chips(ROOT / "configs/chips")
    for constant in read_constants(chips):
        assert constant.low <= constant.prior <= constant.high
        for entry in (chips.entries[chip][constant.key] for chip in constant.chips):
            assert entry.before_the_fit() is entry or constant.low <= entry.value <= constant.high, constant


def test_ranges_follow_each_kernel_and_hold_for_other_models():
    random = np.random.default_rng(0)
    timed = [
        (case(number, 1000 * math.exp(random.normal(0, spread)), f"model {number % 8}", kernel), 1000)
        for kernel, spread in (("Good", 0.02), ("Poor", 0.2))
        for number in range(800)
    ]
    file = json.loads(ranges.errors_text(ranges.errors_file(timed, "")))
    assert file["kernels"]["Good"][CHIP]["factor"] < 1.05
    assert file["kernels"]["Poor"][CHIP]["factor"] > 1.25
    assert file["checks"]["ops_inside"] == pytest.approx(ranges.LEVEL, abs=0.03)
    assert sum(file["variance_shares"].values()) < 0.1


def test_an_error_that_a_kernel_has_throughout_a_profile_is_found_to_be_shared():
    offsets = np.random.default_rng(0).normal(0, 0.1, (8, 10))
    timed = [
        (case(number, 1000 * math.exp(offset), f"model {model}", f"kernel {kernel}"), 1000)
        for (model, kernel), offset in np.ndenumerate(offsets)
        for number in range(4)
    ]
    assert ranges.errors_file(timed, "")["variance_shares"]["kernel"] > 0.6


def test_the_fit_runs_on_real_profiles_and_scores_one_blind(published, tmp_path, capsys):
    published("profiles")
    only = ["wh_clip", "bh_64_clip", "bh_p100_dlv3", "deepseek"]
    fit.main(
        ["--only", *only, "--aside", "deepseek", "--blind", "--minutes=0.03", "--rounds=1", f"--output={tmp_path}"]
    )
    errors = json.loads((tmp_path / "errors.json").read_text())
    assert len(errors["profiles"]) == 4
    assert "linearised" in errors["method"]
    assert "deepseek" not in capsys.readouterr().out.partition("Blind")[0]
    assert Chips(tmp_path / "chips").entries[CHIP]["launch.brisc_start_cycles"].before_the_fit().value > 0


def test_tables_go_between_their_marks():
    page = "Before\n<!-- parts -->\nold\n<!-- end -->\nAfter\n<!-- end -->\n"
    written = tables.with_tables(page, {"parts": "| new |"})
    assert written == page.replace("old\n", "\n| new |\n\n")
    assert tables.with_tables(written, {"parts": "| new |"}) == written
    tables.with_tables(tables.PAGE.read_text(), dict.fromkeys(["profiles", "ranges", "parts"], ""))
    with pytest.raises(Error, match="profiles"):
        tables.with_tables(page, {"profiles": ""})
