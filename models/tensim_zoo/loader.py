"""The one interface of every model in the zoo."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from tensim.errors import Error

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


@dataclass(frozen=True)
class JaxModel:
    function: Callable[..., Any]
    """Takes the parameters, and then the inputs by keyword."""
    parameters: Any
    dtype: str = "bfloat16"
    """Of its floats on the device."""


class Loader(ABC):
    """A family of models. Its module imports frameworks within methods, since listing the zoo imports every module."""

    variants: ClassVar[Mapping[str, Variant]]
    framework: ClassVar[Literal["torch", "jax"]] = "torch"
    """Its model is a torch.nn.Module, or a JaxModel."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.variant = self.variants[name]

    @property
    def layers(self) -> int | None:
        """Its depth, if `load_model` can build it with fewer layers."""
        return None

    @abstractmethod
    def load_model(self, weights: Weights = "meta", layers: int | None = None) -> Any:
        """In float32 and eval mode. Only pretrained weights may use the network, and random ones are seeded."""

    @abstractmethod
    def load_inputs(
        self, model: Any, batch: int | None = None, seq: int | None = None, seed: int = 0
    ) -> dict[str, Any]:
        """The keywords of one call of `model`, on its device. Raises an Error for a size that does not apply."""
