"""BEiT: a vision transformer with a relative position bias in each layer."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class Beit(HubLoader):
    architecture = "BeitForImageClassification"
    variants: ClassVar = {
        "beit-base": Variant(
            "image classification",
            "microsoft/beit-base-patch16-224",
            {
                "num_hidden_layers": 12,
                "hidden_size": 768,
                "num_attention_heads": 12,
                "intermediate_size": 3072,
                "image_size": 224,
                "patch_size": 16,
                "use_relative_position_bias": True,
                "num_labels": 1000,
            },
        ),
    }
