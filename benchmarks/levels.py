"""Sets the optimization levels side by side: each model's traced time on the chip, and how long tensim took.

levels.py [OPTION ...] -- MODEL ..., where the options are those of `tensim run`.
"""

import json
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tensim.sweeps import graph_text
from timed_run import timed_run


def _run(graph: Path, options: Sequence[str]) -> tuple[float, float]:
    result = graph.with_suffix(".json")
    cost = timed_run(graph, "--trace", "--json", result, *options)
    return json.loads(result.read_text())["total_ns"], cost.seconds


def main(words: Sequence[str]) -> None:
    options, models = words[: words.index("--")], words[words.index("--") + 1 :]
    print(f"{'Model':<36}{'-O0, us':>11}{'-O1, us':>11}{'-O2, us':>11}{'-O0, s':>9}{'-O2, s':>9}{'Ratio':>7}")
    chip_times = []
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "graph.mlir")
        for model in models:
            # Importing is left out: it takes as long at every level, and would flatter the ratio.
            graph.write_text(graph_text(model, {}))
            chip, host = zip(*(_run(graph, [*options, f"-O{level}"]) for level in range(3)), strict=True)
            chip_times.append(chip)
            times = "".join(f"{ns / 1000:>11.1f}" for ns in chip)
            name = Path(model).name.removesuffix(".mlir")
            print(f"{name:<36}{times}{host[0]:>9.2f}{host[2]:>9.2f}{host[2] / host[0]:>7.1f}", flush=True)
    for level in (1, 2):
        gains = [chip[level - 1] / chip[level] for chip in chip_times]
        mean = statistics.geometric_mean(gains)
        print(f"Level {level - 1} to {level}: {mean:.2f} times as a geometric mean, and at least {min(gains):.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
