"""Prepares Tenstorrent's ttnn package to run on its mock device, which builds programs but computes nothing."""

import os
import re
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
MOCK = HERE.parent / "ttnn/mock"
DEFAULT_VENV = Path(os.environ.get("TTNN_VENV", HERE.parents[1] / "build/ttnn"))


def package_folder(venv: Path) -> Path:
    folders = sorted(venv.glob("lib/*/site-packages/ttnn"))
    if not folders:
        raise SystemExit(f"{venv} has no ttnn package. Run `make build/ttnn/installed`, or set TTNN_VENV.")
    return folders[0]


def _install_compiler(package: Path) -> None:
    """A stand-in for the RISC-V compiler that the wheel lacks."""
    tools = package / "runtime/sfpi/compiler/bin"
    if (tools / "kernel.elf").exists():
        return
    tools.mkdir(parents=True, exist_ok=True)
    shutil.copy(MOCK / "compiler", tools / "riscv-tt-elf-g++")
    firmware = next(package.glob("tt_metal/pre-compiled/*/brisc/brisc.elf")).read_bytes()
    (tools / "version").write_bytes(b"riscv-tt-elf-g++ " + re.findall(rb"GCC: ([^\0]+)", firmware)[0] + b"\n")
    link = ["--target=riscv32", "-march=rv32i", "-nostdlib", "-fuse-ld=lld", "-Wl,--emit-relocs,-n,-Ttext=0x10000"]
    subprocess.run(["clang-22", *link, MOCK / "kernel.s", "-o", tools / "kernel.elf"], check=True)


def _kernel_log(venv: Path) -> Path:
    source, library = HERE / "kernel_log.cpp", venv / "libkernel_log.so"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        subprocess.run(["clang++-22", "-std=c++20", "-O1", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


def environment(venv: Path, board: str, scratch: Path) -> dict[str, str]:
    """For the venv's Python, which then opens `board` and logs each program's kernels."""
    _install_compiler(package_folder(venv))
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return inherited | {
        "LD_PRELOAD": str(_kernel_log(venv)),
        "TTNN_KERNEL_LOG": str(scratch / "kernels.jsonl"),
        "TT_METAL_MOCK_CLUSTER_DESC_PATH": str(MOCK / f"{board}.yaml"),
        "TT_METAL_CACHE": str(scratch / "cache"),
        # Otherwise the package opens a port.
        "TT_METAL_INSPECTOR_RPC": "0",
        "TT_METAL_INSPECTOR": "0",
        "OMP_NUM_THREADS": "1",
    }
