"""torch.compile(model, backend="tt"), as a user calls it."""

import subprocess
import sys

import pytest
import tensim
import torch
from torch import nn
from torch.nn import functional


@pytest.fixture(autouse=True)
def fresh():
    torch.manual_seed(0)
    torch.compiler.reset()


class Block(nn.Module):
    def __init__(self, width=64):
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.rms = nn.RMSNorm(width)
        self.layers = nn.ModuleList([nn.Linear(width, width), nn.Linear(width, width)])

    def forward(self, x):
        heads = self.layers[0](self.norm(x)).unflatten(-1, (2, -1)).transpose(1, 2)
        attended = functional.scaled_dot_product_attention(heads, heads, heads, is_causal=True)
        return functional.gelu(self.layers[1](self.rms(attended.transpose(1, 2).flatten(2))))


def calls(profile):
    return {op.ttnn_op for op in profile.ops}


def test_the_backend_is_found_without_importing_tensim():
    script = "import torch; print(torch.compile(lambda x: x + 1, backend='tt')(torch.ones(1)).item())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "2.0\n"


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_values_are_close_and_keep_their_type(dtype):
    model, x = Block(), torch.randn(2, 9, 64)
    expected = model(x)
    computed = torch.compile(model.to(dtype), backend="tt")(x.to(dtype))
    assert computed.dtype == dtype
    assert 0.999 < tensim.pcc(computed, expected) < 1


def test_each_op_has_its_module_and_line():
    torch.compile(Block(), backend="tt")(torch.randn(2, 9, 64))
    first, second = (op for op in tensim.last_profile().ops if op.ttnn_op == "ttnn.linear")
    line = Block.forward.__code__.co_firstlineno
    assert (first.source, first.location) == ("layers.0", f"test_backend.py:{line + 1}")
    assert (second.source, second.location) == ("layers.1", f"test_backend.py:{line + 3}")


def test_composite_ops_stay_whole_unless_asked():
    model, x = Block(), torch.randn(2, 9, 64)
    whole = {"ttnn.gelu", "ttnn.layer_norm", "ttnn.rms_norm", "ttnn.transformer.scaled_dot_product_attention"}
    tensim.set_compile_options({"disabled_fusions": "all"})
    torch.compile(model, backend="tt")(x)
    assert whole <= calls(tensim.last_profile())
    computed = torch.compile(model, backend="tt", options={"tt_enable_composite_ops": "false"})(x)
    assert not whole & calls(tensim.last_profile())
    assert tensim.pcc(computed, model(x)) > 0.999


