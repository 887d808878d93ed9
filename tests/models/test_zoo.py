import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tensim
import torch
from tensim.request import Request
from tensim_zoo import all_models, convert, find, frameworks, history, jax_stages, loaders, values
from tensim_zoo.__main__ import main
from tensim_zoo.settings import Settings
from tensim_zoo.stages import run_stages

PROGRAM = Path(sys.executable).with_name("tensim")
SMALL = {"num_hidden_layers": 3, "hidden_size": 128, "intermediate_size": 128, "vocab_size": 256}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2}

CRASHING_LOADER = """
import os
import signal

from tensim_zoo import Variant
from tensim_zoo.loaders.mnist import Mnist


class Crashing(Mnist):
    variants = {"crashing": Variant("a test", "nowhere")}

    def load_model(self, weights="meta", layers=None):
        if weights != "meta":
            os.kill(os.getpid(), signal.SIGKILL)
        return super().load_model(weights)
"""


def findings(loader, **settings):
    return {name: value for found in run_stages(loader, Settings(**settings)) for name, value in found.items()}


def resized(name, **config):
    loader = find(name)
    loader.variant = replace(loader.variant, config=loader.variant.config | config)
    return loader


def test_listing_loads_no_framework(tmp_path):
    script = "import sys; from tensim_zoo.__main__ import main; main(sys.argv[1:]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, "--json", tmp_path / "list.json"], check=True)
    assert [each["name"] for each in json.loads((tmp_path / "list.json").read_text())["models"]] == list(all_models())


@pytest.mark.parametrize(
    ("name", "millions"),
    [
        *[("beit-base", 87), ("efficientnet-b0", 5.3), ("falcon-7b", 6920), ("falcon-rw-1b", 1310)],
        *[("llama-3.1-8b-prefill", 8030), ("llama-3.2-1b-decode", 1236), ("mnist", 1.2), ("mobilenet-v2", 3.5)],
        *[("opt-125m", 125), ("phi-1", 1420), ("qwen2.5-0.5b", 494), ("t5-small", 60.5), ("whisper-tiny", 37.8)],
    ],
)
def test_a_model_has_its_published_size(name, millions):
    assert values.count_parameters(find(name).load_model()) == pytest.approx(millions * 1e6, rel=0.01)


@pytest.mark.parametrize("name", [name for name in all_models() if name.startswith("flax")])
def test_a_flax_model_matches_jax_on_the_cpu(name, tmp_path):
    settings = Settings(options={"optimization_level": 1}, batch=4)
    found = {key: value for each in jax_stages.run_stages(find(name), settings) for key, value in each.items()}
    assert found["pcc"] >= 0.99
    words = ["run", f"zoo:{name}", "-O1", "--batch", "4", "--pcc", "--json", tmp_path / "out.json"]
    subprocess.run([PROGRAM, *words], check=True)
    assert json.loads((tmp_path / "out.json").read_text())["total_ns"] == pytest.approx(found["total_ns"], rel=0.01)


def test_a_run_goes_on_after_a_model_crashes_and_records_both(tmp_path, capfd):
    (tmp_path / "crashing.py").write_text(CRASHING_LOADER)
    script = tmp_path / "zoo.py"
    script.write_text(
        f"import sys\nfrom tensim_zoo import loaders, __main__\nloaders.__path__.append({str(tmp_path)!r})\n"
        "if __name__ == '__main__':\n    sys.exit(__main__.main(sys.argv[1:]))\n"
    )
    path, written = tmp_path / "history.jsonl", tmp_path / "run.json"
    arguments = ["run", "crashing", "mnist", "--device", "p150", "--history", path, "--json", written]
    assert subprocess.run([sys.executable, script, *arguments]).returncode == 1
    assert "tensim: crashing: its process was killed" in capfd.readouterr().err
    crashed, passed = history.read(path).records
    assert (crashed.status, crashed.stage, crashed.total_ns) == ("failed", "values", passed.total_ns)
    assert (passed.status, passed.device, passed.weights) == ("passed", "p150", "random")
    assert passed.pcc >= 0.99
    assert json.loads(written.read_text())["records"] == [history.as_entry(crashed), history.as_entry(passed)]
    assert main(["history", "crash*", "--history", str(path)]) == 0
    shown = capfd.readouterr().out
    assert "failed: values" in shown
    assert "mnist" not in shown


