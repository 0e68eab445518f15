"""For the tests that install the course afresh."""

import pytest


@pytest.fixture(autouse=True)
def bytecode_is_kept(monkeypatch):
    """As on a student's computer. Otherwise every kernel and command would compile all its libraries again."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
