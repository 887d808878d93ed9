"""Mixtures of experts, norms over several chips and the collectives' options, in TTNN scripts."""

import contextlib

import pytest
import tensim
import torch
from tensim import ttnn
from tensim.ttnn.device import session

ROWS, TILES = ttnn.ROW_MAJOR_LAYOUT, ttnn.TILE_LAYOUT
EXPERTS, CHOICES, HIDDEN = 16, 2, 64
# Chip c of a t3000 has experts 2c and 2c + 1.
MAPPING = torch.eye(8).repeat_interleave(2, 0).reshape(1, 1, EXPERTS, 8).int()


@contextlib.contextmanager
def mesh(*shape, board="t3000", ring=False, values=True):
    torch.manual_seed(0)
    tensim.set_compile_options({"device": board})
    ttnn.set_fabric_config(ttnn.FabricConfig.FABRIC_1D_RING if ring else ttnn.FabricConfig.FABRIC_1D)
    device = ttnn.open_mesh_device(ttnn.MeshShape(*shape))
    session.computes_values = values
    try:
        yield device
    finally:
        session.computes_values = True
        ttnn.close_mesh_device(device)
        ttnn.set_fabric_config(ttnn.FabricConfig.DISABLED)


def put(device, values, dims=(None, None), layout=ROWS, **options):
    dtype = ttnn.bfloat16 if values.is_floating_point() else ttnn.uint16
    mapper = ttnn.ShardTensor2dMesh(device, device.shape, dims)
    return ttnn.from_torch(values, **{"dtype": dtype} | options, layout=layout, device=device, mesh_mapper=mapper)


def blank(device, shape, dtype=ttnn.bfloat16, layout=ROWS):
    return ttnn.allocate_tensor_on_device(ttnn.Shape(shape), dtype, layout, device, ttnn.DRAM_MEMORY_CONFIG)


def on_each(tensor):
    return [ttnn.to_torch(part).float() for part in ttnn.get_device_tensors(tensor)]


def choices(tokens):
    return torch.rand(tokens, EXPERTS).argsort()[:, :CHOICES].reshape(tokens, 1, 1, CHOICES).int()


def last_op():
    return ttnn.profile().ops[-1]


