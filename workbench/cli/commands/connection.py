"""`workbench connection`"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli import suggestions
from workbench.cli.options import (
    AsJson,
    argument,
    flag,
    option,
)
from workbench.cli.output import print_json, write
from workbench.core.errors import InputError
from workbench.core.folders import Folders
from workbench.core.i18n import tr
from workbench.core.widths import padded, width_of

if TYPE_CHECKING:
    from workbench.app.services import Probe
    from workbench.connections.store import ConnectionStore

app = typer.Typer(name="connection", help=tr("Manage connections to model servers."))

Name = Annotated[str, argument("NAME", tr("The connection, as in NAME/MODEL."), autocompletion=suggestions.connections)]
Preset = Annotated[
    str | None,
    option(
        "--preset",
        "PRESET",
        tr("The vendor. By default the preset called NAME, or else custom."),
        autocompletion=suggestions.presets,
    ),
]
Protocol = Annotated[
    str | None,
    option("--protocol", "PROTOCOL", tr("The wire format, if not the preset's."), autocompletion=suggestions.protocols),
]
BaseUrl = Annotated[str | None, option("--base-url", "URL", tr("The address, if not the preset's."))]
AsTyped = Annotated[bool | None, flag("--url-as-typed/--no-url-as-typed", tr("Add no path to the address."))]
KeyEnv = Annotated[
    str | None, option("--key-env", "VAR", tr("Take the key from this environment variable, at each call."))
]
KeyStdin = Annotated[bool, flag("--key-stdin", tr("Read the key from standard input, into the keyring."))]
SecretEnv = Annotated[
    str | None,
    option("--secret-env", "VAR", tr("For ernie-token: take the secret key from this variable.")),
]
SecretStdin = Annotated[
    bool, flag("--secret-stdin", tr("Read the secret key from standard input, on the line after the key."))
]
Headers = Annotated[
    list[str] | None,
    option("--header", "NAME:VALUE", tr("An extra header. The value '$VAR' reads a variable.")),
]
GoneHeaders = Annotated[list[str] | None, option("--remove-header", "NAME", tr("Stop sending this header."))]
CaFile = Annotated[str | None, option("--ca-file", "FILE", tr('Also trust the authorities in this file; "" for none.'))]
ProxyUrl = Annotated[str | None, option("--proxy", "URL", tr('A proxy, "direct", or "" for the system\'s.'))]
Concurrency = Annotated[
    int | None, option("--concurrency", "N", tr("Calls at once in an evaluation; 0 for the default, 4."))
]
Rate = Annotated[
    int | None,
    option("--requests-per-minute", "N", tr("The most requests that an evaluation sends in a minute; 0 for no limit.")),
]


@dataclass(frozen=True, slots=True, repr=False)  # some options may bring a secret
class Settings:
    """The options of both `add` and `edit`. None leaves a setting as it is."""

    preset: Preset = None
    protocol: Protocol = None
    base_url: BaseUrl = None
    as_typed: AsTyped = None
    key_env: KeyEnv = None
    key_stdin: KeyStdin = False
    secret_env: SecretEnv = None
    secret_stdin: SecretStdin = False
    proxy: ProxyUrl = None
    headers: Headers = None
    ca_file: CaFile = None
    concurrency: Concurrency = None
    requests_per_minute: Rate = None


def _with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Typer cannot group options, so it is shown the fields of `Settings` in place of the parameter `given`."""
    own, shared = inspect.signature(command).parameters, inspect.signature(Settings).parameters

    @wraps(command)
    def gathering(**options: Any) -> None:
        given = Settings(**{name: options.pop(name) for name in shared})
        command(given=given, **options)

    spread = [each for name in own for each in (shared.values() if name == "given" else [own[name]])]
    gathering.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in spread}
    return gathering


@app.command(help=tr("Save a new connection."))
@_with_settings
def add(name: Name, given: Settings, as_json: AsJson = False) -> None:
    from workbench.cli.work.connection import save
    from workbench.connections.connection import Connection
    from workbench.connections.presets import CUSTOM_PRESET, presets

    store = _store()
    if name in store.saved_names():
        raise InputError(tr("“{name}” exists already. Change it with “workbench connection edit”.", name=name))
    save(store, Connection(name, name if name in presets() else CUSTOM_PRESET), given, as_json)


@app.command(help=tr("Change the given settings of a connection, and keep the others."))
@_with_settings
def edit(name: Name, given: Settings, gone_headers: GoneHeaders = None, as_json: AsJson = False) -> None:
    from workbench.cli.work.connection import save

    store = _store()
    old = store.get(name)
    for header in gone_headers or []:
        if old.without_headers([header]) == old:
            raise InputError(tr("“{name}” has no header {header}.", name=name, header=header.partition(":")[0]))
    save(store, old.without_headers(gone_headers or []), given, as_json)


@app.command("list", help=tr("List the saved connections and the presets."))
def list_connections(as_json: AsJson = False) -> None:
    from workbench.cli.work.connection import row_of

    store = _store()
    rows = [row_of(store, name) for name in store.names()]
    if as_json:
        print_json(rows)
        return
    names, urls = (max(width_of(row[column] or "") for row in rows) for column in ("name", "url"))
    for row in rows:
        write(f"{padded(row['name'], names)}  {padded(row['url'] or '', urls)}  {row['status']}\n")


@app.command(help=tr("Check that the server answers and takes the key. No model is called."))
def test(name: Name, as_json: AsJson = False) -> None:
    probe = _probe(name)
    print_json({"name": name, "message": probe.summary}) if as_json else write(f"{probe.summary}\n")


@app.command(help=tr("List the models that the server offers."))
def models(name: Name, as_json: AsJson = False) -> None:
    rows = [{"model": f"{name}/{model.name}", "context_size": model.context_size} for model in _probe(name).models]
    print_json(rows) if as_json else write("".join(f"{row['model']}\n" for row in rows))


@app.command(help=tr("Remove a saved connection and its secrets."))
def remove(name: Name, as_json: AsJson = False) -> None:
    _store().remove(name)
    print_json({"name": name}) if as_json else write(tr("Removed {name}.", name=name) + "\n")


def _store() -> "ConnectionStore":
    from workbench.connections.store import ConnectionStore

    return ConnectionStore(Folders.for_user())


def _probe(name: str) -> "Probe":
    from workbench.cli.with_services import with_services

    return with_services(lambda services: services.probe(services.connections.get(name)))
