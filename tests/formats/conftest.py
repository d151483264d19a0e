import pytest


@pytest.fixture
def saved(tmp_path):
    def save(contents):
        path = tmp_path / "answers.csv"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return save
