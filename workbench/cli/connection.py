"""`workbench connection`"""

import getpass
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.options import AsJson, Verbose
from workbench.cli.output import print_json, say, write
from workbench.core.errors import InputError
from workbench.core.folders import Folders
from workbench.core.i18n import tr, trn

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
SecretEnv = Annotated[
    str | None,
    typer.Option("--secret-env", metavar="VAR", help="For ernie-token: take the secret key from this variable."),
]
SecretStdin = Annotated[
    bool, typer.Option("--secret-stdin", help="Read the secret key from standard input, on the line after the key.")
]
Headers = Annotated[
    list[str] | None,
    typer.Option(
        "--header", metavar="NAME:VALUE", help="An extra header; repeatable. The value '$VAR' reads a variable."
    ),
]
GoneHeaders = Annotated[
    list[str] | None, typer.Option("--remove-header", metavar="NAME", help="Stop sending this header; repeatable.")
]
CaFile = Annotated[
    str | None, typer.Option("--ca-file", metavar="FILE", help='Also trust the authorities in this file; "" for none.')
]
ProxyUrl = Annotated[
    str | None, typer.Option("--proxy", metavar="URL", help='A proxy, "direct", or "" for the system\'s.')
]
Concurrency = Annotated[
    int | None, typer.Option("--concurrency", metavar="N", help="Calls at once in an evaluation; 0 for the default, 4.")
]
Rate = Annotated[
    int | None,
    typer.Option("--requests-per-minute", metavar="N", help="The most that an evaluation sends; 0 for no limit."),
]


@dataclass(frozen=True, slots=True, repr=False)  # some options may bring a secret
class _Settings:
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
    """Typer cannot group options, so it is shown the fields of `_Settings` in place of the parameter `given`."""
    own, shared = inspect.signature(command).parameters, inspect.signature(_Settings).parameters

    @wraps(command)
    def gathering(**options: Any) -> None:
        given = _Settings(**{name: options.pop(name) for name in shared})
        command(given=given, **options)

    spread = [each for name in own for each in (shared.values() if name == "given" else [own[name]])]
    gathering.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    gathering.__annotations__ = {each.name: each.annotation for each in spread}
    return gathering


@app.command()
@_with_settings
def add(name: Name, given: _Settings, as_json: AsJson = False, _verbose: Verbose = False) -> None:
    """Save a new connection."""
    from workbench.connections.connection import Connection
    from workbench.connections.presets import CUSTOM_PRESET, presets

    store = _store()
    if name in store.saved_names():
        raise InputError(tr("“{name}” exists already. Change it with “workbench connection edit”.", name=name))
    _save(store, Connection(name, name if name in presets() else CUSTOM_PRESET), given, as_json)


@app.command()
@_with_settings
def edit(
    name: Name, given: _Settings, gone_headers: GoneHeaders = None, as_json: AsJson = False, _verbose: Verbose = False
) -> None:
    """Change the given settings of a connection, and keep the others."""
    store = _store()
    old = store.get(name)
    for header in gone_headers or []:
        if old.without_headers([header]) == old:
            raise InputError(tr("“{name}” has no header {header}.", name=name, header=header.partition(":")[0]))
    _save(store, old.without_headers(gone_headers or []), given, as_json)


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


def _save(store: "ConnectionStore", old: "Connection", given: _Settings, as_json: bool) -> None:
    from workbench.connections.certificates import absolute_path
    from workbench.connections.headers import format_headers, parse_header, variable_in
    from workbench.connections.proxies import split_setting

    if given.key_env and given.key_stdin:
        raise InputError(tr("Give either --key-env or --key-stdin."))
    if given.secret_env and given.secret_stdin:
        raise InputError(tr("Give either --secret-env or --secret-stdin."))
    proxy, password = split_setting(given.proxy) if given.proxy is not None else (None, None)
    changes: dict[str, Any] = {
        "preset": given.preset,
        "protocol": given.protocol,
        "base_url": given.base_url,
        "url_as_typed": given.as_typed,
        "ca_file": given.ca_file and absolute_path(given.ca_file),
        "concurrency": given.concurrency,
        "requests_per_minute": given.requests_per_minute,
        "proxy": proxy,
        "key_variable": "" if given.key_stdin else given.key_env,
        "secret_variable": "" if given.secret_stdin else given.secret_env,
    }
    headers = dict(map(parse_header, given.headers or []))
    new = replace(old, **{field: value for field, value in changes.items() if value is not None}).with_headers(headers)
    new.check()
    if (given.secret_env or given.secret_stdin) and not new.takes_secret:
        raise InputError(tr("Only the protocol ernie-token takes a secret key."))
    key = _read_key(tr("Key: "), last=not given.secret_stdin) if given.key_stdin else None
    secret = _read_key(tr("Secret key: "), last=True) if given.secret_stdin else None
    # A secret held in memory would end with this command.
    if (key or secret or password or not all(map(variable_in, headers.values()))) and (
        problem := store.vault.problem()
    ):
        advice = tr(
            "Secrets and the values of headers are never written to a file, so nothing was saved. "
            "Use --key-env, --secret-env, --header 'NAME:$VARIABLE', or HTTPS_PROXY for a proxy."
        )
        raise InputError(f"{problem} {advice}")
    if problem := store.save(new, key=key, proxy_password=password, secret=secret, headers=format_headers(headers)):
        say(f"{problem} " + tr("The settings hold no secret, so they were saved to a file."))
    _report_losses(old.without_headers(headers), store.get(new.name))
    row = _row(store, new.name)
    print_json(row) if as_json else write(tr("Saved {name}: {url} ({status})", **row) + "\n")


def _report_losses(old: "Connection", new: "Connection") -> None:
    from workbench.connections.addresses import origin

    if old.has_key and not (new.has_key or new.key_variable):
        say(tr("The key was removed, as it was given for another address."))
    if old.has_secret and new.takes_secret and not (new.has_secret or new.secret_variable):
        say(tr("The secret key was removed, as it was given for another address."))
    if old.stored_header_names and origin(old.address) != origin(new.address):
        message = tr("The values of these headers were for another address. Give them again, or remove them: {names}.")
        say(message.format(names=", ".join(old.stored_header_names)))


def _read_key(prompt: str, *, last: bool) -> str:
    text = getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.read() if last else sys.stdin.readline()
    key = text.lstrip("\ufeff").strip()
    if not key:
        raise InputError(tr("Standard input held no key."))
    return key


def _row(store: "ConnectionStore", name: str) -> dict[str, Any]:
    from workbench.connections.protocols import chat_url

    row: dict[str, Any] = {"name": name, "saved": name in store.saved_names()}
    try:
        found = store.get(name)
        url = "" if found.is_embedded or found.lacks_address else chat_url(found)
    except InputError as error:
        return row | {"ready": False, "status": error.message}
    return row | {
        "preset": found.preset,
        "protocol": found.wire,
        "url": url,
        "proxy": found.proxy,
        "headers": list(found.header_names),
        "ca_file": found.ca_file,
        "concurrency": found.most_at_once,
        "requests_per_minute": found.requests_per_minute or None,
        "ready": found.is_ready,
        "status": ", ".join([found.key_status, *_limits(found)]),
    }


def _limits(connection: "Connection") -> Iterator[str]:
    if connection.concurrency:
        yield trn("{n} call at once", "{n} calls at once", connection.concurrency)
    if connection.requests_per_minute:
        yield trn("{n} request per minute", "{n} requests per minute", connection.requests_per_minute)
