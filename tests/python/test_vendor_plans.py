"""Programs in the vendor's TTNN dialect, timed as they stand."""

import json
import re

import pytest
import tensim
from tensim import ttnn
from vendor_plans import function, op, plan, tensor

X = tensor(256, 512)
W = tensor(512, 512)
PARAMETER = "{ttcore.argument_type = #ttcore.argument_type<parameter>}"
DEVICE = '%d = "ttnn.get_device"() : () -> !ttnn.device'
LAYER = [
    op("%0", "matmul", {"%x": X, "%w": W}, X, "transpose_a = false, transpose_b = false", label="dot.1"),
    op("%1", "relu", {"%0": X}, X, label="relu.2"),
]


def main(lines, result=X, arguments=None, returned="%1"):
    return function("main", arguments or {"%x": X, "%w": W}, lines, {returned: result}, {"%w": PARAMETER})


@pytest.fixture
def run(command, tmp_path):
    def of(text, *words, status=0):
        (tmp_path / "net.ttnn.mlir").write_text(text)
        output = command("run", "net.ttnn.mlir", *words, "--json", "-", status=status)
        return output if status else json.loads(output)

    return of


def names(report):
    return [each["name"] for each in report["ops"]]


def test_no_pass_runs_and_each_call_takes_as_long_as_in_a_script(run):
    report = run(plan(main(LAYER)))
    device = ttnn.open_device(device_id=0)
    x, w = (ttnn.zeros([rows, 512], layout=ttnn.TILE_LAYOUT, device=device) for rows in (256, 512))
    ttnn.relu(ttnn.matmul(x, w))
    script = ttnn.profile().to_dict()
    ttnn.close_device(device)
    assert (report["plan"], script["plan"], report["model"]) == ("tt-forge", "script", "net")
    assert names(report) == ["Matmul", "Unary"]
    assert [each["kernel_ns"] for each in report["ops"]] == [each["kernel_ns"] for each in script["ops"]]
    assert report["pcie"]["input_bytes"] == report["pcie"]["output_bytes"] == 256 * 512 * 2


@pytest.mark.parametrize(
    ("system", "board", "grid"),
    [
        ({"grid": "9x8"}, "n150", [8, 9]),
        ({"chips": 2, "mesh": "1x2"}, "n300", [8, 8]),
        ({"arch": "blackhole", "grid": "10x11", "channels": 8}, "p150", [11, 10]),
        ({"arch": "blackhole", "grid": "10x11", "channels": 7}, "p100a", [11, 10]),
        ({"arch": "blackhole", "grid": "10x12", "chips": 32, "mesh": "4x8"}, "bh_galaxy", [12, 10]),
    ],
)
def test_the_system_descriptor_names_the_board(run, system, board, grid):
    report = run(plan(main(LAYER), **system))
    assert (report["board"]["name"], report["board"]["grid"]) == (board, grid)
    assert "x".join(map(str, report["mesh"])) == system.get("mesh", "1x1")


def test_a_debug_log_gives_its_plan(run):
    def logged(stage, text):
        return f"12:00:01 builder.cc:1 1| MLIR Module {stage}:\n{text}\n{'-' * 18} END OF MLIR MODULE {'-' * 18}\n"

    log = logged("shlo", "stablehlo.add") + logged("ttnn", plan(main(LAYER)))
    assert run(log.replace("\n", "\r\n"))["total_ns"] == run(plan(main(LAYER)))["total_ns"]
    assert "a log of 2 graphs" in run(log * 2, status=1)


def test_device_overrules_the_descriptor(run):
    assert run(plan(main(LAYER)), "--device", "p150")["board"]["name"] == "p150"


def test_a_galaxy_has_rings_only_if_the_plan_says_so(run):
    gathered = tensor(256, 4096)
    attributes = "all_gather_dim = 1 : si32, cluster_axis = 1 : ui32, topology = #ttcore.topology<ring>"
    gather = main([op("%1", "all_gather", {"%x": X}, gathered, attributes)], gathered)
    system = {"arch": "blackhole", "grid": "10x12", "chips": 32, "mesh": "4x8"}
    ring, line = (run(plan(gather, **system, topology=each))["kernel_ns"] for each in ("ring, ring", "linear, linear"))
    assert ring < line


