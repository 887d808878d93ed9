"""Finds the zoo's models: every variant of every Loader in the loaders package."""

import difflib
import fnmatch
import importlib
import inspect
import pkgutil
from collections.abc import Sequence

from tensim.errors import Error

from tensim_zoo import loaders
from tensim_zoo.loader import Loader


def all_models() -> dict[str, Loader]:
    found: dict[str, Loader] = {}
    for entry in pkgutil.iter_modules(loaders.__path__, f"{loaders.__name__}."):
        for _, family in inspect.getmembers(importlib.import_module(entry.name), inspect.isclass):
            if issubclass(family, Loader) and family.__module__ == entry.name:
                for name in family.variants:
                    if name in found:
                        raise Error(f"{entry.name} and {type(found[name]).__module__} both have a model {name}")
                    found[name] = family(name)
    return dict(sorted(found.items()))


def _unknown(name: str, known: Sequence[str]) -> Error:
    nearest = [each for each in known if name and each.startswith(name)] or difflib.get_close_matches(name, known, 1)
    advice = f"Did you mean {' or '.join(nearest)}?" if nearest else "`tensim zoo` lists them"
    return Error(f"the zoo has no model {name!r}. {advice}")


def find(name: str) -> Loader:
    models = all_models()
    if name not in models:
        raise _unknown(name, list(models))
    return models[name]


def matching(patterns: Sequence[str], known: Sequence[str]) -> list[str]:
    """The names that shell patterns pick, each once. Without patterns, all."""
    picked: list[str] = []
    for pattern in patterns:
        matches = fnmatch.filter(known, pattern)
        if not matches:
            raise _unknown(pattern, known)
        picked += matches
    return list(dict.fromkeys(picked if patterns else known))
