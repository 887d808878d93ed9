"""Shows how the time to simulate one op grows with ten times its sequence or its pixels."""

import json
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

from timed_run import timed_run


def _graph(op: str, attributes: str, inputs: list[str], output: str) -> str:
    types = [f"tensor<{shape}xbf16>" for shape in inputs]
    names = [f"%x{index}" for index in range(len(inputs))]
    arguments = ", ".join(f"{name}: {kind}" for name, kind in zip(names, types, strict=True))
    result = f"tensor<{output}xbf16>"
    return f"""func.func @main({arguments}) -> {result} {{
  %y = "ttir.{op}"({", ".join(names)}) <{{{attributes}}}> : ({", ".join(types)}) -> {result}
  return %y : {result}
}}"""


def _attention(length: int, causal: str) -> str:
    queries, keys = f"1x32x{length}x128", f"1x8x{length}x128"
    return _graph("scaled_dot_product_attention", f"is_causal = {causal}", [queries, keys, keys], queries)


def _permute(height: int) -> str:
    return _graph("permute", "permutation = array<i64: 0, 2, 3, 1>", [f"1x128x{height}x512"], f"1x{height}x512x128")


def _convolution(height: int) -> str:
    image = f"1x{height}x512x128"
    return _graph("conv2d", "stride = 1, padding = 1, dilation = 1, groups = 1", [image, "128x128x3x3"], image)


def _group_norm(height: int) -> str:
    image = f"1x128x{height}x512"
    attributes = "num_groups = 32, channel_dim = 1, operandSegmentSizes = array<i32: 1, 0, 0, 0>"
    return _graph("group_norm", attributes, [image], image)


_CASES: list[tuple[str, Callable[[int], str], int]] = [
    ("Causal attention, tokens", lambda length: _attention(length, "true"), 4096),
    ("Plain attention, tokens", lambda length: _attention(length, "false"), 4096),
    ("Permute, rows of 512 pixels", _permute, 512),
    ("Convolution, rows of 512 pixels", _convolution, 512),
    ("Group norm, rows of 512 pixels", _group_norm, 512),
]


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _cost(text: str, folder: Path) -> tuple[float, float]:
    """The device's time, and the least CPU time of three runs."""
    graph, report = folder / "graph.mlir", folder / "run.json"
    graph.write_text(text)
    times = []
    for _ in range(3):
        start = _children_seconds()
        timed_run(graph, "--jobs", "1", "--json", report)
        times.append(_children_seconds() - start)
    return json.loads(report.read_text())["kernel_ns"], min(times)


def main() -> None:
    print(f"{'One op, on an n150':<34}{'Size':>7}{'CPU, s':>9}{'At 10x':>9}{'Growth':>9}{'Device':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for name, graph, size in _CASES:
            (device, small), (more, large) = (_cost(graph(each), Path(folder)) for each in (size, 10 * size))
            print(
                f"{name:<34}{size:>7}{small:>9.2f}{large:>9.2f}{large / small:>9.1f}{more / device:>9.1f}", flush=True
            )


if __name__ == "__main__":
    main()