@pytest.mark.parametrize(
    "spelling",
    [
        {"grid": "4x1, (d0, d1) -> (0, d0 floordiv 2, d0 mod 2)"},
        {"grid": "4x1", "cores": ", core_ranges = <[#ttnn.core_range<(0,0), (1,1)>]>"},
    ],
)
def test_shards_in_either_spelling(run, tmp_path, spelling):
    sharded = tensor(256, 512, "#l1", "height_sharded", (2, 16), **spelling)
    lines = [op("%0", "to_memory_config", {"%x": X}, sharded), op("%1", "relu", {"%0": sharded}, sharded)]
    report = run(plan(main(lines, sharded)), "--profile", "saved")
    assert [(each["name"], each["cores"]) for each in report["ops"]] == [("InterleavedToSharded", 4), ("Unary", 4)]
    held = json.loads((tmp_path / "saved").read_text())["l1_tensors"]
    # From the top of Wormhole's 1464 KiB, below the 64 KiB that the runtime keeps.
    assert sorted(each["address"] for each in held) == [(1400 - 128) * 1024, (1400 - 64) * 1024]


def matmul_with(config, compute="hifi4"):
    attributes = (
        f"compute_config = #ttnn.device_compute_kernel_config<math_fidelity = {compute}>, matmul_program_config = "
        "#ttnn.matmul_multi_core_reuse_multi_cast_program_config<compute_with_storage_grid_size = "
        f"#ttnn.core_coord<4, 2>, out_subblock_h = 1, out_subblock_w = 4, per_core_m = 4, per_core_n = 4, {config}>"
    )
    return plan(main([op("%1", "matmul", {"%x": X, "%w": W}, X, attributes)]))


def test_program_and_compute_configs_are_the_plans(run):
    (exact,), (fast,) = (run(matmul_with("in0_block_w = 2", fidelity))["ops"] for fidelity in ("hifi4", "lofi"))
    assert (exact["cores"], exact["approximation"]) == (8, None)
    assert fast["kernel_ns"] < exact["kernel_ns"]


def test_a_config_that_ttnn_refuses_is_named(run):
    (matmul,) = run(matmul_with("in0_block_w = 5"))["ops"]
    assert re.search("TTNN's own config.*refused.*in0_block_w", matmul["approximation"])


def test_cached_functions_run_once_and_are_never_freed(run):
    host = tensor(512, 512, "#host")
    lines = [DEVICE, op("%0", "to_device", {"%h": host, "%d": "!ttnn.device"}, W), op("%1", "exp", {"%0": W}, W)]
    load = f"%w = ttcore.load_cached(@prepare, [%h]) : ({host}) -> {W}"
    free = op("", "deallocate", {"%w": W}, None, "force = false")
    model = main([load, free, *LAYER], arguments={"%x": X, "%h": host})
    report = run(plan(function("prepare", {"%h": host}, lines, {"%1": W}), model))
    assert names(report) == ["Matmul", "Unary"]
    assert report["first_iteration"]["device_ops"] == 1
    assert report["first_iteration"]["upload_bytes"] == 512 * 512 * 2


def test_work_on_the_host_is_named(run):
    lines = [
        DEVICE,
        op("%0", "full", {"%d": "!ttnn.device"}, X, "fill_value = 2.0 : f32, shape = #ttnn.shape<256x512>"),
    ]
    report = run(plan(main([*lines, op("%1", "add", {"%x": X, "%0": X}, X)])))
    assert [each["ttnn_op"] for each in report["host_ops"]] == ["ttnn.full"]


@pytest.mark.parametrize("has_slots_function", [False, True])
def test_a_trace_is_replayed_once(run, has_slots_function):
    host, trace, device = tensor(256, 512, "#host"), "tensor<ui32, #ttnn.trace_id>", {"%d": "!ttnn.device"}
    empty = op("%x", "empty", device, X, "shape = #ttnn.shape<256x512>")

    def body(result):
        call = f"{result} = call @layer(%x, %w) : ({X}, {W}) -> {X}"
        return [call, op("", "copy", {result: X, "%y": X}, None)] if has_slots_function else [call]

    capture = [
        op("", "write_tensor", {"%h": host, "%x": X}, None, "blocking = false, cq_id = 0 : ui32"),
        *body("%0"),
        op("%t", "begin_trace_capture", device, trace),
        *body("%1"),
        op("", "end_trace_capture", device | {"%t": trace}, None),
        op("", "execute_trace", device | {"%t": trace}, None),
    ]
    functions = [function("layer", {"%x": X, "%w": W}, LAYER, {"%1": X})]
    attributes = "capture_callee = @capture, execute_callee = @execute"
    if has_slots_function:
        slots = {"%x": X, "%w": W, "%y": X}
        functions.append(function("slots", {"%w": W}, [DEVICE, empty, empty.replace("%x", "%y")], slots))
        functions.append(function("capture", {"%h": host} | slots, [DEVICE, *capture], {"%t": trace}))
        attributes += ", allocate_slots_callee = @slots"
    else:
        results = {"%t": trace, "%x": X, "%w": W, "%1": X}
        functions.append(function("capture", {"%h": host, "%w": W}, [DEVICE, empty, *capture], results))
    arguments = {"%h": host, "%w": W}
    entry = main([DEVICE, op("%1", "capture_or_execute_trace", device | arguments, X, attributes)], X, arguments)
    report = run(plan(*functions, entry))
    assert report["traced"]
    assert names(report) == ["Matmul", "Unary"] + ["Copy"] * has_slots_function
    assert report["pcie"]["input_bytes"] == 256 * 512 * 2
    assert report["ops"][0]["kernel_ns"] == run(plan(main(LAYER)), "--trace")["ops"][0]["kernel_ns"]


