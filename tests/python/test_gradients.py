"""Backward through a compiled model is an error wherever PyTorch would have sent a gradient into it."""

import pytest
import tensim
import torch
from torch import nn


@pytest.fixture(autouse=True)
def fresh():
    torch.compiler.reset()


def refused():
    return pytest.raises(tensim.Error, match="training on the device is not supported")


def test_a_body_under_an_eager_head_is_not_left_without_a_gradient():
    body, head = nn.Linear(32, 8), nn.Linear(8, 1)
    compiled = torch.compile(body, backend="tt")
    with refused():
        head(compiled(torch.ones(4, 32)).relu_()).sum().backward()
    with refused():
        torch.autograd.grad(compiled(torch.ones(4, 32)).sum(), body.weight, allow_unused=True)


@pytest.mark.parametrize("function", [torch.tanh, lambda x: x.view(-1), lambda x: x[0]])
def test_nor_is_what_comes_before_a_compiled_part(function):
    with refused():
        torch.compile(lambda x: function(x), backend="tt")(nn.Linear(8, 8)(torch.ones(4, 8))).sum().backward()


def test_nor_is_what_went_into_an_overwritten_argument():
    body, head, out = nn.Linear(8, 8), nn.Linear(8, 1), torch.zeros(4, 8)

    def fill(out, x):
        out.copy_(body(x))

    torch.compile(fill, backend="tt")(out, torch.ones(4, 8))
    with refused():
        head(out).sum().backward()


def test_results_need_a_gradient_just_where_pytorchs_do():
    body = nn.Linear(8, 8)

    def function(x):
        with torch.no_grad():
            apart = body(x)
        return body(x), apart, body(x).detach(), x + 1, body(x).argmax(-1)

    computed = torch.compile(function, backend="tt")(torch.ones(4, 8))
    assert [each.requires_grad for each in computed] == [each.requires_grad for each in function(torch.ones(4, 8))]


def test_a_head_trains_on_a_frozen_body():
    body, head = nn.Linear(32, 8).requires_grad_(False), nn.Linear(8, 1)
    features = torch.compile(body, backend="tt")(torch.ones(4, 32))
    head(features).sum().backward()
    torch.testing.assert_close(head.weight.grad[0], features.sum(0))
