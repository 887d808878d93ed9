"""Builds a Hugging Face model and a call of it from its config alone, for `tensim run hf:ORG/NAME`."""

import inspect
import logging
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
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
from tensim.pytorch.calls import capture
from tensim.request import Imported, Request

_DEFAULT_TOKENS = 128
_DEFAULT_SAMPLES = 16000
_DEFAULT_FRAMES = 500
_DEFAULT_IMAGE_SIDE = 224
# Without a mask, these make one whose size is the value of a tensor in the cache.
_DECODE_WITH_MASK = {"opt", "biogpt"}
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


def _setting(config: Any, *names: str) -> Any:
    """The first of these that the config has, or else one of the configs within it."""
    for name in names:
        if (value := getattr(config, name, None)) is not None:
            return value
    parts = (getattr(config, key, None) for key in config.sub_configs)
    return next((found for part in parts if part is not None and (found := _setting(part, *names)) is not None), None)


def _positions(model: Any) -> int | None:
    """How many tokens it takes. None if it has no limit, as with relative positions or a recurrent state."""
    text = model.config.get_text_config(decoder=True)
    names = ("max_target_positions", "max_position_embeddings", "max_seq_len")
    limit = next((value for name in names if isinstance(value := getattr(text, name, None), int)), 0)
    for name, module in model.named_modules():
        # RoBERTa and its kin count positions from after the padding token.
        if name.endswith("embeddings.position_embeddings") and getattr(module, "padding_idx", None) is not None:
            return int(module.num_embeddings - module.padding_idx - 1)
    return limit if limit > 0 else None


@dataclass
class _Inputs:
    """Makes each kind of input, and notes which of the sizes that were asked for it has used."""

    model: Any
    batch: int
    asked: Mapping[str, int]
    seed: int

    def __post_init__(self) -> None:
        self.config = self.model.config
        self.unused = dict(self.asked)
        self._random = torch.Generator().manual_seed(self.seed)

    def _size(self, name: str, default: int) -> int:
        self.unused.pop(name, None)
        return self.asked.get(name, default)

    def _noise(self, *shape: int) -> torch.Tensor:
        if self.model.device.type == "meta":
            return torch.empty(self.batch, *shape, dtype=self.model.dtype, device="meta")
        return torch.randn(self.batch, *shape, generator=self._random, dtype=torch.float32).to(self.model.dtype)

    def tokens(self) -> torch.Tensor:
        limit = _positions(self.model)
        count = self._size("seq", min(_DEFAULT_TOKENS, limit or _DEFAULT_TOKENS))
        if limit is not None and count > limit:
            raise Error(f"--seq {count} is beyond the {limit} positions of {type(self.model).__name__}")
        if self.model.device.type == "meta":
            return torch.empty(self.batch, count, dtype=torch.int64, device="meta")
        words = _setting(self.config.get_text_config(decoder=True), "vocab_size") or 256
        return torch.randint(words, (self.batch, count), generator=self._random)

    def pixels(self) -> torch.Tensor:
        config = getattr(self.config, "vision_config", None) or self.config
        side = _setting(config, "image_size", "crop_size") or _DEFAULT_IMAGE_SIDE
        height, width = side[-2:] if isinstance(side, list | tuple) else (side, side)
        frames = getattr(config, "num_frames", None) or getattr(config, "frames_per_clip", None)
        planes = (*([frames] if frames else []), _setting(config, "num_channels") or 3)
        # Each plane has a level of its own. To a CNN, which averages over the image, all white noise looks alike.
        return self._noise(*planes, self._size("height", height), self._size("width", width)) + self._noise(
            *planes, 1, 1
        )

    def _audio_length(self, default: int) -> int:
        """--seq counts tokens wherever there are any."""
        has_tokens = self.config.is_encoder_decoder or "text_config" in self.config.sub_configs
        return self._size("audio", default if has_tokens else self._size("seq", default))

    def waveform(self) -> torch.Tensor:
        if hasattr(self.config, "num_mel_bins") and hasattr(self.config, "time_stride"):
            # The Audio Spectrogram Transformer gives this name to a spectrogram.
            return self._noise(self.config.max_length, self.config.num_mel_bins)
        channels = getattr(self.config, "audio_channels", None)
        samples = self._audio_length(_DEFAULT_SAMPLES)
        return self._noise(channels, samples) if channels else self._noise(samples)

    def spectrogram(self) -> torch.Tensor:
        bins = _setting(self.config, "num_mel_bins", "input_feat_per_channel", "feature_projection_input_dim")
        if bins is None:
            raise Error(f"the config of {type(self.model).__name__} does not give the shape of its input_features")
        if hasattr(self.config, "num_mel_bins") and hasattr(self.config, "max_source_positions"):
            # Whisper takes a fixed window, which its second convolution halves.
            return self._noise(bins, 2 * self.config.max_source_positions)
        return self._noise(self._audio_length(_DEFAULT_FRAMES), bins)