def test_an_identity_shard_gives_each_chip_its_part(run):
    whole = tensor(512, 512)
    attributes = (
        "shard_dims = array<i64: -1, 0>, shard_direction = #ttcore.shard_direction<full_to_shard>, "
        "shard_shape = array<i64: 2, 1>, shard_type = #ttcore.shard_type<identity>"
    )
    lines = [DEVICE, op("%x", "mesh_shard", {"%a": whole, "%d": "!ttnn.device"}, X, attributes), *LAYER]
    report = run(plan(main(lines, arguments={"%a": whole, "%w": W}), chips=2, mesh="1x2"))
    assert report["kernel_ns"] == run(plan(main(LAYER)))["kernel_ns"]
    assert report["pcie"]["input_bytes"] == 256 * 512 * 2


def test_running_out_of_l1_says_where_and_deallocating_mends_it(run):
    large = tensor(4096, 4096, "#l1")  # 512 KiB of each of 64 cores.
    first = op("%0", "to_memory_config", {"%x": tensor(4096, 4096)}, large, label="first")
    lines = [first, op("%2", "exp", {"%0": large}, large), op("%1", "neg", {"%2": large}, large, label="third")]
    arguments = {"%x": tensor(4096, 4096)}
    error = run(plan(main(lines, large, arguments)), status=1)
    assert re.search(
        r"net.ttnn.mlir:10: ttnn.neg \(third\).*out of memory.*'first', made at net.ttnn.mlir:8", error, re.S
    )
    lines.insert(2, op("", "deallocate", {"%0": large}, None, "force = false"))
    assert len(run(plan(main(lines, large, arguments)))["ops"]) == 3


def test_buffers_that_reach_a_little_into_the_tensors_are_named_and_further_is_an_error(run):
    def with_tiles_held(count, status=0):
        held = tensor(2048, 32 * count, "#l1")  # That many tiles on each of 64 cores.
        text = matmul_with("in0_block_w = 16").replace("%x: ", f"%held: {held}, %x: ")
        return run(text, status=status)

    # The matmul's buffers take 144 tiles or a few more, and about 648 fit below the runtime's 64 KiB.
    assert with_tiles_held(450)["ops"][0]["approximation"] is None
    assert "overlap L1's tensors" in with_tiles_held(530)["ops"][0]["approximation"]
    assert "clash with L1 tensors" in with_tiles_held(620, status=1)


def test_decode_attention_reads_the_cache_up_to_the_given_position(run):
    query, cache = "tensor<1x8x32x64xbf16>", "tensor<8x4x4096x64xbf16>"
    positions = "tensor<8xsi32, #ttnn.ttnn_layout<(d0) -> (0, d0), <1x1>, memref<1x8xsi32, #dram>, <interleaved>>>"
    operands = {"%q": query, "%k": cache, "%v": cache, "%p": positions}
    segments = "is_causal = true, operandSegmentSizes = array<i32: 1, 1, 1, 0, 1, 0>"
    text = plan(main([op("%1", "scaled_dot_product_attention_decode", operands, query, segments)], query, operands))
    (full,), (half,) = run(text)["ops"], run(text, "--decode-position", 2047)["ops"]
    assert "--decode-position" in full["approximation"]
    assert half["approximation"] is None
    assert half["kernel_ns"] == pytest.approx(full["kernel_ns"] / 2, rel=0.15)


def test_one_error_lists_all_that_is_unknown(run):
    lines = [
        op("%0", "frobnicate", {"%x": X}, X),
        op("%2", "relu", {"%0": X}, X, "speed = 3 : i32"),
        op(
            "%3",
            "softmax",
            {"%2": X},
            X,
            "dimension = 1 : si32, compute_config = #ttnn.device_compute_kernel_config<x = 1>",
        ),
        op("%1", "twiddle", {"%3": X}, X),
    ]
    error = run(plan(main(lines)), status=1)
    for line, fault in [(8, "ttnn.frobnicate"), (9, "'speed'"), (10, "no field 'x'"), (11, "ttnn.twiddle")]:
        assert re.search(rf"net.ttnn.mlir:{line}: .*{fault}", error)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("grid = 8x8", "grid = 8", "grid must be rows x columns"),
        ("wormhole_b0", "grayskull", "grayskull chip"),
        ("buffer_type<dram>", "buffer_type<disk>", "buffer type 'disk'"),
        ("#dram = #ttnn.buffer_type<dram>", "#dram = #ttnn.buffer_type<#dram>", "stands for itself"),
        ("meshShape = 1x1", "meshShape = 99x99", "at most 256 chips"),
        ("32x32, bf16", "16x32, bf16", "tiles of 32x32"),
        ("tensor<512x512", "tensor<96x512", "net.ttnn.mlir:8: ttnn.matmul"),
    ],
)
def test_bad_plans_name_the_cause(run, old, new, cause):
    assert cause in run(plan(main(LAYER)).replace(old, new), status=1)


