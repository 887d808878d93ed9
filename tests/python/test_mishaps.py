"""Ctrl-C, a killed run, a full disk and runs at once: nothing is lost, and no answer is wrong."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from programs import PROGRAM

MODEL = Path(__file__).parents[2] / "models/transformer_block.mlir"
# Its one op would take minutes.
ENDLESS = """!a = tensor<2048x3x224x224xbf16>
!b = tensor<2048x224x224x3xbf16>
func.func @main(%a: !a) -> !b {
  %0 = "ttir.permute"(%a) <{permutation = array<i64: 0, 2, 3, 1>}> : (!a) -> !b
  return %0 : !b
}"""
IN_PYTHON = """
from tensim import _native, options
program = _native.CompiledGraph("endless", open("endless.mlir").read(), options.Options(device="p150"))
_native.simulate("endless", [program], [], None)
"""


@pytest.fixture
def start(tmp_path):
    def started(*words, **keywords):
        environment = os.environ | {"TENSIM_CACHE": str(tmp_path / "cache")}
        return subprocess.Popen(
            words, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **keywords
        )

    return started


@pytest.fixture
def answer(command):
    return command("run", MODEL, "-O2", TENSIM_CACHE="off")


def wait_for(condition):
    for _ in range(60_000):
        if condition():
            return
        time.sleep(0.001)
    pytest.fail("it never happened")


@pytest.mark.parametrize(
    "words", [(PROGRAM, "run", "endless.mlir", "--device", "p150", "--json", "kept"), (sys.executable, "-c", IN_PYTHON)]
)
def test_ctrl_c_stops_an_op_that_has_begun(words, start, tmp_path):
    (tmp_path / "endless.mlir").write_text(ENDLESS)
    (tmp_path / "kept").write_text("as it was")
    process = start(*words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text)
    process.send_signal(signal.SIGINT)
    # The pipes end only once its worker has too.
    process.communicate()
    assert process.returncode == -signal.SIGINT
    assert {path.name for path in tmp_path.iterdir()} == {"endless.mlir", "kept"}, "the op must not have ended"
    assert (tmp_path / "kept").read_text() == "as it was"


def test_a_killed_run_leaves_a_cache_that_is_right(start, answer, tmp_path):
    process = start(PROGRAM, "run", MODEL, "-O2")
    wait_for(lambda: len(list(tmp_path.glob("cache/timings/*"))) > 3)
    process.kill()
    process.communicate()
    assert start(PROGRAM, "run", MODEL, "-O2").communicate()[0] == answer


def test_runs_at_once_share_a_cache_and_a_file(start, answer, tmp_path):
    processes = [start(PROGRAM, "run", MODEL, "-O2", "--json", "report.json") for _ in range(4)]
    assert [process.communicate()[0] for process in processes] == [answer] * 4
    assert json.loads((tmp_path / "report.json").read_text())["ops"]


def test_a_full_disk_keeps_the_old_file_and_spoils_no_later_run(start, answer, tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    (tmp_path / "kept").write_text("as it was")
    process = start(PROGRAM, "run", MODEL, "-O2", "--profile", "kept", preexec_fn=fill_the_disk)
    assert "cannot write kept" in process.communicate()[1]
    assert process.returncode == 1
    assert {path.name for path in tmp_path.iterdir()} == {"cache", "kept"}
    assert (tmp_path / "kept").read_text() == "as it was"
    assert start(PROGRAM, "run", MODEL, "-O2").communicate()[0] == answer
