"""Each family of ATen ops beside PyTorch: exactly in float32, closely on the device, and with a time."""

import numpy as np
import pytest
import tensim
import torch
from tensim.compiled_graph import CompiledGraph
from tensim.options import Options
from tensim.profiles import Call
from tensim.pytorch.calls import capture
from torch import nn
from torch.nn import functional as f
from torch.utils import _pytree as pytree

torch.manual_seed(0)
X, Y = torch.randn(2, 3, 5, 7), torch.randn(3, 1, 7)
IMAGE, VOLUME = torch.randn(2, 4, 9, 10), torch.randn(1, 2, 5, 6, 7)
INTS, PLACES = torch.randint(-40, 40, (4, 6)), torch.tensor([[2, 0], [1, -1]])
QUERY, KEY = torch.randn(2, 4, 5, 16), torch.randn(2, 2, 7, 16)
ATTENTION = nn.MultiheadAttention(16, 2, batch_first=True).eval().requires_grad_(False)
ENCODER = (
    nn.TransformerEncoderLayer(16, 2, 32, 0, "gelu", batch_first=True, norm_first=True).eval().requires_grad_(False)
)


def overwrite(x, y):
    x = x.clone()
    x[:, 1] = 2
    x[..., ::2] += y[..., :4]
    x[x > 1] = -1
    x[:, [0, 2], :, [1, 3]] = 5
    x.diagonal(0, 2, 3).mul_(3)
    return x


