"""Sets a forward pass with values beside PyTorch's in float32, and measures the memory of timing large models."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import tensim
import torch
import torchvision
import transformers

_ROUNDS = 7


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _compare(name: str, build: Callable[[], torch.nn.Module], example: torch.Tensor) -> None:
    plain = build().eval()
    compiled = torch.compile(build().eval().to(torch.bfloat16), backend="tt")
    narrow = example.bfloat16() if example.is_floating_point() else example
    for device in ("n150", "p150"):
        tensim.set_compile_options({"device": device})
        first = _seconds(lambda: compiled(narrow))
        # In turns, so that a busy machine slows both alike.
        rounds = [(_seconds(lambda: plain(example)), _seconds(lambda: compiled(narrow))) for _ in range(_ROUNDS)]
        cpu, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"{name:<22}{device:<7}{first:>10.2f}{ours:>10.3f}{cpu:>10.3f}{ours / cpu:>8.2f}")


def _peak_memory(model: str) -> None:
    start = time.perf_counter()
    program = Path(sys.executable).with_name("tensim")
    process = subprocess.Popen([program, "run", model, "--device", "p150"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"tensim run {model} failed")
    print(f"{model}: timed in {time.perf_counter() - start:.0f} s; its peak was {usage.ru_maxrss / 1e6:.2f} GB")


def main() -> None:
    # First, because a child's peak starts at its parent's size.
    for model in sys.argv[1:]:
        _peak_memory(model)
    print(f"{'Model':<22}{'Board':<7}{'First, s':>10}{'Values, s':>10}{'CPU, s':>10}{'Ratio':>8}")
    with torch.no_grad():
        config = transformers.BertConfig()
        _compare("BERT-base, 1 x 128", lambda: transformers.BertModel(config), torch.randint(1000, (1, 128)))
        _compare("ResNet-50, batch 1", torchvision.models.resnet50, torch.randn(1, 3, 224, 224))


if __name__ == "__main__":
    main()
