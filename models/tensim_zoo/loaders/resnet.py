"""ResNet v1.5, which strides in a bottleneck's 3x3 convolution."""

from typing import ClassVar

from tensim_zoo.hub_loader import HubLoader
from tensim_zoo.loader import Variant


class ResNet(HubLoader):
    architecture = "ResNetForImageClassification"
    variants: ClassVar = {
        "resnet-50": Variant(
            "image classification",
            "microsoft/resnet-50",
            {"depths": [3, 4, 6, 3], "hidden_sizes": [256, 512, 1024, 2048], "num_labels": 1000},
        ),
    }
