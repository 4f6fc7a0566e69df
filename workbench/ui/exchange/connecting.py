"""The connection for an imported command. It is only proposed: none is made until the user saves it."""

from dataclasses import replace

from workbench.connections.connection import Connection
from workbench.connections.presets import CUSTOM_PRESET
from workbench.exchange.imports.models import unknown_server_note
from workbench.exchange.imports.reading import Imported, Server
from workbench.project import edits
from workbench.project.schema import split_model
from workbench.ui.connections.form import name_for_address


def proposed_connection(server: Server) -> Connection:
    """It is named after the host, so that the next command for that server finds it."""
    connection = Connection(name_for_address(server.address), CUSTOM_PRESET, server.protocol, server.address)
    return replace(connection, key_variable=server.key_variable, proxy=server.proxy, ca_file=server.ca_file)


def through(imported: Imported, connection: str) -> Imported:
    entry = imported.project.columns()[0]
    model = split_model(entry.model)[1]
    project = edits.update_column(imported.project, entry.key, model=f"{connection}/{model}")
    dropped = tuple(note for note in imported.dropped if note != unknown_server_note(model))
    return replace(imported, project=project, dropped=dropped)
