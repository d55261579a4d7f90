import pytest


@pytest.fixture
def hold(monkeypatch):
    """Call it with the kilobytes above which a table is streamed."""
    return lambda kilobytes: monkeypatch.setenv("LOPSIDED_HOLD_MB", str(kilobytes / 1024))
