"""Small models in Flax, which reach the simulator through StableHLO."""

from typing import Any, ClassVar

from tensim.errors import Error

from tensim_zoo.loader import JaxModel, Loader, NoPretrainedWeightsError, Variant, Weights

_SOURCE = "tensim_zoo/flax_networks.py"
_TRANSFORMER = {"layers": 4, "width": 512, "heads": 8, "vocabulary": 8192, "positions": 2048}


class Flax(Loader):
    framework = "jax"
    variants: ClassVar = {
        "flax-mlp": Variant("image classification", _SOURCE),
        "flax-cnn": Variant("image classification", _SOURCE),
        "flax-cnn-training": Variant("one training step", _SOURCE),
        "flax-transformer": Variant("text generation", _SOURCE, _TRANSFORMER),
    }

    def load_model(self, weights: Weights = "meta", layers: int | None = None) -> JaxModel:
        import jax

        from tensim_zoo import flax_networks as networks

        if weights == "pretrained":
            raise NoPretrainedWeightsError("no weights are published")
        kinds: dict[str, Any] = {"flax-mlp": networks.Mlp, "flax-transformer": networks.Transformer}
        network = kinds.get(self.name, networks.Cnn)(**self.variant.config)
        arguments = jax.random.key(0), next(iter(self.load_inputs(None).values()))
        parameters = (
            jax.eval_shape(network.init, *arguments) if weights == "meta" else jax.jit(network.init)(*arguments)
        )
        if self.name == "flax-cnn-training":
            return JaxModel(networks.training_step, parameters, "float32")
        return JaxModel(network.apply, parameters)

    def load_inputs(
        self, model: Any, batch: int | None = None, seq: int | None = None, seed: int = 0
    ) -> dict[str, Any]:
        import numpy as np

        random = np.random.default_rng(seed)
        if config := self.variant.config:
            if (seq or 0) > config["positions"]:
                raise Error(f"{self.name} has {config['positions']} positions, fewer than --seq {seq}")
            return {"tokens": random.integers(0, config["vocabulary"], (batch or 1, seq or 128), np.int32)}
        if seq is not None:
            raise Error(f"--seq does not apply to {self.name}, which takes images")
        images = {"images": random.standard_normal((batch or 1, 28, 28, 1), np.float32)}
        return images | {"labels": random.integers(0, 10, batch or 1, np.int32)} if "training" in self.name else images
