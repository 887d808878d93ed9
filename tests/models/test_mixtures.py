"""Mixtures of experts: PyTorch's values in each form and on meshes, and the routing that their times assume."""

import re

import pytest
import tensim
import torch
import transformers
from tensim import huggingface
from tensim.accuracy import pcc
from tensim.huggingface_inputs import example_inputs
from tensim.pytorch.expert_ops import expert_matmul, expert_sum

TEXT = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2}
TEXT |= {"vocab_size": 256, "intermediate_size": 64, "num_experts_per_tok": 2, "pad_token_id": 0}
KINDS = {
    "mixtral": {"num_local_experts": 8},
    "qwen3_moe": {"num_experts": 16, "moe_intermediate_size": 64, "head_dim": 32, "norm_topk_prob": True},
    "gpt_oss": {"num_local_experts": 8, "head_dim": 32, "swiglu_limit": 1.0},
    "deepseek_v3": {"n_routed_experts": 16, "moe_intermediate_size": 64, "n_group": 4, "topk_group": 2}
    | {"first_k_dense_replace": 0, "kv_lora_rank": 32, "q_lora_rank": 32, "v_head_dim": 32}
    | {"qk_rope_head_dim": 32, "qk_nope_head_dim": 32},
}


def small_model(kind, implementation="tensim"):
    """Its experts outweigh the rest of the layer, so that a fault in them shows in the logits."""
    torch.manual_seed(0)
    model = huggingface.build(transformers.AutoConfig.for_model(kind, **TEXT | KINDS[kind]), torch.float32)
    with torch.no_grad():
        for parameter in model.model.layers[0].mlp.parameters():
            parameter.normal_(0, 0.15)
        model.model.embed_tokens.weight.normal_(0, 0.5)
    model.set_experts_implementation(implementation)
    return model


def on_device(model, *args, options, **kwargs):
    torch._dynamo.reset()
    with torch.no_grad():
        return torch.compile(model, backend="tt", options=options)(*args, **kwargs)


def sparse_ops():
    return [op for op in tensim.last_profile().ops if op.ttnn_op == "ttnn.sparse_matmul"]


def assert_logits_match(kind, implementation, options, batch=2, seq=8):
    model = small_model(kind, "eager")
    inputs = example_inputs(model, batch, seq) | {"logits_to_keep": 0}
    with torch.no_grad():
        expected = model(**inputs).logits
    model.set_experts_implementation(implementation)
    (logits,) = on_device(huggingface.Predicting(model), options=options, **inputs)
    assert pcc(logits, expected) >= 0.99


@pytest.mark.parametrize(
    ("kind", "level", "mesh"),
    [("mixtral", 0, "1x1"), ("qwen3_moe", 2, "1x1"), ("gpt_oss", 2, "1x2"), ("deepseek_v3", 0, "2x2")],
)
def test_logits(kind, level, mesh):
    assert_logits_match(kind, "tensim", {"device": "quietbox2", "optimization_level": level, "mesh": mesh})
    assert sparse_ops()


@pytest.mark.parametrize(("kind", "mesh"), [("mixtral", "1x1"), ("gpt_oss", "1x2")])
def test_an_unmodified_model_uses_sparse_matmuls(kind, mesh):
    assert_logits_match(kind, "grouped_mm", {"device": "quietbox2", "mesh": mesh}, 1, 2)
    assert sparse_ops()


class Layer(torch.nn.Module):
    """Experts with biases, whose routing is given."""

    def __init__(self, experts, width=64, inner=64, gate=torch.sigmoid):
        super().__init__()
        torch.manual_seed(0)
        self.gate = gate
        self.up, self.up_bias, self.down, self.down_bias = (
            torch.nn.Parameter(torch.randn(experts, *shape, dtype=torch.bfloat16) * scale)
            for shape, scale in (
                ((width, 2 * inner), width**-0.5),
                ((2 * inner,), 0.5),
                ((inner, width), inner**-0.5),
                ((width,), 0.5),
            )
        )

    def forward(self, x, chosen, scores):
        both = expert_matmul(x, self.up, chosen, self.up_bias)
        return expert_sum(self.gate(both[..., ::2]) * both[..., 1::2], self.down, chosen, scores, self.down_bias)


def routed(layer, tokens, k, among=None):
    """Inputs whose tokens choose among the last few experts, or among all."""
    experts, width, _ = layer.up.shape
    chosen = experts - 1 - torch.rand(tokens, among or experts).topk(k).indices
    return torch.randn(tokens, width, dtype=torch.bfloat16), chosen, torch.rand(tokens, k, dtype=torch.bfloat16) + 0.2


