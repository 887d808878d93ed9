"""The silicon target. No card is at hand, so packages named ttnn and tracy play its part."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import tensim
import torch
from programs import PROGRAM

MLP = Path(__file__).parents[2] / "models/mlp.mlir"
NO_TTNN = "raise ModuleNotFoundError(\"No module named 'ttnn'\")"
# As ttnn 0.81 says it.
NO_CARD = """
def GetNumAvailableDevices():
    raise RuntimeError("TT_FATAL: num_chips > 0\\ninfo:\\nNo chips detected\\nbacktrace:\\n --- lib.so")
"""
# Its results are one too high, so that they cannot be taken for the simulator's.
CARD = """
import sys
from tensim import ttnn
true = ttnn.to_torch
ttnn.to_torch = lambda tensor: true(tensor) + 1
sys.modules["ttnn"] = ttnn
"""
PROFILER = f"""
import pathlib, runpy, subprocess, sys
import ttnn
folder = pathlib.Path(sys.argv[sys.argv.index("-o") + 1]) / "reports"
sys.argv = sys.argv[-2:]
runpy.run_path(sys.argv[0], run_name="__main__")
folder.mkdir()
ttnn.profile().save(folder / "p.json")
csv = folder / "ops_perf_results_2027.csv"
subprocess.run([{str(PROGRAM)!r}, "export", folder / "p.json", "--ops-csv", csv], check=True)
header, *rows = csv.read_text().splitlines()
signpost = ",".join({{"OP CODE": "iteration", "OP TYPE": "signpost"}}.get(name, "") for name in header.split(","))
csv.write_text("\\n".join([header, *rows, signpost, *rows]))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    packages, temporary = tmp_path / "packages", tmp_path / "temporary"
    packages.mkdir()
    temporary.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(packages))
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("TENSIM_TTNN_PYTHON", sys.executable)
    return lambda name, text: (packages / f"{name}.py").write_text(text)


@pytest.mark.parametrize(
    ("package", "message"),
    [(NO_TTNN, "needs ttnn and torch, and .* says: No module named 'ttnn'"), (NO_CARD, "no card: No chips detected$")],
)
def test_it_says_which_is_missing_and_never_falls_back(package, message, install, command, tmp_path):
    install("ttnn", package)
    error = command("run", MLP, "--target", "silicon", "--save-outputs", "out", status=1)
    assert not (tmp_path / "out").exists()
    with pytest.raises(tensim.Error, match=message) as raised:
        torch.compile(torch.neg, backend="tt", options={"target": "silicon"})(torch.ones(2))
    assert str(raised.value) in error
    assert not list((tmp_path / "temporary").glob("tensim*"))


def test_the_mock_device_is_not_a_card(command):
    assert "would not use a card" in command(
        "run", MLP, "--target", "silicon", status=1, TT_METAL_MOCK_CLUSTER_DESC_PATH="x"
    )


def test_the_outputs_are_the_cards(install):
    install("ttnn", CARD)
    model = torch.compile(lambda x: x * 2, backend="tt", options={"target": "silicon"})
    assert model(torch.tensor([1.0, 2.0])).tolist() == [3, 5]


def test_compare_matches_the_cards_ops_with_the_plans(install, command, tmp_path):
    install("ttnn", CARD)
    install("tracy", PROFILER)
    report = command(
        "run", MLP, "-O2", "--trace", "--target", "silicon", "--compare", "--json", "c.json", "--export-path", "kept"
    )
    comparison = json.loads((tmp_path / "c.json").read_text())
    assert "mlp ran on the card, with ones for its tensors" in report
    assert {op["status"] for op in comparison["ops"]} == {"simulated"}
    assert comparison["ops"][-1]["source"] and not comparison["missing"]
    assert comparison["compared"]["per_op_error"] == pytest.approx(0, abs=1e-4)
    assert np.load(next((tmp_path / "kept").glob("run-*/output_0.npy"))).shape == (64, 10)


def test_a_failure_on_the_card_is_an_error(install, command, tmp_path):
    install("ttnn", "def GetNumAvailableDevices(): return 1")
    assert "mlp failed on the card" in command("run", MLP, "--target", "silicon", status=1)
    assert not list((tmp_path / "temporary").glob("tensim*"))
