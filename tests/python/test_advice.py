"""What explain advises comes true, and what it and the viewer offer is accepted."""

import json
from pathlib import Path

import numpy as np
import pytest

MODELS = Path(__file__).parents[2] / "models"
WEIGHT = "{ttcore.argument_type = #ttcore.argument_type<parameter>}"


@pytest.fixture
def result(command, tmp_path):
    def run(*words, pins=()):
        (tmp_path / "pins.json").write_text(json.dumps({"version": 1, "ops": list(pins)}))
        return json.loads(command(*words, "--overrides", "pins.json", "--json", "-"))

    return run


@pytest.fixture
def layers(tmp_path):
    """Writes a graph that multiplies its input by square weights, one after another."""

    def write(*shape, element="bf16", count=1):
        x, w = (f"tensor<{'x'.join(map(str, each))}x{element}>" for each in (shape, [shape[-1]] * 2))
        weights = "".join(f", %w{index}: {w} {WEIGHT}" for index in range(count))
        body = "".join(
            f'%x{index + 1} = "ttir.matmul"(%x{index}, %w{index}) : ({x}, {w}) -> {x} loc("layer{index}")\n'
            for index in range(count)
        )
        path = tmp_path / f"{'x'.join(map(str, shape))}.mlir"
        path.write_text(f"func.func @main(%x0: {x}{weights}) -> {x} {{\n{body}return %x{count} : {x}\n}}")
        return path

    return write


def test_each_option_gives_the_time_and_the_pcc_that_were_promised(result, command, layers, tmp_path):
    random = np.random.default_rng(0)
    np.savez(tmp_path / "in.npz", *(random.standard_normal((256, 256), np.float32) for _ in range(3)))
    words = (layers(256, 256, element="f32", count=2), "--grid", "1x1", "--inputs", "in.npz")
    explained = result("explain", *words)
    printed = command("explain", *words, COLUMNS="80")
    assert max(map(len, printed.splitlines())) <= 80
    assert explained["pcc"] == min(result("run", *words, "--pcc")["pcc"]["outputs"])
    assert "--dtype bf16" in [advice["option"] for advice in explained["advice"]]
    for advice in explained["advice"]:
        option = advice["option"]
        assert advice["text"].endswith(option)
        assert advice["text"] in " ".join(printed.split())
        if option.startswith("{"):
            after = result("run", *words, "--pcc", pins=[json.loads(option)])
        else:
            after = result("run", *words, "--pcc", *option.split())
        assert after["total_ns"] == pytest.approx(explained["total_ns"] - advice["saved_ns"])
        assert advice["pcc"] == min(after["pcc"]["outputs"])


def test_a_matmul_that_waits_for_its_arithmetic_is_told_of_fidelity_and_dst(result, layers):
    def savings(*words):
        words = (layers(512, 512), "-O2", "--trace", "--grid", "1x1", "--weight-dtype", "bfp8", *words)
        return {each["option"]: each["saved_ns"] for each in result("explain", *words)["advice"]}

    saved = savings()
    assert saved["--math-fidelity LoFi"] > saved["--math-fidelity HiFi2"] > 0
    # The width of Dst shows once the passes no longer hide it.
    assert savings("--math-fidelity", "LoFi")["--fp32-dest-acc off"] > 0


def test_no_shape_saves_more_than_the_bound_on_padding(result, layers):
    explained = result("explain", layers(32, 1, 512), "--trace")
    (padding,) = (each for each in explained["advice"] if each["topic"] == "padding")
    saved = explained["total_ns"] - result("run", layers(32, 512), "--trace")["total_ns"]
    assert explained["total_ns"] / 2 < saved <= padding["saved_ns"]
    assert (padding["simulated"], padding["option"]) == (False, "-O1")


def test_no_batch_saves_more_than_its_bound(result, layers):
    explained = result("explain", layers(2, 512), "--trace")
    (batch,) = explained["model_changes"]
    saved = explained["total_ns"] - result("run", layers(32, 512), "--trace")["total_ns"] / 16
    assert batch["topic"] == "batch"
    assert saved <= batch["saved_ns"] < 1.1 * saved


@pytest.mark.parametrize(
    ("element", "options", "hint"),
    [
        ("bf16", [], "-O2 --trace"),
        ("f32", [], "-O2 --trace --dtype bf16"),
        ("bf16", ["--trace"], "-O2"),
        ("bf16", ["-O2"], "--trace"),
        ("bf16", ["-O1", "--trace"], None),
    ],
)
def test_a_report_says_what_to_try(command, layers, element, options, hint):
    lines = [line for line in command("run", layers(32, 32, element=element), *options).splitlines() if "try" in line]
    assert lines == ([f"For speed, try {hint}. `tensim explain` times such changes."] if hint else [])


@pytest.mark.parametrize("name", ["decode_mlp", "small_cnn", "transformer_block"])
def test_an_override_accepts_what_is_offered(result, name):
    words = (MODELS / f"{name}.mlir", "--trace")
    placements = result("explain", *words, "-O2")["placements"]
    one_of_each_kind = {each["id"].split(":")[-1].split("#")[0]: each for each in placements}
    for placement in one_of_each_kind.values():
        assert placement["memories"]
        for pin in placement["memories"] + [each["override"] for each in placement["runners_up"][-2:]]:
            assert result("run", *words, "-O1", pins=[pin])["total_ns"] > 0


def test_an_op_without_shards_is_offered_none(result):
    placements = result("explain", MODELS / "transformer_block.mlir")["placements"]
    offered = {each["id"]: {pin["sharding"] for pin in each["memories"]} for each in placements}
    assert offered["attention.query.split_heads:reshape"] == {"interleaved"}
    assert "block" in offered["mlp.down:linear"]
