"""Small language models of each kind, as they are served, against PyTorch's logits of the whole sequence."""

import json

import pytest
import tensim
import torch
import transformers
from tensim import huggingface
from tensim.request import Request

SMALL = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "vocab_size": 256, "pad_token_id": 0}
SMALL |= {
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.08,
    "max_position_embeddings": 16384,
}
HEADS = SMALL | {"head_dim": 64}
ALTERNATING = {"layer_types": ["sliding_attention", "full_attention"]}
LATENT = SMALL | {"num_key_value_heads": 4, "kv_lora_rank": 64, "q_lora_rank": 32, "qk_nope_head_dim": 32}
LATENT |= {"qk_rope_head_dim": 64, "v_head_dim": 32, "first_k_dense_replace": 2}
ROUTED = {"num_experts_per_tok": 4, "moe_intermediate_size": 64}
GROUPS = {
    "n_routed_experts": 16,
    "n_group": 4,
    "topk_group": 2,
    "first_k_dense_replace": 1,
    "routed_scaling_factor": 0.5,
}
KINDS = {
    "grouped": ("Qwen3", HEADS),
    "window": ("Gemma3", HEADS | ALTERNATING | {"sliding_window": 32, "query_pre_attn_scalar": 64}),
    "odd window": ("Mistral", SMALL | {"sliding_window": 20}),
    "sinks": ("GptOss", HEADS | ALTERNATING | {"sliding_window": 32, "num_local_experts": 8, "num_experts_per_tok": 4}),
    "latent": ("DeepseekV3", LATENT),
    "complex rotary": ("DeepseekV2", LATENT),
    "experts": ("Qwen3Moe", HEADS | ROUTED | {"num_experts": 16, "norm_topk_prob": True}),
    "few experts": ("Mixtral", SMALL | {"num_local_experts": 6, "num_experts_per_tok": 4}),
    "shared experts": ("DeepseekV3", LATENT | ROUTED | GROUPS),
    "joined projections": ("Phi3", SMALL),
    "recurrent": ("Lfm2", SMALL | {"layer_types": ["conv", "full_attention"]}),
}
DELTA = {"linear_key_head_dim": 32, "linear_value_head_dim": 32, "linear_num_key_heads": 2, "linear_num_value_heads": 2}
OTHERS = {
    "delta rule": (
        "Qwen3Next",
        HEADS | DELTA | {"layer_types": ["linear_attention", "full_attention"], "mlp_only_layers": [0, 1]},
    ),
    "learned positions": ("OPT", SMALL | {"ffn_dim": 96, "word_embed_proj_dim": 64, "init_std": 0.08}),
    "one kv head": ("Falcon", SMALL),
}


def small_model(kind):
    family, fields = (KINDS | OTHERS)[kind]
    architecture = getattr(transformers, f"{family}ForCausalLM")
    torch.manual_seed(0)
    model = architecture(architecture.config_class(architectures=[architecture.__name__], **fields)).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if name.endswith("sinks"):
                weight.copy_(torch.linspace(1, 4, len(weight)))
            # A near tie for a token's last expert goes either way in bf16. A decisive router gives that one little say.
            if name.endswith(("mlp.gate.weight", "router.weight")):
                weight *= 4
    return model.to(torch.bfloat16)


def assert_follows_pytorch(kind, users, prompt, steps, **options):
    model = small_model(kind)
    tokens = torch.randint(1, 256, (users, prompt + steps), generator=torch.Generator().manual_seed(1))
    with torch.no_grad():
        expected = small_model(kind).float()(tokens).logits
    server = tensim.serve(model, prompt + steps, **options)
    for end in range(prompt, prompt + steps + 1):
        logits = server.prefill(tokens[:, :end]) if end == prompt else server.decode(tokens[:, end - 1 : end])
        assert min(tensim.pcc(*pair) for pair in zip(logits, expected[:, end - 1], strict=True)) >= 0.99, end
        assert torch.equal(logits.gather(1, server.next_tokens), logits.amax(1, keepdim=True))
    assert tensim.last_profile().total_ns > 0


@pytest.mark.parametrize("kind", KINDS)
def test_decode_follows_a_prompt_past_the_window(kind):
    assert_follows_pytorch(kind, 2, 17, 20)


@pytest.mark.parametrize("kind", KINDS)
def test_a_prompt_longer_than_the_window_at_level_2(kind):
    assert_follows_pytorch(kind, 2, 75, 3, optimization_level=2, kv_dtype="bfp8")


@pytest.mark.parametrize("prompt", [520, 590])
@pytest.mark.parametrize("kind", KINDS)
def test_a_prompt_in_chunks(kind, prompt):
    assert_follows_pytorch(kind, 1, prompt, 2, longest_chunk=512, kv_dtype="bfp8")


@pytest.mark.parametrize("kind", KINDS)
def test_on_more_chips_than_kv_heads(kind):
    assert_follows_pytorch(kind, 2, 40, 2, device="t3000", mesh="2x4", optimization_level=1)


