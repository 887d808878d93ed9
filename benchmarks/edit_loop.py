"""Sets tensim's time from TTIR beside PyTorch's forward pass in float32, and shows how it grows with the model."""

import json
import statistics
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
import transformers
from tensim import huggingface
from tensim.huggingface_inputs import example_inputs
from tensim.pytorch.calls import capture
from tensim_zoo.catalogue import find
from tensim_zoo.hub_loader import HubLoader
from timed_run import timed_run

_ROUNDS = 5


@dataclass(frozen=True)
class Model:
    name: str
    config: Any
    batch: int
    seq: int | None
    edited: str
    """The op that an override changes."""

    def graph(self) -> str:
        with torch.device("meta"):
            model = huggingface.build(self.config, torch.bfloat16)
        inputs = example_inputs(model, self.batch, self.seq)
        torch.compiler.reset()
        return str(capture(self.name, huggingface.Predicting(model).eval(), (), inputs, values=False).graph.text())

    def forward_seconds(self) -> float:
        """The fastest of three."""
        model = huggingface.build(self.config, torch.float32).eval()
        inputs = example_inputs(model, self.batch, self.seq)
        times = []
        for _ in range(3):
            start = time.perf_counter()
            with torch.no_grad():
                model(**inputs)
            times.append(time.perf_counter() - start)
        return min(times)


def _edit(model: Model, folder: Path) -> None:
    graph, edit = folder / "graph.mlir", folder / "edit.json"
    graph.write_text(model.graph())
    edit.write_text(json.dumps({"ops": [{"match": model.edited, "fidelity": "HiFi2"}]}))
    cpu = model.forward_seconds()
    for level in ("-O0", "-O2"):
        rounds = []
        for _ in range(_ROUNDS):
            cache = tempfile.mkdtemp(dir=folder)
            rounds.append(
                [timed_run(graph, level, *more, cache=cache).seconds for more in ((), (), ("--overrides", edit))]
            )
        cold, warm, edited = map(statistics.median, zip(*rounds, strict=True))
        for name, seconds in (("cold", cold), ("warm", warm), ("one override", edited)):
            shares = f"{seconds / cpu:>9.3f}{seconds / cold:>9.2f}"
            print(f"{model.name:<26}{level} {name:<13}{seconds:>8.3f}{cpu:>8.2f}{shares}", flush=True)


def _grow(what: str, small: Model, large: Model, folder: Path) -> None:
    graph, report = folder / "graph.mlir", folder / "run.json"
    costs = []
    for model in (small, large):
        graph.write_text(model.graph())
        fastest = min(timed_run(graph, "--json", report) for _ in range(3))
        costs.append((json.loads(report.read_text())["kernel_ns"], *fastest))
    ratios = (after / before for before, after in zip(*costs, strict=True))
    print(f"{what:<42}" + "".join(f"{ratio:>9.1f}" for ratio in ratios), flush=True)


def _from_zoo(name: str, layers: int | None = None) -> Any:
    loader = find(name)
    assert isinstance(loader, HubLoader)
    return loader.config(layers)


def main() -> None:
    huggingface.quieten()
    sizes = {"num_hidden_layers": 24, "hidden_size": 1024, "num_attention_heads": 16, "intermediate_size": 4096}
    large = transformers.BertConfig.from_dict({"architectures": ["BertForQuestionAnswering"], **sizes})
    resnet = Model("ResNet-50, batch 8", _from_zoo("resnet-50"), 8, None, "*stages.2.layers.1.layer.1.convolution")
    bert = Model("BERT-large, 8 x 384", large, 8, 384, "*layer.3.intermediate.dense")
    llama = Model("Llama 3.2 1B, 512 tokens", _from_zoo("llama-3.2-1b-prefill"), 1, 512, "*layers.3.mlp.down_proj")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"{'From TTIR, on an n150':<43}{'Seconds':>8}{'CPU, s':>8}{'Of CPU':>9}{'Of cold':>9}")
        for model in (resnet, bert, llama):
            _edit(model, folder)
        print(f"\n{'Growth of ten times the':<42}{'Device':>9}{'Time':>9}{'Memory':>9}")
        shallow, deep = (replace(llama, config=_from_zoo("llama-3.2-1b-prefill", layers)) for layers in (6, 60))
        _grow("layers: Llama, 6 to 60", shallow, deep, folder)
        _grow("batch: ResNet-50, 8 to 80", resnet, replace(resnet, batch=80), folder)
        _grow("batch: BERT-large, 8 to 80", bert, replace(bert, batch=80), folder)
        _grow("sequence: Llama, 512 to 5,120", llama, replace(llama, seq=5120), folder)


if __name__ == "__main__":
    main()