CASES = {
    "integers by other calls": (
        lambda x: [x @ x.T, *x.sort(stable=True), x[:, :3].prod(1), x.argmax(0), x ** (x % 3), x.byte() * 9 + 1],
        INTS,
    ),
    "single calls": (lambda x: [x.log2().nan_to_num(), x.frac(), x.tanh().erfinv(), x.signbit(), f.celu(x, 2)], X),
    "more queries than keys": (lambda q, k: f.scaled_dot_product_attention(k, q, q, is_causal=True), QUERY[:, :2], KEY),
    "activations": (
        lambda x: [g(x) for g in (f.elu, f.selu, f.mish, f.hardswish, f.softplus, f.relu6, f.logsigmoid)],
        X,
    ),
    "gelu": (lambda x: [f.gelu(x), f.gelu(x, approximate="tanh"), f.glu(x, 0), f.leaky_relu(x, 0.2), f.silu(x)], X),
    "functions": (lambda x: [x.sinh(), x.asinh(), x.abs().log2(), x.erf(), x.trunc(), x.round(), 2**x, x**3], X),
    "arithmetic": (
        lambda x, y: [x - y, 1 - x, torch.add(x, y, alpha=2), x / y, x.clamp(-y.abs(), y.abs()), x % 2],
        X,
        Y,
    ),
    "integers": (lambda n: [n // 7, n % -7, n.fmod(7), n.div(3, rounding_mode="trunc"), n >> 2, n**3, ~n, n / 4], INTS),
    "truth": (
        lambda n: [(n > 2.5) & (n != 9), ~(n > 0) | (n == 3), (n > 0).sum(1), n.any(0), torch.isin(n, n[0])],
        INTS,
    ),
    "reductions": (lambda x: [x.sum((0, 2)), x.mean(), x.var(1), x.amin(-1), *x.max(2), x.argmin(), x.prod(1)], X),
    "scans": (lambda x: [x.cumsum(1), x.cumprod(2), x.cummax(3)[0], x.logsumexp(2), x.log_softmax(1), x.softmax(0)], X),
    "sorts": (lambda x: [*x.topk(2, 2), *x.sort(descending=True), *x.median(3), x.argsort(1)], X),
    "shapes": (
        lambda x: [x.flip(1, 3), x.roll(2, -1), x.repeat(1, 2, 1, 2), x.unfold(3, 3, 2), x.triu(1), *x.chunk(2, 2)],
        X,
    ),
    "pads": (lambda x: [f.pad(x, (2, 1, 1, -1), mode) for mode in ("constant", "reflect", "replicate")], X),
    "more shapes": (
        lambda x: [f.pixel_shuffle(x, 2), f.unfold(x, 3), x.repeat_interleave(2, 1), f.pad(x, (1,) * 4, "circular")],
        IMAGE,
    ),
    "empty": (lambda x: [torch.cat([x[:0], x, torch.tensor([])]), x[:, :0], x[:, :0].sum(1) + x[:, 0]], X),
    "lookups": (
        lambda x, at: [x[:, at], x[:, at, :, at], x[:, at, at], x.index_select(2, at[0]), f.one_hot(at[0], 4)],
        X,
        PLACES,
    ),
    "scatters": (
        lambda n: [n.scatter_add(1, n.abs() % 6, n), n.gather(0, n.abs() % 4), n.masked_scatter(n > 0, n)],
        INTS,
    ),
    "writes": (overwrite, X, Y),
    "triangular systems": (
        lambda a, b: [
            torch.linalg.solve_triangular(a, b, upper=False, unitriangular=True),
            torch.linalg.solve_triangular(a, b.mT, upper=True, left=False),
        ],
        torch.linspace(-0.5, 0.5, 200).sin().view(2, 10, 10) + 2 * torch.eye(10),
        torch.linspace(-3, 30, 60).cos().view(2, 10, 3),
    ),
    "products": (lambda x, y: [x @ y.mT, x @ y[0, 0], torch.einsum("abcd,bed->eac", x, y), torch.cdist(x, y)], X, Y),
    "attention": (lambda q, k: f.scaled_dot_product_attention(q, k, k, is_causal=True, enable_gqa=True), QUERY, KEY),
    "masked attention": (
        lambda q, k: f.scaled_dot_product_attention(q[0, :2], k[0], k[1], k[0, 0, :5, :7] > -1, scale=0.5),
        QUERY,
        KEY,
    ),
    "multi-head": (nn.TransformerEncoderLayer(16, 2, 32, batch_first=True), QUERY[0]),
    "padded multi-head": (lambda x, hide: ATTENTION(x, x, x, hide, need_weights=False)[0], QUERY[0], INTS[:, :5] > 20),
    "padded encoder": (lambda x, hide: ENCODER(x, src_key_padding_mask=hide), QUERY[0], INTS[:, :5] > 20),
    "recurrent": (nn.LSTM(16, 8, num_layers=2, bidirectional=True), QUERY[0]),
    "norms": (
        nn.Sequential(nn.GroupNorm(2, 4), nn.BatchNorm2d(4), nn.InstanceNorm2d(4, affine=True), nn.LayerNorm((9, 10))),
        IMAGE,
    ),
    "convolution": (nn.Conv2d(4, 6, (3, 2), stride=(2, 1), padding=(1, 2), dilation=(1, 2), groups=2), IMAGE),
    "depthwise": (nn.Conv2d(4, 4, 3, padding="same", groups=4), IMAGE),
    "transposed": (nn.ConvTranspose2d(4, 6, 3, stride=2, padding=(1, 3), output_padding=1, groups=2), IMAGE),
    "one dimension": (nn.Sequential(nn.Conv1d(9, 4, 3), nn.ConvTranspose1d(4, 2, 4, 2), nn.MaxPool1d(2)), IMAGE[0]),
    "three dimensions": (nn.Sequential(nn.Conv3d(2, 3, 3, (2, 1, 1), 1), nn.AvgPool3d(2)), VOLUME),
    "pools": (
        lambda x: [
            f.max_pool2d(x, 3, 2, 1, ceil_mode=True),
            f.avg_pool2d(x, 3, 2, 1, True),
            f.avg_pool2d(x, 3, 2, 1, True, False),
        ],
        IMAGE,
    ),
    "adaptive": (
        lambda x: [f.adaptive_avg_pool2d(x, size) for size in (1, (3, 5), 4)] + [f.adaptive_max_pool2d(x, 4)],
        IMAGE,
    ),
    "whole factors": (
        lambda x: [f.interpolate(x, scale_factor=2, mode=mode) for mode in ("nearest", "bilinear")],
        IMAGE,
    ),
    "resizes": (lambda x: [f.interpolate(x, (13, 7)), f.interpolate(x, 12, mode="bicubic", align_corners=True)], IMAGE),
    "grid": (lambda x: f.grid_sample(x, x[..., :2].tanh(), align_corners=False), IMAGE),
    "bags": (lambda table, n: f.embedding_bag(n.abs() % 9, table[0, 0]), IMAGE, INTS),
}


def export_case(name, folder, backend="codegen_py"):
    """As a TTNN program. Gives it and its results."""
    torch.compiler.reset()
    function, *inputs = CASES[name]
    if isinstance(function, nn.Module):
        function.eval().requires_grad_(False)
    imported = capture(
        name, lambda *xs: [y.clone() for y in pytree.tree_leaves(function(*xs))], inputs, None, values=True
    )
    export = {"backend": backend, "export_path": folder, "export_tensors": True}
    program = CompiledGraph(imported.graph, Options().updated(export))
    return program, [result for result in program.run(imported.inputs) if result.size]


@pytest.mark.parametrize("name", CASES)
def test_matches_pytorch(name):
    torch.compiler.reset()
    function, *inputs = CASES[name]
    if isinstance(function, nn.Module):
        function.eval().requires_grad_(False)

    def copies(*inputs):
        return [output.clone() for output in pytree.tree_leaves(function(*inputs))]

    imported = capture(name, copies, inputs, None, values=True)
    program = CompiledGraph(imported.graph, Options())
    exact, device = (program.run(imported.inputs, exact=exact) for exact in (True, False))
    for expected in copies(*inputs):
        # Dynamo may return its graph's results in another order.
        close = [
            place
            for place, array in enumerate(exact)
            if (array.shape, array.dtype) == (expected.shape, expected.numpy().dtype)
            and np.allclose(array, expected, rtol=1e-4, atol=1e-5)
        ]
        assert close, f"no result matches the one of shape {list(expected.shape)}"
        if expected.is_floating_point() and expected.numel():
            assert tensim.pcc(device[close[0]], expected) > 0.999
        else:
            assert np.array_equal(device[close[0]], expected)
    assert Call(name, [program]).profile().total_ns > 0
