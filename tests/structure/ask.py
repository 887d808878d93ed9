"""Shows what Tenstorrent's ttnn launches for one call, in the names of vocabulary.py.

Example: ask.py 'ttnn.softmax(T([1, 12, 197, 197], bf16, TILE, L1), -1)' --board n150 -v
"""

import argparse
import itertools
import textwrap
from pathlib import Path
from typing import Any

import mock_device
import packages
from answers import Answer
from draws import BOARDS

Json = dict[str, Any]


def cores_text(cores: list[list[int]]) -> str:
    """As rectangles, such as "10 cores: x0-7 y0, x0-1 y1"."""

    def runs(numbers: list[int]) -> list[str]:
        groups = itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
        spans = [[number for _, number in group] for _, group in groups]
        return [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]

    rows: dict[str, list[int]] = {}
    for row in sorted({y for _, y in cores}):
        for columns in runs([x for x, y in cores if y == row]):
            rows.setdefault(columns, []).append(row)
    boxes = [f"x{columns} y{span}" for columns, numbers in rows.items() for span in runs(numbers)]
    return f"{len(cores)} cores: {', '.join(boxes)}"


def _line(title: str, text: str, indent: int = 4) -> None:
    if text:
        margins = " " * indent, " " * (indent + 4)
        print(textwrap.fill(f"{title}: {text}", 120, initial_indent=margins[0], subsequent_indent=margins[1]))


def _show_kernel(kernel: Json, shown: int) -> None:
    print(f"  kernel {kernel['file']}\n    on {cores_text(kernel['cores'])}")
    _line("defines", ", ".join(f"{name}={value}" for name, value in kernel["defines"].items()))
    _line("named compile-time args", " ".join(f"{name}={value}" for name, value in kernel["named_args"].items()))
    _line("compile-time args", " ".join(map(str, kernel["compile_time_args"])))
    _line("common runtime args", " ".join(map(str, kernel["common_runtime_args"])))
    by_rows = sorted(zip(kernel["cores"], kernel["runtime_args"], strict=True), key=lambda pair: pair[0][::-1])
    if 0 < shown < len(by_rows):
        by_rows = by_rows[: shown - 1] + by_rows[-1:]
    for (x, y), words in by_rows:
        _line(f"runtime args of x{x} y{y}", " ".join(map(str, words)))


def _show_details(details: Json, shown: int) -> None:
    _line("attributes", details["attributes"], indent=2)
    for buffer in details["buffers"]:
        place = " in a tensor's shard" if buffer["in_tensor"] else ""
        print(f"  {buffer['kind']} buffer of {buffer['bytes']:,} B{place}, on {cores_text(buffer['cores'])}")
    for kernel in details["kernels"]:
        _show_kernel(kernel, shown)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("calls", nargs="+", metavar="CALL")
    parser.add_argument("--board", choices=BOARDS, default="n150")
    parser.add_argument("-v", "--verbose", action="store_true", help="show attributes, buffers and kernels")
    parser.add_argument("--cores", type=int, default=3, help="how many cores' runtime args to show; 0 is all")
    parser.add_argument("--venv", type=Path, default=mock_device.DEFAULT_VENV, help="the venv that has ttnn")
    given = parser.parse_args()
    with packages.real(given.board, given.venv, details=given.verbose) as worker:
        for call in given.calls:
            reply = worker.ask(call)
            answer = Answer.from_json(reply)
            if len(given.calls) > 1:
                print(f"== {call}")
            if not reply.get("details"):
                print(answer)
                continue
            for launch, details in zip(answer.launches, reply["details"], strict=True):
                print(launch)
                _show_details(details, given.cores)


if __name__ == "__main__":
    main()
