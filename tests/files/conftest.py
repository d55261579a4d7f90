import pytest

from lopsided.files import ReadOptions, open_table


@pytest.fixture
def opened(tmp_path):
    """Save text or bytes as a file, and open it."""

    def save_and_open(content, name="table.csv", target=None, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(path, target=target, options=ReadOptions(**options))

    return save_and_open
