"""FOLDER SEED STEPS. Takes a random walk through the real window, and prints what it reached and its faults as JSON.

Each action goes to FOLDER/actions.log before it is made, so that a crash leaves a trail. A seed fixes the choices
but not the timing, so a fault may take a few walks to come back.
"""

import asyncio
import faulthandler
import gc
import json
import logging
import random
import sys
import threading
import traceback
from collections import Counter
from contextlib import aclosing
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QDialog, QMenu

from tests.support.server import Server
from tests.support.walk_fence import fence_in
from tests.support.walk_moves import Move, Moves, top_surface
from tests.support.walk_world import fresh_projects, furnish, moody_model
from tests.support.window import until
from workbench.app.services import Services
from workbench.connections.connection import Connection
from workbench.core.folders import Folders
from workbench.project.files import load_project, project_text
from workbench.ui.event_loop import EventLoop
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.window import MainWindow

_HANG_SECONDS = 200
_STEPS_IN_A_VIEW = 25
_MOST_PROJECTS = 3
_MOST_EXTRA_STEPS = 600
_VIEWS = {
    "author": "Author view",
    "desk": "Desk view",
    "test": "Test view",
    "ablate": "Ablate: what is each block worth?",
    "improve": "Improve: search for a better prompt",
    "history": "History view",
}
_FAVOURED = {"command Run": 12, "command Undo": 8, "command Redo": 4, "command New from an example…": 3}


class Trail(logging.Handler):
    """The actions so far, and every fault, from wherever it comes."""

    def __init__(self, path):
        super().__init__(logging.WARNING)
        self._file, self._actions, self.faults = path.open("w", encoding="utf-8", errors="backslashreplace"), [""], []

    def listen(self):
        sys.excepthook = lambda _, error, __: self.exception(error)
        threading.excepthook = sys.unraisablehook = lambda details: self.exception(details.exc_value)
        logging.getLogger().addHandler(self)  # asyncio logs failed callbacks, and futures that nobody read
        logging.captureWarnings(True)
        qInstallMessageHandler(self._hear_qt)

    def begin(self, action):
        self._actions.append("")
        self._write("\n", action)

    def note(self, detail):
        self._write(", ", detail)

    def fault(self, text):
        self.faults.append({"fault": text, "step": len(self._actions) - 1, "after": self._actions[-12:]})
        self._file.write(f"\nFAULT {text}")

    def exception(self, error):
        self.fault("".join(traceback.format_exception(error)))

    def emit(self, record):
        if record.exc_info or not record.name.startswith("workbench"):
            self.fault(self.format(record))

    def _hear_qt(self, kind, _, message):
        if kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg) and "This plugin does not support" not in message:
            self.fault(f"{''.join(traceback.format_stack(limit=6)[:-1])}Qt: {message}")

    def _write(self, separator, text):
        self._actions[-1] += (separator if self._actions[-1] else "") + text
        self._file.write(separator + text)
        self._file.flush()


