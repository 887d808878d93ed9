"""Which tensors are constants. Each model is set beside a plain one that does the same work."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensim
import torch
from tensim.pytorch import saved
from tensim.request import Request
from torch import nn

pytestmark = pytest.mark.filterwarnings("ignore:part of .* runs on the host")


@pytest.fixture(autouse=True)
def fresh():
    torch.manual_seed(0)
    torch.compiler.reset()


def cost(function, *args, **kwargs):
    torch.compile(function, backend="tt")(*args, **kwargs)
    return work(tensim.last_profile())


def work(profile):
    return [op.name for op in profile.ops], profile.total_ns, profile.to_dict()["pcie"]["input_bytes"]


@dataclass
class Batch:
    ring_buffers: list


def test_an_input_is_one_whatever_its_name_mark_or_class():
    net, x = nn.Linear(64, 64), torch.randn(32, 64)
    expected = cost(lambda x: net(x), x)
    assert (expected[0], expected[2]) == (["Matmul"], x.nbytes)
    marked = x.clone()
    torch._dynamo.mark_static_address(marked)
    assert cost(lambda audio_buffers: net(audio_buffers), x) == expected
    assert cost(lambda given: net(given["_buffers"]["x"]), {"_buffers": {"x": x}}) == expected
    assert cost(lambda x: net(x), marked) == expected
    assert cost(lambda x: net(x), nn.Buffer(x.clone())) == expected
    assert cost(lambda x: net(x), nn.Parameter(x)) == expected
    assert cost(lambda batch: net(batch.ring_buffers[0]), Batch([nn.Parameter(x)])) == expected
    assert cost(net, input=nn.Parameter(x)) == expected
    assert work(tensim.profile(net, (nn.Parameter(x),))) == expected


def test_a_parameter_outside_a_module_is_a_weight_unless_it_is_all_that_is_fed():
    layer, x = nn.Linear(64, 64, bias=False), torch.randn(32, 64)
    weight, prompt = nn.Parameter(layer.weight.detach()), nn.Parameter(x)
    assert cost(lambda x: nn.functional.linear(x, weight), x) == cost(layer, x)
    assert cost(lambda: layer(prompt)) == cost(layer, x)


def test_a_modules_plain_attribute_is_an_input():
    class Player(nn.Module):
        def __init__(self):
            super().__init__()
            self.net, self.frame_buffers = nn.Linear(64, 64), [torch.randn(32, 64)]

        def forward(self):
            return self.net(self.frame_buffers[0])

    model = Player()
    assert cost(model) == cost(model.net, model.frame_buffers[0])


class Masked(nn.Module):
    """The exponential is of a buffer alone, so it is timed only if the model changes that."""

    def __init__(self, then=None):
        super().__init__()
        self.register_buffer("memory", torch.randn(32, 32))
        self.then = then

    def forward(self, x):
        y = x + self.memory.exp()
        if self.then:
            self.then(self, y)
        return y


def in_place(model, y):
    model.memory.copy_(y)


def replaced(model, y):
    model.memory = y


def in_a_later_graph(model, y):
    torch._dynamo.graph_break()
    model.memory.copy_(y)


@torch.compiler.disable
def on_the_host(model, y):
    model.memory[0] = y[0]


@pytest.mark.parametrize(
    ("then", "inputs"), [(None, 1), (in_place, 1), (replaced, 2), (in_a_later_graph, 2), (on_the_host, 2)]
)
def test_a_buffer_is_a_constant_unless_the_model_changes_it(then, inputs):
    compiled, x = torch.compile(Masked(then), backend="tt"), torch.randn(32, 32)
    for _ in range(2):
        compiled(x)
        profile = tensim.last_profile()
        assert sum(op.ttnn_op == "ttnn.exp" for op in profile.ops) == (then is not None)
        assert work(profile)[2] == inputs * x.nbytes


def test_a_parameter_that_is_carried_over_a_graph_break_stays_one():
    class Broken(nn.Linear):
        def forward(self, x):
            weight = self.weight
            torch._dynamo.graph_break()
            return x @ weight.T

    x = torch.randn(32, 64)
    assert cost(Broken(64, 64), x) == cost(nn.Linear(64, 64, bias=False), x)


def test_a_static_cache_stays_on_the_device_for_the_graphs_that_only_read_it():
    cache, x = torch.zeros(1, 2, 64, 32), torch.randn(1, 2, 1, 32)
    torch._dynamo.mark_static_address(cache)
    assert cost(lambda cache, x: cache.index_copy_(2, torch.tensor([3]), x).sum(), cache, x)[2] == x.nbytes
    names, _, sent = cost(lambda cache, x: cache.exp() + x, cache, x)
    assert ("Unary" in names, sent) == (True, x.nbytes)


def test_a_time_of_nothing_is_announced():
    model = nn.Linear(32, 32)
    with pytest.warns(UserWarning, match="its time is 0 ns"):
        assert tensim.profile(lambda: model.weight.exp()).total_ns == 0
    jax.jit(lambda x: x.reshape(1, 32, 32))(jax.device_put(np.ones((32, 32), np.float32), jax.devices("tt")[0]))
    with pytest.warns(UserWarning, match="its time is 0 ns"):
        assert tensim.last_profile().total_ns == 0


def test_a_saved_programs_input_may_have_a_buffers_name(tmp_path):
    class Counter(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", torch.zeros(4))

        def forward(self, total):
            return self.total.add_(total) * 2

    torch.export.save(torch.export.export(Counter(), (torch.ones(4),)), tmp_path / "counter.pt2")
    graph = saved.import_model(Request(str(tmp_path / "counter.pt2"))).graph
    assert [argument.value.role for argument in graph.arguments] == ["state", "input"]


@pytest.mark.parametrize("name", ["embedding", "kernel", "scale", "bias"])
def test_a_jax_input_is_one_whatever_its_name(name):
    def timed(key):
        batch = {key: np.ones((32, 64), np.float32), "offset": np.ones((32, 64), np.float32)}
        step = jax.jit(lambda weights, batch: jnp.tanh(batch[key] @ weights) + batch["offset"])
        step(*jax.device_put((np.ones((64, 64), np.float32), batch), jax.devices("tt")[0]))
        return work(tensim.last_profile())

    assert timed(name) == timed("x")
    assert "Matmul" in timed(name)[0]


def test_the_biases_of_flaxs_attention_are_parameters():
    import flax.linen

    layer, x = flax.linen.MultiHeadDotProductAttention(num_heads=2), np.ones((1, 32, 64), np.float32)
    jax.jit(layer.apply)(*jax.device_put((layer.init(jax.random.key(0), x), x), jax.devices("tt")[0]))
    assert work(tensim.last_profile())[2] == x.nbytes
