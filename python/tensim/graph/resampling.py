"""Resizes along one dimension: each element of the result is a weighted sum of a few of the input's."""

import functools
from dataclasses import dataclass

import numpy as np

from tensim.graph import indexing, layers, shapes
from tensim.graph.core import Array, RefusalError, Value
from tensim.graph.elementwise import add, multiply

_USUAL_MATRIX = 2**22
_LARGEST_MATRIX = 2**28
_MOST_TAPS = 64


@dataclass(frozen=True)
class Taps:
    """Both have a row for each element of the result."""

    places: Array
    weights: Array


def along(array: Array, x: Value, dim: int, dtype: str) -> Value:
    """A constant that varies along one dimension of x."""
    return x.graph.constant(array.reshape(-1, *[1] * (x.rank - dim - 1)), dtype)


def pick(x: Value, dim: int, places: Array) -> Value:
    times = len(places) // x.shape[dim]
    if not np.array_equal(places, np.arange(x.shape[dim]).repeat(times)):
        return indexing.take_known(x, dim, places)
    copies = shapes.broadcast(shapes.unsqueeze(x, dim + 1), x.resized(dim, x.shape[dim], times))
    return shapes.reshape(copies, x.resized(dim, len(places)))


def mix(x: Value, dim: int, taps: Taps) -> Value:
    """One product with a matrix, unless the line is long, when each tap is a lookup."""
    size, count = x.shape[dim], len(taps.places)
    rows, used = np.arange(count), taps.weights != 0
    if (used.sum(axis=1) == 1).all() and (taps.weights[used] == 1).all():
        return indexing.take_known(x, dim, taps.places[used])
    if size * count > _USUAL_MATRIX and (most := used.sum(axis=1).max()) <= _MOST_TAPS:
        order = np.argsort(~used, axis=1, kind="stable")[:, :most]
        terms = (
            multiply(pick(x, dim, taps.places[rows, tap]), along(taps.weights[rows, tap], x, dim, x.dtype))
            for tap in order.T
        )
        return functools.reduce(add, terms)
    check_size(size, count)
    matrix = np.zeros((size, count))
    np.add.at(matrix, (taps.places, rows[:, None]), taps.weights)
    return shapes.move_axis(layers.matmul(shapes.move_axis(x, dim, -1), x.graph.constant(matrix, x.dtype)), -1, dim)


def check_size(size: int, weights_each: int) -> None:
    if size * weights_each > _LARGEST_MATRIX:
        raise RefusalError(
            f"resizing {size:,} elements so takes more than {_LARGEST_MATRIX:,} weights. Pool them first"
        )
