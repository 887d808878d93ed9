"""tensim.ttnn beside the real package."""

import inspect
import json
import subprocess
import sys
from types import ModuleType

import pytest
from conftest import HERE, ROOT
from tensim import ttnn
from ttnn_cases import ACCEPTED, REFUSED

OURS_ALONE = {"profile", "BlackholeComputeKernelConfig"}  # TTNN has the second only in ttnn.types.
# Each family of ours is one function, which takes the keywords of them all.
SHARED_KEYWORDS = {"fast_and_approximate_mode", "rounding_mode", "dtype", "compute_kernel_config", "activations"}
SHARED_KEYWORDS |= {"output_padding", "mirror_kernel", "slice_config", "dram_slice_config"}
# An older TTNN had this, and the real open_device takes that without listing it.
SHARED_KEYWORDS |= {"in_place_halo", "num_command_queues"}


def exported():
    names = {name: thing for name, thing in vars(ttnn).items() if name[0] != "_" and not isinstance(thing, ModuleType)}
    for module in ("transformer", "experimental"):
        functions = vars(getattr(ttnn, module)).items()
        names |= {f"{module}.{name}": each for name, each in functions if getattr(each, "__wrapped__", None)}
    return {name: thing for name, thing in names.items() if name not in OURS_ALONE}


def is_binary(function):
    return "input_tensor_a_activations" in inspect.signature(function).parameters


@pytest.fixture(scope="module")
def answers(real_python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    real_python("n150", HERE / "ask.py", "real", folder / "real", *exported())
    command = [sys.executable, HERE / "ask.py", "simulated", folder / "simulated"]
    subprocess.run(command, env={"PYTHONPATH": ROOT / "tests/python"}, check=True)
    real, keywords = json.loads((folder / "real").read_text())
    # For the tests that run without the package.
    lines = ",\n".join(f"{json.dumps(call)}: {json.dumps(real[call])}" for call in ACCEPTED)
    (ROOT / "tests/golden/ttnn_answers.json").write_text(f"{{\n{lines}\n}}\n")
    return json.loads((folder / "simulated").read_text())[0], real, keywords


@pytest.mark.parametrize("call", ACCEPTED)
def test_both_give_the_same_tensor(call, answers):
    assert answers[0][call] == answers[1][call] != "refused"


@pytest.mark.parametrize("call", REFUSED)
def test_both_refuse(call, answers):
    assert answers[0][call] == answers[1][call] == "refused"


def test_every_name_and_keyword_is_ttnns(answers):
    keywords = answers[2]
    assert [name for name, words in keywords.items() if words is None] == []
    unknown = {}
    for name, thing in exported().items():
        if inspect.isfunction(thing) and not is_binary(thing) and "kwargs" not in keywords[name]:
            kinds = inspect.signature(thing).parameters.items()
            own = {word for word, each in kinds if each.kind == each.KEYWORD_ONLY}
            unknown[name] = own - set(keywords[name]) - SHARED_KEYWORDS
    assert {name: words for name, words in unknown.items() if words} == {}
