"""Phi: attention and the MLP side by side, and RoPE on half of each head."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Phi(HubLoader):
    architecture = "PhiForCausalLM"
    variants: ClassVar = {
        "phi-1": Variant(
            "prefill",
            "microsoft/phi-1",
            {
                "num_hidden_layers": 24,
                "hidden_size": 2048,
                "num_attention_heads": 32,
                "intermediate_size": 8192,
                "vocab_size": 51200,
                "partial_rotary_factor": 0.5,
            },
        ),
    }
