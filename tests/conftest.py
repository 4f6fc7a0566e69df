"""Keeps every test away from the user's own settings, keyring, keys and proxies."""

import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

pytest_plugins = ["tests.support.models", "tests.support.outside"]

_PRIVATE_ENDINGS = ("_API_KEY", "_API_TOKEN", "_PROXY")


def pytest_asyncio_loop_factories(config, item):
    """Window tests run on Qt's loop, as the window does; the others on asyncio's, as the command line does."""
    if "ui" not in item.path.relative_to(config.rootpath).parts:
        import asyncio

        return {"asyncio": asyncio.new_event_loop}
    import qasync
    from PySide6.QtWidgets import QApplication

    application = QApplication.instance() or QApplication([])
    application.setQuitOnLastWindowClosed(False)
    return {"qt": lambda: qasync.QEventLoop(application)}


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORKBENCH_HOME", str(folder))
    for name in list(os.environ):
        if name.upper().endswith(_PRIVATE_ENDINGS) or name == "DBUS_SESSION_BUS_ADDRESS":
            monkeypatch.delenv(name)
    # Nothing listens on the discard port, so a real Ollama on this machine is never found.
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:9")
    return folder
