"""Llama 3. Its repositories are gated, so pretrained weights need a login."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant

_SHARED = {
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "vocab_size": 128256,
    "max_position_embeddings": 131072,
    "rms_norm_eps": 1e-05,
}
_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500000.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 8192,
}
_1B = _SHARED | {
    "num_hidden_layers": 16,
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "tie_word_embeddings": True,
    "rope_parameters": _ROPE | {"factor": 32.0},
}
_8B = _SHARED | {
    "num_hidden_layers": 32,
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "rope_parameters": _ROPE | {"factor": 8.0},
}
_70B = _8B | {"num_hidden_layers": 80, "hidden_size": 8192, "intermediate_size": 28672, "num_attention_heads": 64}


class Llama(HubLoader):
    architecture = "LlamaForCausalLM"
    variants: ClassVar = {
        "llama-3.2-1b-prefill": Variant("prefill", "meta-llama/Llama-3.2-1B", _1B),
        "llama-3.2-1b-decode": Variant("decode", "meta-llama/Llama-3.2-1B", _1B, decode=True),
        "llama-3.1-8b-prefill": Variant("prefill", "meta-llama/Llama-3.1-8B", _8B),
        "llama-3.1-8b-decode": Variant("decode", "meta-llama/Llama-3.1-8B", _8B, decode=True),
        "llama-3.1-70b-prefill": Variant("prefill", "meta-llama/Llama-3.1-70B", _70B),
        "llama-3.1-70b-decode": Variant("decode", "meta-llama/Llama-3.1-70B", _70B, decode=True),
    }
