"""Which writes of an exported graph are taken out without tracing it again."""

import pytest
import torch
from tensim.pytorch.functional import remove_writes
from torch import nn


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def through_a_view(x):
    y = x + 1
    y[0].relu_()
    return y


def under_a_view(x):
    y = x + 1
    row = y[0]
    y.relu_()
    return row


@pytest.mark.parametrize(
    ("function", "is_plain"),
    [
        (lambda x: (x + 1).relu_().add_(x), True),
        (nn.Sequential(nn.BatchNorm1d(4), nn.ReLU(inplace=True)).eval(), True),
        (lambda x: x.relu_(), False),
        (through_a_view, False),
        (under_a_view, False),
        (lambda x: nn.functional.dropout(x, training=False).relu_(), False),
        (lambda x: (x + 1).bfloat16().abs().add_(x), False),
        (nn.InstanceNorm1d(3, track_running_stats=True), False),
    ],
)
def test_only_a_write_that_nothing_else_sees_is_removed(function, is_plain):
    x = torch.linspace(-3, 3, 12).reshape(3, 4)
    program = torch.export.export(Function(function), (x.clone(),))
    assert remove_writes(program.graph) == is_plain
    if is_plain:
        assert not any(node.target._schema.is_mutable for node in program.graph.nodes if node.op == "call_function")
        program.graph_module.recompile()
        assert torch.equal(program.module()(x), function(x))
