"""Labels the embedded model as a demo, and offers the next step."""

from functools import partial

from PySide6.QtCore import Signal

from workbench.app.discovery import Offer, key_offers, running_offers
from workbench.app.services import Services
from workbench.connections.presets import EMBEDDED_PRESET
from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.project.schema import split_model
from workbench.ui.widgets.notice import Link, Notice

_MOST_OFFERS = 2


class DemoNotice(Notice):
    chosen = Signal(str)  # a connection, or nothing for any

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._is_demo = services, False

    def show_model(self, model: str) -> None:
        self._is_demo = split_model(model)[0] == EMBEDDED_PRESET
        self._offer(key_offers())

    async def look_for_servers(self) -> None:
        """Only after a run, because opening a project must make no request."""
        if self._is_demo:
            self._offer([*await running_offers(self._services), *key_offers()])

    def _offer(self, offers: list[Offer]) -> None:
        offers = offers[:_MOST_OFFERS]
        text = sentences(tr("This is a small demo model."), *(offer.reason for offer in offers))
        links: list[Link] = [(tr("Use {name}…", name=o.title), partial(self.chosen.emit, o.connection)) for o in offers]
        self.say(
            text if self._is_demo else "", links=links or [(tr("Use a better one…"), partial(self.chosen.emit, ""))]
        )
