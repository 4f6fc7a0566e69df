"""Nothing acts on a widget that is gone."""

import asyncio
import threading

import shiboken6
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QWidget

from tests.support.server import says
from tests.support.window import click, dialog, fill, press, until
from workbench.ui.widgets.controls import add_item, pop_up


async def test_connections_can_be_closed_while_the_keyring_is_asked(opened, services, monkeypatch):
    app, answered, get = await opened(), threading.Event(), services.connections.get
    monkeypatch.setattr(services.connections, "get", lambda name: answered.wait(60) and get(name))
    press("Ctrl+,")
    connections = await dialog("Connections")
    click(connections, "Close")
    await until(lambda: not shiboken6.isValid(connections))
    answered.set()
    await app.back()


async def test_a_dialogs_work_ends_before_the_dialog_when_the_window_is_shut_down(opened, server):
    app, server.script = await opened(), [says("Half", server.gate())]
    press("Ctrl+R")
    rewriting = await dialog("Rewrite")
    fill(rewriting.wish, "Shorter")
    await until(rewriting.write.isEnabled)
    press("Ctrl+Return")
    await until(lambda: server.requests)
    await app.window.shut_down(keep_drafts=True)
    await until(lambda: not shiboken6.isValid(rewriting))
    await asyncio.sleep(0.1)


async def test_a_menu_closes_with_the_widget_that_it_was_opened_from(opened):
    app = await opened()
    owner = QWidget(app.window)
    pop_up(owner, lambda menu: add_item(menu, "Hide", owner.hide), QPoint(9, 9))
    assert QApplication.activePopupWidget()
    shiboken6.delete(owner)
    assert QApplication.activePopupWidget() is None
