"""T5: the encoder, then the decoder on a whole target."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class T5(HubLoader):
    architecture = "T5ForConditionalGeneration"
    variants: ClassVar = {
        "t5-small": Variant(
            "text to text",
            "google-t5/t5-small",
            {"num_layers": 6, "d_model": 512, "num_heads": 8, "d_kv": 64, "d_ff": 2048, "vocab_size": 32128},
        ),
    }
