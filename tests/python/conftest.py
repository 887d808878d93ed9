import os
import subprocess

import pytest
import tensim
from programs import PROGRAM


@pytest.fixture(autouse=True)
def default_options():
    yield
    tensim.set_compile_options({})


@pytest.fixture
def command(tmp_path):
    """Runs the tensim program in the test's folder, and checks its exit status."""

    def run(*words, status=0, **environment):
        done = subprocess.run(
            [PROGRAM, *map(str, words)], cwd=tmp_path, capture_output=True, text=True, env=os.environ | environment
        )
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    return run
