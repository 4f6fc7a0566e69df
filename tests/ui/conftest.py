import asyncio
import functools

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog

from tests.support.evaluations import EQUALS, echo, words
from tests.support.projects import write_project
from tests.support.server import says
from tests.support.window import Driver, activate, press
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.window import MainWindow


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Closes windows inside the test. Between a test and its teardown Qt handles events with no asyncio loop."""
    windows, test = item.funcargs.get("windows"), item.obj
    if windows is not None:

        @functools.wraps(test)
        async def test_and_close(**fixtures):
            try:
                await test(**fixtures)
                dialogs = [each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog)]
                assert [each.windowTitle() for each in dialogs if each.isVisible()] == []
            finally:
                await _close(windows)

        item.obj = test_and_close
    return (yield)


async def _close(windows):
    for window in windows:
        await window.tasks.stop()
        await window.shut_down(keep_drafts=False)
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        assert (await asyncio.wait(others, timeout=30))[1] == set()


@pytest.fixture
def windows():
    return []


@pytest.fixture
def start(services, windows, qapp):
    """Opens a window on the given files."""

    async def open_window(*paths):
        windows.append(MainWindow(services, list(paths)))
        windows[-1].showNormal()
        windows[-1].resize(1440, 900)
        await activate(windows[-1])
        driver = Driver(windows[-1])
        await driver.preview()
        return driver

    return open_window


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p.json"


@pytest.fixture
def opened(start, path, connect):
    """Opens a window on a saved project whose model is the scripted server."""

    async def open_project(layers=None, *, preset="vllm", **fields):
        connect(preset)
        return await start(write_project(path, layers or {"purpose": "Hi"}, **{"models": ["test/tiny"], **fields}))

    return open_project


@pytest.fixture
def bench(opened, server):
    """Opens the Test view on three cases, against a server that echoes."""

    async def open_test_view(layers=None, **fields):
        if server.script[0] == says("Hello."):
            server.script = [echo]
        app = await opened(layers or {"purpose": "{{ input }}"}, **{"cases": words(3), "checks": EQUALS, **fields})
        press("Ctrl+Shift+T")
        await app.settled()
        return app

    return open_test_view


@pytest.fixture(autouse=True)
def _empty_clipboard(qapp):
    """The offscreen platform would free its content after Python has ended, and crash."""
    yield
    qapp.clipboard().clear()


@pytest.fixture(autouse=True, scope="module")
def _garbage_collection(qapp):
    with collected_on_this_thread():
        yield
