"""Each function here draws one call's text. FAMILIES gives each function's weight within its family."""

from collections.abc import Callable

from draws import Draw

from families import attention, elementwise, layouts, norms, products, reductions, shapes, windows

FAMILIES: dict[str, dict[Callable[[Draw], str], int]] = {
    "unary": {elementwise.unary: 7, elementwise.with_parameter: 2, elementwise.chain: 1, elementwise.cast: 3},
    "binary": {elementwise.binary: 8, elementwise.on_integers: 1, elementwise.where: 2},
    "matmul": {
        products.untuned: 8,
        products.batched: 4,
        products.multicast_2d: 3,
        products.multicast_1d: 2,
        products.dram_sharded: 1,
        products.sparse: 2,
    },
    "norm": {norms.softmax: 4, norms.row_norm: 4, norms.sharded_row_norm: 1, norms.group_norm: 1, norms.batch_norm: 1},
    "reduction": {reductions.reduce: 5, reductions.scan: 1},
    "selection": {reductions.argmax: 2, reductions.topk: 2, reductions.sort: 1},
    "rearrangement": {shapes.reshape: 3, shapes.squeeze: 1, shapes.permute: 3, shapes.transpose: 3, shapes.repeat: 2},
    "indexing": {shapes.cut: 3, shapes.concat: 3, shapes.pad: 2, shapes.embedding: 2, shapes.gather_or_scatter: 3},
    "layout": {
        layouts.to_layout: 4,
        layouts.tilize: 2,
        layouts.to_memory: 5,
        layouts.clone: 1,
        layouts.upload: 1,
        layouts.create: 1,
    },
    "window": {windows.conv2d: 7, windows.conv_transpose2d: 1, windows.pool: 3, windows.upsample: 1},
    "attention": {attention.prefill: 1, attention.decode: 1},
    "heads and caches": {
        attention.split_heads: 1,
        attention.concatenate_heads: 1,
        attention.rotary: 1,
        attention.write_cache: 1,
        attention.write_paged_cache: 1,
    },
}
