"""Projects for tests, and calls made through the product's own services."""

import json
import os
from contextlib import aclosing
from pathlib import Path

import pytest

from workbench.app.services import Services
from workbench.calls.compose import compose
from workbench.calls.send import assembler_for
from workbench.connections.connection import Connection
from workbench.core.folders import Folders
from workbench.project.files import parse_project

KEY = "test-key-0000-planted"


def project_of(layers=None, **fields):
    return parse_project(json.dumps({"format": 1, "layers": layers or {}, **fields}), "test.json")[0]


def write_project(path, layers=None, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format": 1, "layers": layers or {}, **fields}, indent=1), encoding="utf-8")
    return path


def files_holding(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def corpus(*parts):
    root = os.environ.get("WORKBENCH_CORPUS")
    return Path(root, *parts) if root else None


@pytest.fixture
async def services(home):
    async with aclosing(Services(Folders.for_user())) as made:
        yield made


@pytest.fixture
def connect(services, server):
    """Saves a connection to the scripted server, under the name `test` unless told otherwise."""

    def save(preset="custom", *, name="test", key=None, proxy_password=None, **settings):
        connection = Connection(name, preset, **{"base_url": server.url, **settings})
        services.connections.save(connection, key=key, proxy_password=proxy_password)

    return save


def prepared(services, layers=None, *, model="test/tiny", folder=Path(), **fields):
    project = project_of(layers or {"purpose": "Hi"}, models=[model], **fields)
    return services.prepare(compose(project, project.models[0], folder, services.templates))


async def answer_to(services, layers=None, **fields):
    call = prepared(services, layers, **fields)
    assembler = assembler_for(call)
    async for chunk in services.send(call):
        assembler.add(chunk)
    return assembler.answer()
