"""Error ranges and the modelled release, as each command and the Python API give them."""

import json
from pathlib import Path

import pytest
import tensim

MLP = Path(__file__).parents[2] / "models/mlp.mlir"


@pytest.fixture
def result(command):
    return lambda *words: json.loads(command(*words, "--json", "-"))


def test_a_run_and_its_ops_have_ranges_around_their_times(result, tmp_path):
    run = result("run", MLP, "--trace", "--profile", "saved")
    assert run["total_range_ns"][0] < run["total_ns"] < run["total_range_ns"][1]
    assert all(op["range_ns"][0] < op["kernel_ns"] < op["range_ns"][1] for op in run["ops"])
    profile = tensim.Profile.load(tmp_path / "saved")
    assert list(profile.total_range_ns) == run["total_range_ns"]
    assert [list(op.range_ns) for op in profile.ops] == [op["range_ns"] for op in run["ops"]]
    assert "likely" in next(line for line in profile.report().splitlines() if "Total" in line)
    assert f"ttnn {run['modelled_ttnn']}" in profile.report()
    assert tensim.sweep(MLP, grid={"enable_trace": [True]}).best.total_range_ns == pytest.approx(profile.total_range_ns)


def test_compared_rows_have_the_ranges_of_their_ops(command, result):
    run = result("run", MLP, "--profile", "saved")
    command("export", "saved", "--ops-csv", "ops.csv")
    compared = result("compare", "ops.csv")
    assert compared["modelled_ttnn"] == run["modelled_ttnn"]
    for row, op in zip(compared["ops"], run["ops"], strict=True):
        assert row["range_ns"] == pytest.approx(op["range_ns"])


def test_a_sweep_calls_only_small_differences_too_close():
    report = str(tensim.sweep(MLP, grid={"board.clock_mhz": [300, 995, 1000]}, enable_trace=True)).splitlines()
    assert ["too close" in line for line in report[-3:]] == [False, True, False]


def test_advice_says_whether_its_saving_is_within_the_error(result):
    advice = result("explain", MLP)["advice"]
    assert not next(each for each in advice if each["topic"] == "trace")["too_close"]
