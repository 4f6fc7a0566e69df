"""Asks the servers on this machine for their models."""

import asyncio
from urllib.parse import urlsplit

from workbench.app.doctor.report import Finding
from workbench.app.masking import without_secrets
from workbench.app.services import Services
from workbench.connections.addresses import is_loopback, origin
from workbench.connections.connection import Connection
from workbench.connections.proxies import Route
from workbench.core.errors import WorkbenchError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import listed, sentences

PATIENCE_SECONDS = 5
_MOST_NAMED = 8
_START_COMMANDS = {
    "ollama": "ollama serve",
    "llamacpp": "llama-server -m MODEL.gguf",
    "lmstudio": "lms server start",
    "vllm": "vllm serve MODEL",
    "sglang": "python -m sglang.launch_server --model-path MODEL",
}


def is_local(url: str, route: Route) -> bool:
    return route.proxy is None and is_loopback(urlsplit(url).hostname or "")


async def check_server(services: Services, connection: Connection, *, is_saved: bool) -> Finding:
    """Only a server that the user has set up is missed. The presets' usual ports may well be free, or another's."""
    name, place = connection.name, {"name": connection.name, "address": origin(connection.address)}
    try:
        probe = await asyncio.wait_for(services.probe(connection), PATIENCE_SECONDS)
    except TimeoutError:
        message = tr("{name} at {address} gives no answer within {n} seconds.", n=PATIENCE_SECONDS, **place)
        fix = tr("Wait until it has loaded its model, or restart it.")
    except WorkbenchError as error:
        message, fix = _failure(connection, error, place, is_saved=is_saved)
    else:
        return _listing(connection, tuple(f"{name}/{without_secrets(each.name)}" for each in probe.models), place)
    return Finding("servers", name, "problem" if is_saved else "note", message, fix)


def _failure(
    connection: Connection, error: WorkbenchError, place: dict[str, str], *, is_saved: bool
) -> tuple[str, str]:
    move = tr("“workbench connection edit {name} --base-url URL” sets another address.", name=connection.name)
    cause = without_secrets(error.message)
    if error.kind == "network" and connection.address.startswith("http://"):
        command = _START_COMMANDS.get(connection.preset)
        start = tr("Start it with “{command}”.", command=command) if command else tr("Start the server.")
        return tr("{name} is not running at {address}.", **place), sentences(start, move) if is_saved else start
    message = tr("{name} at {address}: {cause}", cause=cause, **place)
    return message, tr("Enter the key under Models > Connections.") if error.kind == "auth" else move


def _listing(connection: Connection, models: tuple[str, ...], place: dict[str, str]) -> Finding:
    if not models:
        is_ollama = connection.preset == "ollama"
        fix = tr("Fetch one with “ollama pull qwen3:8b”.") if is_ollama else tr("Load a model in the server.")
        return Finding("servers", connection.name, "note", tr("{name} at {address} has no model.", **place), fix)
    names = listed([*models[:_MOST_NAMED], *["…"] * (len(models) > _MOST_NAMED)])
    message = trn(
        "{name} at {address} has {n} model: {names}",
        "{name} at {address} has {n} models: {names}",
        len(models),
        names=names,
        **place,
    )
    return Finding("servers", connection.name, "ok", message, models=models)
