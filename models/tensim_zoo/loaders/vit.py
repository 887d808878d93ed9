"""The Vision Transformer."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class ViT(HubLoader):
    architecture = "ViTForImageClassification"
    variants: ClassVar = {
        "vit-base": Variant(
            "image classification",
            "google/vit-base-patch16-224",
            {
                "num_hidden_layers": 12,
                "hidden_size": 768,
                "num_attention_heads": 12,
                "intermediate_size": 3072,
                "image_size": 224,
                "patch_size": 16,
                "num_labels": 1000,
            },
        ),
    }
