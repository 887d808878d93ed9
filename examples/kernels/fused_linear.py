"""y = relu(x @ weight + bias), with nothing written to DRAM in between. Each core has one column of tiles."""

import numpy as np
import torch
import ttl
import ttnn

TILE = 32


@ttl.operation(grid=(8, 4))
def linear(x, weight, bias, y):
    height, depth = x.shape[0] // TILE, x.shape[1] // TILE
    x_blocks = ttl.make_dataflow_buffer_like(x, shape=(height, depth), block_count=1)
    weights = ttl.make_dataflow_buffer_like(weight, shape=(depth, 1), block_count=1)
    biases = ttl.make_dataflow_buffer_like(bias, shape=(1, 1), block_count=1)
    results = ttl.make_dataflow_buffer_like(y, shape=(height, 1), block_count=1)
    everyone = ttl.PipeNet([ttl.Pipe((0, 0), (slice(0, 8), slice(0, 4)))])
    sources = ttl.make_dataflow_buffer_like(x, shape=(height, depth), block_count=1)

    @ttl.datamovement()
    def read():
        def send(pipe):
            with sources.reserve() as source:
                ttl.copy(x[0:height, 0:depth], source).wait()
            with sources.wait() as source:
                ttl.copy(source, pipe).wait()

        def receive(pipe):
            ttl.copy(pipe, block).wait()

        with x_blocks.reserve() as block:
            everyone.if_src(send)
            everyone.if_dst(receive)

    @ttl.compute()
    def compute():
        with x_blocks.wait() as block, weights.wait() as column, biases.wait() as shift, results.reserve() as result:
            result.store(ttl.math.relu(ttl.block.broadcast(shift, dims=[0], shape=(height, 1)) + block @ column))

    @ttl.datamovement()
    def write():
        own = ttl.node(dims=1)
        with weights.reserve() as column, biases.reserve() as shift:
            first = ttl.copy(weight[0:depth, own], column)
            second = ttl.copy(bias[0, own], shift)
            first.wait()
            second.wait()
        with results.wait() as result:
            ttl.copy(result, y[0:height, own]).wait()


def on_device(array):
    return ttnn.from_torch(torch.tensor(array), dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)


device = ttnn.open_device(device_id=0)
random = np.random.default_rng(0)
x, weight, bias = (random.standard_normal(shape, np.float32) for shape in ((128, 512), (512, 1024), (1, 1024)))
y = on_device(np.zeros((128, 1024), np.float32))
linear(on_device(x), on_device(weight), on_device(bias), y)
assert np.allclose(ttnn.to_torch(y).float(), np.maximum(x @ weight + bias, 0), rtol=0.05, atol=0.5)
ttnn.close_device(device)
