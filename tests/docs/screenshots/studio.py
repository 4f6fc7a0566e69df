"""The window for one picture. Only the cache lasts between takes, with the model and the answers of evaluations."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import AsyncExitStack, aclosing

from PySide6.QtCore import QEvent
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

from tests.docs.pages import ROOT
from tests.support.outside import TOOLS, program
from tests.support.window import Driver, activate, press, until
from workbench.app.services import Services
from workbench.connections.connection import Connection
from workbench.core.folders import Folders
from workbench.core.i18n import use_language
from workbench.core.resources import resource_path
from workbench.ui.language import qt_translated
from workbench.ui.window import MainWindow

FOLDER = TOOLS / "screenshots"
PATIENCE = 3600  # seconds; the first call downloads a model
_SIZE = 1280, 720


class Studio:
    def __init__(self, name, llama_url):
        self._name, self._llama_url, self._stack = name, llama_url, AsyncExitStack()
        self.language = "zh" if name.endswith("-zh") else "en"
        self.folder = FOLDER / "home" / "project"

    async def __aenter__(self):
        home = FOLDER / "home"
        shutil.rmtree(home, ignore_errors=True)
        for folder in (self.folder, FOLDER / "cache"):
            folder.mkdir(parents=True, exist_ok=True)
        (home / "cache").symlink_to(FOLDER / "cache")
        os.environ |= {"WORKBENCH_HOME": str(home), "WORKBENCH_LANGUAGE": self.language}
        use_language(self.language)
        self._services = await self._stack.enter_async_context(aclosing(Services(Folders.for_user())))
        self._services.connections.save(Connection("llamacpp", "llamacpp", base_url=self._llama_url))
        self._stack.enter_context(qt_translated())
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def open(self, *paths, theme="light"):
        window = MainWindow(self._services, list(paths))
        self._stack.push_async_callback(_close, window)
        window.choose_theme(theme)
        window.showNormal()
        window.setGeometry(0, 0, *_SIZE)
        QCursor.setPos(_SIZE[0] + 50, _SIZE[1] + 50)
        await activate(window)
        self.app = Driver(window)
        await self.app.preview()
        return self.app

    async def open_example(self, name, *, theme="light", **fields):
        """With these fields in place of its own."""
        shutil.copytree(resource_path("examples", self.language), self.folder, dirs_exist_ok=True)
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(json.loads(path.read_bytes()) | fields), encoding="utf-8")
        return await self.open(path, theme=theme)

    async def answer(self):
        app = self.app
        press("Ctrl+Return")
        await until(lambda: all(app.page.document.answers(column.entry.key) for column in app.columns), PATIENCE)
        await until(lambda: not app.page.is_running)
        await self.save()

    async def save(self):
        press("Ctrl+S")
        await until(lambda: not self.app.page.document.is_modified)

    async def photograph(self, widget):
        """Once it has stopped changing, with 256 colours."""
        before, picture = None, widget.grab().toImage()
        while picture != before:
            await asyncio.sleep(3)  # longer than a message stays in the status bar
            before, picture = picture, widget.grab().toImage()
        picture.save(str(whole := self.folder / "picture.png"))
        target = ROOT / "docs" / "images" / f"{self._name}.png"
        command = [program("pngquant", "pngquant"), "--nofs", "--strip", "--force", "--output", target, whole]
        await asyncio.to_thread(subprocess.run, command, check=True)
        return target


async def _close(window):
    if dialog := QApplication.activeModalWidget():
        dialog.reject()
    await window.tasks.stop()
    await window.shut_down(keep_drafts=False)
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
