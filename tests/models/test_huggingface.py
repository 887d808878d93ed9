import json

import pytest
import torch
import transformers
from huggingface_hub import errors
from tensim import Error, huggingface
from tensim.compiled_graph import CompiledGraph
from tensim.huggingface_inputs import example_inputs
from tensim.options import Options
from tensim.profiles import Call
from tensim.request import Request

TEXT = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64, "vocab_size": 96}
LLAMA = TEXT | {"model_type": "llama", "architectures": ["LlamaForCausalLM"], "max_position_embeddings": 64}
ROBERTA = TEXT | {"model_type": "roberta", "max_position_embeddings": 34}
VIT = TEXT | {"model_type": "vit", "image_size": 32}
T5 = {"model_type": "t5", "num_layers": 1, "d_model": 64, "d_ff": 64, "num_heads": 2, "vocab_size": 96}
OPT = {"model_type": "opt", "hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "ffn_dim": 64}
BART = {"model_type": "bart", "d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "decoder_attention_heads": 2}
MIXTRAL = TEXT | {"model_type": "mixtral", "num_key_value_heads": 2, "num_local_experts": 4}


@pytest.fixture
def imported(tmp_path):
    def run(config, **options):
        (tmp_path / "config.json").write_text(config if isinstance(config, str) else json.dumps(config))
        return huggingface.import_model(Request(f"hf:{tmp_path}", **options)).graph

    return run


def shapes(graph, role):
    return [argument.value.shape for argument in graph.arguments if argument.value.role == role]


def device_ops(graph):
    return [op.ttnn_op for op in Call("model", [CompiledGraph(graph, Options())]).profile().ops]


def test_prefill_fills_the_cache_and_gives_each_users_next_token(imported):
    graph = imported(LLAMA, batch=3, seq=40)
    assert shapes(graph, "input") == [(3, 40), (3, 2)]
    assert [(result.shape, result.dtype) for result in graph.results] == [
        ((3, 1), "i64"),
        *[((6, 2, 32, 32), "bf16")] * 2,
    ]


@pytest.mark.parametrize(
    ("config", "cache"),
    [(LLAMA, (4, 2, 32, 32)), (OPT, (4, 2, 32, 32)), (T5, (2, 2, 64, 64)), (BART, (2, 2, 64, 16))],
    ids=["llama", "opt", "t5", "bart"],
)
def test_decode_updates_its_cache_in_place(imported, config, cache):
    graph = imported(config, batch=2, seq=64, decode=True)
    assert (2, 1) in shapes(graph, "input")
    assert shapes(graph, "state").count(cache) == 2
    assert any("update_cache" in op for op in device_ops(graph))


def test_a_decode_step_gives_the_logits_of_the_whole_sequence():
    model = huggingface.build(transformers.AutoConfig.for_model(**LLAMA), torch.float32)
    with torch.no_grad():
        whole, step = (model(**example_inputs(model, 2, 9, decode=each)).logits for each in (False, True))
    torch.testing.assert_close(step, whole)


@pytest.mark.parametrize("kind", ["mixtral", "gpt_oss"])
def test_our_experts_compute_what_the_eager_ones_do(kind):
    model = huggingface.build(transformers.AutoConfig.for_model(**MIXTRAL | {"model_type": kind}), torch.float32)
    inputs = example_inputs(model, 2, 9)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.normal_(0, 0.2)
        ours = model(**inputs).logits
        model.set_experts_implementation("eager")
        torch.testing.assert_close(ours, model(**inputs).logits)


def test_seq_counts_the_samples_of_a_waveform(imported):
    assert shapes(imported(TEXT | {"model_type": "hubert"}, seq=800), "input") == [(1, 800)]


def test_dim_sets_an_images_size(imported):
    config = {"model_type": "resnet", "depths": [1], "hidden_sizes": [32]}
    assert shapes(imported(config, dims={"width": 96}), "input") == [(1, 3, 224, 96)]


def test_an_attention_kernel_on_the_hub_is_not_fetched(imported):
    assert imported(LLAMA | {"attn_implementation": "someone/kernel"}).text() == imported(LLAMA).text()


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        (LLAMA, {"seq": 65}, "beyond the 64 positions"),
        (ROBERTA, {"seq": 33}, "beyond the 32 positions"),
        (LLAMA, {"values": True}, "times but no values"),
        (LLAMA, {"dims": {"height": 8}}, "--dim height does not apply"),
        (LLAMA, {"dims": {"depth": 8}}, "should be height, width or audio"),
        (T5, {"decode": True, "seq": 1}, "--seq 2 or more"),
        (ROBERTA, {"decode": True}, "--decode does not apply"),
        (VIT, {"seq": 8}, "--seq does not apply"),
        (VIT, {"dims": {"height": 64}}, "cannot build or call"),
        ({"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}, {}, "code of its own"),
        (TEXT | {"model_type": "longformer", "attention_window": 8}, {}, "from its tensors' values"),
        ({"model_type": "mine"}, {}, "does not have"),
        ({}, {}, "no model_type"),
        ("{", {}, "cannot read the config"),
    ],
)
def test_a_bad_request_says_why(imported, config, options, message):
    with pytest.raises(Error, match=message):
        imported(config, **options)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (errors.GatedRepoError, "is gated"),
        (errors.RepositoryNotFoundError, "no folder or public repository"),
        (errors.RemoteEntryNotFoundError, "has no config.json"),
        (errors.LocalEntryNotFoundError, "Check the name and the connection"),
    ],
)
def test_a_repository_that_cannot_be_had_says_why(kind, message, monkeypatch):
    def refuse(*_):
        # Without __init__, which wants the hub's response.
        raise kind.__new__(kind)

    monkeypatch.setattr(huggingface, "hf_hub_download", refuse)
    with pytest.raises(Error, match=message):
        huggingface.read_config("org/name")