_MAKERS = {
    "input_ids": _Inputs.tokens,
    "decoder_input_ids": _Inputs.tokens,
    "pixel_values": _Inputs.pixels,
    "pixel_values_videos": _Inputs.pixels,
    "input_values": _Inputs.waveform,
    "input_features": _Inputs.spectrogram,
}


def _input_names(model: Any, accepted: Mapping[str, inspect.Parameter]) -> list[str]:
    known = [name for name in _MAKERS if name in accepted and name != "decoder_input_ids"]
    if not known:
        raise Error(
            f"cannot work out the inputs of {type(model).__name__}, which takes {', '.join(list(accepted)[:4])}. "
            "Time it from Python, with tensim.profile"
        )
    main = model.main_input_name if model.main_input_name in known else known[0]
    if model.config.is_encoder_decoder and "decoder_input_ids" in accepted:
        return [main, "decoder_input_ids"]
    # Where a generator's images go in its text depends on the tokens' values, so it is given text alone.
    has_towers = "text_config" in model.config.sub_configs and not model.can_generate()
    needs_more = any(accepted[name].default is inspect.Parameter.empty for name in known if "pixel" in name)
    return known if has_towers or needs_more else [main]


class _WithoutShortcuts(torch.overrides.TorchFunctionMode):
    """Outside a trace, transformers tests a mask's values to see if it can skip it. A meta tensor then says no."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return False if func is torch.Tensor.__bool__ and args[0].is_meta else func(*args, **(kwargs or {}))


def _decode_step(model: Any, prefill: dict[str, Any], accepted: Mapping[str, object]) -> dict[str, Any]:
    """The last token of a call, on a cache that the tokens before it have filled."""
    if not model.can_generate() or "cache" not in accepted:
        raise Error(f"--decode does not apply: {type(model).__name__} does not generate tokens on a cache")
    name = "decoder_input_ids" if "decoder_input_ids" in prefill else "input_ids"
    tokens = prefill[name]
    if tokens.shape[1] < 2:
        raise Error("--decode needs --seq 2 or more: the new token takes the last of the cache's positions")
    cache: Any = transformers.StaticCache(model.config, max_cache_len=tokens.shape[1])
    if model.config.is_encoder_decoder:
        cache = transformers.EncoderDecoderCache(cache, transformers.DynamicCache())
    shared = {"cache": cache, "use_cache": True}
    with torch.no_grad(), _WithoutShortcuts():
        filled = model(**prefill | shared | {name: tokens[:, :-1]})
    step = {name: tokens[:, -1:].clone(), **shared}
    if model.config.model_type in _DECODE_WITH_MASK:
        step["attention_mask"] = torch.ones_like(tokens)
        step["position_ids"] = torch.full_like(step[name], tokens.shape[1] - 1)
    if model.config.is_encoder_decoder:
        step["encoder_outputs"] = transformers.modeling_outputs.BaseModelOutput(filled.encoder_last_hidden_state)
    return step


def example_inputs(
    model: Any,
    batch: int | None = None,
    seq: int | None = None,
    *,
    decode: bool = False,
    dims: Mapping[str, int] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """The keywords of one call: seeded noise and tokens, or meta tensors for a model on the meta device."""
    for name, size in (dims or {}).items():
        if name not in ("height", "width", "audio") or size < 1:
            raise Error(f"--dim {name}={size} should be height, width or audio, and a size of 1 or more")
    accepted = inspect.signature(model.forward).parameters
    maker = _Inputs(model, batch or 1, {**(dims or {}), **({"seq": seq} if seq else {})}, seed)
    inputs: dict[str, Any] = {name: _MAKERS[name](maker) for name in _input_names(model, accepted)}
    for name in maker.unused:
        option = "--seq" if name == "seq" else f"--dim {name}"
        raise Error(f"{option} does not apply to {type(model).__name__}, which takes {' and '.join(inputs)}")
    if "use_cache" in accepted or _setting(model.config, "use_cache"):
        inputs["use_cache"] = False
    if "logits_to_keep" in accepted and model.can_generate():
        inputs["logits_to_keep"] = 1
    return _decode_step(model, inputs, accepted) if decode else inputs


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
    if getattr(config, "quantization_config", None):
        print(
            "tensim: the config's quantization is left out, and weights are bf16. See --weight-dtype", file=sys.stderr
        )
    try:
        with torch.device("meta"):
            model = build(config, torch.bfloat16)
        inputs = example_inputs(model, request.batch, request.seq, decode=request.decode, dims=request.dims)
        return capture(name, Predicting(model), (), inputs, values=False)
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
