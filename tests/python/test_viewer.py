"""The real window, on a virtual display, driven by keys and clicks. Its title says what is selected."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image, ImageChops
from programs import PROGRAM

ROOT = Path(__file__).parents[2]
BLOCK = ROOT / "models/transformer_block.mlir"
PANELS = ["chip", "graph", "memory", "roofline", "decisions", "compare", "mesh"]


@pytest.fixture(scope="module")
def display():
    words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1700x1100x24"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


class Window:
    def __init__(self, display, process):
        self.display, self.process = display, process
        self.id = self.send("search", "--sync", "--onlyvisible", "--name", " - tensim$")
        self.send("windowfocus", "--sync", self.id)

    def send(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(
            command, env=os.environ | {"DISPLAY": self.display}, text=True, timeout=60
        ).strip()

    def click(self, x, y):
        self.send("mousemove", "--window", self.id, x, y, "sleep", 0.3, "click", 1)

    def until(self, pattern):
        """Waits until the title matches and nothing is being simulated."""
        deadline = time.monotonic() + 60
        while "working" in (title := self.send("getwindowname", self.id)) or not re.search(pattern, title):
            assert time.monotonic() < deadline, title
            time.sleep(0.05)
        return title


@pytest.fixture
def view(display, tmp_path):
    opened = []

    def start(*words):
        opened.append(
            subprocess.Popen([PROGRAM, *map(str, words)], cwd=tmp_path, env=os.environ | {"DISPLAY": display})
        )
        return Window(display, opened[-1])

    yield start
    for process in opened:
        process.kill()
        process.wait()


@pytest.fixture
def picture(command, display, tmp_path):
    def draw(*words):
        command(*words, "--screenshot", "shot.png", DISPLAY=display)
        with Image.open(tmp_path / "shot.png") as image:
            return image.copy()

    return draw


def differ(a, b):
    return ImageChops.difference(a, b).getbbox() is not None


def test_a_name_in_another_script_is_drawn(command, picture, tmp_path):
    """DejaVu Sans has Armenian, and Roboto does not. Without their glyphs, both names would be question marks."""
    pictures = []
    for name in ("\u0561\u0562\u0563", "\u0564\u0565\u0566"):
        shutil.copy(ROOT / "models/mlp.mlir", tmp_path / f"{name}.mlir")
        command("run", f"{name}.mlir", "--profile", "p.json")
        pictures.append(picture("view", "p.json"))
    assert differ(*pictures)
    assert not differ(pictures[1], picture("view", "p.json"))


def test_the_mesh_opens_any_chip(command, view):
    command("run", BLOCK, "--device", "t3000", "--mesh", "1x4", "--profile", "p.json")
    window = view("view", "p.json", "--panel", "mesh", "--op", "AllGather")
    window.until("of chip 0")
    window.click(955, 380)
    window.until("of chip 2")
    window.send("key", "period")
    window.until("of chip 3")


def test_select_an_op_and_a_core_and_scrub(command, view):
    command("run", BLOCK, "--trace", "--profile", "p.json")
    window = view("view", "p.json", "--op", "0", "--core", "0,0")
    window.until(r"op 0 \w+.*, core \(0,0\) - ")
    window.send("key", "bracketright")
    window.until("op 1 ")
    window.click(200, 170)
    costliest = window.until(r"op (?!1 )")
    window.send("key", "Down")
    window.until("op (?!" + re.search(r"op (\d+ )", costliest)[1] + ")")
    window.send("key", "slash", "sleep", 1, "type", "layernorm")
    window.send("sleep", 1, "key", "Return")
    window.until(r"op \d+ LayerNorm")

    window.click(872, 433)
    window.until(r"core \(2,3\)")
    window.send("key", "shift+Right", "shift+Up")
    window.until(r"core \(3,2\)")

    window.send("key", "Right")
    window.until("at 0 ns")
    window.send("mousemove", "--window", window.id, 900, 229, "sleep", 0.3, "mousedown", 1)
    early = window.until(r"at [1-9]")
    window.send("mousemove", "--window", window.id, 1500, 229, "sleep", 0.3, "mouseup", 1)
    late = window.until("at (?!" + early.split(" at ")[1] + ")")
    window.send("key", "space", "sleep", 0.5, "key", "space")
    window.until("at (?!" + late.split(" at ")[1] + ")")
    window.send("key", "Home")
    window.until(r"\) - tensim")
    window.send("key", "ctrl+q")
    assert window.process.wait(60) == 0


def test_apply_an_override_and_save_it(command, view, tmp_path):
    window = view("run", BLOCK, "-O1", "--trace", "--view", "--op", "mlp.down:*")
    before = window.until("^transformer_block on n150")
    (tmp_path / "overrides.json").write_text("mine")
    window.send("key", "5", "b")
    total = re.search("n150: (.*?) - ", window.until("^With overrides"))[1]
    assert total not in before

    window.send("key", "ctrl+s", "Right")
    window.until(" at ")
    assert (tmp_path / "overrides.json").read_text() == "mine"
    window.send("key", "ctrl+s", "ctrl+z")
    window.until("^transformer_block on n150")
    (pin,) = json.loads((tmp_path / "overrides.json").read_text())["ops"]
    assert (pin["match"].split(":")[0], pin["sharding"]) == ("mlp.down", "block")
    assert re.search(f"Total +{total}", command("run", BLOCK, "-O1", "--trace", "--overrides", "overrides.json"))


def test_each_panel_and_colouring_draws_something_else(command, picture):
    command("run", ROOT / "models/small_cnn.mlir", "--device", "p150", "--profile", "a.json")
    command("run", ROOT / "models/small_cnn.mlir", "--device", "p150", "-O2", "--profile", "b.json")
    choices = [("--panel", panel) for panel in PANELS if panel != "mesh"]
    choices += [("--panel", "chip", "--colour", colour) for colour in ("utilization", "l1", "shards")]
    choices += [("--panel", "chip", "--at", "0.5")]
    # Below the tabs, which would differ whatever the panels drew.
    drawn = [picture("view", "b.json", "a.json", *words).crop((600, 250, 1600, 1000)) for words in choices]
    assert all(len(image.getcolors(1 << 20)) > 50 for image in drawn)
    assert len({image.tobytes() for image in drawn}) == len(drawn)
    assert picture("view", "a.json", "--scale", "2").size == (3200, 2000)


def test_compare_shows_measured_times(command, picture):
    command("run", BLOCK, "--profile", "p.json")
    command("export", "p.json", "--ops-csv", "ops.csv")
    assert differ(picture("compare", "ops.csv", "--view"), picture("compare", "ops.csv", "--view", "--panel", "chip"))


def test_a_profile_of_version_2_opens(picture):
    old = ROOT / "tests/released/profile_2.json"
    assert differ(picture("view", old), picture("view", old, "--at", "0.5"))


@pytest.mark.parametrize("panel", ["chip", "graph", "decisions"])
def test_names_stay_text(command, picture, tmp_path, panel):
    command("run", ROOT / "models/mlp.mlir", "--profile", "p.json")
    profile = json.loads((tmp_path / "p.json").read_text())

    def named(name):
        for op in profile["ops"]:
            op["source"]["name"] = op["id"] = name
        (tmp_path / "p.json").write_text(json.dumps(profile))
        return picture("view", "p.json", "--panel", panel).crop((600, 100, 1600, 1000))

    assert differ(named('="%s%n##a'), named('="%s%n##b'))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "It is damaged"),
        (lambda text: '{"traceEvents": []}', "is not a tensim profile"),
        (lambda text: text.replace('"version":3', '"version":99'), "Update tensim"),
    ],
)
def test_a_bad_profile_is_refused(command, display, tmp_path, damage, message):
    command("run", ROOT / "models/mlp.mlir", "--profile", "p.json")
    (tmp_path / "p.json").write_text(damage((tmp_path / "p.json").read_text()))
    error = command("view", "p.json", "--screenshot", "shot.png", status=1, DISPLAY=display)
    assert "p.json" in error
    assert message in error
    assert not (tmp_path / "shot.png").exists()


def test_only_the_viewer_needs_a_display_or_opengl(command, tmp_path):
    assert "there is no display" in command("run", BLOCK, "--view", status=1, DISPLAY="", WAYLAND_DISPLAY="")
    assert not re.search("libGL|glfw|libX11", subprocess.check_output(["ldd", PROGRAM], text=True))
    alone = shutil.copy(PROGRAM, tmp_path)
    subprocess.run([alone, "devices"], check=True)
    assert "cannot start" in subprocess.run([alone, "view", "p.json"], capture_output=True, text=True).stderr
