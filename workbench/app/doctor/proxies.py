"""Knocks at a proxy on this machine, since a variable often outlives the program that it names. Nothing is sent."""

import socket
from urllib.parse import urlsplit

from workbench.app.doctor.report import Finding
from workbench.app.doctor.servers import PATIENCE_SECONDS
from workbench.connections.addresses import is_loopback
from workbench.core.i18n import tr


def check_proxy(url: str) -> list[Finding]:
    """Blocks."""
    parts = urlsplit(url)
    if not (parts.hostname and parts.port and is_loopback(parts.hostname)):
        return []
    try:
        socket.create_connection((parts.hostname, parts.port), PATIENCE_SECONDS).close()
    except OSError:
        message = tr("The proxy {proxy} is not running.", proxy=url)
        fix = tr("Start it, or correct the variable or the connection that names it.")
        return [Finding("connections", "proxy", "problem", message, fix)]
    return []
