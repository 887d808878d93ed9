"""tensim.profile of a library's model on the meta device, which needs no Dynamo."""

import pytest
import tensim
import torch
import torchvision
import transformers
from tensim.pytorch import calls
from torch import nn


def llama():
    sizes = {"vocab_size": 96, "hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 2}
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(num_hidden_layers=1, **sizes))
    return model, torch.zeros(2, 40, dtype=torch.int64)


def convolutions():
    return torchvision.models.resnet.BasicBlock(16, 16), torch.empty(1, 16, 32, 32, dtype=torch.bfloat16)


@pytest.mark.parametrize("build", [llama, convolutions])
def test_the_profile_is_that_of_dynamos_graph(build, monkeypatch):
    with torch.device("meta"):
        model, given = build()
    model = model.eval().bfloat16()
    with monkeypatch.context() as patch:
        patch.delattr(torch, "compile")
        direct = tensim.profile(model, given)
    assert tensim.last_profile() is direct
    monkeypatch.setattr(calls, "is_plain_call", lambda *_: False)
    assert tensim.profile(model, given).to_dict() == direct.to_dict()


def test_a_graph_break_in_a_users_module_still_shows():
    class Broken(nn.Linear):
        def forward(self, x):
            x = super().forward(x)
            torch._dynamo.graph_break()
            return x + 1

    model = Broken(32, 32, device="meta")
    assert tensim.profile(model, torch.empty(32, 32, device="meta")).host_ops
