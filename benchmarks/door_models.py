"""The inputs of doors.py, a small and a large one of each kind. No test or other benchmark uses the large ones."""

from typing import Any

_LLAMA = {"architectures": ["LlamaForCausalLM"], "model_type": "llama", "tie_word_embeddings": True}
_SMOL = {"vocab_size": 49152, "hidden_size": 576, "intermediate_size": 1536, "num_key_value_heads": 3}

# The shapes of SmolLM2-135M and of Qwen3-8B.
LANGUAGE_MODELS: dict[str, dict[str, Any]] = {
    "Llama 35M": {**_LLAMA, **_SMOL, "num_attention_heads": 9, "num_hidden_layers": 2},
    "Llama 135M": {**_LLAMA, **_SMOL, "num_attention_heads": 9, "num_hidden_layers": 30},
    "Qwen3 8B": {
        "architectures": ["Qwen3ForCausalLM"],
        "model_type": "qwen3",
        "vocab_size": 151936,
        "hidden_size": 4096,
        "intermediate_size": 12288,
        "num_hidden_layers": 36,
        "num_attention_heads": 32,
        "num_key_value_heads": 8,
        "head_dim": 128,
    },
}
IMAGE_MODELS = ("squeezenet1_1", "regnet_y_8gf")
ENCODER_LAYERS = {"2 layers": 2, "24 layers": 24}


def language_model(name: str) -> Any:
    import torch
    import transformers

    config = transformers.AutoConfig.for_model(**LANGUAGE_MODELS[name])
    torch.manual_seed(0)
    auto: Any = transformers.AutoModelForCausalLM
    return auto.from_config(config, dtype=torch.bfloat16).eval()


def image_model(name: str) -> tuple[Any, Any]:
    """In float32, with its input."""
    import torch
    import torchvision

    torch.manual_seed(0)
    return torchvision.models.get_model(name).eval(), torch.randn(1, 3, 224, 224)


def encoder(name: str) -> tuple[Any, Any]:
    """A function of JAX, and its arguments."""
    import jax
    import jax.numpy as jnp
    import numpy as np

    length, width, heads = 192, 640, 10

    def forward(layers: Any, x: Any) -> Any:
        for mix, merge, up, down in layers:
            query, key, value = (jax.nn.standardize(x) @ mix).reshape(length, 3, heads, -1).transpose(1, 2, 0, 3)
            attended = jax.nn.softmax(query @ key.transpose(0, 2, 1) / 8) @ value
            x += attended.transpose(1, 0, 2).reshape(length, width) @ merge
            x += jax.nn.gelu(jax.nn.standardize(x) @ up) @ down
        return x

    random = np.random.default_rng(0)
    shapes = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width), (length, width)]
    *layer, x = ((random.standard_normal(shape, np.float32) / 32).astype(jnp.bfloat16) for shape in shapes)
    return forward, ([[each * (1 + depth / 8) for each in layer] for depth in range(ENCODER_LAYERS[name])], x)
