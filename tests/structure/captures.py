"""Reads TTNN's graph capture and the lines of kernel_log.cpp into launches."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from answers import Launch, config_text, tensor_text

Json = dict[str, Any]


@dataclass
class DeviceOp:
    start: Json
    outputs: list[Json] = field(default_factory=list)
    kernels: list[Json] = field(default_factory=list)
    buffers: list[Json] = field(default_factory=list)

    @property
    def attributes(self) -> str:
        return str(self.start["arguments"][0]) if self.start["arguments"] else ""


def device_ops(nodes: list[Json], programs: list[Json]) -> list[DeviceOp]:
    ops, functions, pending = [], [], iter(programs)
    for node in nodes:
        if node["node_type"] == "function_start":
            functions.append(DeviceOp(node))
        # The capture adds this node for each program that it is shown.
        elif node["node_type"] == "circular_buffer_deallocate_all":
            program = next(pending)
            functions[-1].kernels += program["kernels"]
            functions[-1].buffers += program["buffers"]
        elif node["node_type"] == "function_end":
            op = functions.pop()
            results = [nodes[at]["params"] for at in node["connections"] if nodes[at]["node_type"] == "tensor"]
            # The capture does not follow a tuple of results, so those are the tensors that the op created.
            if functions and node["params"]["name"].endswith("create_device_tensor"):
                functions[-1].outputs += results
            if op.kernels:
                op.outputs = results or op.outputs
                ops.append(op)
    return ops


def _short_name(name: str) -> str:
    return re.sub(r"(Device)?(Operation|Op)$", "", name.rpartition("::")[2])


def _factory(name: str) -> str:
    """Empty for an op that has only one, with no name of its own."""
    if "MeshDeviceOperationAdapter" in name:
        return ""
    return re.sub(r"(Program|MeshWorkload)?Factory", "", name.partition("<")[0].rpartition("::")[2])


def _tensor(params: Json) -> str:
    layout, buffer = re.findall(
        r"TensorMemoryLayout::([A-Z]+)\w*,buffer_type=BufferType::(\w+)", params["memory_config"]
    )[0]
    shape = map(int, re.findall(r"\d+", params["shape"]))
    dtype, pages = (params[key].rpartition("::")[2] for key in ("dtype", "layout"))
    return tensor_text(shape, dtype, pages, buffer if layout == "INTERLEAVED" else layout)


def _matmul_blocks(op: DeviceOp) -> str:
    """The capture hides a matmul's program config, but its compute kernel's arguments show the blocks."""
    for kernel in op.kernels:
        named = kernel["named_args"]
        if {"in0_block_w", "in0_num_subblocks", "in1_num_subblocks", "out_subblock_h"} <= set(named):
            high, wide = named["out_subblock_h"], named["out_subblock_w"]
            block = f"{named['in0_num_subblocks'] * high}x{named['in1_num_subblocks'] * wide}"
            return f"k={named['in0_block_w']} block={block} subblock={high}x{wide}"
    return ""


def _config(op: DeviceOp) -> str:
    parts = []
    pattern = r"math_fidelity=(\w+),math_approx_mode=(\d),fp32_dest_acc_en=(\d),packer_l1_acc=(\d)"
    if found := re.search(pattern, op.attributes):
        parts.append(config_text(found[1], approx=found[2] == "1", fp32=found[3] == "1", l1_acc=found[4] == "1"))
    if found := re.search(r"Conv2dBlockConfig\((\d+), (\d+), (\d+), (\d+)\)", op.attributes):
        parts.append("act_block={}x{} subblock={}x{}".format(*found.groups()))
    elif blocks := _matmul_blocks(op):
        parts.append(blocks)
    return " ".join(parts)


def launch(op: DeviceOp) -> Launch:
    held: Counter[tuple[int, ...]] = Counter()
    for buffer in op.buffers:
        if not buffer["in_tensor"]:
            held.update({tuple(core): buffer["bytes"] for core in buffer["cores"]})
    return Launch(
        name=_short_name(op.start["params"]["name"]),
        factory=_factory(op.start["params"].get("program_factory_type", "")),
        cores=len({tuple(core) for kernel in op.kernels for core in kernel["cores"]}),
        buffer_bytes=max(held.values(), default=0),
        outputs="; ".join(map(_tensor, op.outputs)),
        config=_config(op),
    )


def refusal(error: Exception) -> str:
    """The first line that says why, after the name of the source file that raised it."""
    head, _, reason = str(error).partition("backtrace:")[0].partition("info:")
    place = re.search(r"(\w+\.[ch]pp):\d+", head)
    line = next(iter((reason.strip() or head.strip()).splitlines()), "")
    # A program's number depends on the calls before it.
    line = re.sub(r" in program \d+", "", line)
    return (f"{place[1]}: {line}" if place and reason else line)[:200]
