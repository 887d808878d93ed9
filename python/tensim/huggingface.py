"""Builds a Hugging Face model and a call of it from its config alone, for `tensim run hf:ORG/NAME`."""

import logging
import os
from pathlib import Path
from typing import Any

# Some layers would fetch a GPU kernel from the hub and run its Python. transformers reads this as it is imported.
os.environ["USE_HUB_KERNELS"] = "0"

import torch
import transformers
from huggingface_hub import errors as hub_errors
from huggingface_hub import hf_hub_download
from transformers.models.auto import modeling_auto

from tensim.errors import Error
from tensim.huggingface_graphs import Predicting as Predicting
from tensim.huggingface_graphs import graphs_of
from tensim.pytorch.calls import summary
from tensim.request import Imported, Request
from tensim.serving import experts

# A repository's config may change on the hub, which only Python asks.
_SECONDS_FOR_HUB = 24 * 60 * 60
_LOCAL_ADVICE = "or put its config.json in a folder and pass hf:FOLDER"


def quieten() -> None:
    """transformers would put its progress bars and advice among the results."""
    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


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
            f"cannot fetch the config of {name} from the Hugging Face hub ({summary(error.__cause__ or error)}). "
            f"Check the name and the connection, {_LOCAL_ADVICE}"
        ) from None


def read_config(name: str, path: Path | None = None) -> Any:
    """From a folder, a JSON file or a repository on the hub."""
    path = path or _config_file(name)
    try:
        fields, _ = transformers.PreTrainedConfig.get_config_dict(str(path))
        kind = fields.get("model_type")
        if isinstance(kind, str) and kind in transformers.CONFIG_MAPPING:
            return transformers.CONFIG_MAPPING[kind].from_dict(fields)
    except Exception as error:
        raise Error(f"transformers cannot read the config of {name} ({summary(error)})") from None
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


def build(config: Any, dtype: torch.dtype) -> Any:
    """With fresh weights, on the default device."""
    # Whichever attention the config asks for may be a kernel on the hub. None leaves the choice to the architecture.
    model = architecture_of(config)._from_config(
        config, dtype=dtype, attn_implementation=None, experts_implementation=experts.IMPLEMENTATION
    )
    # A few architectures make a parameter on the CPU, whatever the default.
    return model.to(torch.get_default_device()).eval()


def import_model(request: Request) -> Imported:
    name = request.model.removeprefix("hf:")
    if request.values or request.inputs:
        raise Error(
            f"{request.model} is built from its config, without weights, so it has times but no values. Leave out "
            '--inputs, --save-outputs and --pcc, or load the model in Python for torch.compile(model, backend="tt")'
        )
    quieten()
    path = _config_file(name)
    config = read_config(name, path)
    built = architecture_of(config).__name__
    try:
        with torch.device("meta"):
            model = build(config, torch.bfloat16)
        graphs = graphs_of(name, model, request)
        for graph in graphs if built not in (config.architectures or ()) else ():
            graph.notes.append(f"The config names no architecture that transformers has, so this is {built}.")
        is_local = os.path.exists(Path(name).expanduser())  # noqa: PTH110 (as above)
        return Imported(graphs[0], files=[path], seconds=None if is_local else _SECONDS_FOR_HUB, others=graphs[1:])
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
        raise Error(f"transformers cannot build or call {name} with these sizes ({summary(error)})") from error
