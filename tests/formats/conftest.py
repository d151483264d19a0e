import pytest


@pytest.fixture
def saved(tmp_path):
    def save(contents, suffix=".csv"):
        path = tmp_path / f"answers{suffix}"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return save
