"""The configs of a few language models, written out so that the benchmarks need no network and no login."""

import json
from pathlib import Path
from typing import Any

from tensim_zoo.loaders.llama import Llama


def _llama(size: str) -> dict[str, Any]:
    return {"model_type": "llama", "architectures": [Llama.architecture], **Llama.variants[f"{size}-decode"].config}


_QWEN3_8B = {
    "model_type": "qwen3",
    "architectures": ["Qwen3ForCausalLM"],
    "num_hidden_layers": 36,
    "hidden_size": 4096,
    "intermediate_size": 12288,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "vocab_size": 151936,
    "max_position_embeddings": 40960,
}
CONFIGS = {
    "Llama-3.2-1B": _llama("llama-3.2-1b"),
    "Llama-3.2-3B": _llama("llama-3.2-1b") | {"num_hidden_layers": 28, "hidden_size": 3072, "num_attention_heads": 24},
    "Llama-3.1-8B": _llama("llama-3.1-8b"),
    "Llama-3.1-70B": _llama("llama-3.1-70b"),
    "Qwen3-8B": _QWEN3_8B,
    "Qwen3-32B": _QWEN3_8B
    | {"num_hidden_layers": 64, "hidden_size": 5120, "intermediate_size": 25600, "num_attention_heads": 64},
}


def model_in(folder: str, name: str) -> str:
    """What tensim takes for one of CONFIGS, which is written into the folder. Any other name stays as it is."""
    if name not in CONFIGS:
        return name
    path = Path(folder, name, "config.json")
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(CONFIGS[name]))
    return f"hf:{path.parent}"
