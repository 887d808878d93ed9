"""Writes small programs in tt-mlir's TTNN dialect."""

TILE = "!ttcore.tile<32x32, bf16>"
IDENTITY = "(d0, d1) -> (d0, d1)"


def tensor(rows, columns, place="#dram", sharding="interleaved", shard=(1, 1), grid="1x1", cores=""):
    memref = f"memref<{shard[0]}x{shard[1]}x{TILE}, {place}>"
    layout = "" if place == "#host" else f", <{sharding}>"
    return f"tensor<{rows}x{columns}xbf16, #ttnn.ttnn_layout<{IDENTITY}, <{grid}>, {memref}{layout}{cores}>>"


def op(result, name, operands, result_type, attributes="", label=None):
    """`operands` maps each value to its type."""
    text = f'"ttnn.{name}"({", ".join(operands)}) {f"<{{{attributes}}}>" if attributes else ""}'
    text += f" : ({', '.join(operands.values())}) -> {result_type or '()'}"
    return (f"{result} = " if result else "") + text + (f' loc("{label}")' if label else "")


def function(name, arguments, lines, results, marks=None):
    declared = ", ".join(f"{value}: {kind} {(marks or {}).get(value, '')}" for value, kind in arguments.items())
    visibility = "" if name == "main" else "private"
    returned = f"{', '.join(results)} : {', '.join(results.values())}" if results else ""
    head = f"func.func {visibility} @{name}({declared}) -> ({', '.join(results.values())}) {{"
    return "\n".join([head, *lines, f"return {returned}", "}"])


def plan(*functions, arch="wormhole_b0", grid="8x8", chips=1, mesh="1x1", topology="linear, linear", channels=12):
    """`grid` is rows x columns."""
    chip = f"{{arch = <{arch}>, grid = {grid}, num_dram_channels = {channels}}}"
    return "\n".join(
        [
            "#dram = #ttnn.buffer_type<dram>",
            "#l1 = #ttnn.buffer_type<l1>",
            "#host = #ttnn.buffer_type<system_memory>",
            f"#system = #ttcore.system_desc<[{{role = host}}], [{chip}], [{', '.join(['0'] * chips)}], [1 : i32]>",
            "module { ttcore.device_module { builtin.module attributes {ttcore.system_desc = #system} {",
            f"ttcore.device @default_device = <meshShape = {mesh}, chipIds = [0], meshTopology = [{topology}]>",
            *functions,
            "} }",
            "ttcore.cpu_module { builtin.module { llvm.func @anything(%x: !llvm.ptr) { llvm.return } } }",
            "}",
        ]
    )
