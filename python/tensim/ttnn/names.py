"""The package's submodules, and what it says of a name that it lacks."""

import difflib
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

PACKAGE = "tensim.ttnn"
_MOST_SUGGESTED = 3
_submodules: set[str] = set()


def _public(owner: object) -> list[str]:
    return [name for name in dir(owner) if not name.startswith("_")]


def _package_names() -> list[str]:
    package = sys.modules[PACKAGE]
    own = [name for name, thing in vars(package).items() if name[0] != "_" and not isinstance(thing, ModuleType)]
    inner = [f"{path}.{name}" for path in sorted(_submodules) for name in _public(sys.modules[f"{PACKAGE}.{path}"])]
    return own + inner


def lacking(name: str, known: Iterable[str] | None = None) -> str:
    """The names are within ttnn. Only their last parts are compared, since TTNN moves functions between modules."""

    def last(path: str) -> str:
        return path.rpartition(".")[2].lower()

    by_last = {last(each): each for each in reversed(list(known or _package_names()))}
    near = difflib.get_close_matches(last(name), by_last, _MOST_SUGGESTED)
    near = near or difflib.get_close_matches(last(name), by_last, 1, cutoff=0)
    return f"tensim lacks ttnn.{name}. The nearest that it has: {', '.join(f'ttnn.{by_last[each]}' for each in near)}"


def missing(name: str, known: Iterable[str] | None = None) -> AttributeError:
    # Python itself and libraries probe for private names, and read no message.
    return AttributeError(name if name.rpartition(".")[2].startswith("_") else lacking(name, known))


class Suggesting:
    """An object of TTNN's, which says the same of a method that it lacks."""

    def __getattr__(self, name: str) -> Any:
        kind = type(self).__name__
        raise missing(f"{kind}.{name}", [f"{kind}.{each}" for each in _public(self)])


def from_package(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module in which TTNN has some of the package's names too."""

    def find(name: str) -> Any:
        package = vars(sys.modules[PACKAGE])
        if name.startswith("_") or name not in package:
            raise missing(f"{module}.{name}")
        return package[name]

    return find


def submodule(path: str, *, shares_names: bool = False) -> ModuleType:
    """It is made if it is not there. The empty path is the package's."""

    def absent(name: str) -> Any:
        raise missing(f"{path}.{name}")

    full_name = f"{PACKAGE}.{path}".rstrip(".")
    if full_name not in sys.modules:
        module = sys.modules[full_name] = ModuleType(full_name)
        vars(module).update(__getattr__=from_package(path) if shares_names else absent, __path__=[])
        within, _, own = path.rpartition(".")
        setattr(submodule(within), own, module)
        _submodules.add(path)
    return sys.modules[full_name]
