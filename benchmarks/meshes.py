"""Sets the time and memory of simulating Llama 3.1 70B on a mesh beside those of 8B on one chip, both from TTIR."""

import tempfile
from pathlib import Path

from tensim.sweeps import graph_text
from timed_run import timed_run

_RUNS = [("8b", "n150", "1x1"), ("70b", "t3000", "1x8"), ("70b", "galaxy", "4x8")]


def main() -> None:
    print(f"{'Decode, batch 32, bfp8':<32}{'Seconds':>9}{'Ratio':>7}{'MB':>7}")
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for size, board, mesh in _RUNS:
            graph = Path(folder, f"{size}.mlir")
            if not graph.exists():
                graph.write_text(graph_text(f"zoo:llama-3.1-{size}-decode", {"batch": 32}))
            seconds, megabytes = timed_run(graph, "--device", board, "--mesh", mesh, "--weight-dtype", "bfp8")
            times.append(seconds)
            print(f"{f'{size} on {board}, {mesh}':<32}{seconds:>9.2f}{seconds / times[0]:>7.1f}{megabytes:>7.0f}")


if __name__ == "__main__":
    main()
