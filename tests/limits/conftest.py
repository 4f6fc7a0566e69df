import pytest


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    """So that messages name files briefly."""
    monkeypatch.chdir(tmp_path)
