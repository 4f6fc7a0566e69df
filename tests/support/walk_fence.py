"""Keeps the random walk to one folder and one scripted server, whatever it types or picks. It cannot be taken down."""

import hashlib
import os
import sys
import tempfile
from array import array
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtGui import QDesktopServices

from workbench.connections.access import Access
from workbench.connections.connection import Connection
from workbench.connections.proxies import DIRECT, choose_route
from workbench.providers.embedded.embeddings import Embedder
from workbench.providers.lazy_transport import LazyTransport
from workbench.providers.local import LocalModels
from workbench.providers.openai_chat import OpenAIChat
from workbench.providers.transport import Transport

# Our other workers only render and parse. These run a project's code, or download models.
_BARRED_WORKERS = ("workbench.scripts.", "workbench.providers.")
_CHANGES = {"os.mkdir": [0], "os.remove": [0], "os.rmdir": [0], "os.rename": [0, 1], "os.link": [1], "os.symlink": [1]}
_NEVER = ("os.system", "os.exec", "os.fork", "os.posix_spawn", "socket.sendto", "socket.gethostbyname")


def fence_in(folder, server, report):
    """Whatever gets past the redirections is refused before it reaches the system, and is reported."""
    _move_into(folder)
    _redirect_to(server)
    QDesktopServices.openUrl = lambda _: True

    def guard(event, arguments):
        if not _is_allowed(event, arguments, folder, ("127.0.0.1", server.server_port)):
            report(f"The fence refused {event} {arguments[:2]}")
            raise PermissionError(13, "Outside the fence")

    sys.addaudithook(guard)


def _move_into(folder):
    (folder / "temporary").mkdir(parents=True)
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "LANG", "PYTHONPATH", "SYSTEMROOT")}
    os.environ.clear()
    os.environ |= kept | dict.fromkeys(("HOME", "USERPROFILE", "XDG_RUNTIME_DIR"), str(folder))
    os.environ |= {
        "WORKBENCH_HOME": str(folder / "settings"),
        "TMPDIR": str(folder / "temporary"),
        "QT_QPA_PLATFORM": "offscreen",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }
    tempfile.tempdir, sys.dont_write_bytecode = None, True
    os.chdir(folder)


def _redirect_to(server):
    real_open, direct, chat = Transport.open, choose_route("", DIRECT), OpenAIChat(LazyTransport())

    def open_at_server(transport, url, headers, body, access, timeout):
        return real_open(
            transport, server.url + urlsplit(url).path, headers, body, replace(access, route=direct), timeout
        )

    def stream_from_server(_, request, access):
        own = Access(Connection("test", "vllm", base_url=server.url), direct)
        return chat.stream(replace(request, url=server.url + "/v1/chat/completions"), own)

    Transport.open, LocalModels.stream = open_at_server, stream_from_server
    Embedder._compute = lambda _, texts: [_vector(text) for text in texts]


def _vector(text):
    return array("f", [0.25 if byte % 2 else -0.25 for byte in hashlib.md5(ascii(text).encode()).digest()])


def _is_allowed(event, arguments, folder, address):
    if event == "socket.connect":
        return arguments[1] == address
    if event == "socket.getaddrinfo":
        return arguments[:2] == address
    if event == "subprocess.Popen":
        command = arguments[1]
        is_worker = command[:3] == [sys.executable, "-P", "-m"] and command[3].startswith("workbench.")
        return is_worker and not command[3].startswith(_BARRED_WORKERS)
    if event == "open":
        return not arguments[2] & (os.O_WRONLY | os.O_RDWR) or _is_inside(arguments[0], folder)
    if event in _CHANGES:
        return all(_is_inside(arguments[index], folder) for index in _CHANGES[event])
    return event not in _NEVER


def _is_inside(path, folder):
    return isinstance(path, int) or path == os.devnull or Path(os.fsdecode(path)).resolve().is_relative_to(folder)
