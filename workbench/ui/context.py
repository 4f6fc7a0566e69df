"""What the views of one window share."""

from PySide6.QtCore import QObject, Signal

from workbench.app.services import Services
from workbench.ui.preferences import Preferences
from workbench.ui.projects.document import Document


class Context(QObject):
    connections_changed = Signal()

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.services = services
        self.preferences = Preferences(services.folders.config)
        self.documents: list[Document] = []
