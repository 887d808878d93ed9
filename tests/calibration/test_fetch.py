"""`make data`, against a repository on this disk."""

import hashlib
import json
import subprocess

import pytest

from calibration import DATA, fetch

FIRST = b"size,cycles\r\n64,100\r\n"


@pytest.fixture
def source(tmp_path):
    """A file whose repository has since changed it."""
    repository = tmp_path / "host/owner/name"
    (repository / "results").mkdir(parents=True)

    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        return subprocess.run(["git", *identity, *words], cwd=repository, check=True, capture_output=True, text=True)

    git("init")
    git("config", "uploadpack.allowFilter", "true")
    for content in (FIRST, b"later"):
        (repository / "results/a sweep [1].csv").write_bytes(content)
        git("add", ".")
        git("commit", "--message=measure")
    return {
        "repository": "owner/name",
        "commit": git("rev-parse", "HEAD~").stdout.strip(),
        "from": "results",
        "to": "sweeps",
        "files": {"a sweep [1].csv": hashlib.sha256(FIRST).hexdigest()},
        "renamed": {"a sweep [1].csv": "sweep.csv"},
    }


@pytest.fixture
def get(tmp_path):
    def run(*sources):
        (tmp_path / "list.json").write_text(json.dumps(sources))
        fetch.main([f"--into={tmp_path}/data", f"--host=file://{tmp_path}/host", f"--list={tmp_path}/list.json"])

    return run


def test_fetches_a_file_as_it_was_at_its_commit_and_only_once(source, get, tmp_path):
    get(source)
    assert (tmp_path / "data/sweeps/sweep.csv").read_bytes() == FIRST
    get(source | {"repository": "owner/gone"})


def test_keeps_no_file_with_another_hash(source, get, tmp_path, capsys):
    with pytest.raises(SystemExit):
        get(source | {"files": {"a sweep [1].csv": "0" * 64}})
    assert "hash" in capsys.readouterr().err
    assert not (tmp_path / "data").exists()


def test_does_not_overwrite_an_edited_file(source, get, tmp_path):
    get(source)
    (tmp_path / "data/sweeps/sweep.csv").write_text("edited")
    with pytest.raises(SystemExit):
        get(source)
    assert (tmp_path / "data/sweeps/sweep.csv").read_text() == "edited"


def test_a_repository_that_has_gone_fails_alone(source, get, tmp_path, capsys):
    with pytest.raises(SystemExit):
        get(source | {"repository": "owner/gone"}, source)
    assert "owner/gone" in capsys.readouterr().err
    assert (tmp_path / "data/sweeps/sweep.csv").exists()


def test_the_list_matches_the_data(published, tmp_path):
    published("profiles")
    fetch.main([f"--into={DATA}", f"--host=file://{tmp_path}"])
