"""GPT-2."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Gpt2(HubLoader):
    architecture = "GPT2LMHeadModel"
    variants: ClassVar = {
        "gpt2": Variant(
            "prefill",
            "openai-community/gpt2",
            {"num_hidden_layers": 12, "hidden_size": 768, "num_attention_heads": 12, "vocab_size": 50257},
        ),
    }
