"""Gives this package to a script that imports ttnn."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from tensim import ttnn
from tensim.ttnn.names import PACKAGE, lacking


class _Importer(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.startswith("ttnn."):
            return ModuleSpec(name, self)
        # `from ttnn import x` ends here too. Python would put its own words on a ModuleNotFoundError with that name.
        if name.startswith(f"{PACKAGE}.") and not PathFinder.find_spec(name, path):
            raise ModuleNotFoundError(lacking(name.removeprefix(f"{PACKAGE}.")))
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(f"tensim.{module.__name__}")


def install() -> None:
    tracy = ModuleType("tracy")
    vars(tracy)["signpost"] = lambda header, message=None: ttnn.tracy_message(f"`TT_SIGNPOST: {header}`")
    sys.modules |= {"ttnn": ttnn, "tracy": tracy}
    sys.meta_path.insert(0, _Importer())