def test_options_apply_to_later_calls():
    compiled, x = torch.compile(Block(), backend="tt"), torch.randn(2, 9, 64)
    compiled(x)
    plain = tensim.last_profile()
    tensim.set_compile_options({"device": "p150", "enable_trace": "true", "math_fidelity": "lofi"})
    compiled(x)
    tuned = tensim.last_profile()
    assert "on n150" in str(plain) and "on p150" in str(tuned) and "with trace" in str(tuned)
    assert {op.fidelity for op in tuned.ops if op.name == "Matmul"} == {"LoFi"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"enable_tracing": True}, "Did you mean 'enable_trace'"),
        ({"math_fidelity": "HiFi5"}, "LoFi, HiFi2"),
        ({"enable_trace": "maybe"}, "true, false"),
        ({"device": "n999"}, "n150"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(tensim.Error, match=message):
        tensim.set_compile_options(options)
    with pytest.raises(tensim.Error, match=message):
        torch.compile(lambda x: x + 1, backend="tt", options=options)(torch.ones(2))


def test_every_new_shape_runs_on_the_device():
    model = nn.Linear(64, 32)
    compiled = torch.compile(model, backend="tt", dynamic=False)
    for rows in range(1, 13):
        x = torch.randn(rows, 64)
        assert tensim.pcc(compiled(x), model(x)) > 0.9999
        assert tensim.last_profile().to_dict()["ops"][0]["outputs"][0]["shape"] == [rows, 32]


def test_sizes_and_numbers_may_change_between_calls():
    def function(x, scale, count):
        return x[:, :count].reshape(x.shape[0] * count) * scale + x.shape[1]

    compiled = torch.compile(function, backend="tt")
    for rows, scale, count in [(2, 0.5, 2), (3, 0.25, 3), (5, 4.0, 4), (5, 2.0, 2)]:
        x = torch.randn(rows, rows + 2)
        torch.testing.assert_close(compiled(x, scale, count), function(x, scale, count))
        assert not tensim.last_profile().host_ops


def test_changed_weights_are_seen():
    model, x = nn.Linear(32, 32), torch.randn(4, 32)
    compiled = torch.compile(model, backend="tt")
    compiled(x)
    model.weight.data.neg_()
    assert tensim.pcc(compiled(x), model(x)) > 0.9999


def test_a_graph_break_is_announced_and_both_graphs_are_timed():
    def function(x):
        y = x.exp()
        return y.relu() if y.sum() > 0 else y.tanh()

    compiled = torch.compile(function, backend="tt")
    for _ in range(2):
        with pytest.warns(UserWarning, match="runs on the host"):
            torch.testing.assert_close(compiled(torch.ones(4, 4)), function(torch.ones(4, 4)))
    profile = tensim.last_profile()
    assert [op.ttnn_op for op in profile.ops if op.name == "Unary"] == ["ttnn.exp", "ttnn.relu"]
    host = profile.host_ops[0]
    assert host.ttnn_op.startswith("graph break") and host.location.startswith("test_backend.py:")


def test_host_work_before_the_first_graph_is_announced():
    def function(x):
        return torch.compiler.disable(torch.cumsum)(x, 0).exp()

    with pytest.warns(UserWarning, match="runs on the host"):
        torch.compile(function, backend="tt")(torch.ones(4))
    assert [op.ttnn_op for op in tensim.last_profile().host_ops] == ["aten.cumsum"]


def test_a_function_that_dynamo_gives_up_on_has_no_profile():
    def function(x):
        for _ in range(3):
            x = x.sin()
            if x.sum() > 100:
                break
        return x

    torch.compile(torch.exp, backend="tt")(torch.ones(4))
    with pytest.warns(UserWarning, match="runs on the host"):
        torch.compile(function, backend="tt")(torch.ones(4))
    with pytest.raises(tensim.Error, match=r"(?s)no part of .*function ran on the device.*aten\.sin at test_backend"):
        tensim.last_profile()


def test_unsupported_ops_are_listed_at_once():
    class Odd(nn.Module):
        def forward(self, x):
            return torch.rand_like(torch.special.airy_ai(x).exp()) + torch.linalg.inv(x)

    with pytest.raises(tensim.UnsupportedError) as caught:
        torch.compile(nn.Sequential(nn.ReLU(), Odd()), backend="tt")(torch.eye(4))
    message = str(caught.value)
    assert all(name in message for name in ("airy_ai", "rand_like", "linalg_inv"))
    assert f"in 1 at {__file__}:{Odd.forward.__code__.co_firstlineno + 1}" in message


def test_training_mode_says_what_to_do():
    with pytest.raises(tensim.UnsupportedError, match=r"model\.eval"):
        torch.compile(nn.Sequential(nn.Dropout()), backend="tt")(torch.ones(4))


class Cached(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("cache", torch.zeros(2, 2, 64, 32))

    def forward(self, new, positions):
        self.cache[:, :, positions] = new
        return self.cache.sum(2)


def test_a_cache_is_updated_in_place_and_stays_on_the_device():
    device, cpu = Cached(), Cached()
    compiled = torch.compile(device, backend="tt")
    for positions, call in [
        ([0, 1, 2], "fill_cache"),
        ([3, 4, 5], "fill_cache"),
        ([-1], "experimental.paged_update_cache"),
    ]:
        arguments = torch.randn(2, 2, len(positions), 32), torch.tensor(positions)
        torch.testing.assert_close(compiled(*arguments), cpu(*arguments))
        assert torch.equal(device.cache, cpu.cache)
        profile = tensim.last_profile()
        assert f"ttnn.{call}" in calls(profile)
        assert profile.to_dict()["pcie"]["input_bytes"] < device.cache.nbytes / 10


def test_a_cache_may_be_read_as_it_was():
    def function(cache, new, positions):
        before = cache.clone()
        cache.index_copy_(2, positions, new)
        return cache - before

    arguments = torch.randn(1, 2, 8, 32), torch.randn(1, 2, 1, 32), torch.tensor([3])
    expected = function(arguments[0].clone(), *arguments[1:])
    torch.testing.assert_close(torch.compile(function, backend="tt")(*arguments), expected)


def test_integers_stay_exact():
    def function(ids, table):
        return table[ids % 7] + ids * 3 - 1, ids.cumsum(0), (ids == 2**24 + 1).long(), ids.flip(0).max()

    ids, table = torch.tensor([2**24 + 1, 2**24, 50257, -3]), torch.arange(7) + 2**25 + 1
    torch.testing.assert_close(torch.compile(function, backend="tt")(ids, table), function(ids, table), rtol=0, atol=0)


def test_token_ids_pick_their_own_rows():
    model = nn.Embedding(70_000, 8, dtype=torch.bfloat16)
    ids = torch.tensor([[257, 65_537, 69_999]])
    compiled = torch.compile(model, backend="tt")
    assert torch.equal(compiled(ids), model(ids))
    with pytest.raises(tensim.Error, match="the index 70000 is out of range"):
        compiled(ids + 1)


@pytest.mark.parametrize(("value", "message"), [(2**31, "holds 2147483648"), (2**20, "result 1099511627776")])
def test_an_integer_beyond_32_bits_is_an_error(value, message):
    with pytest.raises(tensim.Error, match=message):
        torch.compile(lambda x: x * x, backend="tt")(torch.tensor([value, 1]))


def test_the_first_iteration_is_apart_from_the_steady_state():
    model, x = nn.Linear(1024, 2048, bias=False, dtype=torch.bfloat16), torch.ones(32, 1024, dtype=torch.bfloat16)
    profile = tensim.profile(model, (x,))
    first = profile.first_iteration
    assert [op.name for op in profile.ops] == ["Matmul"]
    assert (first.upload_bytes, first.device_ops) == (model.weight.nbytes, 1)
    assert first.total_ns == pytest.approx(profile.total_ns + first.upload_ns + first.const_eval_ns)
    each_time = tensim.profile(model, (x,), enable_const_eval=False)
    assert each_time.first_iteration.const_eval_ns == 0 and len(each_time.ops) == 2


def test_meta_tensors_give_the_same_time():
    model, x = Block(), torch.randn(2, 9, 64)
    torch.compile(model, backend="tt")(x)
    real = tensim.last_profile().total_ns
    assert tensim.profile(model, (x.to("meta"),)).total_ns == real
    assert not model.norm.weight.is_meta
    with torch.device("meta"):
        assert tensim.profile(Block(), x.cpu()).total_ns == real


def test_a_model_too_large_for_the_board_says_so():
    with torch.device("meta"), pytest.raises(tensim.Error, match="of DRAM, and n150 has"):
        tensim.profile(nn.Linear(100_000, 100_000), torch.ones(1, 100_000))


def test_a_profile_is_saved_and_loaded(tmp_path):
    profile = tensim.profile(Block(), torch.randn(2, 9, 64))
    profile.save(tmp_path / "block.json")
    assert tensim.Profile.load(tmp_path / "block.json").to_dict() == profile.to_dict()


def test_check_finds_the_op_that_loses_accuracy():
    model = nn.Sequential(nn.ReLU(), nn.Linear(2048, 1000, bias=False), nn.ReLU())
    nn.init.uniform_(model[1].weight)
    x = torch.rand(1, 2048)
    narrow = tensim.check(model, (x,), fp32_dest_acc_en=False)
    assert narrow.pcc < 0.99 < tensim.check(model, (x,)).pcc
    assert (narrow.worst_op.ttnn_op, narrow.worst_op.source) == ("ttnn.matmul", "1")
    assert narrow.worst_op.alone < 0.99 and "ttnn.matmul" in str(narrow)


def test_names_stay_text():
    name = 'a"b\\c\n) loc("é'
    model = nn.ModuleDict({name: nn.Linear(8, 8)})
    x = torch.randn(2, 8)
    assert tensim.pcc(torch.compile(lambda x: model[name](x), backend="tt")(x), model[name](x)) > 0.999
