"""Builds a Hugging Face model and a call of it from its config alone, for `tensim run hf:ORG/NAME`."""

import logging
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# Some layers would fetch a GPU kernel from the hub and run its Python. transformers reads this as it is imported.
os.environ["USE_HUB_KERNELS"] = "0"

import torch
import transformers
from huggingface_hub import errors as hub_errors
from huggingface_hub import hf_hub_download
from transformers.integrations import moe
from transformers.models.auto import modeling_auto

from tensim.errors import Error
from tensim.graph.core import Graph, RefusalError
from tensim.huggingface_inputs import example_inputs, max_positions, token_count
from tensim.pytorch.calls import capture
from tensim.pytorch.tracer import UntraceableError
from tensim.request import Imported, Request
from tensim.serving.caches import StepShape
from tensim.serving.quantization import mark_quantized
from tensim.serving.steps import chunk_length, is_generator, trace_step

_LOCAL_ADVICE = "or put its config.json in a folder and pass hf:FOLDER"


def quieten() -> None:
    """transformers would put its progress bars and advice among the results."""
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


def _summary(error: BaseException) -> str:
    """The gist of a framework's exception, whose text may run to pages."""
    lines = str(error).strip().splitlines()
    # Dynamo puts the cause at the end of its second line.
    causes = [line.rpartition("): got ")[2] for line in lines if "): got " in line]
    return causes[0][:300] if causes else f"{type(error).__name__}: {lines[0][:300] if lines else 'no reason given'}"


def _config_file(name: str) -> Path:
    path = Path(name).expanduser()
    if name and os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        if path.is_dir() and not (path / "config.json").is_file():
            raise Error(f"the folder {name} has no config.json")
        return path / "config.json" if path.is_dir() else path
    try:
        return Path(hf_hub_download(name, "config.json"))
    except hub_errors.HFValidationError:
        raise Error(f"hf:{name} is neither a folder nor a repository's name, such as hf:ORG/NAME") from None
    except hub_errors.GatedRepoError:
        raise Error(f"{name} is gated. Accept its licence and run `hf auth login`, {_LOCAL_ADVICE}") from None
    except hub_errors.RepositoryNotFoundError:
        raise Error(f"there is no folder or public repository {name}. If it is private, run `hf auth login`") from None
    except hub_errors.RemoteEntryNotFoundError:
        raise Error(f"{name} has no config.json, so it is not a model of transformers") from None
    except Exception as error:
        raise Error(
            f"cannot fetch the config of {name} from the Hugging Face hub ({_summary(error.__cause__ or error)}). "
            f"Check the name and the connection, {_LOCAL_ADVICE}"
        ) from None


def read_config(name: str) -> Any:
    """From a folder, a JSON file or a repository on the hub."""
    path = _config_file(name)
    try:
        fields, _ = transformers.PreTrainedConfig.get_config_dict(str(path))
        kind = fields.get("model_type")
        if isinstance(kind, str) and kind in transformers.CONFIG_MAPPING:
            return transformers.CONFIG_MAPPING[kind].from_dict(fields)
    except Exception as error:
        raise Error(f"transformers cannot read the config of {name} ({_summary(error)})") from None
    if "auto_map" in fields:
        raise Error(f"{name} needs code of its own, which tensim never runs. Build it yourself for tensim.profile")
    if kind is None:
        raise Error(f"the config of {name} has no model_type, so it is not a model of transformers")
    raise Error(f"{name} is of the type {kind!r}, which transformers {transformers.__version__} does not have")


def _usual_architecture(kind: str) -> str | None:
    """For a config that names none. Many encoders have a causal head too, which is not what they are for."""
    tables: list[Any] = [modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES]
    tables.append(modeling_auto.MODEL_FOR_SPEECH_SEQ_2_SEQ_MAPPING_NAMES)
    if kind not in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        tables.append(modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES)
    found = next((table[kind] for table in (*tables, modeling_auto.MODEL_MAPPING_NAMES) if kind in table), None)
    return found[0] if isinstance(found, tuple) else found


def architecture_of(config: Any) -> Any:
    for name in (*(config.architectures or ()), _usual_architecture(config.model_type)):
        found = getattr(transformers, name, None) if isinstance(name, str) else None
        if isinstance(found, type) and issubclass(found, transformers.PreTrainedModel):
            return found
    raise Error(f"transformers has no model for a config of the type {config.model_type!r}")


