"""The block format that is nearest to a config's own quantization."""

import re
from collections.abc import Mapping
from typing import Any

from tensim.graph.core import Graph

_BITS_OF_METHOD = {"mxfp4": 4, "nvfp4": 4, "fp_quant": 4, "awq": 4, "fp8": 8, "fbgemm_fp8": 8, "mxfp8": 8, "eetq": 8}
_LEFT_OUT = ("modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules", "llm_int8_skip_modules")


def _bits(given: Mapping[str, Any]) -> int | None:
    groups = given.get("config_groups") or {}
    stated = [
        given.get("bits"),
        given.get("w_bit"),
        *((group.get("weights") or {}).get("num_bits") for group in groups.values()),
    ]
    stated += [bits for bits in (4, 8) if given.get(f"load_in_{bits}bit")]
    stated.append(_BITS_OF_METHOD.get(str(given.get("quant_method")).lower()))
    return next((bits for bits in stated if isinstance(bits, int)), None)


def _names(pattern: str, path: str) -> bool:
    """A pattern is a regular expression after "re:". Otherwise it is some parts of a path, in which * is any text."""
    if pattern.startswith("re:"):
        return re.match(pattern.removeprefix("re:"), path) is not None
    parts = ".*".join(map(re.escape, pattern.split("*")))
    return re.search(rf"(^|\.){parts}(\.|$)", path) is not None


def mark_quantized(graph: Graph, model: Any) -> None:
    """Marks the weights of the graph's products. `model` is the one whose paths follow "model." in their names."""
    configs = model.config, model.config.get_text_config()
    given = next(filter(None, (getattr(config, "quantization_config", None) for config in configs)), None)
    if given is None:
        return
    given = given if isinstance(given, Mapping) else given.to_dict()
    method, bits = given.get("quant_method", "own"), _bits(given)
    if bits is None:
        graph.notes.append(f"The config's {method} quantization does not say how many bits it has, and is left out.")
        return
    block_format = "bfp4" if bits < 6 else "bfp8"
    # Quantizers leave the head as it is.
    left_out = ["lm_head", *(str(pattern) for key in _LEFT_OUT for pattern in given.get(key) or ())]
    tables = {path for path, module in model.named_modules() if hasattr(module, "num_embeddings")}
    for argument in graph.arguments:
        path, _, own = argument.name.removeprefix("model.").rpartition(".")
        is_matrix = argument.value.role == "parameter" and argument.value.rank > 1 and "bias" not in own
        if is_matrix and path not in tables and not any(_names(pattern, path) for pattern in left_out):
            graph.weight_formats[argument.value.name] = block_format
    graph.facts["quantized"] = True
    graph.notes.append(
        f"The weights that the config quantizes ({method}, {bits} bits) are stored as {block_format}, "
        "unless an option asks for less."
    )
