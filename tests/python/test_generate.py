"""transformers' generate, on its default cache."""

import pytest
import tensim
import torch
import transformers
from tensim import compiled_graph
from tensim.pytorch import backend

SIZES = {"vocab_size": 96, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
LLAMA = {**SIZES, "intermediate_size": 128, "num_key_value_heads": 1}
PROMPTS = torch.tensor([[0, 0, 5, 9, 14], [3, 8, 21, 40, 7]])


def compiled_model(config, dtype):
    torch.compiler.reset()
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config).eval().to(dtype)
    model.forward = torch.compile(model.forward, backend="tt")
    return model


def logits_of(model, tokens=4):
    settings = {"max_new_tokens": tokens, "min_new_tokens": tokens, "do_sample": False, "pad_token_id": 0}
    result = model.generate(
        PROMPTS, attention_mask=(PROMPTS != 0).long(), output_logits=True, return_dict_in_generate=True, **settings
    )
    return torch.stack(result.logits)


@pytest.mark.parametrize(
    ("config", "dtype"),
    [(transformers.LlamaConfig(**LLAMA), torch.bfloat16), (transformers.GPT2Config(**SIZES), torch.float32)],
    ids=["llama", "gpt2"],
)
def test_the_weights_are_compiled_once_and_give_the_whole_graphs_values_and_time(config, dtype, monkeypatch):
    model = compiled_model(config, dtype)
    frames = torch._dynamo.utils.counters["stats"]["unique_graphs"]
    logits_of(model, tokens=2)
    compiled = []
    compile_text = compiled_graph._native.CompiledGraph
    monkeypatch.setattr(
        compiled_graph._native, "CompiledGraph", lambda *args: compiled.append(args[1]) or compile_text(*args)
    )
    in_pieces = logits_of(model)
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] - frames == 2
    assert compiled
    assert not any("<parameter>" in text for text in compiled)
    profile = tensim.last_profile()

    monkeypatch.setattr(backend, "allows_pieces", lambda _options: False)
    assert torch.equal(logits_of(model), in_pieces)
    assert tensim.last_profile().to_dict() == profile.to_dict()
    monkeypatch.undo()

    model.get_output_embeddings().weight.data[-1].zero_()
    assert in_pieces[-1, :, -1].all()
    assert not logits_of(model)[-1, :, -1].any()


def test_a_served_model_sees_a_weight_that_is_changed_or_replaced():
    torch.manual_seed(0)
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**LLAMA)).eval().bfloat16()
    server = tensim.serve(model, 32)
    before = server.prefill(PROMPTS)
    model.lm_head.weight.data.mul_(2)
    assert torch.equal(server.prefill(PROMPTS), 2 * before)
    model.lm_head.weight = torch.nn.Parameter(2 * model.lm_head.weight)
    assert torch.equal(server.prefill(PROMPTS), 4 * before)
