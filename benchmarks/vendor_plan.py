"""Sets the time of simulating TT-Forge's plan for Falcon3 7B beside that of our own compile of such a model."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from timed_run import timed_run

_FALCON3_7B = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "hidden_size": 3072,
    "intermediate_size": 23040,
    "num_hidden_layers": 28,
    "num_attention_heads": 12,
    "num_key_value_heads": 4,
    "head_dim": 256,
    "vocab_size": 131072,
}
_LIKE_THE_PLAN = ("--device", "p150", "--trace", "--weight-dtype", "bfp8")


def _median_seconds(*words: str | Path) -> float:
    return statistics.median(timed_run(*words).seconds for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", type=Path, help="the TTNN IR of one decode step, at batch 32")
    plan = _median_seconds(parser.parse_args().plan)
    print(f"{'Falcon3 7B, decode at batch 32':<32}{'Seconds':>9}{'Plan over this':>16}")
    print(f"{'TT-Forge plan':<32}{plan:>9.2f}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(_FALCON3_7B))
        graph = Path(folder, "graph.mlir")
        timed_run(f"hf:{folder}", "--decode", "--batch", "32", "--save-ttir", graph, *_LIKE_THE_PLAN)
        for level in ("-O0", "-O2"):
            seconds = _median_seconds(graph, level, *_LIKE_THE_PLAN)
            print(f"{f'TTIR, {level}':<32}{seconds:>9.2f}{plan / seconds:>16.2f}")


if __name__ == "__main__":
    main()
