"""The one interface of every model in the zoo."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from tensim.errors import Error

if TYPE_CHECKING:
    import torch

Weights = Literal["meta", "random", "pretrained"]


class NoPretrainedWeightsError(Error):
    """There are none, or they cannot be fetched."""


@dataclass(frozen=True)
class Variant:
    task: str
    source: str
    """Where its hyperparameters are published."""
    config: Mapping[str, Any] = field(default_factory=dict)
    decode: bool = False


class Loader(ABC):
    """A family of models. Its module imports frameworks within methods, since listing the zoo imports every module."""

    variants: ClassVar[Mapping[str, Variant]]

    def __init__(self, name: str) -> None:
        self.name = name
        self.variant = self.variants[name]

    @property
    def layers(self) -> int | None:
        """Its depth, if `load_model` can build it with fewer layers."""
        return None

    @abstractmethod
    def load_model(self, weights: Weights = "meta", layers: int | None = None) -> torch.nn.Module:
        """In float32 and eval mode. Only pretrained weights may use the network, and random ones are seeded."""

    @abstractmethod
    def load_inputs(
        self, model: torch.nn.Module, batch: int | None = None, seq: int | None = None, seed: int = 0
    ) -> dict[str, Any]:
        """The keywords of one call of `model`, on its device. Raises an Error for a size that does not apply."""
