"""Tenstorrent's ttnn package on its mock device, which validates ops and allocates memory, but computes nothing."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
ENVIRONMENT = ROOT / "build/ttnn"


@pytest.fixture(scope="session")
def package():
    """Its folder, with a stand-in for the compiler that it lacks."""
    (folder,) = ENVIRONMENT.glob("lib/*/site-packages/ttnn")
    tools = folder / "runtime/sfpi/compiler/bin"
    tools.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "mock/compiler", tools / "riscv-tt-elf-g++")
    firmware = next(folder.glob("tt_metal/pre-compiled/*/brisc/brisc.elf")).read_bytes()
    (tools / "version").write_bytes(b"riscv-tt-elf-g++ " + re.search(rb"GCC: ([^\0]+)", firmware)[1] + b"\n")
    link = ["--target=riscv32", "-march=rv32i", "-nostdlib", "-fuse-ld=lld", "-Wl,--emit-relocs,-n,-Ttext=0x10000"]
    subprocess.run(["clang-22", *link, HERE / "mock/kernel.s", "-o", tools / "kernel.elf"], check=True)
    return folder


@pytest.fixture(scope="session")
def real_python(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mock")

    def run(board, *words):
        settings = {
            "TT_METAL_MOCK_CLUSTER_DESC_PATH": str(HERE / f"mock/{board}.yaml"),
            "TT_METAL_CACHE": str(ENVIRONMENT / "kernels"),
            "PYTHONPATH": str(ROOT / "tests/python"),
        }
        command = [ENVIRONMENT / "bin/python", *words]
        done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]

    return run
