"""`tensim capacity`, on a small model and on boards whose DRAM is made small to match."""

import csv
import json
import random
from xml.etree import ElementTree

import pytest
import tensim

CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 64,
    "num_hidden_layers": 1,
    "vocab_size": 512,
    "max_position_embeddings": 4096,
}
BANK = 600_000
SMALL = {"board_changes": {"dram.bank_bytes": BANK}, "optimization_level": 1}
BFP8 = 1088 / 1024


def folder_of(tmp_path_factory, config):
    folder = tmp_path_factory.mktemp("model")
    (folder / "config.json").write_text(json.dumps(config))
    return f"hf:{folder}"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return folder_of(tmp_path_factory, CONFIG)


def row_of(model, users, prompt, output=32, device="n150", **options):
    (row,) = tensim.capacity(model, users, prompt, output, device, **SMALL | options).rows
    return row


def memory_of(row):
    return row.weight_bytes + row.cache_bytes + row.activation_bytes


def test_memory_is_the_weights_and_a_cache_for_every_position(model):
    row = row_of(model, 8, 90, 30)
    assert row.cache_bytes == 8 * 128 * 2 * (2 * 64) * BFP8
    products = 256 * (256 + 128 + 128 + 256 + 3 * 512 + 512) * BFP8
    assert products + 512 * 256 * 2 <= row.weight_bytes < 1.2 * (products + 512 * 256 * 2)
    assert row.token_ns > (products + row.cache_bytes * 90 / 128) / 288
    assert row.token_range_ns[0] < row.token_ns < row.token_range_ns[1]
    assert row.tokens_per_s == pytest.approx(8e9 / row.token_ns)


def test_fewer_users_or_a_shorter_context_never_need_more(model):
    chance = random.Random(0)
    users, prompt = chance.randint(9, 16), chance.randint(200, 300)
    more = row_of(model, users, prompt)
    for less in row_of(model, chance.randint(1, 8), prompt), row_of(model, users, chance.randint(1, 100)):
        assert less.cache_bytes < more.cache_bytes
        assert memory_of(less) <= memory_of(more)
        assert less.token_ns <= more.token_ns
        assert less.first_token_ns <= more.first_token_ns
        assert less.max_context >= more.max_context
        assert less.max_users >= more.max_users


def test_a_prompt_that_ends_within_a_tile_takes_no_longer_than_one_that_fills_it(model):
    assert row_of(model, 8, 100).first_token_ns <= row_of(model, 8, 128).first_token_ns


def test_one_token_more_needs_no_less_memory_though_it_shortens_the_chunks(tmp_path_factory):
    model = folder_of(tmp_path_factory, CONFIG | {"max_position_embeddings": 16384})
    whole, chunked = (row_of(model, 1, prompt) for prompt in (4096, 4097))
    assert memory_of(whole) <= memory_of(chunked)


def test_a_window_bounds_the_cache_and_so_not_the_context(tmp_path_factory):
    window = {"model_type": "mistral", "architectures": ["MistralForCausalLM"], "sliding_window": 64}
    row = row_of(folder_of(tmp_path_factory, CONFIG | window), 64, 200, board_changes={"dram.bank_bytes": 2_500_000})
    assert row.cache_bytes == 64 * 64 * 2 * (2 * 64) * BFP8
    assert row.max_context == 4096


@pytest.mark.parametrize("device", ["n150", "n300"])
def test_the_limits_fit_and_the_next_step_up_does_not(model, device):
    row = row_of(model, 16, 224, device=device)
    assert 256 < row.max_context < 4096
    assert row_of(model, 16, row.max_context - 32, device=device).fits
    assert row_of(model, row.max_users, 224, device=device).fits
    for beyond in row_of(model, 16, row.max_context, device=device), row_of(model, row.max_users + 1, 224, 32, device):
        assert not beyond.fits
        assert beyond.token_ns is None
        assert beyond.missing_bytes == memory_of(beyond) - 12 * BANK > 0


def test_the_advice_for_a_board_that_is_too_small_works_and_is_not_on_already(model):
    row = row_of(model, 16, 800)
    assert (row.fits, row.fits_with) == (False, "--kv-dtype bfp4")
    assert row_of(model, 16, 800, kv_dtype="bfp4").fits
    table = tensim.capacity(model, 64, 800, 32, "n150", **SMALL, kv_dtype="bfp4")
    assert "--" not in repr(table).partition("does not fit, by ")[2]


def test_a_token_takes_the_mean_time_over_the_output(model):
    early, whole, late = (row_of(model, 4, prompt, 1024 - prompt).token_ns for prompt in (32, 512, 992))
    assert early < whole < late


def test_the_command_writes_every_form(model, command, tmp_path):
    words = ["capacity", model, "--users", 4, "--prompt", 96, "--output", 32, "--device", "n150,n300"]
    text = command(*words, "--json", "c.json", "--csv", "c.csv", "--plot", "c.svg", COLUMNS="80")
    assert "-O2 --trace --weight-dtype bfp8 --kv-dtype bfp8 --math-fidelity HiFi2 --mesh auto" in " ".join(text.split())
    assert max(map(len, text.splitlines())) <= 80
    rows = json.loads((tmp_path / "c.json").read_text())["rows"]
    assert [(row["board"], row["fits"], row["max_context"]) for row in rows] == [
        ("n150", True, 4096),
        ("n300", True, 4096),
    ]
    cells = list(csv.DictReader((tmp_path / "c.csv").read_text().splitlines()))
    assert [float(row["token_ns"]) for row in cells] == [row["token_ns"] for row in rows]
    points = list(ElementTree.parse(tmp_path / "c.svg").iter("{http://www.w3.org/2000/svg}circle"))
    assert len(points) == sum(len(row["curve"]) for row in rows) == 8
    # A board's figures do not depend on the others beside it, nor on who asks.
    assert tensim.capacity(model, 4, 96, 32, "n300").rows[0].token_ns == rows[1]["token_ns"]


def test_a_board_that_cannot_take_the_mesh_does_not_stop_the_others(model):
    one, two = tensim.capacity(model, 4, 96, 32, ["n150", "n300"], mesh="1x2", **SMALL).rows
    assert "does not fit n150" in one.error
    assert (one.fits, two.fits, two.mesh) == (False, True, (1, 2))


def test_bad_input_is_named_in_capacitys_own_words(model, command, tmp_path_factory):
    encoder = {"model_type": "bert", "architectures": ["BertModel"], "num_hidden_layers": 1}
    assert "not a model that generates" in command("capacity", folder_of(tmp_path_factory, encoder), status=1)
    error = command("capacity", model, "--prompt", 4096, "--output", 1, status=1)
    assert "take 4,097 positions" in error and "has 4,096" in error and "--seq" not in error
    assert "hf:ORG/NAME" in command("capacity", "model.onnx", status=1)
    assert "p151" in command("capacity", model, "--device", "p150,p151", status=1)
    assert "*.svg" in command("capacity", model, "--plot", "plot.png", status=1)
    assert "--users" in command("capacity", model, "--users", 0, status=2)
    with pytest.raises(tensim.Error, match="users should be a whole number"):
        tensim.capacity(model, users=1.5)
