"""A graph that the program has kept, with its sizes open, against a trace of the very sizes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import transformers
from tensim import huggingface
from tensim.request import Request
from test_serving import small_model

PROGRAM = Path(__file__).parents[2] / "build/bin/tensim"


@pytest.fixture
def run(tmp_path):
    """Gives a model's report, and whether Python was started for it."""
    log, python = tmp_path / "starts", tmp_path / "python"
    python.write_text(f'#!/bin/sh\ntouch "{log}"\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    settings = os.environ | {"TENSIM_PYTHON": str(python), "TENSIM_CACHE": str(tmp_path / "cache")}

    def run(model, *words):
        log.unlink(missing_ok=True)
        command = [PROGRAM, "run", model, *map(str, words), "--json", "-"]
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr, log.exists()

    return run


def assert_kept_as_traced(run, folder, batch, seq, decode=False):
    sizes = ["--batch", batch, *["--seq", seq] * bool(seq), *["--decode"] * decode]
    kept, started = run("hf:model", *sizes)
    assert not started
    graph = huggingface.import_model(Request(f"hf:{folder}/model", batch=batch, seq=seq, decode=decode)).graph
    (folder / "traced.mlir").write_text(graph.text())
    assert kept["kernel_ns"] == run("traced.mlir")[0]["kernel_ns"]


def test_one_import_serves_each_step_and_size_until_the_config_changes(run, tmp_path):
    config = small_model("grouped").config
    config.save_pretrained(tmp_path / "model")
    first, started = run("hf:model")
    assert started
    for batch, seq, decode in [(1, 64, False), (4, 4, False), (3, 4500, False), (1, 33, True), (64, 64, True)]:
        assert_kept_as_traced(run, tmp_path, batch, seq, decode)
    assert "beyond the 16384 positions" in run("hf:model", "--seq", 16385)[0]

    config.intermediate_size *= 8
    config.save_pretrained(tmp_path / "model")
    wider, started = run("hf:model")
    assert started
    assert wider["kernel_ns"] > first["kernel_ns"]

    for entry in (tmp_path / "cache/graphs").iterdir():
        entry.write_bytes(entry.read_bytes()[:-9])
    assert run("hf:model") == (wider, True)


def test_a_length_past_the_window_is_not_served_by_a_graph_within_it(run, tmp_path):
    small_model("window").config.save_pretrained(tmp_path / "model")
    run("hf:model", "--decode", "--seq", 20)
    assert run("hf:model", "--decode", "--seq", 100)[1]
    assert_kept_as_traced(run, tmp_path, 2, 200, decode=True)
    assert_kept_as_traced(run, tmp_path, 2, 30, decode=True)


def test_an_image_model_keeps_its_batch_open(run, tmp_path):
    transformers.ResNetConfig(embedding_size=16, hidden_sizes=[32], depths=[1]).save_pretrained(tmp_path / "model")
    run("hf:model")
    assert_kept_as_traced(run, tmp_path, 3, None)
    assert "--seq does not apply" in run("hf:model", "--seq", 8)[0]
