"""Calls of TTNN's API, for both tensim.ttnn and the real package. `maker` gives the names that they use."""

import torch


def describe(tensor):
    memory = tensor.memory_config()
    shards = None
    if memory.is_sharded():
        spec = memory.shard_spec
        boxes = [(range(r.start.x, r.end.x + 1), range(r.start.y, r.end.y + 1)) for r in spec.grid.ranges()]
        shards = [list(spec.shape), sorted([x, y] for columns, rows in boxes for x in columns for y in rows)]
    names = [each.name for each in (tensor.dtype, tensor.layout, memory.buffer_type, memory.memory_layout)]
    return [list(tensor.shape), *names, shards]


def maker(ttnn, device):
    def make(*shape, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, memory=ttnn.DRAM_MEMORY_CONFIG):
        values = torch.zeros(shape, dtype=torch.int32 if "INT" in dtype.name else torch.float32)
        return ttnn.from_torch(values, dtype=dtype, layout=layout, device=device, memory_config=memory)

    def shards(shape, x, y, strategy):
        return ttnn.create_sharded_memory_config(shape, ttnn.CoreGrid(x=x, y=y), ttnn.ShardStrategy[strategy])

    def config_2d(in0_block_w=2, m=2, n=2, sub=(1, 1), **more):
        sizes = {
            "in0_block_w": in0_block_w,
            "per_core_M": m,
            "per_core_N": n,
            "out_subblock_h": sub[0],
            "out_subblock_w": sub[1],
        }
        return ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
            compute_with_storage_grid_size=(8, 8), transpose_mcast=False, **sizes, **more
        )

    def image(**options):
        by_height = ttnn.TensorMemoryLayout.HEIGHT_SHARDED
        weights = ttnn.from_torch(torch.zeros(64, 32, 3, 3), dtype=ttnn.bfloat16)
        sizes = {"in_channels": 32, "out_channels": 64, "batch_size": 1, "input_height": 32, "input_width": 32}
        options.setdefault("conv_config", ttnn.Conv2dConfig(config_tensors_in_dram=True, shard_layout=by_height))
        options.setdefault("input_tensor", make(1, 32, 32, 32, layout=ttnn.ROW_MAJOR_LAYOUT))
        return ttnn.conv2d(weight_tensor=weights, device=device, kernel_size=(3, 3), padding=(1, 1), **sizes, **options)

    names = {
        "RM": ttnn.ROW_MAJOR_LAYOUT,
        "L1": ttnn.L1_MEMORY_CONFIG,
        "T": make,
        "BLOCKS": ttnn.L1_BLOCK_SHARDED_MEMORY_CONFIG,
        "torch": torch,
    }
    return names | {"ttnn": ttnn, "device": device, **{each.__name__: each for each in (shards, config_2d, image)}}


