"""One computation on the simulator, through each front end. All take tensors and give NumPy arrays."""

import tempfile
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import onnx
import tensim
import torch
from tensim.compiled_graph import CompiledGraph
from tensim.graph.core import Graph
from tensim.onnx import import_model
from tensim.options import Options
from tensim.pytorch.dtypes import name_of, to_numpy
from tensim.request import Request


def type_name(tensor):
    return str(tensor.dtype).removeprefix("torch.")


def from_pytorch(function, *tensors, **options):
    torch.compiler.reset()
    with torch.no_grad():
        results = torch.compile(lambda *given: function(*given), backend="tt", options=options)(*tensors)
    return to_numpy(results) if isinstance(results, torch.Tensor) else [to_numpy(each) for each in results]


def from_jax(function, *tensors):
    arrays = [to_numpy(tensor).astype(jnp.dtype(type_name(tensor))) for tensor in tensors]
    result = np.asarray(jax.jit(function)(*jax.device_put(arrays, jax.devices("tt")[0])))
    return result.astype(np.float32) if result.dtype == jnp.bfloat16 else result


def from_onnx(nodes, *tensors):
    """The nodes read a and b, and write y."""
    inputs = [
        f"{type_name(tensor).replace('float32', 'float')}{list(tensor.shape)} {name}"
        for name, tensor in zip("ab", tensors, strict=False)
    ]
    text = f'<ir_version: 10, opset_import: ["": 22]> main ({", ".join(inputs)}) => (y) {{ {nodes} }}'
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        onnx.save(onnx.parser.parse_model(text), path)
        graph = import_model(Request(str(path))).graph
        return CompiledGraph(graph, Options()).run([to_numpy(tensor) for tensor in tensors])[0]


def from_ttir(name, *tensors, shape=None, dtype=None, **attributes):
    """One op, whose result is like its first operand unless told otherwise."""
    graph = Graph(name)
    operands = [graph.argument("x", tensor.shape, name_of(tensor.dtype), "input") for tensor in tensors]
    graph.finish([graph.op(name, operands, shape or operands[0].shape, dtype or operands[0].dtype, **attributes)])
    return CompiledGraph(graph, Options()).run([to_numpy(tensor) for tensor in tensors])[0]


def last_calls():
    """The names of the TTNN calls in the last model that ran."""
    return [op.ttnn_op.removeprefix("ttnn.") for op in tensim.last_profile().ops]
