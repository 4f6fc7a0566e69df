"""What the views of one window share."""

from PySide6.QtCore import QObject, Signal

from workbench.app.services import Services
from workbench.connections.connection import Connection
from workbench.ui.preferences import Preferences
from workbench.ui.projects.document import Document


class Context(QObject):
    connections_changed = Signal()
    import_wanted = Signal(str)  # of a text that was pasted elsewhere

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.services = services
        self.preferences = Preferences(services.folders.config)
        self.documents: list[Document] = []
        self.proposed_connections: dict[str, Connection] = {}  # by name; they fill the form, and nothing else