# The real package gives a tensor of the same shape, format, layout and memory for each.
ACCEPTED = [
    "ttnn.from_torch(torch.zeros(3, 4, dtype=torch.int64))",
    "ttnn.from_torch(torch.zeros(3, 4), dtype=ttnn.bfloat8_b)",
    "ttnn.to_device(ttnn.to_layout(ttnn.from_torch(torch.zeros(3, 4)), ttnn.TILE_LAYOUT), device, L1)",
    "ttnn.full([4, 5], 1.5, dtype=ttnn.float32, layout=ttnn.TILE_LAYOUT, device=device)",
    "ttnn.zeros([4, 5], device=device)",
    "ttnn.arange(2, 10, 2, device=device)",
    "ttnn.rand([64, 32], device)",
    "T(64, 64) @ T(64, 32) + 1",
    "2 * T(3, 1, 64, memory=L1) - T(5, 64)",
    "T(4, 64, 64)[1, :32, 5:]",
    "ttnn.unsqueeze(ttnn.transpose(T(4, 40, 64), -1, -2), 1)",
    "ttnn.to_layout(T(40, 64, dtype=ttnn.bfloat8_b), RM)",
    "ttnn.to_memory_config(T(512, 256), shards([512, 256], 4, 2, 'BLOCK'))",
    "ttnn.sharded_to_interleaved(ttnn.relu(T(512, 64, memory=shards([512, 64], 4, 2, 'HEIGHT'))), L1)",
    "ttnn.add(T(64, 256), T(64, 256, memory=shards([64, 256], 8, 1, 'WIDTH')))",
    "ttnn.linear(T(256, 64), T(64, 256), bias=T(1, 256), core_grid=ttnn.CoreGrid(x=4, y=4), activation='relu')",
    "ttnn.matmul(T(256, 64), T(64, 256), program_config=config_2d(), memory_config=BLOCKS)",
    "ttnn.matmul(T(2, 64, 96, memory=L1), T(2, 32, 96), transpose_b=True, dtype=ttnn.bfloat8_b)",
    "ttnn.softmax(ttnn.layer_norm(T(2, 40, 64), weight=T(64), bias=T(64)), dim=-1)",
    "ttnn.mean(T(2, 40, 64), dim=1)",
    "ttnn.argmax(T(8, 64, layout=RM), dim=-1)",
    "ttnn.topk(T(8, 64), 4)",
    "ttnn.eq(T(32, 32, dtype=ttnn.uint8), 3)",
    "ttnn.fmod(ttnn.celu(ttnn.log_sigmoid(ttnn.asinh(T(32, 32))), alpha=2.0), 3)",
    "ttnn.embedding(T(2, 8, dtype=ttnn.uint32, layout=RM), T(100, 64, layout=RM))",
    "ttnn.transformer.split_query_key_value_and_split_heads(T(2, 40, 384), num_heads=4)",
    "ttnn.experimental.rotary_embedding(T(1, 2, 40, 64), T(1, 1, 64, 64), T(1, 1, 64, 64))",
    "image()",
    "image(slice_config=ttnn.Conv2dL1FullSliceConfig)",
    "image(input_tensor=ttnn.from_torch(torch.zeros(1, 32, 32, 32), dtype=ttnn.bfloat16))",
]

