"""Where dispatch runs, in scripts and in generated code."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import tensim
from tensim import ttnn

MLP = Path(__file__).parents[2] / "models/mlp.mlir"
WORKER, ETH = ttnn.DispatchCoreType.WORKER, ttnn.DispatchCoreType.ETH
ROW, COL = ttnn.DispatchCoreAxis.ROW, ttnn.DispatchCoreAxis.COL


def grid_of(device):
    size = device.compute_with_storage_grid_size()
    ttnn.close_device(device)
    return size.x, size.y


@pytest.mark.parametrize(
    ("board", "config", "grid"),
    [
        ("t3000", {}, (8, 8)),
        ("t3000", {"axis": ROW}, (8, 8)),
        ("t3000", {"type": WORKER}, (8, 7)),
        ("n300", {"axis": COL}, (7, 8)),
        ("n150", {"type": ETH}, (8, 8)),
        ("n150", {"type": WORKER, "axis": COL}, (7, 9)),
        ("p150", {"type": WORKER}, (11, 10)),
    ],
)
def test_the_grid_is_what_dispatch_leaves(board, config, grid):
    tensim.set_compile_options({"device": board})
    dispatch = ttnn.DispatchCoreConfig(**config)
    mesh = ttnn.open_mesh_device(ttnn.MeshShape(1, 1), dispatch_core_config=dispatch)
    assert grid_of(mesh.create_submesh(ttnn.MeshShape(1, 1))) == grid_of(mesh) == grid
    assert grid_of(ttnn.open_device(device_id=0, dispatch_core_config=dispatch)) == grid


@pytest.mark.parametrize(
    ("board", "config", "words"),
    [("n300", (ETH, COL), "axis COL"), ("p150", (None, ROW), "not on a row"), ("p150", (ETH,), "not on Ethernet")],
)
def test_what_ttnn_refuses_is_refused(board, config, words):
    tensim.set_compile_options({"device": board})
    with pytest.raises(tensim.Error, match=words):
        ttnn.open_mesh_device(ttnn.MeshShape(1, 1), dispatch_core_config=ttnn.DispatchCoreConfig(*config))


@pytest.mark.parametrize(
    ("planned", "grid"),
    [
        (["--device", "n300"], [8, 8]),
        (["--device", "n300", "--grid", "8x7"], [8, 7]),
        (["--device", "column.json"], [7, 8]),
        (["--device", "column.json", "--mesh", "1x2"], [7, 8]),
    ],
)
def test_generated_code_opens_the_grid_of_its_plan(command, tmp_path, planned, grid):
    (tmp_path / "column.json").write_text('{"extends": "n300", "dispatch_cores": "column"}')
    command("codegen", MLP, *planned, "--export-path", "out")
    words = ["-m", "tensim.ttnn", "--device", "n300", "--no-values", "--json", "run.json", "out/main.py"]
    subprocess.run([sys.executable, *words], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "run.json").read_text())["board"]["grid"] == grid
