"""Prints docs/serving.md's table: a decode step on each board, over the time to read its bytes at the peak rate.

The bytes are counted from the model's parameters and its config, and not from the plan.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from typing import Any

import torch
from language_models import model_in
from tensim import huggingface
from timed_run import PROGRAM
from transformers.cache_utils import get_layer_types_and_kwargs

_USERS, _CONTEXT = 32, 2048
_SETTINGS = "-O2 --trace --weight-dtype bfp8 --kv-dtype bfp8 --math-fidelity HiFi2 --fp32-dest-acc off --mesh auto"
_BFP8, _BFP4 = 1088 / 1024, 576 / 1024
_BOARDS = ("n150", "p100a", "p150", "n300", "p300", "quietbox2", "t3000", "p150x8", "galaxy", "bh_galaxy")
_MODELS = ("Qwen3-8B", "Qwen3-30B-A3B", "gpt-oss-20b", "Gemma-3-12B", "DeepSeek-16B")
_PARTS = {"Matmul": "matmuls", "SparseMatmul": "matmuls", "SdpaDecode": "attention"}


def _bytes_on_a_chip(config: Any, rows: int, columns: int) -> float:
    """Each row of the mesh reads the dense weights, and the whole mesh shares the experts that a token chose."""
    with torch.device("meta"):
        model = huggingface.build(config, torch.bfloat16)
    total = 0.0
    for name, weight in model.named_parameters(remove_duplicate=False):
        if weight.ndim == 3:
            touched = 1 - (1 - config.num_experts_per_tok / len(weight)) ** _USERS
            total += touched * weight.numel() * (_BFP4 if hasattr(config, "quantization_config") else _BFP8) / rows
        elif "embed_tokens" not in name:
            total += weight.numel() * _BFP8
    if hasattr(config, "kv_lora_rank"):
        of_position = config.kv_lora_rank + config.qk_rope_head_dim
    else:
        of_position = 2 * config.head_dim * max(config.num_key_value_heads / columns, 1)
    positions = sum(
        min(given.get("sliding_window", _CONTEXT), _CONTEXT) for given in get_layer_types_and_kwargs(config)[1]
    )
    return float(total / columns + _USERS / rows * positions * of_position * _BFP8)


def _peak_gb_per_s(board: str) -> float:
    lines = subprocess.run([PROGRAM, "devices"], capture_output=True, text=True, check=True).stdout.splitlines()
    return next(float(line.split()[-1]) for line in lines if line.split()[:1] == [board])


def _line(name: str, model: str, board: str) -> str | None:
    sizes = f"--decode --batch {_USERS} --seq {_CONTEXT} --device {board}"
    command = [str(PROGRAM), "run", model, *f"{sizes} {_SETTINGS} --json -".split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if "of DRAM" in done.stderr and done.returncode:
        return None
    done.check_returncode()
    report = json.loads(done.stdout)
    floor = _bytes_on_a_chip(huggingface.read_config(model.removeprefix("hf:")), *report["mesh"]) / _peak_gb_per_s(
        board
    )
    parts: Counter[str] = Counter()
    for op in report["ops"]:
        parts["fabric" if op["communication"] else _PARTS.get(op["name"], "rest")] += op["kernel_ns"] + op["gap_ns"]
    shares = (f"{parts[part] / floor:.2f}" for part in ("matmuls", "attention", "fabric", "rest"))
    times = f"{report['total_ns'] / 1e6:.1f}", f"{floor / 1e6:.1f}", f"{report['total_ns'] / floor:.2f}"
    return f"| {' | '.join([name, board, 'x'.join(map(str, report['mesh'])), *times, *shares])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=_MODELS)
    print(
        "| Model | Board | Mesh | Token, ms | Floor, ms | Over the floor | Matmuls | Attention | Fabric | Other ops |"
    )
    print("|---|---|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as folder:
        for name in parser.parse_args().models:
            model = model_in(folder, name)
            for line in filter(None, (_line(name, model, board) for board in _BOARDS)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