# The real package refuses each too. The words are tensim's.
REFUSED = {
    "ttnn.add(T(32, 64), T(32, 96))": "cannot broadcast",
    "ttnn.add(T(32, 32), T(32, 32, dtype=ttnn.int32))": "integers mix with no other format",
    "ttnn.where(T(32, 32), 1.0, T(32, 32, dtype=ttnn.float32))": "the condition must have the result's format",
    "ttnn.matmul(T(32, 64), T(32, 64))": "width is 64, and the second's height 32",
    "ttnn.matmul(T(32, 32, dtype=ttnn.int32), T(32, 32, dtype=ttnn.int32))": "takes no integers",
    "ttnn.matmul(T(256, 96), T(96, 256), program_config=config_2d())": "in0_block_w=2 does not divide",
    "ttnn.matmul(T(1024, 64), T(64, 256), program_config=config_2d())": "the grid is 8x8",
    "ttnn.matmul(T(1024, 64), T(64, 1024), program_config=config_2d(2, 4, 4, (4, 4)))": "subblock",
    "ttnn.matmul(T(4096, 1024), T(1024, 4096), program_config=config_2d(32, 16, 16))": "of L1 on a core",
    "[T(8192, 4096, memory=L1), ttnn.matmul(T(2048, 256), T(256, 2048), program_config=config_2d(8, 8, 8))]": "clash",
    "T(8192, 8192, memory=L1)": "out of memory",
    "T(64, 64, memory=shards([64, 64], 4, 1, 'HEIGHT'))": "not whole tiles",
    "T(1024, 64, memory=shards([512, 64], 4, 2, 'HEIGHT'))": "takes 16 by 1 shards",
    "T(288, 64, memory=shards([288, 64], 9, 1, 'HEIGHT'))": "does not lie within 8x8",
    "ttnn.layer_norm(T(512, 64, memory=shards([512, 64], 4, 2, 'HEIGHT')))": "not height shards",
    "ttnn.reshape(T(32, 32), [5, 5])": "the numbers of elements differ",
    "ttnn.pad(T(32, 32), [(1, 0), (0, 0)], 0.0)": "cannot be padded in front",
    "ttnn.embedding(T(1, 32, dtype=ttnn.int32), T(100, 64, layout=RM))": "must be uint32",
    "ttnn.gather(T(8, 64), 1, T(8, 3, dtype=ttnn.int32))": "must be uint32",
    "ttnn.scatter(T(8, 64, dtype=ttnn.float32), 1, T(8, 3, dtype=ttnn.int32), T(8, 3, dtype=ttnn.float32))": "row",
    "ttnn.argmax(T(8, 64, dtype=ttnn.int32))": "must be row-major",
    "ttnn.matmul(T(64, 64), T(64, 64), program_config=config_2d(fused_activation=ttnn.UnaryOpType.EXP))": "fuses only",
    "image(conv_config=ttnn.Conv2dConfig(config_tensors_in_dram=True, activation=ttnn.UnaryOpType.NEG))": "cannot fuse",
    "ttnn.unary_chain(T(32, 32), [ttnn.UnaryWithParam(ttnn.UnaryOpType.HARDSWISH)] * 2)": "a chain cannot",
    "ttnn.sign(T(32, 32, dtype=ttnn.int32))": "no such integers",
    "ttnn.add(T(32, 32, dtype=ttnn.uint8), 1)": "no such integers",
    "ttnn.prod(T(32, 32, dtype=ttnn.int32), 1)": "no such integers",
    "ttnn.gather(T(64), 0, T(3, dtype=ttnn.uint32))": "two dimensions",
    "ttnn.upsample(T(1, 8, 8, 64, dtype=ttnn.float32, layout=RM), 2, mode='bilinear')": "only bfloat16",
    "ttnn.transformer.scaled_dot_product_attention(T(1, 4, 32, 64), *[T(1, 4, 64, 64)] * 2)": "as many queries",
    "ttnn.sort(T(8, 64, dtype=ttnn.int32))": "no such integers",
    "ttnn.topk(T(8, 64, dtype=ttnn.uint16), 4)": "no such integers",
    "ttnn.softmax(T(32, 32, dtype=ttnn.int32), dim=-1)": "no such integers",
    "ttnn.rms_norm(T(32, 32, dtype=ttnn.uint32))": "no such integers",
    "ttnn.pow(T(32, 32, dtype=ttnn.int32), -2)": "no such integers",
    "ttnn.fmod(T(32, 32, dtype=ttnn.uint32), 3)": "no such integers",
    "ttnn.argmax(T(8, 64, dtype=ttnn.int32, layout=RM), dim=0)": "no such integers",
    "ttnn.reshape(T(64, 64, dtype=ttnn.uint16), [128, 32])": "no such integers",
    "ttnn.fill_cache(T(1, 2, 64, 64, dtype=ttnn.int32), T(1, 2, 32, 64, dtype=ttnn.int32), 0)": "no such integers",
    "ttnn.bitwise_and(T(32, 32), T(32, 32))": "only integers",
    "ttnn.sort(T(8, 64, dtype=ttnn.bfloat8_b))": "no block formats",
    "ttnn.slice(T(64, 64, dtype=ttnn.bfloat8_b), [1, 3], [40, 40], [2, 2])": "with a step",
    "ttnn.upsample(T(1, 8, 8, 64), 2)": "whole tiles",
    "ttnn.group_norm(T(1, 1, 256, 256), num_groups=8, inplace=False, weight=T(256), bias=T(256))": "row-major",
    "ttnn.transformer.scaled_dot_product_attention(*[T(1, 4, 32, 40)] * 3)": "multiple of 32",
    "ttnn.fill_cache(T(2, 8, 128, 64), T(1, 8, 32, 64), 1, update_idx=3)": "multiple of 32",
    "ttnn.experimental.paged_update_cache(T(2, 8, 128, 64), T(1, 2, 8, 64), update_idxs=[0, 0])": "must be sharded",
    "image(conv_config=ttnn.Conv2dConfig())": "L1_SMALL",
}
