"""The networks of the zoo's Flax models."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp


class Mlp(nn.Module):
    @nn.compact
    def __call__(self, images: jax.Array) -> jax.Array:
        x = images.reshape(len(images), -1)
        for width in (1024, 512):
            x = nn.relu(nn.Dense(width)(x))
        return nn.Dense(10)(x)


class Cnn(nn.Module):
    @nn.compact
    def __call__(self, images: jax.Array) -> jax.Array:
        x = images
        for channels in (32, 64):
            x = nn.max_pool(nn.relu(nn.Conv(channels, (3, 3))(x)), (2, 2), (2, 2))
        return nn.Dense(10)(nn.relu(nn.Dense(256)(x.reshape(len(x), -1))))


class Block(nn.Module):
    heads: int

    @nn.compact
    def __call__(self, x: jax.Array, mask: jax.Array | None = None) -> jax.Array:
        x = x + nn.MultiHeadDotProductAttention(self.heads)(nn.LayerNorm()(x), mask=mask)
        width = x.shape[-1]
        hidden = nn.gelu(nn.Dense(4 * width)(nn.LayerNorm()(x)))
        return x + nn.Dense(width)(hidden)


class Transformer(nn.Module):
    layers: int
    width: int
    heads: int
    vocabulary: int
    positions: int

    @nn.compact
    def __call__(self, tokens: jax.Array) -> jax.Array:
        places = jnp.arange(tokens.shape[1])
        x = nn.Embed(self.vocabulary, self.width)(tokens) + nn.Embed(self.positions, self.width)(places)
        mask = nn.make_causal_mask(tokens, dtype=bool)
        for _ in range(self.layers):
            x = Block(self.heads)(x, mask)
        return nn.Dense(self.vocabulary)(nn.LayerNorm()(x))


def training_step(parameters: Any, images: jax.Array, labels: jax.Array) -> Any:
    """One step of gradient descent on the CNN. The gradients are results too, since the weights hardly show them."""

    def loss(weights: Any) -> jax.Array:
        scores = nn.log_softmax(jnp.asarray(Cnn().apply(weights, images)))
        return -(scores * jax.nn.one_hot(labels, 10)).sum(1).mean()

    gradients = jax.grad(loss)(parameters)
    return jax.tree.map(lambda weight, slope: weight - 0.01 * slope, parameters, gradients), gradients
