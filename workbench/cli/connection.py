"""`workbench connection`"""

import getpass
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.options import AsJson, Verbose
from workbench.cli.output import print_json, say, write
from workbench.core.errors import InputError
from workbench.core.folders import Folders
from workbench.core.i18n import tr

if TYPE_CHECKING:
    from workbench.app.services import Probe
    from workbench.connections.connection import Connection
    from workbench.connections.store import ConnectionStore

app = typer.Typer(help="Manage connections to model servers.", rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The connection, as in NAME/MODEL.")]
Preset = Annotated[
    str | None, typer.Option("--preset", metavar="P", help="The vendor, or custom for any other server.")
]
Protocol = Annotated[str | None, typer.Option("--protocol", metavar="X", help="The wire format, if not the preset's.")]
BaseUrl = Annotated[str | None, typer.Option("--base-url", metavar="URL", help="The address, if not the preset's.")]
AsTyped = Annotated[bool | None, typer.Option("--url-as-typed/--no-url-as-typed", help="Add no path to the address.")]
KeyEnv = Annotated[str | None, typer.Option("--key-env", metavar="VAR", help="Take the key from this variable.")]
KeyStdin = Annotated[bool, typer.Option("--key-stdin", help="Read the key from standard input, into the keyring.")]
ProxyUrl = Annotated[
    str | None, typer.Option("--proxy", metavar="URL", help='A proxy, "direct", or "" for the system\'s.')
]


@app.command()
def add(
    name: Name,
    preset: Preset = None,
    protocol: Protocol = None,
    base_url: BaseUrl = None,
    as_typed: AsTyped = None,
    key_env: KeyEnv = None,
    key_stdin: KeyStdin = False,
    proxy: ProxyUrl = None,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> None:
    """Save a new connection."""
    from workbench.connections.connection import Connection
    from workbench.connections.presets import CUSTOM_PRESET, presets

    store = _store()
    if name in store.saved_names():
        raise InputError(tr("“{name}” exists already. Change it with “workbench connection edit”.", name=name))
    new = Connection(name, name if name in presets() else CUSTOM_PRESET)
    changes = {"preset": preset, "protocol": protocol, "base_url": base_url, "url_as_typed": as_typed}
    _save(store, new, changes, key_env, key_stdin, proxy, as_json)


@app.command()
def edit(
    name: Name,
    preset: Preset = None,
    protocol: Protocol = None,
    base_url: BaseUrl = None,
    as_typed: AsTyped = None,
    key_env: KeyEnv = None,
    key_stdin: KeyStdin = False,
    proxy: ProxyUrl = None,
    as_json: AsJson = False,
    _verbose: Verbose = False,
) -> None:
    """Change the given settings of a connection, and keep the others."""
    store = _store()
    changes = {"preset": preset, "protocol": protocol, "base_url": base_url, "url_as_typed": as_typed}
    _save(store, store.get(name), changes, key_env, key_stdin, proxy, as_json)


@app.command("list")
def list_connections(as_json: AsJson = False, _verbose: Verbose = False) -> None:
    """List the saved connections and the presets."""
    store = _store()
    rows = [_row(store, name) for name in store.names()]
    if as_json:
        return print_json(rows)
    name_width, url_width = (max(len(row.get(column, "")) for row in rows) for column in ("name", "url"))
    for row in rows:
        write(f"{row['name']:{name_width}}  {row.get('url', ''):{url_width}}  {row['status']}\n")
    return None


@app.command()
def test(name: Name, as_json: AsJson = False, _verbose: Verbose = False) -> None:
    """Check that the server answers and takes the key. No model is called."""
    probe = _probe(name)
    print_json({"name": name, "message": probe.summary}) if as_json else write(f"{probe.summary}\n")


@app.command()
def models(name: Name, as_json: AsJson = False, _verbose: Verbose = False) -> None:
    """List the models that the server offers."""
    rows = [{"model": f"{name}/{model.name}", "context_size": model.context_size} for model in _probe(name).models]
    print_json(rows) if as_json else write("".join(f"{row['model']}\n" for row in rows))


@app.command()
def remove(name: Name, as_json: AsJson = False, _verbose: Verbose = False) -> None:
    """Remove a saved connection and its secrets."""
    _store().remove(name)
    print_json({"name": name}) if as_json else write(tr("Removed {name}.", name=name) + "\n")


def _store() -> "ConnectionStore":
    from workbench.connections.store import ConnectionStore

    return ConnectionStore(Folders.for_user())


def _probe(name: str) -> "Probe":
    from workbench.cli.with_services import with_services

    return with_services(lambda services: services.probe(services.connections.get(name)))


def _save(
    store: "ConnectionStore",
    old: "Connection",
    changes: dict[str, Any],
    key_env: str | None,
    key_stdin: bool,
    proxy: str | None,
    as_json: bool,
) -> None:
    from workbench.connections.proxies import split_setting

    if key_env and key_stdin:
        raise InputError(tr("Give either --key-env or --key-stdin."))
    proxy, password = split_setting(proxy) if proxy is not None else (None, None)
    changes = {**changes, "proxy": proxy, "key_variable": "" if key_stdin else key_env}
    new = replace(old, **{field: value for field, value in changes.items() if value is not None})
    new.check()
    key = _read_key() if key_stdin else None
    # A secret held in memory would end with this command.
    if (key or password) and (problem := store.vault.problem()):
        advice = tr(
            "Secrets are never written to a file, so nothing was saved. Use --key-env, or HTTPS_PROXY for a proxy."
        )
        raise InputError(f"{problem} {advice}")
    if problem := store.save(new, key=key, proxy_password=password):
        say(f"{problem} " + tr("The settings hold no secret, so they were saved to a file."))
    if old.has_key and not key_env and not store.get(new.name).has_key:
        say(tr("The key was removed, as it was given for another address."))
    row = _row(store, new.name)
    print_json(row) if as_json else write(tr("Saved {name}: {url} ({status})", **row) + "\n")


def _read_key() -> str:
    key = (getpass.getpass(tr("Key: ")) if sys.stdin.isatty() else sys.stdin.read()).lstrip("\ufeff").strip()
    if not key:
        raise InputError(tr("Standard input held no key."))
    return key


def _row(store: "ConnectionStore", name: str) -> dict[str, Any]:
    row: dict[str, Any] = {"name": name, "saved": name in store.saved_names()}
    try:
        found = store.get(name)
        url = "" if found.is_embedded else found.url("chat/completions")
    except InputError as error:
        return row | {"ready": False, "status": error.message}
    return row | {
        "preset": found.preset,
        "url": url,
        "proxy": found.proxy,
        "ready": found.is_ready,
        "status": found.key_status,
    }
