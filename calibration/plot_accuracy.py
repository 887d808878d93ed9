"""Plots simulated against measured time, from the files that `tensim compare --json` writes."""

import argparse
import json
import statistics
from collections import defaultdict
from pathlib import Path

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

MICROSECONDS = (0.3, 30_000)
BAND = 0.2


def draw(axes: Axes, report_path: Path) -> None:
    """One point for each group of identical rows, at their median."""
    report = json.loads(report_path.read_text())
    groups: dict[tuple[str, float], list[float]] = defaultdict(list)
    for op in report["ops"]:
        if op["status"] == "simulated" and op["measured_ns"] and not op["absurd"]:
            groups[op["name"], op["simulated_ns"] / 1000].append(op["measured_ns"] / 1000)
    measured = [statistics.median(times) for times in groups.values()]
    simulated = [time for _, time in groups]

    low, high = ([time * (1 + sign * BAND) for time in MICROSECONDS] for sign in (-1, 1))
    axes.fill_between(MICROSECONDS, low, high, color="0.85", linewidth=0, label=f"within {BAND:.0%}")
    axes.scatter(measured, simulated, s=10, color="#0072b2", alpha=0.7, linewidths=0)
    axes.set(xscale="log", yscale="log", xlim=MICROSECONDS, ylim=MICROSECONDS, aspect="equal")
    axes.set_title(f"{Path(report['file']).stem} on {report['board']['name']}", fontsize=10, parse_math=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--output", "-o", type=Path, required=True, help="an .svg or .png file")
    arguments = parser.parse_args()

    rcParams["svg.fonttype"] = "none"
    count = len(arguments.reports)
    figure = Figure(figsize=(3 * count, 3.4), layout="constrained")
    for index, report in enumerate(arguments.reports):
        draw(figure.add_subplot(1, count, index + 1), report)
    figure.axes[0].legend(loc="upper left", frameon=False)
    figure.supxlabel("Measured (µs)", fontsize=10)
    figure.supylabel("Simulated (µs)", fontsize=10)
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
