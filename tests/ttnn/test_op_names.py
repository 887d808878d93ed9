"""compare against the names of the device ops that the real package launches."""

import json
import subprocess

import pytest
from conftest import HERE, ROOT


@pytest.mark.parametrize("board", ["n150", "p150"])
def test_compare_has_a_reader_for_each(board, real_python, tmp_path):
    real_python(board, HERE / "launches.py", tmp_path / "names.json")
    names = json.loads((tmp_path / "names.json").read_text())
    assert {"UntilizeCodegenDeviceOperation", "ArgMaxNCDeviceOperation"} <= set(names)
    header = "OP CODE,OP TYPE,ATTRIBUTES,CORE COUNT,INPUT_0_MEMORY,DEVICE KERNEL DURATION [ns]\n"
    (tmp_path / "ops.csv").write_text(header + "".join(f"{name},tt_dnn_device,,,,\n" for name in [*names, "Made"]))
    subprocess.run([ROOT / "build/bin/tensim", "compare", "ops.csv", "--json", "out.json"], cwd=tmp_path, check=True)
    ops = json.loads((tmp_path / "out.json").read_text())["ops"]
    assert [op["name"] for op in ops if "no kernel" in op["remark"]] == ["Made"]
