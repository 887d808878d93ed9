import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """The user's cache is left alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENSIM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def published():
    """The path of a file of the published data. Without it the test is skipped, or with CI set, fails."""

    def find(relative):
        path = Path(__file__).parents[2] / "shared/data" / relative
        if not path.exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"{path} is missing. See The data in docs/accuracy.md"
            )
        return path

    return find
