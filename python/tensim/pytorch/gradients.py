"""The device runs only the forward pass, so a backward pass through its results is an error."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import fx

from tensim.errors import Error


class _NoBackward(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, name: str, result: list[torch.Tensor], *sources: torch.Tensor) -> torch.Tensor:
        """The result is in a list, as one that is passed and returned becomes a view that cannot be written to.
        Without one, the first source has been overwritten."""
        ctx.name_of_model = name
        if result:
            return result[0].detach()
        ctx.mark_dirty(sources[0])
        return sources[0]

    @staticmethod
    def backward(ctx: Any, *_gradients: Any) -> Any:
        raise Error(
            f'backward() reached {ctx.name_of_model}, which is compiled with backend="tt", and training on the '
            "device is not supported. To train only what follows it, call it under torch.no_grad() or detach its result"
        )


def _has_history(node: fx.Node) -> bool:
    example = node.meta.get("example_value")
    return isinstance(example, torch.Tensor) and example.grad_fn is not None


class Gradients:
    """Which tensors of a graph PyTorch would give a gradient function, as Dynamo found in tracing it."""

    def __init__(self, graph: fx.Graph) -> None:
        returned = graph.output_node().args[0]
        assert isinstance(returned, Sequence)
        self._results = [
            isinstance(node, fx.Node) and node.op != "placeholder" and _has_history(node) for node in returned
        ]
        self._arguments = [_has_history(node) for node in graph.find_nodes(op="placeholder")]

    def forbid(self, name: str, args: Sequence[Any], written: Sequence[int], results: Sequence[Any]) -> Sequence[Any]:
        """`written` has the places of the arguments that the graph overwrites."""
        overwritten = [args[place] for place in written if self._arguments[place]]
        if not overwritten and not any(self._results):
            return results
        sources = [arg for arg in args if isinstance(arg, torch.Tensor) and arg.requires_grad]
        # The graph may end within a block that has gradients off.
        with torch.enable_grad():
            for tensor in overwritten:
                _NoBackward.apply(name, [], tensor, *(source for source in sources if source is not tensor))
            return [
                _NoBackward.apply(name, [result], *sources) if has_history else result
                for result, has_history in zip(results, self._results, strict=True)
            ]