class Walk:
    def __init__(self, folder, seed, services, trail):
        self._folder, self._services, self._trail = folder, services, trail
        self._chance, self._made = random.Random(seed), Counter()
        self._moves = Moves(self._chance, folder / "files", trail.note)
        self._tour, self._steps_in_view, self._has_run, self._steps_in_dialogs = [], 0, False, 0
        self.places, self.while_running, self.reopened = Counter(), Counter(), 0
        furnish(folder / "files")
        self._open_window([])

    @property
    def has_run_everywhere(self):
        return self.places["history"] and all(self.while_running[view] for view in _VIEWS if view != "history")

    async def step(self):
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        if self.window.closed.is_set():
            await self._restart()
        surface = top_surface(self.window)
        if not QApplication.activePopupWidget():
            surface.activateWindow()  # as a window manager would
        # From a timer, like a real event, as Qt nests an event loop for some of its own menus and questions.
        begun = asyncio.Event()
        QTimer.singleShot(0, lambda: (begun.set(), self._act()))
        await begun.wait()
        await asyncio.sleep(self._chance.choice([0, 0, 0, 0.005, 0.02, 0.05]))
        if not self._has_run:
            await self._until_ready()
        elif self._chance.random() < 0.06:
            await self._wait_a_little()

    async def finish(self):
        """Everything stops when told to, and each project saves and reopens."""
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        self._trail.begin("stop everything")
        await until(self._come_to_rest, 120)
        if self.window.closed.is_set():
            await self._restart()
        self._trail.begin("save and reopen")
        paths = [self._folder / f"last {index}" / "p.json" for index in range(len(self.window.workspace.pages))]
        for page, path in zip(self.window.workspace.pages, paths, strict=True):
            path.parent.mkdir()
            page.storage.save_as(path)
            assert project_text(load_project(path).project) == project_text(page.document.to_save())
        await self.window.shut_down(keep_drafts=False)
        await self._restart(paths)
        pages = self.window.workspace.pages
        assert [page.storage.path for page in pages] == paths
        await until(lambda: all(page.author.live.snapshot for page in pages), 120)
        self.reopened = len(pages)
        await self.window.shut_down(keep_drafts=False)
        await self.window.tasks.stop()

    def _open_window(self, paths):
        self.window = MainWindow(self._services, list(paths))
        self.window.showNormal()
        self.window.resize(1440, 900)

    async def _restart(self, paths=()):
        await self.window.tasks.stop()
        self.window.deleteLater()
        self._open_window(paths)

    def _act(self):
        surface, workspace = top_surface(self.window), self.window.workspace
        if not surface.isVisible() or not (QApplication.activeWindow() or QApplication.activePopupWidget()):
            return
        page = workspace.current
        place = page.view if surface is self.window else _kind_of(surface)
        self._steps_in_dialogs = 0 if surface is self.window else self._steps_in_dialogs + 1
        # A large dialog that is reached in many ways would otherwise take much of the walk.
        boredom = self._steps_in_dialogs + (self.places[place] / 2 if place.endswith(("Dialog", "Picker")) else 0)
        groups = [group for group in self._moves.on(surface, boredom) if group[1]]
        move = surface is self.window and self._errand({each.name: each for _, moves in groups for each in moves})
        if not move:
            [(_, moves)] = self._chance.choices(groups, [share for share, _ in groups])
            [move] = self._chance.choices(moves, [self._weight(place, each) for each in moves])
        self._made[place, move.name] += 1
        self.places[place] += 1
        self.while_running[page.view] += page.is_running
        self._trail.begin(f"[{place}] {move.name}")
        move.make()

    def _weight(self, place, move):
        """What has seldom been done is likelier."""
        return _FAVOURED.get(move.name) or move.weight / (1 + self._made[place, move.name]) ** 0.8

    def _errand(self, moves):
        """Left to chance, the walk would break each prompt, and stay in the Author view, where most commands lead."""
        self._steps_in_view += 1
        if not self._tour or self._steps_in_view > _STEPS_IN_A_VIEW:
            self._tour, self._steps_in_view = self._tour[1:] or self._chance.sample(sorted(_VIEWS), len(_VIEWS)), 0
            self._has_run = False
            if not self.while_running[self._tour[0]] or self._chance.random() < 0.5:
                return Move("open a fresh project", self._open_fresh_project)
        page, view = self.window.workspace.current, self._tour[0]
        if page.view != view and (not self._has_run or self._chance.random() < 0.5):
            return moves.get(f"command {_VIEWS[view]}")
        if not self._has_run or self._chance.random() < 0.06:
            self._has_run = True
            return Move("start a run", partial(self._moves.run, page))
        if len(self.window.workspace.pages) > _MOST_PROJECTS and self._chance.random() < 0.2:
            return Move("close the oldest project", partial(self.window.workspace.tabs.tabCloseRequested.emit, 0))
        return None

    def _open_fresh_project(self):
        agent, words = fresh_projects(self._folder / "files", self.places.total())
        is_for_agent = self._chance.random() < {"desk": 0.8, "author": 0.3, "test": 0.3}.get(self._tour[0], 0)
        self.window.workspace.open(agent if is_for_agent else words)

    async def _until_ready(self):
        """A run can start only once the view has counted its calls."""
        for _ in range(3000):
            page = self.window.workspace.pages and self.window.workspace.current
            view = page and page.tuning.get(page.view)
            if not page or (page.author.live.snapshot and not (view and view.is_working and not view.is_busy)):
                return
            await asyncio.sleep(0.02)

    async def _wait_a_little(self):
        await asyncio.sleep(0.2)
        for _ in range(40):
            if any(page.is_running for page in self.window.workspace.pages):
                await asyncio.sleep(0.05)

    def _come_to_rest(self):
        if (surface := top_surface(self.window)) is not self.window:
            surface.close() if isinstance(surface, QMenu) else QTimer.singleShot(0, lambda: _dismiss(self.window))
            return False
        running = [page for page in self.window.workspace.pages if page.is_running]
        for page in running:
            page.stop()
        return not running and self.window.tasks.is_idle


def _dismiss(window):
    surface = top_surface(window)
    if surface is not window:
        # Some dialogs ask before they close, and again after each refusal.
        QDialog.reject(surface) if isinstance(surface, QDialog) else surface.close()


def _kind_of(surface):
    kind = type(surface).__name__
    return " ".join(surface.windowTitle().split("“")[0].split()[:3]) if kind == "QDialog" else kind


async def _walk(folder, seed, steps, server, trail):
    async with aclosing(Services(Folders.for_user())) as services:
        services.connections.save(Connection("test", "vllm", base_url=server.url))
        walk = Walk(folder, seed, services, trail)
        try:
            while walk.places.total() < steps + (0 if walk.has_run_everywhere else _MOST_EXTRA_STEPS):
                await walk.step()
            await walk.finish()
        except Exception as error:
            trail.exception(error)
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in (await asyncio.wait(others, timeout=60))[1]:
            trail.fault(f"A task outlived the window: {task}")
    gc.collect()
    return {"places": walk.places, "while_running": walk.while_running, "reopened": walk.reopened}


def main(folder, seed, steps):
    faulthandler.enable()
    folder.mkdir(parents=True)
    server, trail = Server(), Trail(folder / "actions.log")
    server.script = [moody_model(seed)]
    fence_in(folder, server, trail.fault)
    trail.listen()
    application = QApplication([])
    application.setQuitOnLastWindowClosed(False)
    with collected_on_this_thread(), asyncio.Runner(loop_factory=lambda: EventLoop(application)) as runner:
        reached = runner.run(_walk(folder, seed, steps, server, trail))
    application.clipboard().clear()
    qInstallMessageHandler(None)
    calls = sum(request.body is not None for request in server.requests)
    print(json.dumps({**reached, "calls": calls, "faults": trail.faults}))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]), int(sys.argv[3]))
