"""What the ops of a decode step read, and what TTNN refuses of them."""

import pytest
import torch
from tensim import ttnn


@pytest.fixture
def device():
    torch.manual_seed(0)
    with ttnn.manage_device(0) as opened:
        yield opened


@pytest.mark.parametrize("width", [32, 64])
def test_a_token_index_picks_its_row_of_cos_and_sin(width, device):
    x, cos, sin = (torch.randn(1, *shape, width).bfloat16() for shape in ((2, 32), (1, 128), (1, 128)))
    operands = (ttnn.from_torch(each, layout=ttnn.TILE_LAYOUT, device=device) for each in (x, cos, sin))
    rotated = ttnn.to_torch(ttnn.experimental.rotary_embedding(*operands, 70))
    swapped = torch.cat([-x[..., width // 2 :], x[..., : width // 2]], -1)
    torch.testing.assert_close(rotated, x * cos[0, 0, 70] + swapped * sin[0, 0, 70], atol=0.05, rtol=0.02)


def attend(device, length, **options):
    query = ttnn.empty([1, 1, 8, 64], ttnn.bfloat16, ttnn.TILE_LAYOUT, device)
    cache = ttnn.empty([1, 2, length, 64], ttnn.bfloat16, ttnn.TILE_LAYOUT, device)
    ttnn.transformer.scaled_dot_product_attention_decode(query, cache, cache, cur_pos=[length - 1], **options)
    return ttnn.profile().to_dict()["ops"][-1]


def test_a_window_leaves_the_chunks_before_it_unread(device):
    whole, windowed = attend(device, 2048), attend(device, 2048, sliding_window_size=512)
    assert whole["dram_read_bytes"] == pytest.approx(2 * 2 * 2048 * 64 * 2, rel=0.05)
    assert windowed["dram_read_bytes"] == pytest.approx(whole["dram_read_bytes"] / 4, rel=0.05)


def test_a_cache_must_be_whole_chunks(device):
    with pytest.raises(Exception, match="multiple of 32"):
        attend(device, 40)
