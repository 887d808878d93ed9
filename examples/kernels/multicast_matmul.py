"""product = a @ b on 4 x 4 cores. The first core of a row reads a for that row, and the first of a column b."""

import numpy as np
import torch
import ttl
import ttnn

TILE = 32
CORES, HEIGHT, WIDTH, DEPTH = 4, 2, 4, 4


@ttl.operation(grid=(CORES, CORES))
def matmul(a, b, product):
    inner_tiles = a.shape[1] // TILE
    a_blocks = ttl.make_dataflow_buffer_like(a, shape=(HEIGHT, DEPTH), block_count=2)
    b_blocks = ttl.make_dataflow_buffer_like(b, shape=(DEPTH, WIDTH), block_count=2)
    results = ttl.make_dataflow_buffer_like(product, shape=(HEIGHT, WIDTH), block_count=1)
    along_rows = ttl.PipeNet([ttl.Pipe((0, y), (slice(1, CORES), y)) for y in range(CORES)])
    down_columns = ttl.PipeNet([ttl.Pipe((x, 0), (x, slice(1, CORES))) for x in range(CORES)])

    @ttl.datamovement()
    def read():
        x, y = ttl.node(dims=2)
        for inner in range(0, inner_tiles, DEPTH):
            with a_blocks.reserve() as block:
                if x == 0:
                    ttl.copy(a[y * HEIGHT : (y + 1) * HEIGHT, inner : inner + DEPTH], block).wait()

                def send(pipe, block=block):
                    ttl.copy(block, pipe).wait()

                def receive(pipe, block=block):
                    ttl.copy(pipe, block).wait()

                along_rows.if_src(send)
                along_rows.if_dst(receive)

    @ttl.compute()
    def compute():
        total = ttl.block.fill(0, shape=(HEIGHT, WIDTH))
        for _ in range(inner_tiles // DEPTH):
            with a_blocks.wait() as a_block, b_blocks.wait() as b_block:
                total += a_block @ b_block
        with results.reserve() as result:
            result.store(total)

    @ttl.datamovement()
    def write():
        x, y = ttl.node(dims=2)
        for inner in range(0, inner_tiles, DEPTH):
            with b_blocks.reserve() as block:
                if y == 0:
                    ttl.copy(b[inner : inner + DEPTH, x * WIDTH : (x + 1) * WIDTH], block).wait()

                def send(pipe, block=block):
                    ttl.copy(block, pipe).wait()

                def receive(pipe, block=block):
                    ttl.copy(pipe, block).wait()

                down_columns.if_src(send)
                down_columns.if_dst(receive)
        with results.wait() as result:
            ttl.copy(result, product[y * HEIGHT : (y + 1) * HEIGHT, x * WIDTH : (x + 1) * WIDTH]).wait()


def on_device(array):
    return ttnn.from_torch(torch.tensor(array), dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)


device = ttnn.open_device(device_id=0)
random = np.random.default_rng(0)
a, b = random.standard_normal((256, 1024), np.float32), random.standard_normal((1024, 512), np.float32)
product = on_device(np.zeros((256, 512), np.float32))
matmul(on_device(a), on_device(b), product)
assert np.allclose(ttnn.to_torch(product).float(), a @ b, rtol=0.05, atol=1)
ttnn.close_device(device)
