"""The compiler's sizes of sliding windows, which the importers ask for, beside PyTorch's."""

import itertools
import math

import pytest
import torch
from tensim.graph.images import Axis
from torch.nn import functional

WINDOWS = [
    (size, Axis(kernel, stride, dilation, padding, padding))
    for size, kernel, stride, dilation, padding in itertools.product(range(1, 9), (1, 2, 3), (1, 2, 3), (1, 2), (0, 1))
    if padding <= kernel // 2
]


def pooled_size(size, axis, ceil_mode):
    try:
        line = torch.zeros(1, 1, size)
        return functional.max_pool1d(line, axis.kernel, axis.stride, axis.before, axis.dilation, ceil_mode).shape[2]
    except RuntimeError:
        return 0


@pytest.mark.parametrize("ceil_mode", [False, True])
def test_a_pool_has_as_many_windows_as_in_pytorch(ceil_mode):
    for size, axis in WINDOWS:
        expected = pooled_size(size, axis, ceil_mode)
        assert max(axis.outputs(size, ceil_mode), 0) == expected, (size, axis)
        if expected:
            after = axis.over(size).covering_padding(ceil_mode)
            assert Axis(axis.kernel, axis.stride, axis.dilation, axis.before, after).outputs(size) == expected


def test_same_padding_is_the_least_that_gives_a_window_for_each_stride():
    for size, axis in WINDOWS:
        unpadded = Axis(axis.kernel, axis.stride, axis.dilation)
        enough = (
            more for more in range(9) if pooled_size(size + more, unpadded, False) == math.ceil(size / axis.stride)
        )
        assert axis.over(size).same_padding() == next(enough), (size, axis)


def test_a_transposed_convolution_has_the_size_that_it_has_in_pytorch():
    for size, axis in WINDOWS:
        line, weight = torch.zeros(1, 1, size + 1), torch.zeros(1, 1, axis.kernel)
        expected = functional.conv_transpose1d(line, weight, None, axis.stride, axis.before, dilation=axis.dilation)
        assert axis.over(size + 1).transposed_size() == expected.shape[2], (size, axis)


@pytest.mark.parametrize("axis", [Axis(stride=0), Axis(2**40, dilation=2**40)])
def test_a_window_that_has_no_size_is_refused(axis):
    with pytest.raises(ValueError, match="stride must be positive, and its sizes less than"):
        axis.outputs(8)