def test_two_loaders_cannot_share_a_name(tmp_path, monkeypatch):
    (tmp_path / "twin.py").write_text(CRASHING_LOADER.replace('"crashing"', '"mnist"'))
    monkeypatch.setattr(loaders, "__path__", [*loaders.__path__, str(tmp_path)])
    with pytest.raises(tensim.Error, match="both have a model mnist"):
        all_models()


def test_a_model_beyond_the_boards_dram_is_too_large():
    found = findings(resized("llama-3.1-8b-prefill", num_hidden_layers=1, vocab_size=1_000_000))
    assert found["status"] == "too_large"
    assert "n150 has 12.9 GB" in found["error"]


def test_decode_values_are_checked_at_the_depth_that_fits():
    loader = resized("llama-3.2-1b-decode", **SMALL)
    found = findings(loader, seq=40, memory=values.memory_needed(loader) - 1)
    assert (found["status"], found["pcc_layers"], found["weights"]) == ("passed", 2, "random")


def test_values_that_do_not_fit_are_left_out_with_a_reason():
    found = findings(find("mnist"), memory=1000)
    assert found["status"] == "passed"
    assert "pcc" not in found
    assert "--memory" in found["note"]


def test_an_output_that_ignores_the_input_does_not_pass(monkeypatch):
    loader = find("mnist")
    load = loader.load_model

    def blinded(weights, layers=None):
        model = load(weights)
        torch.nn.init.zeros_(model[0].weight)
        return model

    monkeypatch.setattr(loader, "load_model", blinded)
    with pytest.raises(tensim.Error, match="its PCC says nothing"):
        findings(loader)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "resnet50"], "Did you mean resnet-50?"),
        (["run", "--device", "n15"], "n15"),
        (["run", "--history", "file/history.jsonl"], "cannot write the history"),
        (["run", "--history", "history.jsonl", "--json", "file/run.json"], "cannot write file/run.json"),
        (["history", "--history", "missing.jsonl"], "cannot read the history"),
    ],
)
def test_bad_input_is_refused_before_any_work(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert main(arguments) == 1
    printed = capsys.readouterr()
    assert printed.err.startswith("tensim: ")
    assert message in printed.err
    assert not printed.out


@pytest.mark.parametrize(
    "arguments", ["gpt2", "run --batch 0", "run --no-values --weights random", "run --history a --json a", "list -O0"]
)
def test_bad_usage_exits_with_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())


def test_a_missing_framework_names_the_extra(monkeypatch, capsys):
    monkeypatch.setattr(frameworks, "find_spec", lambda name: None)
    assert main(["run"]) == 1
    assert "zoo extra" in capsys.readouterr().err


def test_tensim_run_computes_the_values_of_given_inputs(tmp_path):
    images = torch.randn(3, 1, 28, 28, generator=torch.Generator().manual_seed(5))
    np.savez(tmp_path / "in.npz", input=images.numpy())
    subprocess.run(
        [PROGRAM, "run", "zoo:mnist", "--inputs", tmp_path / "in.npz", "--save-outputs", tmp_path], check=True
    )
    assert tensim.pcc(np.load(tmp_path / "output_0.npy"), find("mnist").load_model("random")(images)) >= 0.999


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seq": 4}, "--seq does not apply"),
        ({"decode": True}, "--decode applies only"),
        ({"dims": {"height": 4}}, "--dim does not apply"),
        ({"inputs": "in.npz", "batch": 2}, r"should have the shape \[2, 1, 28, 28\]"),
    ],
)
def test_tensim_run_refuses_what_does_not_apply(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("in.npz", input=np.zeros((3, 1, 28, 28), np.float32))
    with pytest.raises(tensim.Error, match=message):
        convert.import_model(Request("zoo:mnist", **options))


def test_level_2_brings_resnet_50_to_the_throughput_in_the_docs():
    options = "--batch 16 -O2 --trace --weight-dtype bfp8 --math-fidelity LoFi --fp32-dest-acc off --json -"
    done = subprocess.run([PROGRAM, "run", "zoo:resnet-50", *options.split()], capture_output=True, check=True)
    assert 16e9 / json.loads(done.stdout)["total_ns"] > 4000
