"""Fetches the public files of data_files.json from their repositories, by commit, and checks their hashes."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from calibration import DATA, Error

LIST = Path(__file__).with_name("data_files.json")


def _git(folder: str, *words: str) -> bytes:
    # A repository that has gone would otherwise ask for a password.
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}
    done = subprocess.run(["git", "--literal-pathspecs", *words], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        raise Error(f"git {words[0]} failed: {done.stderr.decode(errors='replace').strip().partition(chr(10))[0]}")
    return done.stdout


def _matches(content: bytes, sha256: str) -> bool:
    return hashlib.sha256(content).hexdigest() == sha256


def _fetch(source: Mapping[str, Any], host: str, folder: Path) -> int:
    """A source's files lie in its folder `from`, and go to `to`. Only missing ones are fetched."""
    missing = {}
    for name, sha256 in source["files"].items():
        path = folder / source["to"] / source.get("renamed", {}).get(name, name)
        if not path.exists():
            missing[str(PurePosixPath(source["from"], name))] = path, sha256
        elif not _matches(path.read_bytes(), sha256):
            raise Error(f"{path} is not the published file. Delete it to fetch it again")
    if not missing:
        return 0
    with tempfile.TemporaryDirectory() as clone:
        _git(clone, "init")
        _git(clone, "remote", "add", "origin", f"{host}/{source['repository']}")
        _git(clone, "fetch", "--depth=1", "--filter=blob:none", "origin", source["commit"])
        # This brings all the files in one request. They are then read as stored, with their own line endings.
        _git(clone, "checkout", source["commit"], "--", *missing)
        for name, (path, sha256) in missing.items():
            content = _git(clone, "cat-file", "blob", f"{source['commit']}:{name}")
            if not _matches(content, sha256):
                raise Error(f"{name} does not have the listed hash")
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(path.name + ".partial")
            partial.write_bytes(content)
            partial.replace(path)
    return len(missing)


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m calibration.fetch", description=__doc__)
    parser.add_argument("--into", type=Path, default=DATA, metavar="FOLDER", help="default: %(default)s")
    parser.add_argument("--host", default="https://github.com", metavar="URL", help="default: %(default)s")
    parser.add_argument("--list", type=Path, default=LIST, metavar="FILE")
    arguments = parser.parse_args(words)
    fetched, failures = 0, 0
    for source in json.loads(arguments.list.read_text()):
        try:
            fetched += _fetch(source, arguments.host, arguments.into)
        except (Error, OSError) as error:
            failures += 1
            print(f"{source['repository']} at {source['commit'][:10]}: {error}", file=sys.stderr)
    print(f"Files fetched into {arguments.into}: {fetched}")
    if failures:
        sys.exit(f"Sources that failed: {failures}")


if __name__ == "__main__":
    main()
