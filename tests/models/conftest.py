import sys

import pytest


@pytest.fixture(autouse=True)
def fresh_dynamo():
    """Models share the code of their wrappers, and Dynamo would keep what it learned of one for the next."""
    yield
    if "torch._dynamo" in sys.modules:
        sys.modules["torch._dynamo"].reset()
