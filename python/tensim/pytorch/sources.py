"""The module path and source line of a traced op, and the names of arguments."""

import re
from pathlib import Path

import torch
from torch import fx

from tensim.graph.core import Source

_FRAME = re.compile(r'^\s*File "(.+)", line (\d+), in ', re.MULTILINE)
_LIBRARIES = (f"{Path(torch.__file__).parent}/", f"{Path(__file__).parent.parent}/")
# \w alone would break a word at an accent or a vowel sign.
_WORD = re.compile(r"(?:\w|[^\x00-\x7f])+")
_KEY = "tensim_source"


def is_library(file: str) -> bool:
    """A place in the model's own code says more than one in PyTorch's."""
    return file.startswith(_LIBRARIES)


def plain_path(expression: str) -> str:
    """From `L['self']._modules['layers'][0].weight`, as Dynamo writes it, to `layers.0.weight`."""
    parts = [part for part in _WORD.findall(expression) if part not in ("_modules", "_parameters", "_buffers")]
    while parts and parts[0] in ("L", "G", "getattr", "self", "fn", "_orig_mod", "kwargs", "__self__"):
        parts.pop(0)
    # A decorated forward gets its module as the first of *args.
    return ".".join(parts[2:] if parts[:2] == ["args", "0"] and len(parts) > 2 else parts)


def source_of(node: fx.Node) -> Source:
    if _KEY in node.meta.get("custom", {}):
        return Source(*node.meta["custom"][_KEY])
    modules = [path for path, _ in (node.meta.get("nn_module_stack") or {}).values()]
    # Dynamo also lists a module that was reached as a global, such as transformers' rotary embedding.
    modules = [path for path in modules if "__import_" not in path]
    frames = _FRAME.findall(node.meta.get("stack_trace") or "")
    own = [frame for frame in frames if not is_library(frame[0])] or frames or [("", 0)]
    return Source(node.name, plain_path(modules[-1]) if modules else "", own[-1][0], int(own[-1][1]))


def pin_sources(graph: fx.Graph) -> None:
    """Tracing to ATen drops the module path, but keeps what is under `custom`."""
    for node in graph.nodes:
        source = source_of(node)
        node.meta["custom"] = {
            **node.meta.get("custom", {}),
            _KEY: (source.name, source.module, source.file, source.line),
        }
