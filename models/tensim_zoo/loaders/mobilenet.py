"""MobileNetV2: inverted residuals around depthwise convolutions."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class MobileNet(HubLoader):
    architecture = "MobileNetV2ForImageClassification"
    variants: ClassVar = {
        "mobilenet-v2": Variant(
            "image classification",
            "google/mobilenet_v2_1.0_224",
            {"depth_multiplier": 1.0, "image_size": 224, "num_labels": 1001},
        ),
    }
