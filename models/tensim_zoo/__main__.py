"""`tensim zoo`: lists the models, runs them, and shows their history."""

import argparse
import json
import math
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from tensim.errors import Error
from tensim.options import FIDELITIES, Options
from tensim.streams import Output, complain

from tensim_zoo import frameworks, history, tables
from tensim_zoo.catalogue import all_models, matching
from tensim_zoo.record import Record
from tensim_zoo.runner import run_model
from tensim_zoo.settings import Settings

_COMPILE_OPTIONS = [
    *("optimization_level", "enable_trace", "experimental_weight_dtype", "dtype"),
    *("math_fidelity", "fp32_dest_acc_en", "enable_const_eval"),
]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message}\nSee `{self.prog} --help`.")
        self.exit(2)


def _complain(message: str) -> None:
    complain(tables.printable(message))


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text} should be a whole number from 1 to {2**31 - 1}")
    return int(text)


def _gigabytes(text: str) -> int:
    try:
        if float(text) > 0:
            return math.ceil(float(text) * 1e9)
    except (ValueError, OverflowError):
        pass
    raise argparse.ArgumentTypeError(f"{text} should be a number of GB, above 0")


def _add_run_options(run: argparse.ArgumentParser) -> None:
    add = run.add_argument
    add("--device", metavar="BOARD", default="n150", help="A board's name or JSON file (default: n150)")
    add("--trace", dest="enable_trace", action="store_const", const=True, help="Replay the ops from a trace")
    add("-O", dest="optimization_level", metavar="LEVEL", type=int, help="Optimization level")
    add("--weight-dtype", dest="experimental_weight_dtype", choices=["bfp8", "bfp4"], help="Default: bf16")
    add("--dtype", choices=["bf16", "bfp8", "bfp4"], help="The format of weights and activations alike")
    add(
        "--math-fidelity",
        choices=FIDELITIES,
        help="Default: as in `tensim run`",
    )
    add("--fp32-dest-acc", dest="fp32_dest_acc_en", choices=["on", "off"], help="Accumulate in 32 bits (default: on)")
    add("--no-const-eval", dest="enable_const_eval", action="store_const", const=False, help="Time constant ops too")
    add("--batch", metavar="N", type=_count, help="The batch size (default: 1)")
    add("--seq", metavar="N", type=_count, help="Tokens, or a cache's positions (default: 128)")
    add("--no-values", action="store_true", help="Only time the models, which needs no weights and no network")
    add("--weights", choices=["pretrained", "random"], help="Default: pretrained if they can be had, or else random")
    add("--memory", metavar="GB", type=_gigabytes, help="The most that values may take (default: 3/4 of what is free)")


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="tensim zoo", description="List and run the model zoo. With no command, list it.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, action, summary in (
        ("list", _list, "List the models"),
        ("run", _run, "Time the models, check their values, and add to the history"),
        ("history", _history, "Show earlier runs, oldest first"),
    ):
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(action=action)
        command.add_argument("models", metavar="MODEL", nargs="*", help="A name, or a pattern such as 'llama*'")
        if name == "run":
            _add_run_options(command)
        if name == "history":
            command.add_argument("--device", metavar="BOARD", help="Only the runs on this board")
        if name != "list":
            path = history.default_path()
            command.add_argument("--history", metavar="FILE", type=Path, default=path, help="Default: %(default)s")
        command.add_argument("--json", metavar="FILE", help="Write the result for scripts; - is standard output")
    lists = not arguments or arguments[0].startswith("--json")
    words = parser.parse_args(["list", *arguments] if lists else arguments)
    if words.action is _run and words.no_values and (words.weights or words.memory):
        parser.error("--weights and --memory do not apply with --no-values")
    if words.json and "history" in words and Path(words.json).resolve() == words.history.resolve():
        parser.error(f"--json would overwrite the history {words.history}")
    return words


def _write_json(output: Output | None, content: dict[str, Any]) -> None:
    if output:
        output.write(json.dumps(content, indent=2) + "\n")


def _list(words: argparse.Namespace) -> int:
    known = all_models()
    models = [known[name] for name in matching(words.models, list(known))]
    entries = [{"name": each.name, "task": each.variant.task, "source": each.variant.source} for each in models]
    _write_json(words.json, {"models": entries})
    print(tables.models_table(models))
    return 0


def _run(words: argparse.Namespace) -> int:
    known = all_models()
    names = matching(words.models, list(known))
    options = {name: value for name in _COMPILE_OPTIONS if (value := getattr(words, name)) is not None}
    settings = Settings(
        words.device, options, words.batch, words.seq, not words.no_values, words.weights or "auto", words.memory
    )
    Options().updated(settings.all_options)
    for name in names:
        frameworks.require(known[name].framework)
    history.check_writable(words.history)
    width = max(map(len, ["Model", *names]))
    print(tables.run_heading(width), flush=True)
    records: list[Record] = []
    for name in names:
        record = run_model(known[name], settings)
        records.append(record)
        print(tables.run_row(record, width), flush=True)
        if record.status == "failed":
            _complain(f"{name}: {record.error}")
        history.append(words.history, record)
    _write_json(words.json, {"records": [history.as_entry(record) for record in records]})
    print(f"\n{tables.run_summary(records)}. The history is in {words.history}")
    return int(any(record.status == "failed" for record in records))


def _history(words: argparse.Namespace) -> int:
    is_first_use = words.history == history.default_path() and not words.history.exists()
    found = history.History() if is_first_use else history.read(words.history)
    for numbers, why in ((found.damaged, "cut off or damaged"), (found.newer, "written by a newer tensim")):
        if numbers:
            _complain(f"{words.history}: left out {len(numbers)} of its lines, from line {numbers[0]}, as {why}")
    names = matching(words.models, sorted({*all_models(), *(record.model for record in found.records)}))
    records = [each for each in found.records if each.model in names and words.device in (None, each.device)]
    _write_json(words.json, {"records": [history.as_entry(record) for record in records]})
    print(tables.history_table(records) if records else f"{words.history} has no such runs. `tensim zoo run` adds them")
    return 0


def main(arguments: Sequence[str]) -> int:
    words = _parse(arguments)
    # As an exception, it ends the model's process and removes the temporary files.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        words.json = None if words.json is None else Output(words.json)
        status: int = words.action(words)
        sys.stdout.flush()
        return status
    except Error as error:
        _complain(str(error))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
