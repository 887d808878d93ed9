"""The part of doors.py that needs a framework. Each function runs in a process of its own, and its result is printed
as JSON. A door's result is the seconds of its first call and of its second, and a remark."""

import itertools
import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensim
from door_models import encoder, image_model, language_model

Timing = tuple[float, float, str]
_TOKENS = 8


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _twice(action: Callable[[], object]) -> Timing:
    return _seconds(action), _seconds(action), ""


def save_pt2(name: str, path: str) -> None:
    import torch

    model, image = image_model(name)
    torch.export.save(torch.export.export(model.bfloat16(), (image.bfloat16(),)), path)


def save_onnx(name: str, path: str) -> None:
    import torch

    model, image = image_model(name)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, (image,), path, dynamo=False)


def save_stablehlo(name: str, path: str) -> None:
    import jax

    forward, arguments = encoder(name)
    Path(path).write_text(jax.jit(forward).lower(*arguments).as_text(debug_info=True))


def compiled(name: str) -> Timing:
    import torch

    model, image = image_model(name)
    forward: Any = torch.compile(model.bfloat16(), backend="tt")
    with torch.no_grad():
        return _twice(lambda: (forward(image.bfloat16()), tensim.last_profile()))


def profile(name: str) -> Timing:
    import torch

    with torch.device("meta"):
        model, tokens = language_model(name), torch.zeros(1, 256, dtype=torch.int64)
    return _twice(lambda: tensim.profile(model, (tokens,), device="p150"))


def jit(name: str) -> Timing:
    import jax

    forward, arguments = encoder(name)
    step, arguments = jax.jit(forward), jax.device_put(arguments, jax.devices("tt")[0])
    return _twice(lambda: (step(*arguments).block_until_ready(), tensim.last_profile()))


class _Clock:
    """A streamer of transformers, which is given the prompt and then each token."""

    def __init__(self) -> None:
        self._times: list[float] = []

    def put(self, _tokens: object) -> None:
        self._times.append(time.perf_counter())

    def end(self) -> None:
        pass

    @property
    def total(self) -> float:
        return self._times[-1] - self._times[0]

    @property
    def token(self) -> float:
        """The first two tokens compile the prefill and the decode step."""
        return statistics.median(after - before for before, after in itertools.pairwise(self._times[2:]))


def generate(name: str, cache: str) -> Timing:
    """`cache` is "dynamic", "static", or "served" for tensim.serve. The ratio is of the run whose lengths are new."""
    import torch

    model, prompt = language_model(name), torch.randint(1000, (1, 12))
    settings: dict[str, Any] = {"max_new_tokens": _TOKENS, "min_new_tokens": _TOKENS, "do_sample": False}
    settings |= {"cache_implementation": "static"} if cache == "static" else {}
    server = tensim.serve(model, 256)

    def run(*, is_served: bool = False) -> _Clock:
        clock = _Clock()
        if not is_served:
            model.generate(prompt, attention_mask=torch.ones_like(prompt), streamer=clock, **settings)
            return clock
        clock.put(prompt)
        clock.put(server.prefill(prompt))
        for _ in range(_TOKENS - 1):
            clock.put(server.decode(server.next_tokens))
        return clock

    plain = model.forward
    if cache != "served":
        model.forward = torch.compile(plain, backend="tt")
    first, again = (run(is_served=cache == "served") for _ in range(2))
    # Straight after ours, so that a busy machine slows both alike.
    model.forward = plain
    own = min(run().token for _ in range(2))
    return first.total, again.total, f"a token: {first.token / own:.2f} of PyTorch's {own * 1000:.0f} ms"


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
