"""EfficientNet: inverted residuals with squeeze-and-excitation."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class EfficientNet(HubLoader):
    architecture = "EfficientNetForImageClassification"
    variants: ClassVar = {
        "efficientnet-b0": Variant(
            "image classification",
            "google/efficientnet-b0",
            {
                "width_coefficient": 1.0,
                "depth_coefficient": 1.0,
                "hidden_dim": 1280,
                "image_size": 224,
                "num_labels": 1000,
            },
        ),
    }