def timed(layer, tokens, k, **options):
    torch._dynamo.reset()
    return tensim.profile(layer, tuple(each.to("meta") for each in routed(layer, tokens, k)), **options)


def products_run():
    """How many matrices the first sparse matmul makes, and how many experts it has."""
    detail = next(op.detail for op in sparse_ops() if op.name == "SparseMatmul")
    return tuple(map(int, re.findall(r"\d+", detail)[:2]))


def form_run():
    products = [op for op in tensim.last_profile().to_dict()["ops"] if op["name"] == "SparseMatmul"]
    if not products:
        return "dense"
    if products[0]["approximation"]:
        return "masked"
    if products[0]["inputs"][0]["shape"][1] > 1:
        return "blocks"
    return "dense" if len(set(products_run())) == 1 else "listed"


# The form, and the experts, tokens and mesh that lead to it.
FORMS = [
    ("listed", 32, 1, "1x1"),
    ("listed", 32, 3, "1x1"),
    ("masked", 128, 3, "1x2"),
    ("dense", 4, 20, "1x1"),
    ("dense", 4, 40, "1x2"),
    ("blocks", 256, 300, "1x1"),
    ("blocks", 256, 500, "1x2"),
]


@pytest.mark.parametrize(("form", "experts", "tokens", "mesh"), FORMS)
def test_any_routing_is_exact(form, experts, tokens, mesh):
    layer = Layer(experts, 256, 128)
    torch._dynamo.reset()
    compiled = torch.compile(layer, backend="tt", options={"device": "n300", "mesh": mesh})
    for among in (experts, 2):
        inputs = routed(layer, tokens, 2, among)
        with torch.no_grad():
            # By token, since one that was dropped would hardly show in the whole.
            assert torch.cosine_similarity(compiled(*inputs).float(), layer(*inputs).float()).min() > 0.995
    assert form_run() == form


@pytest.mark.parametrize(
    ("experts", "gate"), [(3, torch.sigmoid), (4, lambda x: x - x.mean(0))], ids=["by tensor", "not elementwise"]
)
def test_other_layers_on_a_mesh(experts, gate):
    layer = Layer(experts, gate=gate)
    inputs = routed(layer, 4, 2)
    assert pcc(on_device(layer, *inputs, options={"device": "n300", "mesh": "1x2"}), layer(*inputs).detach()) > 0.999


def test_the_timed_experts_are_those_that_random_tokens_touch():
    with torch.device("meta"):
        layer = Layer(128, 1024, 512)
    timed(layer, 16, 8)
    assert products_run() == (round(128 * (1 - (1 - 8 / 128) ** 16)), 128)
    assert "taken as even" in sparse_ops()[-1].approximation
    even = products_run()[0]
    timed(layer, 16, 8, expert_skew=8)
    assert products_run()[0] < even
    timed(layer, 16, 8, device="quietbox2", mesh="1x4")
    touched = torch.zeros(2000, 128).scatter(1, torch.rand(2000, 16, 128).topk(8).indices.flatten(1), 1)
    assert products_run()[0] == pytest.approx(touched.view(-1, 4, 32).sum(2).amax(1).mean().item(), abs=1)


def test_fewer_tokens_need_no_more_and_weights_keep_their_format():
    with torch.device("meta"):
        layer = Layer(64, 1024, 512)
    profiles = [timed(layer, tokens, 4, experimental_weight_dtype="bfp8") for tokens in (1, 8, 16, 32)]
    for figures in ([each.kernel_ns for each in profiles], [each.dram_peak_bytes for each in profiles]):
        assert figures == sorted(figures)
    assert profiles[-1].dram_peak_bytes < 1.3 * (layer.up.numel() + layer.down.numel())


def test_a_mesh_sums_the_routed_and_the_shared_experts_at_once():
    server = tensim.serve(small_model("deepseek_v3", "eager").bfloat16(), 8, device="n300", mesh="1x2")
    server.prefill(torch.ones(1, 4, dtype=torch.int64))
    assert sparse_ops()
    ops = tensim.last_profile().to_dict()["ops"]
    assert sum(op["communication"] and op["name"] == "AllGather" and ".mlp" in op["source"] for op in ops) == 1


@pytest.mark.parametrize("skew", [0.5, float("nan"), "much"])
def test_a_bad_skew_is_refused(skew):
    with pytest.raises(tensim.Error, match="at least 1"):
        timed(Layer(4), 1, 2, expert_skew=skew)
