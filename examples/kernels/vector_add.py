"""total = a + b. Its arguments are the depth of its buffers, the tiles in a block and the side of its grid."""

import sys

import numpy as np
import torch
import ttl
import ttnn

TILE = 32
DEPTH, BLOCK, SIDE = [int(word) for word in sys.argv[1:]] or [2, 1, 8]


@ttl.operation(grid=(SIDE, SIDE))
def add(a, b, total):
    width = a.shape[1] // TILE
    share = a.shape[0] // TILE * width // SIDE**2
    a_blocks = ttl.make_dataflow_buffer_like(a, shape=(1, BLOCK), block_count=DEPTH)
    b_blocks = ttl.make_dataflow_buffer_like(b, shape=(1, BLOCK), block_count=DEPTH)
    sums = ttl.make_dataflow_buffer_like(total, shape=(1, BLOCK), block_count=DEPTH)

    @ttl.datamovement()
    def read():
        x, y = ttl.node(dims=2)
        for tile in range((y * SIDE + x) * share, (y * SIDE + x + 1) * share, BLOCK):
            row, column = tile // width, tile % width
            with a_blocks.reserve() as a_block, b_blocks.reserve() as b_block:
                first = ttl.copy(a[row, column : column + BLOCK], a_block)
                second = ttl.copy(b[row, column : column + BLOCK], b_block)
                first.wait()
                second.wait()

    @ttl.compute()
    def compute():
        for _ in range(share // BLOCK):
            with a_blocks.wait() as a_block, b_blocks.wait() as b_block, sums.reserve() as result:
                result.store(a_block + b_block)

    @ttl.datamovement()
    def write():
        x, y = ttl.node(dims=2)
        for tile in range((y * SIDE + x) * share, (y * SIDE + x + 1) * share, BLOCK):
            row, column = tile // width, tile % width
            with sums.wait() as result:
                ttl.copy(result, total[row, column : column + BLOCK]).wait()


def on_device(array):
    return ttnn.from_torch(torch.tensor(array), dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)


device = ttnn.open_device(device_id=0)
random = np.random.default_rng(0)
a, b = random.standard_normal((2, 1024, 1024), np.float32)
total = on_device(np.zeros_like(a))
add(on_device(a), on_device(b), total)
assert np.allclose(ttnn.to_torch(total).float(), a + b, rtol=0.02, atol=0.02)
ttnn.close_device(device)
