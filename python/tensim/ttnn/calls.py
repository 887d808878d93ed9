"""The functions that C++ binds, and what it is told of the script that calls them."""

import functools
import inspect
import linecache
import re
import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, ParamSpec, TypeVar

from tensim import _native
from tensim.errors import Error
from tensim.ttnn.device import session

_P = ParamSpec("_P")
_R = TypeVar("_R")

_FOLDER = str(Path(__file__).parents[1])
_operation: ContextVar[str] = ContextVar("operation", default="")


def operation(function: Callable[_P, _R], name: str = "") -> Callable[_P, _R]:
    """Names a function of TTNN in the profile, and in its errors."""
    title = f"ttnn.{name or function.__name__}"

    @functools.wraps(function)
    def named(*args: _P.args, **kwargs: _P.kwargs) -> _R:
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


def caller(approximation: str = "") -> _native.Caller:
    """The function that is running, the script's line, and the name that it assigns to."""
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_FOLDER):
        frame = frame.f_back
    file, line = frame.f_code.co_filename, frame.f_lineno
    target = re.match(r"\s*([\w.]+)(, *\w+)* *=[^=]", linecache.getline(file, line))
    name = target[1] if target else frame.f_code.co_name
    location = f"{Path(file).name}:{line}".encode(errors="replace").decode()
    return _native.Caller(_operation.get(), name, location, approximation, session.computes_values)


def require(holds: object, rule: str) -> None:
    if not holds:
        raise Error(rule)


def _parameter(name: str, has_place: bool, usual: Sequence[Any]) -> inspect.Parameter:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if has_place else inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=usual[0] if usual else inspect.Parameter.empty)


def _bound(name: str, parameters: Sequence[tuple[str, bool, Sequence[Any]]]) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        return _native.call_function(name, args, kwargs, caller())

    function.__name__ = function.__qualname__ = name.rpartition(".")[2]
    listed = sorted((_parameter(*each) for each in parameters), key=lambda each: each.kind)
    vars(function)["__signature__"] = inspect.Signature(listed)
    return operation(function, name)


def _submodule(package: ModuleType, name: str) -> ModuleType:
    def missing(attribute: str) -> Any:
        raise AttributeError(f"tensim does not model ttnn.{name}.{attribute}")

    if name not in vars(package):
        module = ModuleType(f"{package.__name__}.{name}")
        vars(module)["__getattr__"] = missing
        vars(package)[name] = sys.modules[module.__name__] = module
    return sys.modules[f"{package.__name__}.{name}"]


def add_functions(package: ModuleType) -> None:
    """One for each signature that has a binder, such as `matmul` or `transformer.concatenate_heads`."""
    for name, parameters in _native.signatures().items():
        within, _, own = name.rpartition(".")
        setattr(_submodule(package, within) if within else package, own, _bound(name, parameters))
