"""Standard output, standard error, and the processes that the program starts."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from programs import PROGRAM

ROOT = Path(__file__).parents[2]
MLP = ROOT / "models/mlp.mlir"
SCRIPT = """import os, ttnn
print("the script's own words", flush=True)
os.system("echo and those of its child")
ttnn.relu(ttnn.empty([32, 32], ttnn.bfloat16, ttnn.TILE_LAYOUT, ttnn.open_device(device_id=0)))
"""


def shell(redirection, *words, folder):
    return subprocess.run(["sh", "-c", f'exec "$@" {redirection}', "sh", *map(str, words)], cwd=folder).returncode


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-", ">/dev/full 2>&1", ">&- 2>&-"])
@pytest.mark.parametrize(
    ("words", "status"),
    [
        ((PROGRAM, "run", "absent.mlir"), 1),
        ((PROGRAM, "run", "absent.onnx"), 1),
        ((PROGRAM, "run", "--absent"), 2),
        ((PROGRAM, "zoo", "run", "absent"), 1),
        ((sys.executable, "-m", "tensim.ttnn", "absent.py"), 1),
    ],
)
def test_an_error_keeps_its_status_when_nobody_can_be_told(words, status, redirection, tmp_path):
    assert shell(redirection, *words, folder=tmp_path) == status


@pytest.mark.parametrize("redirection", [">/dev/full 2>&1", ">&-"])
@pytest.mark.parametrize("words", [(), ("--json", "-")])
def test_a_report_that_is_lost_is_an_error(words, redirection, tmp_path):
    assert shell(redirection, PROGRAM, "run", MLP, *words, folder=tmp_path) == 1


@pytest.mark.parametrize("words", [("--help",), ("run", "--help"), ("--version",)])
def test_help_that_is_lost_is_an_error(words, tmp_path):
    assert shell(">help", PROGRAM, *words, folder=tmp_path) == 0
    assert "tensim" in (tmp_path / "help").read_text()
    assert shell(">/dev/full", PROGRAM, *words, folder=tmp_path) == 1


def test_an_importer_needs_no_standard_error(tmp_path):
    import onnx

    text = '<ir_version: 10, opset_import: ["": 18]> main (float[8] x) => (y) { y = Relu (x) }'
    onnx.save(onnx.parser.parse_model(text), tmp_path / "relu.onnx")
    assert shell("2>&- >report", PROGRAM, "run", "relu.onnx", folder=tmp_path) == 0
    assert "Unary" in (tmp_path / "report").read_text()


def test_a_dash_is_standard_output_and_gets_what_a_file_would(command, tmp_path):
    command("run", MLP, "--profile", "p.json")
    command("export", "p.json", "--ops-csv", "ops.csv")
    for words in [
        ("run", MLP, "--json"),
        ("run", MLP, "--profile"),
        ("explain", MLP, "--json"),
        ("diff", "p.json", "p.json", "--json"),
        ("sweep", MLP, "--json"),
        ("sweep", MLP, "--csv"),
        ("compare", "ops.csv", "--json"),
        ("export", "p.json", "--ops-csv"),
        ("export", "p.json", "--noc-timeline"),
        ("zoo", "list", "--json"),
    ]:
        command(*words, "file")
        assert command(*words, "-") == (tmp_path / "file").read_text(), words
    assert command("run", MLP, "--profile", "/dev/stdout") == (tmp_path / "p.json").read_text()
    assert not (tmp_path / "-").exists()


def test_what_a_script_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    words = [sys.executable, "-m", "tensim.ttnn", "--json", "-", "script.py"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [op["name"] for op in json.loads(done.stdout)["ops"]] == ["Unary"]
    assert "own words" in done.stderr and "its child" in done.stderr


def test_standard_output_holds_one_file_and_no_folder(command):
    assert "only one" in command("run", MLP, "--json", "-", "--profile", "-", status=1)
    assert "cannot be a folder" in command("codegen", MLP, "--export-path", "-", status=1)


def is_running(process):
    try:
        return "State:\tZ" not in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return False


def wait_for(condition):
    for _ in range(12_000):
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_importer_ends_with_the_program(ending, tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho $$ > starting; mv starting started; exec sleep 300\n")
    python.chmod(0o755)
    environment = os.environ | {"TENSIM_PYTHON": str(python)}
    with subprocess.Popen([PROGRAM, "run", "model.onnx"], cwd=tmp_path, env=environment) as process:
        wait_for((tmp_path / "started").exists)
        importer = int((tmp_path / "started").read_text())
        assert is_running(importer)
        process.send_signal(ending)
    wait_for(lambda: not is_running(importer))


def test_the_importer_leaves_no_temporary_file(command, tmp_path, monkeypatch):
    import torch

    torch.export.save(torch.export.export(torch.nn.Linear(8, 8), (torch.ones(2, 8),)), tmp_path / "linear.pt2")
    monkeypatch.delenv("TORCHINDUCTOR_CACHE_DIR", raising=False)
    (folder := tmp_path / "temporary").mkdir()
    command("run", "linear.pt2", TMPDIR=str(folder))
    assert list(folder.iterdir()) == []
