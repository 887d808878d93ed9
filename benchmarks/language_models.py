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
    "Qwen3-30B-A3B": _QWEN3_8B
    | {
        "model_type": "qwen3_moe",
        "architectures": ["Qwen3MoeForCausalLM"],
        "num_hidden_layers": 48,
        "hidden_size": 2048,
    }
    | {
        "num_key_value_heads": 4,
        "num_experts": 128,
        "num_experts_per_tok": 8,
        "moe_intermediate_size": 768,
        "norm_topk_prob": True,
    },
    "gpt-oss-20b": {"model_type": "gpt_oss", "architectures": ["GptOssForCausalLM"], "num_hidden_layers": 24}
    | {
        "num_local_experts": 32,
        "quantization_config": {"quant_method": "mxfp4", "modules_to_not_convert": ["self_attn", "router"]},
    },
    "Gemma-3-12B": {"model_type": "gemma3_text", "architectures": ["Gemma3ForCausalLM"], "num_hidden_layers": 48}
    | {
        "hidden_size": 3840,
        "intermediate_size": 15360,
        "num_attention_heads": 16,
        "num_key_value_heads": 8,
        "sliding_window": 1024,
    },
    # DeepSeek-V3's design, at the size of Moonlight-16B-A3B.
    "DeepSeek-16B": {"model_type": "deepseek_v3", "architectures": ["DeepseekV3ForCausalLM"], "num_hidden_layers": 27}
    | {
        "hidden_size": 2048,
        "intermediate_size": 11264,
        "num_attention_heads": 16,
        "num_key_value_heads": 16,
        "q_lora_rank": None,
    }
    | {"n_routed_experts": 64, "n_shared_experts": 2, "num_experts_per_tok": 6, "moe_intermediate_size": 1408}
    | {
        "n_group": 1,
        "topk_group": 1,
        "first_k_dense_replace": 1,
        "vocab_size": 163840,
        "max_position_embeddings": 8192,
    },
}


def model_in(folder: str, name: str) -> str:
    """What tensim takes for one of CONFIGS, which is written into the folder. Any other name stays as it is."""
    if name not in CONFIGS:
        return name
    path = Path(folder, name, "config.json")
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(CONFIGS[name]))
    return f"hf:{path.parent}"
