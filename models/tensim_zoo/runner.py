"""Runs each model in a process of its own, so that a crash or a lack of memory fails that model alone."""

import multiprocessing
import signal
import time
from dataclasses import replace
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from typing import Any

import tensim
from tensim.convert import make_no_cache_folder
from tensim.errors import Error

from tensim_zoo.loader import Loader
from tensim_zoo.record import Record
from tensim_zoo.settings import Settings


def _work(loader: Loader, settings: Settings, parent: "Connection[Any, Any]") -> None:
    # The parent handles Ctrl-C, and stops this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        if loader.framework == "jax":
            from tensim_zoo.jax_stages import run_stages
        else:
            from tensim.huggingface import quieten

            from tensim_zoo.stages import run_stages

            quieten()
        for findings in run_stages(loader, settings):
            parent.send(findings)
    except Exception as error:
        parent.send({"error": str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"[:2000]})


def _ending(code: int | None) -> str:
    if code == -signal.SIGKILL:
        return "its process was killed, as happens when the host runs out of memory. Lower --memory"
    return f"its process ended with {signal.strsignal(-code) if code and code < 0 else f'status {code}'}"


def run_model(loader: Loader, settings: Settings) -> Record:
    make_no_cache_folder()
    # The server imports the frameworks once, and has none of the threads that would make a fork unsafe.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tensim.huggingface", "transformers.modeling_utils", "tensim_zoo.stages"])
    date = datetime.now(UTC).isoformat(timespec="seconds")
    record = Record(
        loader.name, settings.device, date, tensim.__version__, settings.options, settings.batch, settings.seq
    )
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(loader, settings, writer))
    process.start()
    writer.close()
    start = time.monotonic()
    try:
        while True:
            record = replace(record, **reader.recv())
    except EOFError:
        process.join()
    finally:
        process.kill()
        reader.close()
    if record.status == "failed" and record.error is None:
        record = replace(record, error=_ending(process.exitcode))
    return replace(record, host_seconds=round(time.monotonic() - start, 1))
