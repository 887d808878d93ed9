"""The calls that each thread has made: its latest, and all of those within a block."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from tensim import _native
from tensim.errors import Error
from tensim.profiles import Call, HostOp, Profile, announced, simulate

_HAS_PLUGIN = hasattr(_native, "take_plugin_calls")
_ADVICE = 'a model made by torch.compile(model, backend="tt"), or a JAX function with arguments on jax.devices("tt")'


class _PluginCall:
    """An execution for JAX or torch_xla. It may still be running."""

    def __init__(self, native: "_native.PluginCall") -> None:
        self.native = native

    def check(self) -> None:
        if (failure := self.native.failure()) is not None:
            raise Error(f"the call failed, so it has no profile: {failure}")

    def profile(self) -> Profile:
        self.check()
        return announced("the program", self.native.profile())


class Record:
    """The calls that one thread makes within `with tensim.record()`."""

    def __init__(self) -> None:
        self._calls: list[Call | _PluginCall] = []
        self._profile: Profile | None = None

    def _add(self, call: Call | _PluginCall) -> None:
        self._calls.append(call)
        self._profile = None

    @property
    def profile(self) -> Profile:
        """The calls so far, one after another."""
        _take_plugin_calls()
        if self._profile is None:
            self._profile = self._simulate()
        return self._profile

    def _simulate(self) -> Profile:
        programs: list[_native.CompiledGraph] = []
        weights: list[int] = []
        host_ops: list[HostOp] = []
        of_plugin: dict[int, _native.CompiledGraph] = {}
        for call in self._calls:
            call.check()
            if isinstance(call, Call):
                programs += [program.native for program in call.programs]
                weights += call.weights
                host_ops += call.host_ops
                continue
            if (key := call.native.hash()) not in of_plugin:
                of_plugin[key] = call.native.program()
            programs.append(of_plugin[key])
            weights.append(0)
        if not programs:
            raise Error(f"nothing in the block ran on the device in its thread. Within it, call {_ADVICE}")
        count = len(self._calls)
        return simulate(f"a record of {count} call{'s' * (count > 1)}", programs, weights, host_ops)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.last: Call | _PluginCall | None = None
        self.records: list[Record] = []
        self.compiled_since: str | None = None

    def add(self, call: Call | _PluginCall) -> None:
        self.last, self.compiled_since = call, None
        for each in self.records:
            each._add(call)


_thread = _Thread()


def _take_plugin_calls(*, will_record: bool = False) -> None:
    for native in _native.take_plugin_calls(will_record or bool(_thread.records)) if _HAS_PLUGIN else ():
        _thread.add(_PluginCall(native))


def add_call(call: Call) -> None:
    _take_plugin_calls()
    _thread.add(call)


def note_compilation(name: str) -> None:
    """Of a JAX function, for any device. If no call follows, it ran elsewhere or not at all."""
    _take_plugin_calls()
    _thread.compiled_since = name


def describe(failure: BaseException) -> str:
    return f"{type(failure).__name__}: {str(failure).strip().partition(chr(10))[0]}"


@contextmanager
def calling(name: str) -> Iterator[None]:
    """For what may fail before it calls its model, or after."""
    try:
        yield
    except BaseException as failure:
        add_call(Call(name, failure=describe(failure)))
        raise


def last_profile() -> Profile:
    """The profile of this thread's latest call of a compiled model."""
    _take_plugin_calls()
    if _thread.last is None:
        raise Error(f"nothing has run on the simulator yet in this thread. First call {_ADVICE}")
    # It is no error, since a reference may rightly be computed on the CPU between a call and this.
    if _thread.compiled_since:
        warnings.warn(
            f"{_thread.compiled_since} did not run on the device, so this profile is of the call before it. "
            'For it to run there, put its arguments on jax.devices("tt")[0]',
            stacklevel=2,
        )
    return _thread.last.profile()


@contextmanager
def record() -> Iterator[Record]:
    """After `with tensim.record() as run:`, `run.profile` adds up every call that this thread made in the block."""
    _take_plugin_calls(will_record=True)
    _thread.records.append(run := Record())
    try:
        yield run
    finally:
        _take_plugin_calls()
        _thread.records.remove(run)
        # This tells the plugin that it may again keep only the latest.
        _take_plugin_calls()
