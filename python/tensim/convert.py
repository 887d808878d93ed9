"""Turns a framework's model into TTIR and tensors for the `tensim` program. runtime/model/model.cpp starts this."""

import argparse
import gc
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from tensim.compiled_graph import all_arguments
from tensim.errors import REFUSED, Error
from tensim.graph.core import Graph
from tensim.request import Imported, ImportedText, Request

_EXTRAS = {"torch": "torch", "onnx": "onnx", "transformers": "zoo", "torchvision": "zoo", "jaxlib": "jax"}


def import_named(request: Request) -> Imported | ImportedText:
    # Each importer needs a framework that the others do not.
    if request.model.startswith("hf:"):
        from tensim.huggingface import import_model
    elif request.model.lower().endswith(".onnx"):
        from tensim.onnx import import_model
    elif request.model.lower().endswith(".pt2"):
        from tensim.pytorch.saved import import_model
    else:
        from tensim.xla.reading import read_file

        return ImportedText(read_file(request.model))
    return import_model(request)


def _dimension(text: str) -> tuple[str, int]:
    name, _, size = text.rpartition("=")
    if not name or not size.isdecimal() or int(size) >= 2**31:
        raise Error(f"--dim {text} should be a name and a size, such as --dim batch_size=8")
    return name, int(size)


def _stamp(path: str) -> list[int] | None:
    """As in runtime/model/graph_cache.cpp."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_ino, status.st_ctime_ns]


def _what_decided(imported: Imported | ImportedText, model: str, started_ns: int) -> dict[str, Any]:
    """A package's first file stands for all of it, but for those whose code is traced or may be edited in place."""
    whole = ("tensim", "tensim_zoo", "transformers")
    modules = [each for name, each in sys.modules.items() if "." not in name or name.partition(".")[0] in whole]
    paths = [path for module in modules if isinstance(path := vars(module).get("__file__"), str)]
    paths += [] if model.startswith(("hf:", "zoo:")) else [model]
    known = imported if isinstance(imported, Imported) else Imported(Graph(""))
    files = {str(Path(path).absolute()): _stamp(path) for path in (*paths, *map(str, known.files))}
    # A file that was written meanwhile may have been read before that. One from the hub has just been fetched.
    is_settled = known.seconds or all(stamp is None or stamp[2] < started_ns for stamp in files.values())
    can_be_named = all(path.isprintable() for path in files)
    return {
        "files": files if can_be_named else {},
        "seconds": known.seconds if is_settled and can_be_named else 0,
        "open_graphs": [
            graph.openness | {"text": graph.text()} for graph in (known.graph, *known.others) if graph.openness
        ],
    }


def _convert(words: argparse.Namespace, import_model: Callable[[Request], Imported | ImportedText]) -> str:
    dims = dict(_dimension(text) for text in words.dim)
    request = Request(
        words.model, words.inputs, bool(words.tensors), dims, words.batch, words.seq, words.decode, bool(words.kept)
    )
    started_ns = time.time_ns()
    try:
        imported = import_model(request)
    except ModuleNotFoundError as missing:
        package = (missing.name or "").partition(".")[0]
        if package not in _EXTRAS:
            raise
        extra = _EXTRAS[package]
        advice = f"Install tensim with its {extra} extra, or in a checkout run `make python`"
        raise Error(f"reading {words.model} needs {package}, which {sys.executable} lacks. {advice}") from None
    if words.kept:
        Path(words.kept).write_text(json.dumps(_what_decided(imported, words.model, started_ns)), encoding="utf-8")
    if isinstance(imported, ImportedText):
        if words.tensors and imported.arguments is not None:
            with Path(words.tensors).open("wb") as file:
                np.savez(file, *imported.arguments)
        return imported.text
    if words.tensors:
        for place, result in enumerate(imported.graph.results):
            if result.size == 0:
                raise Error(f"output {place} of {words.model} has no elements, and the device has no such tensors")
        with Path(words.tensors).open("wb") as file:
            np.savez(file, *all_arguments(imported.graph.arguments, imported.inputs))
    return "" if imported.graph.openness else imported.graph.text()


def make_no_cache_folder() -> None:
    """Dynamo makes Inductor's as it is imported, and would leave it behind. Our backend writes nothing there."""
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", tempfile.gettempdir())


def main(import_model: Callable[[Request], Imported | ImportedText] = import_named) -> int:
    parser = argparse.ArgumentParser()
    for name in ("--model", "--text", "--tensors", "--inputs", "--kept"):
        parser.add_argument(name)
    parser.add_argument("--dim", action="append", default=[])
    parser.add_argument("--batch", type=int)
    parser.add_argument("--seq", type=int)
    parser.add_argument("--decode", action="store_true")
    words = parser.parse_args()
    make_no_cache_folder()
    try:
        text, status = _convert(words, import_model), 0
    except Error as error:
        text, status = str(error), REFUSED
    Path(words.text).write_text(text, encoding="utf-8", errors="replace")
    return status


def run(import_model: Callable[[Request], Imported | ImportedText] = import_named) -> NoReturn:
    """As a process. A framework makes millions of objects, and collecting them takes a third of its time."""
    gc.disable()
    status = main(import_model)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    run()
