"""PyTorch models on several chips."""

import json
import subprocess
import sys

import numpy as np
import pytest
import tensim
import torch
import transformers
from programs import PROGRAM
from torch import nn

LAYERS = 2


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def llama():
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        hidden_size=256,
        intermediate_size=512,
        num_hidden_layers=LAYERS,
        num_attention_heads=8,
        vocab_size=512,
        use_cache=False,
    )
    return transformers.LlamaForCausalLM(config).to(torch.bfloat16).eval()


def mlp():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(128, 256), nn.GELU(), nn.Linear(256, 128))


def on(device, model, **options):
    return torch.compile(model, backend="tt", options={"device": device, **options})


def collectives():
    return [op["name"] for op in tensim.last_profile().to_dict()["ops"] if op["communication"]]


@pytest.mark.parametrize(("device", "chips", "level"), [("n300", 2, 0), ("t3000", 8, 0), ("p150x8", 8, 2)])
def test_a_tensor_parallel_llama_matches_one_chip_with_two_reductions_in_a_layer(device, chips, level):
    model, tokens = llama(), torch.randint(512, (1, 64))
    compiled = on(device, model, optimization_level=level)
    alone = compiled(tokens).logits
    one_chip = tensim.last_profile()
    tensim.tensor_parallel(model, tensim.Mesh(range(chips), (1, chips), ("batch", "model")), "model")
    assert tensim.pcc(compiled(tokens).logits, alone) >= 0.999
    assert collectives() == ["ReduceScatter", "AllGather"] * 2 * LAYERS
    profile = tensim.last_profile()
    assert (one_chip.mesh, one_chip.communication_ns, profile.mesh) == ((1, 1), 0, (1, chips))
    assert 0 < profile.communication_ns < profile.kernel_ns
    assert profile.dram_peak_bytes < one_chip.dram_peak_bytes


def test_data_parallel_chips_each_do_a_share_of_the_batch_and_exchange_nothing():
    model, batch = mlp(), torch.randn(256, 128)
    quarter = tensim.profile(model, batch[:64], device="quietbox2")
    tensim.data_parallel(batch, tensim.Mesh(range(4), (4,)))
    assert tensim.pcc(on("quietbox2", model)(batch), model(batch)) > 0.9999
    assert tensim.last_profile().kernel_ns == quarter.kernel_ns


SPECS = [(None, None), ("a", None), (None, "b"), ("a", "b"), ("b", "a"), (("a", "b"), None), (None, ("a", "b"))]


def test_no_sharding_changes_the_values():
    mesh, random = tensim.Mesh(range(8), (2, 4), ("a", "b")), np.random.default_rng(0)
    compiled = on("t3000", lambda x, w, y: (torch.softmax(x @ w, -1) * y, (x @ w).mean(0), (y.T + 1).sum(-1)))
    for _ in range(12):
        sizes = random.choice([8, 40, 256], 3)
        tensors = [torch.randn(*sizes[list(dims)]) / 4 for dims in ((0, 1), (1, 2), (0, 2))]
        expected = compiled(*tensors)
        for tensor in tensors:
            tensim.mark_sharding(tensor, mesh, SPECS[random.integers(len(SPECS))])
        for got, wanted in zip(compiled(*tensors), expected, strict=True):
            torch.testing.assert_close(got, wanted, rtol=0.02, atol=0.02)


def test_a_mark_within_a_model_holds_for_what_follows():
    mesh = tensim.Mesh(range(2), (2,), ("x",))

    def model(x):
        hidden = x.relu()
        tensim.mark_sharding(hidden, mesh, (None, "x"))
        return hidden + 1

    x = tensim.mark_sharding(torch.randn(64, 64), mesh, ("x", None))
    torch.testing.assert_close(on("n300", model)(x), model(x.clone()))
    assert collectives() == ["AllToAll"]


@pytest.mark.parametrize("causal", [False, True])
def test_a_split_sequence_uses_ring_attention(causal):
    def attend(q, k, v):
        return nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)

    mesh = tensim.Mesh(range(4), (4,))
    tensors = [tensim.mark_sharding(torch.randn(1, 4, 512, 64).bfloat16(), mesh, (None, None, 0, None)) for _ in "qkv"]
    assert tensim.pcc(on("p150x8", attend)(*tensors), attend(*tensors)) > 0.999
    assert [op.name for op in tensim.last_profile().ops] == ["RingJointSDPA"]
    times = [chip["kernel_ns"] for chip in tensim.last_profile().to_dict()["chips"]]
    assert (times[3] > 1.5 * times[0]) == causal


