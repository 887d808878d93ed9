"""Falcon: the 1B model has ALiBi, and the 7B model has RoPE and one head of keys and values."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Falcon(HubLoader):
    architecture = "FalconForCausalLM"
    variants: ClassVar = {
        "falcon-rw-1b": Variant(
            "prefill",
            "tiiuae/falcon-rw-1b",
            {
                "num_hidden_layers": 24,
                "hidden_size": 2048,
                "num_attention_heads": 32,
                "vocab_size": 50304,
                "alibi": True,
                "bias": True,
                "multi_query": False,
                "parallel_attn": False,
            },
        ),
        "falcon-7b": Variant(
            "prefill",
            "tiiuae/falcon-7b",
            {
                "num_hidden_layers": 32,
                "hidden_size": 4544,
                "num_attention_heads": 71,
                "vocab_size": 65024,
                "multi_query": True,
                "parallel_attn": True,
            },
        ),
    }
