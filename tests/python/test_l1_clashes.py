"""What tensim.ttnn says when L1 is too small for a script's tensors and an op's circular buffers."""

import re
import sys

import pytest
from tensim import ttnn


@pytest.fixture
def device():
    with ttnn.manage_device(0) as opened:
        yield opened


def empty(rows, device, memory=ttnn.L1_MEMORY_CONFIG):
    return ttnn.empty([rows, 8192], ttnn.bfloat16, ttnn.TILE_LAYOUT, device, memory)


def product(device):
    x = ttnn.empty([2048, 2048], ttnn.bfloat16, ttnn.TILE_LAYOUT, device)
    config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
        compute_with_storage_grid_size=(8, 8),
        in0_block_w=8,
        per_core_M=8,
        per_core_N=8,
        out_subblock_h=1,
        out_subblock_w=4,
        transpose_mcast=False,
    )
    return ttnn.matmul(x, x, program_config=config)


def test_a_clash_names_the_tensor_the_overlap_and_a_way_out(device):
    high = ttnn.empty([32, 8192], ttnn.bfloat16, ttnn.TILE_LAYOUT, device, ttnn.L1_MEMORY_CONFIG)
    low = ttnn.empty([4096, 8192], ttnn.bfloat16, ttnn.TILE_LAYOUT, device, ttnn.L1_MEMORY_CONFIG)
    line = sys._getframe().f_lineno - 1
    with pytest.raises(RuntimeError, match="clash") as caught:
        product(device)
    message = str(caught.value)
    end, start = (int(word, 16) for word in re.findall(r"0x\w+", message)[:2])
    # 128 x 256 tiles of 2,048 B, on 64 cores.
    assert f"'low', made at test_l1_clashes.py:{line}, takes 1,048,576 B" in message
    assert f"overlap by {end - start:,} B" in message and "DRAM" in message
    assert "'high'" not in message
    ttnn.deallocate(low)
    assert product(device).shape == (2048, 2048) and high.is_allocated()


def test_a_full_l1_names_what_fills_it(device):
    first = ttnn.empty([4096, 8192], ttnn.bfloat16, ttnn.TILE_LAYOUT, device, ttnn.L1_MEMORY_CONFIG)
    with pytest.raises(RuntimeError, match=r"(?s)out of memory.*'first', made at test_l1_clashes.py"):
        empty(4096, device)
    assert first.is_allocated()
