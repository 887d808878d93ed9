import re
import subprocess

import pytest
import torch


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ex", ["explain", "export"]),
        ("run m.mlir --dev", ["--device"]),
        ("run m.mlir --device p15", ["p150", "p150_130", "p150x4", "p150x8"]),
        ("run m.mlir --math-fidelity Hi", ["HiFi2", "HiFi3", "HiFi4"]),
        ("run --trace --weight", ["--weight-dtype"]),
        ("capacity hf:m --device a", ["all"]),
        ("run m.mlir --mesh a", ["auto"]),
        ("devices gal", ["galaxy"]),
        ("run --json rep", []),
    ],
)
def test_bash_completes(line, expected, command):
    typed = f"COMP_WORDS=(tensim {line}); COMP_CWORD={len(line.split())}; _tensim; echo ${{COMPREPLY[@]}}"
    assert subprocess.check_output(["bash", "-c", command("completion", "bash") + typed], text=True).split() == expected


def test_each_commands_examples_use_options_that_it_has(command):
    names = set(re.findall(r"^  ([a-z]+) {2,}\w", command("--help"), re.MULTILINE)) - {"zoo"}
    assert len(names) > 10
    for name in names:
        options, examples = command(name, "--help").split("Examples:")
        assert f"tensim {name}" in examples
        assert [word for word in re.findall(r" (--[\w-]+)", examples) if word not in options] == []


def test_saved_ttir_gives_the_same_times_without_python(command, tmp_path):
    model = torch.nn.Sequential(torch.nn.Linear(64, 96), torch.nn.GELU())
    torch.export.save(torch.export.export(model, (torch.ones(8, 64),)), tmp_path / "model.pt2")
    first = command("run", "model.pt2", "--save-ttir", "model.mlir")
    assert command("run", "model.mlir", TENSIM_PYTHON="absent").splitlines()[:8] == first.splitlines()[:8]
    assert "is TTIR already" in command("run", "model.mlir", "--save-ttir", "again.mlir", status=1)
