"""Reads a program that torch.export.save has written."""

import logging
import zipfile
from pathlib import Path
from typing import Any

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind
from torch.utils import _pytree as pytree

from tensim.errors import Error, UnsupportedError
from tensim.graph.core import Role
from tensim.pytorch.dtypes import to_numpy
from tensim.pytorch.functional import remove_writes
from tensim.pytorch.importer import Placeholder, import_graph
from tensim.request import Imported, Request

_ROLES: dict[InputKind, Role] = {
    InputKind.USER_INPUT: "input",
    InputKind.PARAMETER: "parameter",
    InputKind.BUFFER: "constant",
    InputKind.CONSTANT_TENSOR: "constant",
}


def _load(path: str, *, retraces: bool) -> ExportedProgram:
    try:
        with Path(path).open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise Error(f"{path} is cut off, or is not a program that torch.export.save wrote")
            file.seek(0)
            # PyTorch logs a traceback before it tries an older format.
            logging.getLogger("torch.export").setLevel(logging.ERROR)
            program = torch.export.load(file)
            return program.run_decompositions({}) if retraces or not remove_writes(program.graph) else program
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from None
    except Error:
        raise
    except Exception as error:
        raise Error(f"PyTorch cannot load {path} as an exported program: {str(error).strip()[:400]}") from None


class _Sizes:
    """Gives each dynamic dimension a size: that of --inputs or an option, or else that of the example."""

    def __init__(self, request: Request, program: ExportedProgram, examples: dict[str, Any]) -> None:
        self._request = request
        self._ranges = program.range_constraints
        self._bound: dict[Any, int] = {}
        self._symbols = {
            f"{name}.{dim}": size.node.expr
            for name, example in examples.items()
            for dim, size in enumerate(example.shape)
            if isinstance(size, torch.SymInt)
        }
        for key, size in request.dims.items():
            if key not in self._symbols:
                known = ", ".join(self._symbols) or "none"
                raise Error(f"{request.model} has no dynamic dimension {key}. It has: {known}")
            self.bind(key, self._symbols[key], size)
        for option, dim, given in (("--batch", 0, request.batch), ("--seq", 1, request.seq)):
            first = next((key for key in self._symbols if key.endswith(f".{dim}")), None)
            if given is not None and first is None:
                raise Error(
                    f"{option} does not apply: no input of {request.model} was exported with dimension {dim} dynamic"
                )
            if given is not None and first is not None:
                self.bind(first, self._symbols[first], given)

    def bind(self, key: str, expression: Any, size: int) -> None:
        limits = self._ranges.get(expression)
        # Tracing assumes that a size is not 0 or 1, but a program runs with them.
        if limits is not None and (size > limits.upper or (size < limits.lower and limits.lower > 2)):
            raise Error(
                f"{self._request.model}: {key} is {size}, but it was exported for {limits.lower} to {limits.upper}"
            )
        if expression.is_Symbol and self._bound.setdefault(expression, size) != size:
            raise Error(f"{self._request.model}: {key} is {size}, but it must be {self._bound[expression]}")

    def shape(self, example: torch.Tensor) -> list[int]:
        return [size if isinstance(size, int) else self._size(size.node) for size in example.shape]

    def _size(self, node: Any) -> int:
        hints = {symbol: node.shape_env.backed_var_to_val[symbol] for symbol in node.expr.free_symbols}
        return int(node.expr.subs(hints | self._bound))


def _inputs(request: Request, program: ExportedProgram, examples: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    sizes = _Sizes(request, program, examples)
    arrays = request.read_inputs(list(examples))
    if arrays is not None:
        given = [torch.from_numpy(array) for array in arrays]
    elif request.values and program.example_inputs is not None:
        given = [leaf for leaf in pytree.tree_leaves(program.example_inputs) if isinstance(leaf, torch.Tensor)]
    elif request.values and examples:
        raise Error(f"{request.model} holds no example inputs, so values need --inputs FILE")
    else:
        return {name: torch.empty(sizes.shape(x), dtype=x.dtype, device="meta") for name, x in examples.items()}
    pairs = list(zip(examples.items(), given, strict=True))
    for (name, example), tensor in pairs:
        for dim, (wanted, size) in enumerate(zip(example.shape, tensor.shape, strict=False)):
            if isinstance(wanted, torch.SymInt):
                sizes.bind(f"{name}.{dim}", wanted.node.expr, size)
    origin = request.inputs or request.model
    for (name, example), tensor in pairs:
        if list(tensor.shape) != sizes.shape(example):
            raise Error(f"{origin}: {name} should have the shape {sizes.shape(example)}, not {list(tensor.shape)}")
        if not example.is_floating_point() and (
            tensor.is_floating_point() or not torch.equal(tensor.to(example.dtype).to(tensor.dtype), tensor)
        ):
            raise Error(f"{origin}: {name} should hold {example.dtype}, and its {tensor.dtype} values do not fit")
    return {name: tensor.to(example.dtype) for (name, example), tensor in pairs}


def _mark_updates(program: ExportedProgram) -> None:
    """A saved program returns what it overwrites. The importer takes that as a copy to the argument."""
    graph, signature = program.graph, program.graph_signature
    # An input may have a buffer's name.
    nodes = {
        (spec.kind == InputKind.USER_INPUT, spec.target or spec.arg.name): node
        for spec, node in zip(signature.input_specs, graph.find_nodes(op="placeholder"), strict=True)
    }
    output = graph.output_node()
    returned = []
    for spec, value in zip(signature.output_specs, pytree.tree_leaves(output.args[0]), strict=True):
        if spec.kind == OutputKind.USER_OUTPUT:
            returned.append(value)
        elif (key := (spec.kind == OutputKind.USER_INPUT_MUTATION, spec.target)) in nodes:
            with graph.inserting_before(output):
                graph.call_function(torch.ops.aten.copy_.default, (nodes[key], value))
    output.args = (tuple(returned),)


def import_model(request: Request) -> Imported:
    if request.decode:
        raise Error("--decode applies only to hf: models")
    try:
        return _import(request, _load(request.model, retraces=False))
    except UnsupportedError:
        # Tracing it again takes some ops apart, and drops those that nothing reads.
        return _import(request, _load(request.model, retraces=True))


def _import(request: Request, program: ExportedProgram) -> Imported:
    specs = program.graph_signature.input_specs
    nodes = program.graph.find_nodes(op="placeholder")
    examples = {
        node.name: node.meta["val"]
        for spec, node in zip(specs, nodes, strict=True)
        if spec.kind == InputKind.USER_INPUT and isinstance(node.meta.get("val"), torch.Tensor)
    }
    given = _inputs(request, program, examples)
    held = {**program.state_dict, **program.constants}
    placeholders, inputs = [], []
    for spec, node in zip(specs, nodes, strict=True):
        placeholders.append(Placeholder(spec.target or node.name, _ROLES.get(spec.kind, "input")))
        value = held[spec.target] if spec.target in held else given.get(node.name, node.meta.get("val"))
        inputs.append(value.node.hint if isinstance(value, torch.SymInt) else value)
    _mark_updates(program)
    graph = import_graph(Path(request.model).stem, program.graph_module, placeholders, inputs, composites=True).graph
    tensors = [each for each in inputs if isinstance(each, torch.Tensor)] if request.values else []
    if any(tensor.is_meta for tensor in tensors):
        raise Error(f"{request.model} was exported from meta tensors, so it has times but no values")
    return Imported(graph, [to_numpy(tensor) for tensor in tensors])
