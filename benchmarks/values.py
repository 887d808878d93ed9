"""Sets a forward pass with values beside PyTorch's in float32, and measures the memory of timing large models."""

import statistics
import sys
import time
from collections.abc import Callable

import tensim
import torch
import torchvision
import transformers
from timed_run import timed_run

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


def main() -> None:
    for model in sys.argv[1:]:
        seconds, megabytes = timed_run(model, "--device", "p150")
        print(f"{model}: timed in {seconds:.0f} s; its peak was {megabytes / 1000:.2f} GB")
    print(f"{'Model':<22}{'Board':<7}{'First, s':>10}{'Values, s':>10}{'CPU, s':>10}{'Ratio':>8}")
    with torch.no_grad():
        config = transformers.BertConfig()
        _compare("BERT-base, 1 x 128", lambda: transformers.BertModel(config), torch.randint(1000, (1, 128)))
        _compare("ResNet-50, batch 1", torchvision.models.resnet50, torch.randn(1, 3, 224, 224))


if __name__ == "__main__":
    main()
