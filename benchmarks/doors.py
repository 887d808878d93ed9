"""Times each command and Python entry point on a small and a large input: with empty caches, and then again.

A command's time is its whole process's. A Python call's leaves out importing the framework and building the model.
"""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from door_models import ENCODER_LAYERS, IMAGE_MODELS, LANGUAGE_MODELS
from timed_run import timed_command, timed_run

_HERE = Path(__file__).parent
_KERNELS = _HERE.parent / "examples" / "kernels"
_TO_IMPORT = ("Llama 135M", "Qwen3 8B")
_TO_GENERATE = ("Llama 35M", "Llama 135M")
# An n150 has too little DRAM for the large language models.
_ROOMY = ("--device", "p150")
_ROWS = ("20,000 rows", "200,000 rows")
_SAVERS = {"pt2": "save_pt2", "onnx": "save_onnx", "shlo.mlir": "save_stablehlo"}

Timing = tuple[float, float, str]
"""The seconds of the first run and of the second, and a remark."""


@dataclass
class Bench:
    folder: Path
    """Holds the inputs, which are made when they are first needed."""
    cache: str = "off"

    def command(self, *words: str | Path, before: Sequence[str] = ()) -> Timing:
        first, again = (timed_command(*words, cache=self.cache, before=before) for _ in range(2))
        return first.seconds, again.seconds, f"{first.megabytes:.0f} MB"

    def call(self, *words: str | Path) -> Any:
        command = [sys.executable, _HERE / "door_calls.py", *words]
        environment = os.environ | {"TENSIM_CACHE": self.cache}
        return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])

    def file(self, name: str, kind: str) -> Path:
        path = self.folder / f"{name}.{kind}"
        if path.exists():
            return path
        if kind in _SAVERS:
            self.call(_SAVERS[kind], name, path)
        elif kind == "hf":
            path.mkdir()
            (path / "config.json").write_text(json.dumps(LANGUAGE_MODELS[name]))
        elif kind == "mlir":
            timed_run(self.file(name, "pt2"), "--save-ttir", path)
        elif kind == "json":
            timed_run(self.file(name, "mlir"), "--profile", path)
        else:
            timed_command("export", self.file(name, "json"), "--ops-csv", path)
        return path


def _run_file(kind: str, bench: Bench, name: str) -> Timing:
    return bench.command("run", bench.file(name, kind))


def _hugging_face(bench: Bench, name: str) -> Timing:
    model = f"hf:{bench.file(name, 'hf')}"
    imports = []
    for _ in range(2):
        start = time.perf_counter()
        code = f"from transformers import {LANGUAGE_MODELS[name]['architectures'][0]}"
        subprocess.run([sys.executable, "-c", code], check=True)
        imports.append(time.perf_counter() - start)
    first, again, _ = bench.command("run", model, *_ROOMY)
    batch, length = (
        timed_run(model, *_ROOMY, *size, cache=bench.cache).seconds for size in (("--batch", "2"), ("--seq", "384"))
    )
    base = min(imports)
    ratios = f"first {first / base:.2f}, another batch {batch / base:.2f}, another length {length / base:.2f}"
    return first, again, f"over the import's {base:.1f} s: {ratios}"


def _compare(bench: Bench, rows: str) -> Timing:
    header, *lines = bench.file(IMAGE_MODELS[0], "csv").read_text().splitlines(keepends=True)
    path = bench.folder / "long.csv"
    with path.open("w") as file:
        file.write(header)
        file.writelines(itertools.islice(itertools.cycle(lines), int(rows.split()[0].replace(",", ""))))
    return bench.command("compare", path)


def _capacity(bench: Bench, name: str) -> Timing:
    load = ("--users", "8", "--prompt", "1024", "--output", "256")
    return bench.command("capacity", f"hf:{bench.file(name, 'hf')}", *load, "--device", "n150,p150")


def _view(bench: Bench, name: str) -> Timing:
    screen = () if os.environ.get("DISPLAY") else ("xvfb-run", "-a", "-s", "-screen 0 1600x1000x24")
    return bench.command("view", bench.file(name, "json"), "--screenshot", bench.folder / "frame.png", before=screen)


def _doors(plans: Sequence[str]) -> dict[str, tuple[Sequence[str], Callable[[Bench, str], Timing]]]:
    grid = ("--device", "n150,p150", "--trace=off,on")
    return {
        "ttir": (IMAGE_MODELS, partial(_run_file, "mlir")),
        "plan": (plans, lambda bench, path: bench.command("run", path)),
        "hf": (_TO_IMPORT, _hugging_face),
        "zoo": (("t5-small", "falcon-7b"), lambda bench, name: bench.command("run", f"zoo:{name}", *_ROOMY)),
        "onnx": (IMAGE_MODELS, partial(_run_file, "onnx")),
        "pt2": (IMAGE_MODELS, partial(_run_file, "pt2")),
        "stablehlo": (list(ENCODER_LAYERS), partial(_run_file, "shlo.mlir")),
        "compile": (IMAGE_MODELS, lambda bench, name: bench.call("compiled", name)),
        "generate": (_TO_GENERATE, lambda bench, name: bench.call("generate", name, "dynamic")),
        "generate-static": (_TO_GENERATE, lambda bench, name: bench.call("generate", name, "static")),
        "serve": (_TO_GENERATE, lambda bench, name: bench.call("generate", name, "served")),
        "profile": (_TO_IMPORT, lambda bench, name: bench.call("profile", name)),
        "jax": (list(ENCODER_LAYERS), lambda bench, name: bench.call("jit", name)),
        "explain": (IMAGE_MODELS, lambda bench, name: bench.command("explain", bench.file(name, "mlir"))),
        "sweep": (IMAGE_MODELS, lambda bench, name: bench.command("sweep", bench.file(name, "mlir"), *grid)),
        "capacity": (_TO_IMPORT, _capacity),
        "compare": (_ROWS, _compare),
        "kernel": (("vector_add.py", "fused_linear.py"), lambda bench, name: bench.command("kernel", _KERNELS / name)),
        "view": (IMAGE_MODELS, _view),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("doors", nargs="*", metavar="DOOR", help=f"default: all of {', '.join(_doors([]))}")
    parser.add_argument("--plan", action="append", default=[], help="a vendor's TTNN IR, for the door `plan`")
    given = parser.parse_args()
    doors = _doors(given.plan)
    if unknown := [name for name in given.doors if name not in doors]:
        parser.error(f"there is no door {unknown[0]}. Choose from {', '.join(doors)}")

    failed = False
    print(f"{'Door':<17}{'Input':<32}{'Cold, s':>8}{'Again, s':>10}  Remark")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), str(Path(folder, "cache")))
        for door in given.doors or doors:
            inputs, measure = doors[door]
            if not inputs:
                print(f"{door:<17}left out, since no --plan is given")
            for name in inputs:
                shutil.rmtree(bench.cache, ignore_errors=True)
                try:
                    first, again, remark = measure(bench, name)
                    figures = f"{first:>8.2f}{again:>10.2f}  {remark}"
                except subprocess.CalledProcessError as error:
                    figures, failed = f"failed with status {error.returncode}", True
                print(f"{door:<17}{Path(name).name:<32}{figures}".rstrip(), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
