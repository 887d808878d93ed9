"""Published weights in bf16 on the device, against PyTorch in float32. They come from the Hugging Face hub."""

import pytest
import tensim
import torch
import transformers
from tensim_zoo import find, values
from tensim_zoo.weights import narrow_model

TEXT = "The Eiffel Tower was finished in 1889, and for forty years it was the tallest structure in the"


def shapes(model):
    return {name: parameter.shape for name, parameter in model.named_parameters()}


@pytest.mark.parametrize("name", ["gpt2", "bert-base", "resnet-50", "vit-base"])
def test_pretrained_model_reaches_the_required_pcc(name):
    loader = find(name)
    model = loader.load_model("pretrained")
    assert shapes(model) == shapes(loader.load_model("meta")), "the loader's config is not the published one"
    seq = 32 if name in ("gpt2", "bert-base") else None
    found = values.compare(model, *(loader.load_inputs(model, seq=seq, seed=seed) for seed in (0, 1)), {})
    assert found.pcc >= 0.99 > found.unrelated


def test_gpt2_generates_through_the_backend_what_it_does_on_the_cpu():
    name = find("gpt2").variant.source
    prompt = transformers.AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt")
    model = transformers.GPT2LMHeadModel.from_pretrained(name)
    expected = model.generate(**prompt, max_new_tokens=3, do_sample=False)
    narrow_model(model).forward = torch.compile(model.forward, backend="tt")
    generated = model.generate(**prompt, max_new_tokens=3, do_sample=False, cache_implementation="static")
    assert generated.tolist() == expected.tolist()
    assert tensim.last_profile().total_ns > 0
