"""Recurrent layers, unrolled over time."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from tensim.graph import layers, shapes
from tensim.graph.core import RefusalError, Value
from tensim.graph.elementwise import add, binary, clamp, multiply, scale, subtract, unary, where
from tensim.onnx.node import Node, converts
from tensim.onnx.ops.elementwise import hard_sigmoid

_MOST_STEPS = 10_000
# Each with the defaults of the alpha and beta that it takes.
_ACTIVATIONS: dict[str, tuple[Callable[..., Value], tuple[float, ...]]] = {
    **{name: (functools.partial(unary, name), ()) for name in ("relu", "sigmoid", "softplus", "tanh")},
    "affine": (lambda x, alpha, beta: add(scale(x, alpha), beta), (1.0, 0.0)),
    "elu": (lambda x, alpha: unary("elu", x, parameter=alpha), (1.0,)),
    "hardsigmoid": (hard_sigmoid, (0.2, 0.5)),
    "leakyrelu": (lambda x, alpha: unary("leaky_relu", x, parameter=alpha), (0.01,)),
    "scaledtanh": (lambda x, alpha, beta: scale(unary("tanh", scale(x, beta)), alpha), (1.0, 1.0)),
    "softsign": (lambda x: unary("softsign", x), ()),
    "thresholdedrelu": (lambda x, alpha: where(binary("gt", x, alpha), x, 0), (1.0,)),
}


@dataclass(frozen=True)
class _Activation:
    function: Callable[..., Value]
    parameters: list[float]
    limit: float | None

    def __call__(self, x: Value, clipped: bool = True) -> Value:
        return self.function(clamp(x, -self.limit, self.limit) if self.limit and clipped else x, *self.parameters)


def _activations(node: Node, defaults: list[str]) -> list[_Activation]:
    given = [iter(node.attribute(name, [])) for name in ("activation_alpha", "activation_beta")]
    activations = []
    for name in node.attribute("activations") or defaults:
        if name.lower() not in _ACTIVATIONS:
            raise RefusalError(f"it has the unknown activation {name!r}")
        function, usual = _ACTIVATIONS[name.lower()]
        parameters = [next(each, default) for each, default in zip(given, usual, strict=False)]
        activations.append(_Activation(function, parameters, node.attribute("clip")))
    return activations


def _gates(x: Value, count: int) -> list[Value]:
    return shapes.split(x, [x.shape[-1] // count] * count, -1)


class _Cell:
    """One direction's weights. A step takes the input's share of the gates and the state, and gives the next state."""

    def __init__(self, node: Node, direction: int, activations: list[_Activation]) -> None:
        self.node = node
        self.activations = activations
        self.weight, self.recurrence = (shapes.transpose(shapes.select(node[at], 0, direction), 0, 1) for at in (1, 2))
        biases = _gates(shapes.select(node[3], 0, direction), 2) if node.has(3) else None
        self.bias = biases[0] if biases else None
        self.own_bias = biases[1] if biases else None
        self.peepholes = _gates(shapes.select(node[7], 0, direction), 3) if node.has(7) else None

    def _recurrent(self, hidden: Value, start: int = 0, stop: int | None = None) -> Value:
        bias = self.own_bias and shapes.slice_along(self.own_bias, 0, start, stop)
        return layers.matmul(hidden, shapes.slice_along(self.recurrence, 1, start, stop), bias)

    def rnn(self, x: Value, hidden: Value) -> list[Value]:
        return [self.activations[0](add(x, self._recurrent(hidden)))]

    def gru(self, x: Value, hidden: Value) -> list[Value]:
        gate, candidate = self.activations
        split = 2 * hidden.shape[1]
        update, reset = _gates(gate(add(shapes.slice_along(x, 1, 0, split), self._recurrent(hidden, 0, split))), 2)
        if self.node.attribute("linear_before_reset"):
            recalled = multiply(reset, self._recurrent(hidden, split))
        else:
            recalled = self._recurrent(multiply(reset, hidden), split)
        new = candidate(add(shapes.slice_along(x, 1, split, None), recalled))
        return [add(new, multiply(update, subtract(hidden, new)))]

    def lstm(self, x: Value, hidden: Value, cell: Value) -> list[Value]:
        gate, candidate, output = self.activations
        enter, leave, keep, new = _gates(add(x, self._recurrent(hidden)), 4)
        if self.peepholes:
            enter, keep = add(enter, multiply(cell, self.peepholes[0])), add(keep, multiply(cell, self.peepholes[2]))
        enter = gate(enter)
        keep = subtract(1, enter) if self.node.attribute("input_forget") else gate(keep)
        cell = add(multiply(keep, cell), multiply(enter, candidate(new)))
        if self.peepholes:
            leave = add(leave, multiply(cell, self.peepholes[1]))
        return [multiply(gate(leave), output(cell, clipped=False)), cell]


_LAYERS: dict[str, tuple[Callable[..., list[Value]], list[str]]] = {
    "GRU": (_Cell.gru, ["sigmoid", "tanh"]),
    "LSTM": (_Cell.lstm, ["sigmoid", "tanh", "tanh"]),
    "RNN": (_Cell.rnn, ["tanh"]),
}


def stack(parts: list[Value], dim: int) -> Value:
    return shapes.concat([shapes.unsqueeze(part, dim) for part in parts], dim)


def _unroll(cell: _Cell, x: Value, state: list[Value], backwards: bool) -> list[Value]:
    """The hidden state at every step, and then the last state."""
    node = cell.node
    known = node.tensor(4).known if node.has(4) else None
    ragged = node.has(4) and (known is None or (known != x.shape[0]).any())
    inputs = layers.matmul(x, cell.weight, cell.bias)
    outputs = {}
    for time in range(x.shape[0])[:: -1 if backwards else 1]:
        new = _LAYERS[node.op][0](cell, shapes.select(inputs, 0, time), *state)
        outputs[time] = new[0]
        if ragged:
            running = binary("gt", shapes.unsqueeze(node[4], 1), time)
            outputs[time] = where(running, new[0], 0)
            new = [where(running, after, before) for after, before in zip(new, state, strict=True)]
        state = new
    return [stack([outputs[time] for time in sorted(outputs)], 0), *state]


@converts(*_LAYERS)
def _recurrent(node: Node) -> list[Value]:
    batch_first = node.attribute("layout")
    x = shapes.transpose(node[0], 0, 1) if batch_first else node[0]
    if not 0 < x.shape[0] <= _MOST_STEPS:
        raise RefusalError(f"it is unrolled, for 1 to {_MOST_STEPS:,} steps")
    ways = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}
    directions = ways[node.choice("direction", *ways)]
    defaults = _LAYERS[node.op][1]
    activations = _activations(node, defaults * len(directions))
    zeros = x.graph.full((x.shape[1], node[2].shape[2]), 0, x.dtype)
    runs = []
    for direction, backwards in enumerate(directions):
        cell = _Cell(node, direction, activations[direction * len(defaults) :][: len(defaults)])
        places = (5, 6) if node.op == "LSTM" else (5,)
        state = [shapes.select(node[at], int(bool(batch_first)), direction) if node.has(at) else zeros for at in places]
        runs.append(_unroll(cell, x, state, backwards))
    every, *last = (list(each) for each in zip(*runs, strict=True))
    if batch_first:
        return [shapes.move_axis(stack(every, 1), 2, 0), *(stack(each, 1) for each in last)]
    return [stack(every, 1), *(stack(each, 0) for each in last)]
