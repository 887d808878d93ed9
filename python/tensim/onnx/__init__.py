"""Imports ONNX models. docs/onnx.md says what is supported."""

from pathlib import Path

import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import external_data_helper

from tensim.errors import Error
from tensim.graph.core import Graph
from tensim.onnx.inputs import bind_inputs
from tensim.onnx.node import MALFORMED
from tensim.onnx.walker import Walker
from tensim.request import Imported, Request

_LARGEST_FILE = 2**31 - 1  # Protocol Buffers' own limit.


def _read(path: Path) -> onnx.ModelProto:
    try:
        if path.exists() and not path.is_file():
            raise Error(f"cannot read {path}: it is not a regular file")
        if path.stat().st_size > _LARGEST_FILE:
            raise Error(f"{path} is larger than the 2 GiB that an ONNX file can be. Save its weights as external data")
        data = path.read_bytes()
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from None
    if data.startswith(b"version https://git-lfs"):
        raise Error(f"{path} is a Git LFS pointer, not a model. Run `git lfs pull`")
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        raise Error(f"{path} is not an ONNX model, or is damaged or cut off") from None
    if not model.graph.output:
        raise Error(f"{path} is not an ONNX model: it has no graph with outputs")
    if not model.opset_import and model.ir_version >= 3:
        raise Error(f"{path} does not say which opset it uses, so it may be cut off")
    return model


def import_model(request: Request) -> Imported:
    path = Path(request.model)
    if request.decode:
        raise Error(f"--decode is for hf: models. Give the cache's length in {path} with --dim")
    model = _read(path)
    graph = Graph(path.name)
    try:
        inputs, arrays = bind_inputs(graph, model.graph, request)
        graph.finish(Walker(graph, model, path).run(inputs))
    except MALFORMED as error:
        raise Error(f"{path} is not a valid model: {error}") from error
    entries = [entry for tensor in external_data_helper._get_all_tensors(model) for entry in tensor.external_data]
    return Imported(graph, arrays, [path.parent / entry.value for entry in entries if entry.key == "location"])