@pytest.mark.parametrize("words", [["-O2"], ["--weight-dtype", "bfp8"], ["--pcc"], ["--batch", "2"]])
def test_a_plan_takes_no_option_that_would_change_it(run, words):
    assert "net.ttnn.mlir is" in run(plan(main(LAYER)), *words, status=1)


TTIR = """
!x = tensor<256x512xbf16>
!t = tensor<512x256xbf16>
func.func @main(%x: !x, %w: tensor<512x512xbf16> PARAMETER) -> !x {
  %0 = "ttir.matmul"(%x, %w) : (!x, tensor<512x512xbf16>) -> !x loc("dot.1")
  %1 = "ttir.transpose"(%0) <{dim0 = 0 : si32, dim1 = 1 : si32}> : (!x) -> !t loc("t.2")
  %2 = "ttir.transpose"(%1) <{dim0 = 0 : si32, dim1 = 1 : si32}> : (!t) -> !x loc("t.2")
  return %2 : !x
}
""".replace("PARAMETER", PARAMETER)


@pytest.fixture
def exported(tmp_path):
    """As TT-XLA names them. The plan keeps two transposes that cancel."""
    turned, dims = tensor(512, 256), "dim0 = 0 : si32, dim1 = 1 : si32"
    lines = [
        LAYER[0].replace('loc("dot.1")', 'loc("dot.1_workaround"("dot.1"))'),
        op("%2", "transpose", {"%0": X}, turned, dims, "t.2"),
        op("%1", "transpose", {"%2": turned}, X, dims, "t.2"),
    ]
    (tmp_path / "ttnn_1000200.mlir").write_text(plan(main(lines)))
    (tmp_path / "ttir_1000100.mlir").write_text(TTIR)
    (tmp_path / "ttir_1000300.mlir").write_text("the next graph's")
    return "ttnn_1000200.mlir", "ttir_1000100.mlir"


def test_diff_lines_a_plan_up_with_its_ttir(command, exported):
    for model, saved in zip(exported, "ab", strict=True):
        command("run", model, "--profile", saved)
    report = command("diff", "a", "b")
    assert "TT-Forge's plan" in report and "tensim's plan" in report
    assert re.search(r"A: Matmul -> dram\s+B: Matmul -> dram", report)
    assert re.search(r"A: 2 Transpose -> dram\s+B: nothing", report)


def test_explain_lists_what_tensim_does_otherwise(command, exported, tmp_path):
    report = json.loads(command("explain", exported[0], "--trace", "--json", "-"))
    assert any(each["detail"] == "TT-Forge: 2 Transpose -> dram\ntensim: nothing" for each in report["advice"])
    assert report["tensim_total_ns"] < report["total_ns"]
    (tmp_path / exported[1]).unlink()
    assert "--ttir" in command("explain", exported[0])


def test_a_plan_is_exported_compared_and_swept(command, exported, tmp_path):
    command("run", exported[0], "--profile", "saved")
    command("export", "saved", "--ops-csv", "ops.csv", "--perfetto", "trace.pftrace")
    compared = json.loads(command("compare", "ops.csv", exported[0], "--json", "-"))
    assert [each["status"] for each in compared["ops"]] == ["simulated"] * 3
    assert re.search(r"n150.*\n.*p150", command("sweep", exported[0], "--device", "n150,p150"))
    assert "TT-Forge's plan" in tensim.Profile.load(tmp_path / "saved").report()


def test_python_sweeps_a_plan_on_its_own_board_unless_one_is_named(run, tmp_path):
    text = plan(main(LAYER), arch="blackhole", grid="10x11")
    own, named = run(text, "--trace"), run(text, "--device", "n150")
    path = tmp_path / "net.ttnn.mlir"
    assert tensim.sweep(path, grid={"enable_trace": [True]}).best.total_ns == own["total_ns"]
    assert tensim.sweep(path, grid={"device": ["n150"]}).best.total_ns == named["total_ns"]
