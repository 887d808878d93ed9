"""The softmax of each row. A core takes one row of tiles."""

import numpy as np
import torch
import ttl
import ttnn

TILE = 32


@ttl.operation(grid=(8, 4))
def softmax(x, y):
    width = x.shape[1] // TILE
    rows = ttl.make_dataflow_buffer_like(x, shape=(1, width), block_count=1)
    results = ttl.make_dataflow_buffer_like(y, shape=(1, width), block_count=1)

    @ttl.datamovement()
    def read():
        with rows.reserve() as row:
            ttl.copy(x[ttl.node(dims=1), 0:width], row).wait()

    @ttl.compute()
    def compute():
        with rows.wait() as row, results.reserve() as result:
            largest = ttl.math.reduce_max(row, dims=[1], shape=(1, 1))
            powers = ttl.math.exp(row - ttl.block.broadcast(largest, dims=[1], shape=(1, width)))
            scale = ttl.math.recip(ttl.math.reduce_sum(powers, dims=[1], shape=(1, 1)))
            result.store(powers * ttl.block.broadcast(scale, dims=[1], shape=(1, width)))

    @ttl.datamovement()
    def write():
        with results.wait() as result:
            ttl.copy(result, y[ttl.node(dims=1), 0:width]).wait()


def on_device(array):
    return ttnn.from_torch(torch.tensor(array), dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)


device = ttnn.open_device(device_id=0)
random = np.random.default_rng(0)
x = random.standard_normal((1024, 256), np.float32)
y = on_device(np.zeros_like(x))
softmax(on_device(x), y)
assert np.allclose(ttnn.to_torch(y).float(), np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=0.05, atol=1e-4)
ttnn.close_device(device)