@pytest.mark.parametrize(("shape", "ring"), [((2, 4), False), ((1, 8), True)])
def test_a_dispatch_and_a_combine_bring_each_token_back_from_each_of_its_experts(shape, ring):
    with mesh(*shape, ring=ring) as device:
        tokens, indices = torch.randint(1, 8, (16, 1, 1, HIDDEN)).float(), choices(16)
        mapping = put(device, MAPPING)
        sent, metadata = ttnn.all_to_all_dispatch(
            put(device, tokens, (None, 0)), put(device, indices, (None, 0)), mapping, cluster_axis=1
        )
        for chip, (own, table) in enumerate(zip(on_each(sent), on_each(metadata), strict=True)):
            assert torch.equal(own.reshape(tokens.shape), tokens * (indices // 2 == chip).any(-1, keepdim=True))
            assert torch.equal(table.flatten(), indices.flatten().float())
        # Expert e multiplies by e + 1.
        gains = torch.arange(1.0, EXPERTS + 1).reshape(shape[0], -1, 1, 1).transpose(0, 1).expand(-1, -1, 1, HIDDEN)
        gains = put(device, gains.contiguous(), (1, 0), TILES)
        made = ttnn.to_layout(ttnn.multiply(ttnn.to_layout(sent, TILES), gains), ROWS)
        parts = on_each(ttnn.all_to_all_combine(made, metadata, mapping, cluster_axis=1))
    lines = [torch.cat(parts[first : first + shape[1]], 1) for first in range(0, 8, shape[1])]
    assert torch.equal(sum(lines), (indices.permute(3, 0, 1, 2) + 1) * tokens[:, 0])
    assert [op.name for op in ttnn.profile().ops[-2:]] == ["Unary", "AllToAllCombine"]


def test_a_dispatch_with_scores_gathers_them_on_one_core():
    with mesh(1, 8, ring=True) as device:
        tokens, indices, scores = torch.randint(1, 8, (16, 1, 1, HIDDEN)).float(), choices(16), choices(16).float()
        owners = put(device, (torch.arange(EXPERTS) // 2).repeat(8, 1).int())
        operands = [put(device, each, (None, 0)) for each in (tokens, indices, scores)]
        sent, _, gathered = ttnn.experimental.all_to_all_dispatch_metadata(*operands, owners, cluster_axis=1)
        assert torch.equal(on_each(sent)[3], (tokens * (indices // 2 == 3).any(-1, keepdim=True)).reshape(1, 16, -1))
        assert torch.equal(on_each(gathered)[5], scores.reshape(1, 16, CHOICES))
        assert gathered.is_sharded()


def test_a_remap_keeps_the_scores_of_a_chips_own_experts():
    with mesh(2, 4) as device:
        scores, indices = torch.randint(1, 9, (1, 1, 8, EXPERTS)).float(), choices(8).reshape(1, 1, 8, CHOICES)
        kept, masks = ttnn.moe_expert_token_remap(
            *(put(device, x) for x in (scores, MAPPING, indices)), reduction_size=4
        )
        chosen = torch.zeros_like(scores).scatter(-1, indices.long(), 1)
        assert torch.equal(torch.cat(on_each(kept), -1), scores * chosen)
        assert torch.equal(torch.cat(on_each(masks), -1), chosen.reshape(1, 1, 2, 4, EXPERTS).amax(3))


def dispatch_to(experts, **options):
    with mesh(1, 8, **options) as device:
        indices = experts.repeat_interleave(32).reshape(256, 1, 1, 1).int()
        tokens = blank(device, [32, 1, 1, 4096])
        ttnn.all_to_all_dispatch(tokens, put(device, indices, (None, 0)), put(device, MAPPING), cluster_axis=1)
    return last_op()


def test_a_dispatch_takes_the_time_of_its_routing_or_says_that_it_assumed_one():
    at_home, crowded = dispatch_to(2 * torch.arange(8)), dispatch_to(torch.zeros(8))
    assumed = dispatch_to(torch.zeros(8), values=False)
    assert at_home.kernel_ns < assumed.kernel_ns < crowded.kernel_ns
    # Seven chips' tokens enter the first by two links of 12.5 GB/s at most.
    assert crowded.kernel_ns > 7 * 32 * 8192 / 25
    assert crowded.approximation is None
    assert "evenly" in assumed.approximation


def test_a_trace_holds_a_dispatch_that_ran_with_known_values():
    with mesh(1, 8) as device:
        operands = blank(device, [2, 1, 1, HIDDEN]), put(device, choices(16), (None, 0)), put(device, MAPPING)
        expected = on_each(ttnn.all_to_all_dispatch(*operands)[1])
        trace = ttnn.begin_trace_capture(device)
        _, metadata = ttnn.all_to_all_dispatch(*operands)
        ttnn.end_trace_capture(device, trace)
        ttnn.execute_trace(device, trace)
        assert torch.equal(on_each(metadata)[0], expected[0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tokens": ([2, 1, 1, HIDDEN], ttnn.float32)}, "must be bfloat16"),
        ({"indices": ([2, 1, 1, 2], ttnn.int32)}, "must be uint16"),
        ({"indices": ([3, 1, 1, 2], ttnn.uint16)}, "the indices"),
        ({"mapping": ([1, 1, 16, 4], ttnn.uint16)}, "the expert mapping"),
        ({"mapping": ([1, 1, 12, 8], ttnn.uint16)}, "cannot share 12 experts"),
    ],
)
def test_a_dispatch_refuses_bad_operands(changes, message):
    good = {
        "tokens": ([2, 1, 1, HIDDEN],),
        "indices": ([2, 1, 1, 2], ttnn.uint16),
        "mapping": (MAPPING.shape, ttnn.uint16),
    }
    with mesh(1, 8) as device, pytest.raises(RuntimeError, match=message):
        ttnn.all_to_all_dispatch(*(blank(device, *each) for each in (good | changes).values()))


def fused_experts(device, tokens):
    """Four experts on each chip, of GPT-OSS's size."""
    tables = [blank(device, [1, tokens, 4], dtype) for dtype in (ttnn.uint16, ttnn.bfloat16)]
    weights = [blank(device, [12, 1, 4, groups, 2912, 128], ttnn.bfloat4_b, TILES) for groups in (4, 2)]
    owners = blank(device, [1, 4 * device.get_num_devices()], ttnn.uint16)
    return blank(device, [1, tokens, 2880]), *tables, owners, *weights


def test_fused_experts_stream_their_weights_once_for_each_chunk_of_tokens():
    options = {"layer_id": 0, "output_height_shard_dim": 4, "intermediate_size": 2880, "cluster_axis": 1}
    with mesh(1, 8, values=False) as device:
        for tokens in (64, 512):
            combined = ttnn.experimental.moe_compute(*fused_experts(device, tokens), **options)[5]
            assert tuple(combined.shape) == (4, tokens // 8, 2880)
    once, combine, twice, _ = ttnn.profile().ops
    least_ns = 4 * 3 * 90 * 90 * 576 / 288
    assert least_ns < once.kernel_ns < 2 * least_ns
    assert twice.kernel_ns == pytest.approx(2 * once.kernel_ns, rel=0.1)
    assert combine.name == "SelectiveReduceCombine"


def test_moe_gpt_feeds_a_selective_combine_and_has_no_values():
    def run(device):
        tokens, *rest = fused_experts(device, 128)
        names = "expert_indices", "expert_scores", "expert_mapping", "w0_w1_tensor", "w2_tensor"
        return ttnn.experimental.moe_gpt(tokens, **dict(zip(names, rest, strict=True)))

    with mesh(1, 8, values=False) as device:
        counts, records, lists, _, rows = run(device)
        assert [tuple(each.shape) for each in (counts, records, lists)] == [(1, 4), (1, 1548), (4, 516)]  # As TTNN's.
        result = ttnn.experimental.selective_reduce_combine(rows, records, lists, counts, 2880, 128, 1, 4, 1)
        assert tuple(result.shape) == (4, 16, 2880)
    with mesh(1, 8) as device, pytest.raises(RuntimeError, match="only timing"):
        run(device)


def test_the_router_gives_the_best_experts_and_their_softmax():
    with mesh(1, 1) as device:
        x, weight = torch.eye(32), torch.rand(32, 128).argsort().float() / 8
        operands = [put(device, each, layout=TILES) for each in (x, weight, torch.zeros(32, 128))]
        indices, shares = ttnn.experimental.topk_router_gpt(
            operands[0], weight_tensor=operands[1], bias_tensor=operands[2]
        )
        best = weight.topk(4)
        assert torch.equal(on_each(indices)[0], best.indices.float())
        assert torch.allclose(on_each(shares)[0], best.values.softmax(-1), atol=0.01)
    assert "fused router" in last_op().approximation


def in_width_shards(width, cores):
    grid = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(cores - 1, 0))])
    shards = ttnn.ShardSpec(grid, [32, width // cores], ttnn.ShardOrientation.ROW_MAJOR)
    return ttnn.MemoryConfig(ttnn.TensorMemoryLayout.WIDTH_SHARDED, ttnn.BufferType.L1, shards)


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize("kind", ["rms_norm", "layer_norm"])
def test_the_halves_of_a_norm_make_the_norm_of_whole_rows(kind, sharded):
    with mesh(1, 4) as device:
        x, weight = torch.randn(1, 1, 32, 512) + torch.arange(512) / 256, torch.rand(512)
        own = put(device, x, (None, 3), TILES, memory_config=in_width_shards(128, 2) if sharded else None)
        sums = getattr(ttnn, f"{kind}_pre_all_gather")(own)
        memory = in_width_shards(4 * sums.shape[-1], 1) if sharded else None
        gathered = ttnn.all_gather(sums, 3, memory_config=memory)
        result = getattr(ttnn, f"{kind}_post_all_gather")(own, gathered, weight=put(device, weight, (None, 0), TILES))
        expected = getattr(torch.nn.functional, kind)(x, [512], weight)
        assert torch.allclose(torch.cat(on_each(result), -1), expected, atol=0.05)


def test_the_fused_norm_is_one_launch_that_waits_for_the_other_chips():
    with mesh(1, 4) as device:
        x, residual, weight = torch.randn(1, 1, 32, 512), torch.arange(512.0).repeat(1, 1, 32, 1) / 128, torch.rand(512)
        own, added = (
            put(device, each, (None, 3), TILES, memory_config=in_width_shards(128, 2)) for each in (x, residual)
        )
        options = {"weight": put(device, weight.reshape(16, 32), (None, 0)), "residual_input_tensor": added}
        result = ttnn.fused_rms_minimal(own, None, 1, device, None, **options)
        expected = torch.nn.functional.rms_norm(x + residual, [512], weight)
        assert torch.allclose(torch.cat(on_each(result), -1), expected, atol=0.05)
        ttnn.rms_norm(own, **options)
        with pytest.raises(RuntimeError, match="width-sharded"):
            ttnn.fused_rms_minimal(put(device, x, (None, 3), TILES), None, 1, device, None, **options)
    fused, alone = ttnn.profile().ops[-2:]
    assert fused.name == "RMSAllGather"
    assert fused.kernel_ns > alone.kernel_ns + 1000


def test_a_reduce_scatter_within_tiles_pads_each_part():
    """The launches are those of ttnn 0.81.1."""
    with mesh(1, 4) as device:
        x = torch.randint(0, 8, (4, 1, 32, 64)).float()
        result = ttnn.reduce_scatter(put(device, x, (None, 0), TILES), 2, cluster_axis=1)
        assert torch.equal(torch.cat(on_each(result), 2), x.sum(0, keepdim=True))
    cuts = ["Slice", *["Untilize", "Slice", "Tilize"] * 3]
    expected = [*cuts, *["FillPad"] * 4, "Concat", "ReduceScatter", "Slice"]
    names = [op.name for op in ttnn.profile().ops[-len(expected) :]]
    assert all(map(str.startswith, names, expected)), names


def test_point_to_point_fills_its_output_tensor_which_outlasts_one_of_its_handles():
    with mesh(1, 4) as device:
        x = torch.arange(4.0).reshape(4, 1, 1, 1).repeat(1, 1, 32, 32)
        own, output = put(device, x, (None, 0), TILES), put(device, -x, (None, 0), TILES)
        result = ttnn.point_to_point(own, ttnn.MeshCoordinate(0, 3), ttnn.MeshCoordinate(0, 1), output_tensor=output)
        assert [part.mean() for part in on_each(output)] == [0, 3, -2, -3]
        ttnn.deallocate(output, force=False)
        assert on_each(result)[1].mean() == 3


def test_reductions_without_an_axis_cover_both_and_an_output_tensor_gets_the_result():
    with mesh(2, 4) as device:
        x = torch.randint(0, 8, (2, 4, 32, 256)).float()
        own, total = put(device, x, (0, 1), TILES), x.sum((0, 1), keepdim=True)
        assert torch.equal(on_each(ttnn.all_reduce(own))[7], total)
        assert torch.equal(torch.cat(on_each(ttnn.reduce_scatter(own, 3)), 3), total)
        output = blank(device, [1, 4, 32, 256], layout=TILES)
        ttnn.experimental.all_gather_async(own, output, 1, None, cluster_axis=1)
        assert torch.equal(on_each(output)[4], x[1:])
        row = x[:1].sum(1, keepdim=True)
        assert torch.equal(on_each(ttnn.experimental.all_reduce_async(own, 1, device))[0], row)
        scattered = ttnn.experimental.reduce_scatter_minimal_async(own, dim=3, cluster_axis=1)
        assert torch.equal(torch.cat(on_each(scattered)[:4], 3), row)
