"""python -m tensim.ttnn script.py: runs a TTNN script on the simulator, and prints its profile."""

import argparse
import json
import runpy
import sys
from pathlib import Path

from tensim import ttnn
from tensim.errors import Error
from tensim.options import set_compile_options
from tensim.profiles import Profile
from tensim.streams import Output, complain, is_standard_output
from tensim.ttnn import stand_in
from tensim.ttnn.device import session, used_devices


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tensim.ttnn", description="Run a TTNN script on the simulator.")
    parser.add_argument("--device", default="n150", metavar="BOARD", help="a board's name or file (default: n150)")
    parser.add_argument("--no-values", action="store_true", help="only time it: every tensor reads as zeros")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="how many ops to list (default: 10)")
    parser.add_argument("--json", metavar="FILE", help="write the report for scripts; - is standard output")
    parser.add_argument("--profile", metavar="FILE", help="save the whole profile")
    parser.add_argument("script", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the script's own")
    return parser.parse_args()


def _run(script: Path, arguments: list[str]) -> None:
    sys.argv = [str(script), *arguments]
    sys.path[0] = str(script.resolve().parent)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            raise


def _profile() -> Profile:
    """A script that only moves tensors has done nothing wrong, and its profile is empty."""
    if session.devices and not used_devices():
        return Profile(session.devices[-1].native.profile_between(session.name, 0, 0))
    return ttnn.profile()


def main() -> int:
    given = _arguments()
    paths = [path for path in (given.json, given.profile) if path]
    try:
        if not given.script.is_file():
            raise Error(f"cannot read {given.script}: there is no such file")
        targets = {"-" if is_standard_output(path) else Path(path).resolve() for path in paths}
        if len({given.script.resolve(), *targets}) <= len(paths):
            raise Error("the script, --json and --profile must be different files")
        report, saved = (Output(path) if path else None for path in (given.json, given.profile))
        set_compile_options({"device": given.device})
    except Error as error:
        complain(str(error))
        return 1
    session.name, session.computes_values = given.script.stem, not given.no_values
    stand_in.install()
    # Its errors keep their tracebacks, which show the script's line.
    _run(given.script, given.arguments)
    try:
        profile = _profile()
        if report:
            report.write(json.dumps(profile.to_dict()))
        if saved:
            saved.write(profile._native.saved())
    except Error as error:
        complain(str(error))
        return 1
    print(profile.report(max(given.top, 0)) if used_devices() else f"{session.name} ran no op on the device")
    if len(used_devices()) > 1:
        complain(f"{len(used_devices())} devices ran ops, and the report is of the last to be opened")
    return 0


if __name__ == "__main__":
    sys.exit(main())