def test_the_mesh_option_splits_a_model_without_marks_and_sweeps():
    model, batch = mlp(), torch.randn(64, 128)
    assert tensim.pcc(on("t3000", model, mesh="2x4")(batch), model(batch)) > 0.9999
    assert collectives() == ["ReduceScatter", "AllGather"]
    rows = tensim.sweep(model, batch, {"mesh": ["1x1", "1x2", (2, 1)]}, device="t3000").rows
    assert len({row.total_ns for row in rows}) == 3


def test_marks_survive_on_meta_tensors():
    model = mlp().to("meta")
    tensim.tensor_parallel(model, tensim.Mesh(range(2), (2,)), 0, columns=["0"], rows=["2"])
    assert tensim.profile(model, torch.randn(64, 128), device="p300").communication_ns > 0


@pytest.mark.parametrize(
    ("shape", "mesh", "spec", "words"),
    [
        ((64, 64), (2,), ("y", None), "no axis 'y'. It has 'x'"),
        ((64, 64), (2,), ("x",), "an entry for each dimension"),
        ((64, 64), (2,), ("x", "x"), "each axis once"),
        ((63, 64), (2,), ("x", None), "63 elements, which 2 chips cannot share evenly. 64 would fit"),
        (
            (64, 64),
            (4,),
            ("x", None),
            "1x4 does not fit n300.*It would fit bh_galaxy, galaxy, p150x4, p150x8, quietbox2, t3000",
        ),
    ],
)
def test_a_bad_sharding_says_what_would_fit(shape, mesh, spec, words):
    with pytest.raises(tensim.Error, match=words):
        x = tensim.mark_sharding(torch.empty(shape), tensim.Mesh(range(mesh[0]), mesh, ("x",)), spec)
        tensim.profile(torch.relu, x, device="n300")


def test_a_model_that_is_too_large_names_a_mesh_that_would_hold_it():
    with torch.device("meta"):
        model, batch = nn.Sequential(*[nn.Linear(32768, 32768, bias=False) for _ in range(8)]), torch.empty(32, 32768)
    with pytest.raises(tensim.Error, match="1x4"):
        tensim.profile(model, batch, device="t3000", mesh="1x2")
    assert tensim.profile(model, batch, device="t3000", mesh="1x4").dram_peak_bytes < 12 << 30


@pytest.mark.parametrize("mesh", ["2x4", "1x8", "1x2"])
def test_generated_code_opens_the_mesh_and_gives_the_same_values_and_time(mesh, tmp_path):
    model, batch = mlp(), torch.randn(64, 128)
    export = {"backend": "codegen_py", "export_path": tmp_path, "export_tensors": True}
    expected = on("t3000", model, mesh=mesh, **export)(batch)
    words = ["--device", "t3000", "--json", tmp_path / "run.json", tmp_path / "main.py"]
    subprocess.run([sys.executable, "-m", "tensim.ttnn", *words], check=True, capture_output=True)
    np.testing.assert_array_equal(np.load(tmp_path / "outputs/output_0.npy"), expected)
    assert json.loads((tmp_path / "run.json").read_text())["kernel_ns"] == tensim.last_profile().kernel_ns


def test_a_saved_profile_keeps_its_mesh_and_compares_with_its_own_export(tmp_path):
    profile = tensim.profile(mlp(), torch.randn(64, 128), device="t3000", mesh="1x4")
    profile.save(tmp_path / "p.json")
    assert tensim.Profile.load(tmp_path / "p.json").to_dict() == profile.to_dict()
    subprocess.run([PROGRAM, "export", tmp_path / "p.json", "--ops-csv", tmp_path / "ops.csv"], check=True)
    subprocess.run([PROGRAM, "compare", tmp_path / "ops.csv", "--json", tmp_path / "c.json"], check=True)
    assert json.loads((tmp_path / "c.json").read_text())["with_unmodelled"]["per_op_error"] < 1e-3
