"""DispatchCoreConfig beside the real package's."""

import json
import subprocess
import sys

import pytest
from conftest import HERE


@pytest.mark.parametrize("board", ["n150", "t3000", "p150"])
def test_each_config_gives_the_real_grid(board, real_python, tmp_path):
    real_python(board, HERE / "grids.py", "real", board, tmp_path / "real")
    subprocess.run([sys.executable, HERE / "grids.py", "simulated", board, tmp_path / "ours"], check=True)
    assert json.loads((tmp_path / "ours").read_text()) == json.loads((tmp_path / "real").read_text())
