"""Turns a framework's model into TTIR and tensors for the `tensim` program. runtime/model/model.cpp starts this."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tensim.compiled_graph import all_arguments
from tensim.errors import REFUSED, Error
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


def _convert(words: argparse.Namespace, import_model: Callable[[Request], Imported | ImportedText]) -> str:
    dims = dict(_dimension(text) for text in words.dim)
    request = Request(words.model, words.inputs, bool(words.tensors), dims, words.batch, words.seq, words.decode)
    try:
        imported = import_model(request)
    except ModuleNotFoundError as missing:
        package = (missing.name or "").partition(".")[0]
        if package not in _EXTRAS:
            raise
        extra = _EXTRAS[package]
        advice = f"Install tensim with its {extra} extra, or in a checkout run `make python`"
        raise Error(f"reading {words.model} needs {package}, which {sys.executable} lacks. {advice}") from None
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
    return imported.graph.text()


def make_no_cache_folder() -> None:
    """Dynamo makes Inductor's as it is imported, and would leave it behind. Our backend writes nothing there."""
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", tempfile.gettempdir())


def main(import_model: Callable[[Request], Imported | ImportedText] = import_named) -> int:
    parser = argparse.ArgumentParser()
    for name in ("--model", "--text", "--tensors", "--inputs"):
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


if __name__ == "__main__":
    sys.exit(main())
