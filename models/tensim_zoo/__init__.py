"""The model zoo. Importing it loads no framework, so that listing it is quick."""

from tensim_zoo.catalogue import all_models, find
from tensim_zoo.loader import JaxModel, Loader, Variant, Weights

__all__ = ["JaxModel", "Loader", "Variant", "Weights", "all_models", "find"]
