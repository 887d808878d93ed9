"""Qwen2.5: Llama's layout, with a bias on queries, keys and values."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Qwen(HubLoader):
    architecture = "Qwen2ForCausalLM"
    variants: ClassVar = {
        "qwen2.5-0.5b": Variant(
            "prefill",
            "Qwen/Qwen2.5-0.5B",
            {
                "num_hidden_layers": 24,
                "hidden_size": 896,
                "num_attention_heads": 14,
                "intermediate_size": 4864,
                "num_key_value_heads": 2,
                "vocab_size": 151936,
                "tie_word_embeddings": True,
                "rope_parameters": {"rope_type": "default", "rope_theta": 1000000.0},
            },
        ),
    }
