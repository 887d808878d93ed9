"""Shows how time and memory grow with ten times the ops of a graph, and from a prompt of 2k tokens to 128k."""

import tempfile
from pathlib import Path

from language_models import model_in
from timed_run import Cost, timed_run

_ROWS, _WEIGHT = "tensor<32x256xbf16>", "tensor<256x256xbf16>"


def _unrolled_loop(ops: int) -> str:
    """All of its products share one weight."""
    turns = ops // 4
    role = "ttcore.argument_type = #ttcore.argument_type<parameter>"
    lines = [f"func.func @main(%x0: {_ROWS}, %w: {_WEIGHT} {{{role}}}) -> {_ROWS} {{"]
    for turn in range(turns):
        lines += [
            f'%p{turn} = "ttir.matmul"(%x{turn}, %w) : ({_ROWS}, {_WEIGHT}) -> {_ROWS}',
            f'%g{turn} = "ttir.sigmoid"(%p{turn}) : ({_ROWS}) -> {_ROWS}',
            f'%h{turn} = "ttir.multiply"(%g{turn}, %x{turn}) : ({_ROWS}, {_ROWS}) -> {_ROWS}',
            f'%x{turn + 1} = "ttir.subtract"(%h{turn}, %p{turn}) : ({_ROWS}, {_ROWS}) -> {_ROWS}',
        ]
    return "\n".join([*lines, f"return %x{turns} : {_ROWS} }}"])


def _show(what: str, small: Cost, large: Cost) -> None:
    ratios = f"{large.seconds / small.seconds:>8.1f}{large.megabytes / small.megabytes:>8.1f}"
    print(f"{what:<36}{small.seconds:>9.2f}{large.seconds:>9.2f}{ratios}", flush=True)


def main() -> None:
    print(f"{'From TTIR, without the cache':<36}{'Small, s':>9}{'Large, s':>9}{'Time':>8}{'Memory':>8}")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.mlir"), Path(folder, "large.mlir")
        small.write_text(_unrolled_loop(10_000))
        large.write_text(_unrolled_loop(100_000))
        for level in ("-O0", "-O1", "-O2"):
            _show(f"Ops: 10,000 to 100,000, {level}", timed_run(small, level), timed_run(large, level))
        model, board = model_in(folder, "Llama-3.1-8B"), ("--device", "p150", "--weight-dtype", "bfp8")
        for graph, length in ((small, "2048"), (large, "131072")):
            timed_run(model, *board, "--seq", length, "--save-ttir", graph)
        _show("Prompt of an 8B model: 2k to 128k", timed_run(small, *board), timed_run(large, *board))


if __name__ == "__main__":
    main()
