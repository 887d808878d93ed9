"""Reads a tensor's external data, from those files that a model may name."""

import os
from pathlib import Path

from onnx import TensorProto, numpy_helper

from tensim.graph.core import Array


def _stores(folder: Path) -> list[Path]:
    """In the Hugging Face cache, REPO/snapshots/REVISION holds links into REPO/blobs. Those may be links again, into
    the blobs that the cache's repositories share."""
    repositories = [each.parent for each in folder.parents if each.name == "snapshots"]
    return [store / "blobs" for repository in repositories[:1] for store in (repository, repository.parent)]


def _find(location: str, model: Path) -> Path:
    name = Path(os.path.normpath(location))
    if name.is_absolute() or ".." in name.parts:
        raise ValueError("its path leaves that folder")
    folder = model.absolute().parent.resolve()
    file = (folder / name).resolve()
    # A model that is itself a link has a second folder: where it really is.
    if file.parent != model.resolve().parent and not any(map(file.is_relative_to, (folder, *_stores(folder)))):
        raise ValueError("it is a link to a file outside that folder")
    return file


def read_tensor(proto: TensorProto, model: Path) -> Array:
    if proto.data_location != TensorProto.EXTERNAL:
        return numpy_helper.to_array(proto)
    # ONNX follows no link, so it is given the file itself.
    direct = TensorProto()
    direct.CopyFrom(proto)
    entries = [entry for entry in direct.external_data if entry.key == "location"]
    if len(entries) != 1:
        raise ValueError(f"it has {len(entries)} locations")
    file = _find(entries[0].value, model)
    entries[0].value = file.name
    return numpy_helper.to_array(direct, str(file.parent))
