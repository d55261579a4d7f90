import pytest

from lopsided.datasets import make_loans


@pytest.fixture
def loans(tmp_path, monkeypatch):
    """600 loans, 24 in default, as `loans.csv` in the current folder."""
    monkeypatch.chdir(tmp_path)
    frame = make_loans(600)
    frame.write_csv("loans.csv")
    return frame
