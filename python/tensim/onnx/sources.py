"""Finds where a node came from, in what the exporters leave on it."""

import re

import onnx

from tensim.graph.core import Source

_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,1000})", line (\d{1,9})')
_TORCHSCRIPT_FRAME = re.compile(r"^([^\n(]{1,1000}\.py)\((\d{1,9})\): ", re.MULTILINE)


def _module_in_name(name: str) -> str:
    """`/layer1/layer1.0/conv1/Conv` is in layer1.0.conv1."""
    parts = [part for part in name.split("/")[:-1] if part]
    following = [*parts[1:], ""]
    return ".".join(part for part, after in zip(parts, following, strict=False) if not after.startswith(part + "."))


def source_of(node: onnx.NodeProto) -> Source:
    notes = {entry.key: str(entry.value) for entry in node.metadata_props}
    # The last scope is the op itself.
    scopes = re.findall(r"'([^']*)'", notes.get("pkg.torch.onnx.name_scopes", ""))[:-1]
    innermost_first = _PYTHON_FRAME.findall(notes.get("pkg.torch.onnx.stack_trace", ""))[::-1]
    frames = innermost_first or _TORCHSCRIPT_FRAME.findall(str(node.doc_string))
    file, line = next((frame for frame in frames if not re.search(r"[/\\]torch[/\\]", frame[0])), ("", 0))
    name = str(node.name or f"{node.op_type} -> {next(iter(node.output), '')}")
    return Source(name, scopes[-1] if scopes else _module_in_name(str(node.name)), file, int(line))


def with_node_name(source: Source) -> Source:
    """For errors, which name the node as well as its module."""
    name = f"node {source.name!r}" + (f" of {source.module}" if source.module else "")
    return Source(name, file=source.file, line=source.line)
