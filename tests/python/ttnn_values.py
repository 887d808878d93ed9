"""What the tests that set tensim.ttnn's values beside PyTorch's share. They run on the device of the fixture here."""

import pytest
import tensim
import torch
from tensim import ttnn

_opened = []


@pytest.fixture
def device(request):
    """Its parameter, if it has one, names the board."""
    tensim.set_compile_options({"device": getattr(request, "param", "n150")})
    torch.manual_seed(0)
    _opened.append(ttnn.open_device(device_id=0, l1_small_size=16384))
    yield _opened[-1]
    ttnn.close_device(_opened.pop())


def randn(*shape):
    """Numbers that bfloat16 holds exactly."""
    return torch.randn(*shape).bfloat16().float()


def upload(tensor, memory=None, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT):
    return ttnn.from_torch(tensor.contiguous(), dtype=dtype, layout=layout, device=_opened[-1], memory_config=memory)


def rows(tensor, dtype=ttnn.bfloat16):
    return upload(tensor, dtype=dtype, layout=ttnn.ROW_MAJOR_LAYOUT)


def indices(numbers):
    return rows(torch.as_tensor(numbers, dtype=torch.int32), ttnn.int32)


def by_height(tensor):
    """[1, users, up to 32, width], a user to a core."""
    grid = ttnn.CoreGrid(x=tensor.shape[1], y=1)
    shape = [32 * tensor.shape[1], tensor.shape[-1]]
    return upload(tensor, ttnn.create_sharded_memory_config(shape, grid, ttnn.ShardStrategy.HEIGHT))


def launched():
    return [op.name for op in ttnn.profile().ops]


def assert_close(results, expected, share=0.02):
    """Of one tensor or several. No error is above that share of the largest expected value."""
    several = isinstance(results, list | tuple)
    for result, wanted in zip(results, expected, strict=True) if several else [(results, expected)]:
        tolerance = share * float(wanted.abs().max())
        torch.testing.assert_close(ttnn.to_torch(result).float(), wanted.float(), rtol=0, atol=tolerance)