def _dense_experts(experts: Any, hidden: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """Every token through every expert, since the device's shapes cannot follow the router's choice.

    transformers' own form has a row for each of a token's choices, and each of those would go through every expert.
    """
    count = experts.num_experts
    if 3 * chosen.numel() < count or experts.has_post_expert_norm:
        # The importer fetches only the chosen experts for so few rows.
        return moe.grouped_mm_experts_forward(experts, hidden, chosen, weights)

    def project(x: torch.Tensor, name: str) -> torch.Tensor:
        matrices = getattr(experts, name)
        x = x @ (matrices if experts.is_transposed else matrices.mT)
        return x + getattr(experts, f"{name}_bias")[:, None] if experts.has_bias else x

    if experts.has_gate:
        inner = experts._apply_gate(project(hidden, "gate_up_proj"))
    else:
        inner = experts.act_fn(project(hidden, "up_proj"))
    shares = ((chosen == torch.arange(count, device=chosen.device)[:, None, None]) * weights).sum(-1, keepdim=True)
    return (project(inner, "down_proj") * shares.to(hidden.dtype)).sum(0)


moe.ExpertsInterface.register("tensim_dense", _dense_experts)


def build(config: Any, dtype: torch.dtype) -> Any:
    """With fresh weights, on the default device."""
    # Whichever attention the config asks for may be a kernel on the hub. None leaves the choice to the architecture.
    model = architecture_of(config)._from_config(
        config, dtype=dtype, attn_implementation=None, experts_implementation="tensim_dense"
    )
    # A few architectures make a parameter on the CPU, whatever the default.
    return model.to(torch.get_default_device()).eval()


class Predicting(torch.nn.Module):
    """Returns only what a model predicts, so that its caches and hidden states are not among the graph's results."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, **inputs: Any) -> list[torch.Tensor]:
        outputs = self.model(**inputs)
        if isinstance(outputs, torch.Tensor):
            return [outputs]
        named = outputs.items() if isinstance(outputs, Mapping) else (("", each) for each in outputs)
        return [each for name, each in named if isinstance(each, torch.Tensor) and not name.startswith("encoder_")]


def _served_step(name: str, model: Any, request: Request) -> Graph:
    length = token_count(model, request.seq)
    if request.decode:
        shape = StepShape(request.batch or 1, 1, length, decode=True)
        facts = {"position": length - 1}
    else:
        chunk = chunk_length(model.config, length, length)
        chunks = (length + chunk - 1) // chunk
        shape = StepShape(request.batch or 1, chunk, chunk * chunks, decode=False, resumes=chunks > 1)
        facts = {"position": 0, "chunks": chunks}
    graph = trace_step(name, model, shape, gives_logits=False)
    graph.facts |= facts
    return graph


def _graph_of(name: str, model: Any, request: Request) -> Graph:
    graph, notes = None, []
    if is_generator(model) and not request.dims:
        try:
            graph = _served_step(name, model, request)
        except Error:
            raise
        except Exception as error:
            if os.environ.get("DEBUG_SERVE"):
                raise SystemExit(__import__("traceback").format_exc())
            reason = error if isinstance(error, UntraceableError | RefusalError) else _summary(error)
            notes.append(
                f"This is the model as transformers runs it, since {reason}. So prefill writes no cache, decode reads "
                "all of a static one, and no token is chosen."
            )
    if graph is None:
        inputs = example_inputs(model, request.batch, request.seq, decode=request.decode, dims=request.dims)
        graph = capture(name, Predicting(model), (), inputs, values=False).graph
        mark_quantized(graph, model)
    graph.notes += notes
    if (limit := max_positions(model)) is not None:
        graph.facts["max_positions"] = min(limit, 2**31 - 1)
    return graph


def import_model(request: Request) -> Imported:
    name = request.model.removeprefix("hf:")
    if request.values or request.inputs:
        raise Error(
            f"{request.model} is built from its config, without weights, so it has times but no values. Leave out "
            '--inputs, --save-outputs and --pcc, or load the model in Python for torch.compile(model, backend="tt")'
        )
    quieten()
    config = read_config(name)
    built = architecture_of(config).__name__
    if built not in (config.architectures or ()):
        print(f"tensim: the config names no architecture that transformers has, so this is {built}", file=sys.stderr)
    try:
        with torch.device("meta"):
            model = build(config, torch.bfloat16)
        return Imported(_graph_of(name, model, request))
    except Error:
        raise
    except ImportError as error:
        raise Error(f"{name} needs another package. {' '.join(str(error).split())}") from None
    except Exception as error:
        if "meta tensors" in str(error).lower():
            raise Error(
                f"{built} decides what to run from its tensors' values, which a config does not give. "
                "Build it with weights in Python, for tensim.profile"
            ) from error
        raise Error(f"transformers cannot build or call {name} with these sizes ({_summary(error)})") from error