@pytest.mark.parametrize("kind", OTHERS)
def test_other_families(kind):
    assert_follows_pytorch(kind, 2, 70, 3)


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("kind", ["sinks", "experts", "few experts", "shared experts"])
def test_experts_on_a_mesh(kind, level):
    assert_follows_pytorch(kind, 2, 9, 2, device="n300", mesh="1x2", optimization_level=level)


def test_more_users_than_cores():
    assert_follows_pytorch("window", 70, 2, 32, device="n150")


def test_what_a_server_cannot_take_says_why():
    server = tensim.serve(small_model("grouped"), 8)
    with pytest.raises(tensim.Error, match="9 tokens do not fit a context of 8"):
        server.prefill(torch.ones(1, 9, dtype=torch.int64))
    with pytest.raises(tensim.Error, match="users of the last prefill"):
        server.decode(torch.ones(1, 1, dtype=torch.int64))
    with pytest.raises(tensim.Error, match="Linear is not a decoder"):
        tensim.serve(torch.nn.Linear(1, 1), 8)


@pytest.fixture
def step(tmp_path):
    """The profile of a step of a config, as the command line makes it."""

    def run(kind, *, fields=None, batch=32, seq=256, decode=True, **options):
        config = small_model(kind).config.to_dict() | (fields or {})
        (tmp_path / "config.json").write_text(json.dumps(config))
        graph = huggingface.import_model(Request(f"hf:{tmp_path}", batch=batch, seq=seq, decode=decode)).graph
        program = tensim.compiled_graph.CompiledGraph(graph, tensim.options.current_options(options))
        return json.loads(tensim._native.simulate(kind, [program.native], [], None).json())

    return run


def ops_of(report, name):
    return [op for op in report["ops"] if op["name"] == name]


def test_a_window_costs_no_more_past_its_end(step):
    near, far = (ops_of(step("window", seq=seq), "SdpaDecode") for seq in (64, 2048))
    assert near[0]["kernel_ns"] == far[0]["kernel_ns"]
    assert far[0]["inputs"][1]["shape"] == [32, 2, 32, 64]
    assert far[1]["kernel_ns"] > 5 * near[1]["kernel_ns"]
    assert not far[1]["approximation"]


def test_decode_reads_the_cache_once_in_its_format(step):
    tiles = 2 * 32 * 2 * (1024 // 32) * (64 // 32)
    for name, tile_bytes in {"bf16": 2048, "bfp8": 1088, "bfp4": 576}.items():
        attention = ops_of(step("grouped", seq=1024, kv_dtype=name), "SdpaDecode")[0]
        assert attention["dram_read_bytes"] == pytest.approx(tiles * tile_bytes, rel=0.1)


def test_each_chip_holds_one_head_where_there_are_fewer_than_chips(step):
    report = step("grouped", device="t3000", mesh="1x4")
    assert ops_of(report, "SdpaDecode")[0]["inputs"][1]["shape"] == [32 * 8, 1, 32, 64]
    assert not [op for op in report["ops"] if op["communication"] and op["source"].endswith("self_attn")]


def test_a_long_prompt_runs_each_chunk_on_the_keys_so_far(step):
    report = step("grouped", batch=1, seq=9000, decode=False, optimization_level=2)
    assert [op["inputs"][1]["shape"][2] for op in ops_of(report, "SDPA")] == [3072, 3072, 6144, 6144, 9216, 9216]
    assert len(ops_of(report, "PagedFillCache")) == 12


def test_a_configs_quantization_is_the_nearest_block_format(step):
    quantized = {"quantization_config": {"quant_method": "fp8", "modules_to_not_convert": ["model.layers.*.self_attn"]}}

    def formats(**options):
        products = ops_of(step("grouped", fields=quantized, **options), "Matmul")
        return {
            part: {op["inputs"][1]["dtype"] for op in products if part in op["source"]}
            for part in ("mlp", "attn", "lm_head")
        }

    assert formats() == {"mlp": {"bfp8"}, "attn": {"bf16"}, "lm_head": {"bf16"}}
    assert formats(experimental_weight_dtype="bfp4") == {part: {"bfp4"} for part in ("mlp", "attn", "lm_head")}


def test_the_chips_choose_the_next_token_from_their_own_logits():
    model = small_model("grouped")
    model.resize_token_embeddings(8192 + 64, mean_resizing=False)
    server = tensim.serve(model, 8, device="t3000", mesh="2x4")
    logits = server.prefill(torch.arange(32).view(8, 4))
    assert torch.equal(server.next_tokens, logits.argmax(1, keepdim=True))
    assert len(set((server.next_tokens // 2064).flatten().tolist())) > 1
    assert max(op["inputs"][0]["shape"][-1] for op in ops_of(tensim.last_profile().to_dict(), "ArgMax")) == 2064
