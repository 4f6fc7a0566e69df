"""Keeps every test away from the user's own settings, keyring, keys and proxies."""

import os
import signal
import socket

import hypothesis
import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["WORKBENCH_LANGUAGE"] = "en"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
# The loaders that test the exports must report to nobody.
os.environ |= dict.fromkeys(("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGFUSE_TRACING_ENABLED"), "false")
os.environ["OTEL_SDK_DISABLED"] = "true"
# A shell's background job ignores Ctrl+C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest_plugins = [
    "tests.support.local_servers",
    "tests.support.outside",
    "tests.support.models",
    "tests.support.projects",
    "tests.support.server",
]

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")

_PRIVATE_ENDINGS = ("_API_KEY", "_API_TOKEN", "_PROXY")


def pytest_asyncio_loop_factories(config, item):
    """Window tests run on Qt's loop, as the window does; the others on asyncio's, as the command line does."""
    if "ui" not in item.path.relative_to(config.rootpath).parts:
        import asyncio

        return {"asyncio": asyncio.new_event_loop}
    from PySide6.QtWidgets import QApplication

    from workbench.ui.event_loop import EventLoop

    application = QApplication.instance() or QApplication([])
    application.setQuitOnLastWindowClosed(False)
    return {"qt": lambda: EventLoop(application)}


@pytest.fixture
def chinese():
    from workbench.core.i18n import use_language

    use_language("zh")
    yield
    use_language("en")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORKBENCH_HOME", str(folder))
    for name in list(os.environ):
        if name.upper().endswith(_PRIVATE_ENDINGS) or name == "DBUS_SESSION_BUS_ADDRESS":
            monkeypatch.delenv(name)
    # A port that is ours and refuses connections, so that a real Ollama on this machine is never asked.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        yield folder
