"""Matrix products."""

import math
import re

from tensim.graph import elementwise, layers, reductions, shapes
from tensim.graph.core import Value
from tensim.onnx.node import Node, converts


@converts("MatMul")
def _matmul(node: Node) -> Value:
    return layers.matmul(node[0], node[1])


def _scaled(x: Value, factor: float) -> Value:
    if x.is_float or factor.is_integer():
        return elementwise.scale(x, factor)
    return elementwise.scale(elementwise.cast(x, "f32"), factor)


@converts("Gemm")
def _gemm(node: Node) -> Value:
    a = shapes.transpose(node[0], -1, -2) if node.attribute("transA") and node[0].rank > 1 else node[0]
    b = shapes.transpose(node[1], 0, 1) if node.attribute("transB") else node[1]
    alpha, beta = node.attribute("alpha"), node.attribute("beta")
    bias = _scaled(node[2], beta) if node.has(2) and beta else None
    if alpha == 1 and a.is_float:
        return layers.matmul(a, b, bias)
    product = _scaled(layers.matmul(a, b), alpha)
    if bias:
        product = elementwise.add(bias, product) if bias.is_float else elementwise.add(product, bias)
    return elementwise.cast(product, a.dtype)


class _Term:
    """An operand of an einsum, with a label for each dimension."""

    def __init__(self, value: Value, labels: list[str]) -> None:
        self.value = value
        self.labels = labels
        while repeated := [label for label in self.labels if self.labels.count(label) > 1]:
            self._take_diagonal(repeated[0])

    def _take_diagonal(self, label: str) -> None:
        pair = [dim for dim, each in enumerate(self.labels) if each == label][:2]
        others = [dim for dim in range(len(self.labels)) if dim not in pair]
        moved = shapes.permute(self.value, others + pair)
        flat = shapes.reshape(moved, (*moved.shape[:-2], moved.shape[-1] ** 2))
        self.value = shapes.slice_along(flat, -1, None, None, moved.shape[-1] + 1)
        self.labels = [*(self.labels[dim] for dim in others), label]

    def sizes(self, labels: list[str]) -> list[int]:
        return [self.value.shape[self.labels.index(label)] for label in labels]

    def summed_to(self, kept: set[str]) -> "_Term":
        dims = [dim for dim, label in enumerate(self.labels) if label not in kept]
        return _Term(reductions.reduce("sum", self.value, dims), [label for label in self.labels if label in kept])

    def ordered(self, labels: list[str]) -> Value:
        return shapes.permute(self.value, [self.labels.index(label) for label in labels])

    def matrices(self, batch: list[str], rows: list[str], columns: list[str]) -> Value:
        shape = (*self.sizes(batch), math.prod(self.sizes(rows)), math.prod(self.sizes(columns)))
        return shapes.reshape(self.ordered(batch + rows + columns), shape)


def _contract(a: _Term, b: _Term, kept: set[str]) -> _Term:
    # A label that broadcasts is summed in the operand that has its full size.
    shared = {label for label in a.labels if label in b.labels and a.sizes([label]) == b.sizes([label])}
    a, b = a.summed_to(kept | shared), b.summed_to(kept | shared)
    batch = [label for label in a.labels if label in b.labels and label in kept]
    inner = [label for label in a.labels if label not in kept]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]
    multiply = layers.matmul if inner else elementwise.multiply
    product = multiply(a.matrices(batch, rows, inner), b.matrices(batch, inner, columns))
    shape = (*product.shape[:-2], *a.sizes(rows), *b.sizes(columns))
    return _Term(shapes.reshape(product, shape), batch + rows + columns)


def _labels(text: str, rank: int) -> list[str]:
    """The dimensions under an ellipsis are numbered from the last, so that they line up as in broadcasting."""
    if not re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", text):
        raise ValueError(f"{text!r} is no part of an equation")
    before, ellipsis, after = text.partition("...")
    hidden = range(rank - len(before) - len(after) if ellipsis else 0)
    labels = [*before, *(str(dim) for dim in reversed(hidden)), *after]
    if len(labels) != rank:
        raise ValueError(f"{text!r} does not fit a tensor of rank {rank}")
    return labels


@converts("Einsum")
def _einsum(node: Node) -> Value:
    left, arrow, right = node.attribute("equation").replace(" ", "").partition("->")
    terms = [_Term(x, _labels(text, x.rank)) for x, text in zip(node.values(), left.split(","), strict=True)]
    if not arrow:
        right = "..." + "".join(sorted(letter for letter in left if letter.isalpha() and left.count(letter) == 1))
    hidden = {label for term in terms for label in term.labels if label.isdecimal()}
    wanted = _labels(right, len(right) - 3 + len(hidden) if "..." in right else len(right))
    result = terms[0]
    for place, term in enumerate(terms[1:], 2):
        result = _contract(result, term, set(wanted).union(*(later.labels for later in terms[place:])))
    return result.summed_to(set(wanted)).ordered(wanted)
