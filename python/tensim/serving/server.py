"""Runs a language model's prefill and decode steps with values, on caches that last between them."""

from typing import Any

import numpy as np
import torch

from tensim.compiled_graph import CompiledGraph
from tensim.errors import Error
from tensim.graph.core import NUMPY_TYPES, Array, Graph, RefusalError
from tensim.options import Options
from tensim.profiles import Call
from tensim.pytorch.tracer import UntraceableError
from tensim.records import add_call, calling
from tensim.serving.caches import BLOCK, StepShape
from tensim.serving.steps import chunk_length, is_generator, trace_step


class Server:
    """A transformers model on the device. Each step returns the logits of each user's next token."""

    def __init__(self, model: Any, context: int, options: Options, longest_chunk: int) -> None:
        self._name = type(model).__name__
        if not hasattr(model, "can_generate") or not is_generator(model):
            raise Error(f"{self._name} is not a decoder of transformers that generates tokens on a cache")
        if context < 1:
            raise Error(f"a context of {context} positions holds no token")
        self._model = model
        self._context = context
        self._options = options
        self._longest_chunk = longest_chunk
        self._programs: dict[StepShape, tuple[Graph, CompiledGraph]] = {}
        self._states: dict[str, Array] = {}
        self._users = 0
        self.position = 0
        """How many tokens of each user the caches hold."""
        self.next_tokens = torch.zeros((0, 1), dtype=torch.int64)
        """The device's own choice after the last step: the likeliest token of each user."""

    def prefill(self, tokens: torch.Tensor) -> torch.Tensor:
        """Starts again, from prompts of [users, length]."""
        with calling(self._name):
            self._check(tokens, 0)
            self._states, self._users, self.position = {}, tokens.shape[0], 0
            length = chunk_length(self._model.config, tokens.shape[1], self._context, self._longest_chunk)
            return self._run(tokens.split(length, 1), decode=False)

    def decode(self, tokens: torch.Tensor) -> torch.Tensor:
        """Takes one more token of each user, as [users, 1]."""
        with calling(self._name):
            if tuple(tokens.shape) != (self._users, 1):
                raise Error(
                    f"decode needs [{self._users}, 1] for the users of the last prefill, not {list(tokens.shape)}"
                )
            self._check(tokens, self.position)
            return self._run([tokens], decode=True)

    def _check(self, tokens: torch.Tensor, position: int) -> None:
        if tokens.ndim != 2 or tokens.is_floating_point() or not tokens.numel():
            raise Error(
                f"tokens should be integers of the shape [users, length], not {tokens.dtype} of {list(tokens.shape)}"
            )
        if position + tokens.shape[1] > self._context:
            raise Error(f"{position + tokens.shape[1]} tokens do not fit a context of {self._context}")

    def _run(self, chunks: Any, *, decode: bool) -> torch.Tensor:
        call = Call(self._name)
        # They are read where they lie, so a change to one is seen.
        named = (*self._model.named_buffers("model"), *self._model.named_parameters("model"))
        weights = {name: tensor.detach().cpu().contiguous() for name, tensor in named}
        for tokens in chunks:
            shape = StepShape(tokens.shape[0], tokens.shape[1], self._context, decode, len(chunks) > 1)
            graph, program = self._program(shape)
            inputs = self._inputs(graph, program, shape, tokens)
            if self._options.export_path:
                program.export(inputs if self._options.export_tensors else None, list(self._programs).index(shape))
            chosen, logits, *states = program.run(inputs, held=weights)
            names = [argument.name for argument in graph.arguments if argument.value.role == "state"]
            self._states = dict(zip(names, states, strict=True))
            self.position += shape.tokens
            call.programs.append(program)
            call.weights.append(0)
        add_call(call)
        self.next_tokens = torch.from_numpy(chosen)
        return torch.from_numpy(logits)

    def _program(self, shape: StepShape) -> tuple[Graph, CompiledGraph]:
        if shape not in self._programs:
            try:
                graph = trace_step(self._name, self._model, shape, gives_logits=True)
            except (UntraceableError, RefusalError) as error:
                raise Error(f'{self._name} cannot be served: {error}. Try torch.compile(model, backend="tt")') from None
            self._programs[shape] = graph, CompiledGraph(graph, self._options)
        return self._programs[shape]

    def _inputs(self, graph: Graph, program: CompiledGraph, shape: StepShape, tokens: torch.Tensor) -> list[Array]:
        # Entries past a user's last page name that page again. Attention may read them, and masks what it reads.
        table = np.arange(shape.users)[:, None] * shape.pages + np.minimum(
            np.arange(shape.table_width), shape.pages - 1
        )
        given = {
            "input_ids": tokens.numpy(),
            "position": np.array([self.position]),
            "page_table": table,
            "new_pages": table[:, self.position // BLOCK :][:, : shape.new_pages],
        }
        given = {name: array.astype(np.int32) for name, array in given.items()} | self._states
        # On a mesh, the compiler may have repeated a cache's heads.
        declared = zip(graph.arguments, program.native.argument_shapes(), strict=True)
        return [
            given[argument.name] if argument.name in given else np.zeros(sizes, NUMPY_TYPES[argument.value.dtype])
            for argument, sizes in declared
            if argument.load is None
        ]
