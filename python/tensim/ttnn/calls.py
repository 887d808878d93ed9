"""The functions that C++ binds, and what it is told of the script that calls them."""

import functools
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, ParamSpec, TypeVar, cast

from tensim import _native
from tensim.errors import Error
from tensim.ttnn import names
from tensim.ttnn.configs import approximations
from tensim.ttnn.device import session

_P = ParamSpec("_P")
_R = TypeVar("_R")

_FOLDER = str(Path(__file__).parents[1])
_operation: ContextVar[str] = ContextVar("operation", default="")
_replay_note: ContextVar[str] = ContextVar("replay_note", default="")


def operation(function: Callable[_P, _R], name: str = "") -> Callable[_P, _R]:
    """Names a function of TTNN in the profile, and in its errors."""
    name = name or function.__name__
    title = f"ttnn.{name}"

    @functools.wraps(function)
    def named(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        # Any function may name a command queue. All ops run in the order of their calls.
        kwargs.pop("queue_id", None)
        kwargs.pop("cq_id", None)
        if session.interceptor:
            return cast(_R, session.interceptor(name, function, args, kwargs, lambda: run(*args, **kwargs)))
        return run(*args, **kwargs)

    def run(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if _operation.get():
            return function(*args, **kwargs)
        token = _operation.set(title)
        try:
            return function(*args, **kwargs)
        except Error as error:
            raise Error(f"{title}: {error}") from None
        finally:
            _operation.reset(token)

    return named


@contextmanager
def replaying(approximation: str) -> Iterator[None]:
    """Calls that were put off keep their own names, though another function is running."""
    operation_token, note_token = _operation.set(""), _replay_note.set(approximation)
    try:
        yield
    finally:
        _operation.reset(operation_token)
        _replay_note.reset(note_token)


def script_frame() -> FrameType:
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_FOLDER):
        frame = frame.f_back
    return frame


def caller(approximation: str = "") -> _native.Caller:
    """The function that is running, the script's line, and the name that it assigns to."""
    frame = script_frame()
    file, line = frame.f_code.co_filename, frame.f_lineno
    target = re.match(r"\s*([\w.]+)(, *\w+)* *=[^=]", linecache.getline(file, line))
    name = target[1] if target else frame.f_code.co_name
    location = f"{Path(file).name}:{line}".encode(errors="replace").decode()
    return _native.Caller(_operation.get(), name, location, approximation, session.computes_values)


def _evaluates_constants() -> bool:
    """TT-XLA's generated code prepares its weights in functions such as main_const_eval_0."""
    frame: FrameType | None = sys._getframe()
    while frame and "_const_eval_" not in frame.f_code.co_name:
        frame = frame.f_back
    return frame is not None


def call(function: str, args: tuple[Any, ...], kwargs: dict[str, Any], approximation: str = "") -> Any:
    if session.devices:
        session.devices[-1].note_call(is_setup=_evaluates_constants())
    return _native.call_function(function, args, kwargs, caller(approximation or _replay_note.get()))


def require(holds: object, rule: str) -> None:
    if not holds:
        raise Error(rule)


def _parameter(name: str, has_place: bool, usual: Sequence[Any]) -> inspect.Parameter:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if has_place else inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=usual[0] if usual else inspect.Parameter.empty)


def _bound(name: str, parameters: Sequence[tuple[str, bool, Sequence[Any]]]) -> Callable[..., Any]:
    is_collective = any(each[0] in ("cluster_axis", "topology") for each in parameters)

    def function(*args: Any, **kwargs: Any) -> Any:
        clauses = [clause for each in (*args, *kwargs.values()) for clause in approximations(each)]
        if is_collective and "2D" in session.fabric.name:
            clauses.append("the 2D fabric is timed as a 1D one")
        return call(name, args, kwargs, "; ".join(clauses))

    function.__name__ = function.__qualname__ = name.rpartition(".")[2]
    listed = sorted((_parameter(*each) for each in parameters), key=lambda each: each.kind)
    vars(function)["__signature__"] = inspect.Signature(listed)
    return operation(function, name)


def add_functions(package: ModuleType) -> None:
    """One for each signature that has a binder, such as `matmul` or `transformer.concatenate_heads`."""
    for name, parameters in _native.signatures().items():
        within, _, own = name.rpartition(".")
        setattr(names.submodule(within), own, _bound(name, parameters))
        if name.startswith("moreh_"):
            setattr(names.submodule("operations.moreh"), name.removeprefix("moreh_"), getattr(package, name))
