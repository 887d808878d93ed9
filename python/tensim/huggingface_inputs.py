"""The inputs of one call of a Hugging Face model, from its config."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
import transformers

from tensim.errors import Error

_DEFAULT_TOKENS = 128
_DEFAULT_SAMPLES = 16000
_DEFAULT_FRAMES = 500
_DEFAULT_IMAGE_SIDE = 224
# Without a mask, these make one whose size is the value of a tensor in the cache.
DECODE_WITH_MASK = {"opt", "biogpt"}


def _setting(config: Any, *names: str) -> Any:
    """The first of these that the config has, or else one of the configs within it."""
    for name in names:
        if (value := getattr(config, name, None)) is not None:
            return value
    parts = (getattr(config, key, None) for key in config.sub_configs)
    return next((found for part in parts if part is not None and (found := _setting(part, *names)) is not None), None)


def max_positions(model: Any) -> int | None:
    """How many tokens it takes. None if it has no limit, as with relative positions or a recurrent state."""
    text = model.config.get_text_config(decoder=True)
    names = ("max_target_positions", "max_position_embeddings", "max_seq_len")
    limit = next((value for name in names if isinstance(value := getattr(text, name, None), int)), 0)
    for name, module in model.named_modules():
        # RoBERTa and its kin count positions from after the padding token.
        if name.endswith("embeddings.position_embeddings") and getattr(module, "padding_idx", None) is not None:
            return int(module.num_embeddings - module.padding_idx - 1)
    return limit if limit > 0 else None


def token_count(model: Any, asked: int | None) -> int:
    limit = max_positions(model)
    count = min(_DEFAULT_TOKENS, limit or _DEFAULT_TOKENS) if asked is None else asked
    if limit is not None and count > limit:
        raise Error(f"--seq {count} is beyond the {limit} positions of {type(model).__name__}")
    return count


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
        count = token_count(self.model, self.unused.pop("seq", self.asked.get("seq")))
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
    if model.config.model_type in DECODE_WITH_MASK:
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
