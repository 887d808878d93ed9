"""The loader of any architecture that transformers has."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, ClassVar

from tensim_zoo.loader import Loader, NoPretrainedWeightsError, Weights

if TYPE_CHECKING:
    import torch


class HubLoader(Loader):
    """A variant's source is a repository on the Hugging Face hub, and its config is what that config.json sets.

    The config is written out so that timing needs no network. Fields left out have the architecture's defaults.
    """

    architecture: ClassVar[str]

    @property
    def layers(self) -> int | None:
        return self.variant.config.get("num_hidden_layers")

    def config(self, layers: int | None = None) -> Any:
        import transformers

        fields = copy.deepcopy(dict(self.variant.config)) | ({"num_hidden_layers": layers} if layers else {})
        return getattr(transformers, self.architecture).config_class(architectures=[self.architecture], **fields)

    def load_model(self, weights: Weights = "meta", layers: int | None = None) -> torch.nn.Module:
        import torch
        from tensim import huggingface

        from tensim_zoo.weights import random_model

        def build() -> torch.nn.Module:
            return huggingface.Predicting(huggingface.build(self.config(layers), torch.float32)).eval()

        if weights == "pretrained":
            return huggingface.Predicting(self._pretrained(layers)).eval()
        if weights == "random":
            return random_model(build, lambda model, batch: self.load_inputs(model, batch, seed=100))
        with torch.device("meta"):
            return build()

    def _pretrained(self, layers: int | None) -> Any:
        import torch
        from tensim import huggingface

        if layers:
            raise NoPretrainedWeightsError("pretrained weights are for the whole depth")
        architecture = huggingface.architecture_of(self.config())
        try:
            return architecture.from_pretrained(self.variant.source, dtype=torch.float32, attn_implementation=None)
        except OSError as error:
            raise NoPretrainedWeightsError(f"cannot fetch the weights of {self.variant.source}") from error

    def load_inputs(
        self, model: torch.nn.Module, batch: int | None = None, seq: int | None = None, seed: int = 0
    ) -> dict[str, Any]:
        from tensim.huggingface_inputs import example_inputs

        return example_inputs(model.model, batch, seq, decode=self.variant.decode, seed=seed)
