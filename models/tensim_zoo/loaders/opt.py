"""Meta's Open Pre-trained Transformer."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Opt(HubLoader):
    architecture = "OPTForCausalLM"
    variants: ClassVar = {
        "opt-125m": Variant(
            "prefill",
            "facebook/opt-125m",
            {
                "num_hidden_layers": 12,
                "hidden_size": 768,
                "num_attention_heads": 12,
                "ffn_dim": 3072,
                "vocab_size": 50272,
            },
        ),
    }
