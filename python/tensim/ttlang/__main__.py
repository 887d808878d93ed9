"""Runs a TT-Lang script for `tensim kernel`, and leaves its profile or the cause of its failure in a file."""

import ast
import importlib.util
import sys
import traceback
from pathlib import Path

from tensim import ttnn
from tensim.errors import REFUSED, Error
from tensim.options import set_compile_options
from tensim.ttnn.device import session


def _read(script: Path) -> ast.Module:
    try:
        return ast.parse(script.read_bytes(), str(script))
    except OSError as error:
        raise Error(f"cannot read {script}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise Error(f"{script} is not Python: {error}") from None


def _leaves_formats_to_torch(tree: ast.Module) -> bool:
    calls = [
        node for node in ast.walk(tree) if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("from_torch")
    ]
    return any(
        isinstance(call.func, ast.Attribute)
        and len(call.args) < 2
        and all(word.arg != "dtype" for word in call.keywords)
        for call in calls
    )


def _run(script: Path, arguments: list[str], with_values: bool) -> str:
    tree = _read(script)
    if importlib.util.find_spec("ttl") is None:
        raise Error(
            f"TT-Lang needs tt-lang-sim, which {sys.executable} lacks. "
            "Install tensim with its ttlang extra, or in a checkout run `make python`"
        )
    from ttl.sim import context, ttlang_sim, ttnnsim

    from tensim.ttlang import diagnostics, host, operations

    # It makes torch.bfloat16 mean float32, which would hide the size of such tiles.
    if _leaves_formats_to_torch(tree):
        ttnnsim.set_disable_float32_promotion(True)
    context.set_dry_run(not with_values)
    session.name, session.computes_values = script.stem, False
    diagnostics.install()
    host.install()
    operations.install(with_values)
    ttlang_sim.setup_simulator_imports()
    sys.argv = [str(script), *arguments]
    sys.path.insert(0, str(script.resolve().parent))
    try:
        exec(
            compile(tree, str(script), "exec", optimize=0 if with_values else 1),
            {"__name__": "__main__", "__file__": str(script)},
        )
    except SystemExit as ending:
        if ending.code:
            print(f"{script} exited with: {ending.code}", file=sys.stderr)
            sys.exit(1)
    return ttnn.profile()._native.saved()


def main() -> int:
    answer, board, exact, mode, script, *arguments = sys.argv[1:]
    try:
        set_compile_options({"device": board, "exact": exact})
        text, status = _run(Path(script), arguments, mode == "values"), 0
    except Error as error:
        text, status = str(error), REFUSED
    except Exception as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if "/tensim/ttlang/" not in frame.filename and "/ttl/sim/" not in frame.filename
        ]
        print(*traceback.format_list(frames), *traceback.format_exception_only(error), sep="", end="", file=sys.stderr)
        return 1
    Path(answer).write_text(text, encoding="utf-8", errors="replace")
    return status


if __name__ == "__main__":
    sys.exit(main())
