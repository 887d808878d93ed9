"""The small CNN of PyTorch's MNIST example."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from tensim.errors import Error

from tensim_zoo.loader import Loader, NoPretrainedWeightsError, Variant, Weights

if TYPE_CHECKING:
    import torch


def _network() -> torch.nn.Module:
    from torch import nn

    features = [nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU(), nn.MaxPool2d(2)]
    network = nn.Sequential(*features, nn.Flatten(), nn.Linear(9216, 128), nn.ReLU(), nn.Linear(128, 10))
    # PyTorch's default shrinks the signal at each layer, and leaves the ten scores to the biases.
    for parameter in network.parameters():
        if parameter.ndim > 1:
            nn.init.kaiming_normal_(parameter)
    return network.append(nn.LogSoftmax(1)).eval()


class Mnist(Loader):
    variants: ClassVar = {"mnist": Variant("image classification", "github.com/pytorch/examples")}

    def load_model(self, weights: Weights = "meta", layers: int | None = None) -> torch.nn.Module:
        import torch

        from tensim_zoo.weights import random_model

        if weights == "pretrained":
            raise NoPretrainedWeightsError("no weights are published")
        if weights == "random":
            return random_model(_network, self.load_inputs)
        with torch.device("meta"):
            return _network()

    def load_inputs(
        self, model: torch.nn.Module, batch: int | None = None, seq: int | None = None, seed: int = 0
    ) -> dict[str, Any]:
        import torch

        if seq is not None:
            raise Error(f"--seq does not apply to {self.name}, which takes images")
        shape = (batch or 1, 1, 28, 28)
        if next(model.parameters()).is_meta:
            return {"input": torch.empty(shape, device="meta")}
        return {"input": torch.randn(shape, generator=torch.Generator().manual_seed(seed))}
