"""Saves and describes connections for `workbench connection`."""

import getpass
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.cli.output import print_json, say, write
from workbench.connections.addresses import origin
from workbench.connections.certificates import absolute_path
from workbench.connections.connection import Connection
from workbench.connections.headers import format_headers, parse_header, variable_in
from workbench.connections.protocols import chat_url
from workbench.connections.proxies import split_setting
from workbench.connections.store import ConnectionStore
from workbench.core.errors import InputError
from workbench.core.i18n import tr, trn
from workbench.core.phrases import clauses, listed, sentences

if TYPE_CHECKING:
    from workbench.cli.commands.connection import Settings

_DETAILS = ("preset", "protocol", "url", "proxy", "headers", "ca_file", "concurrency", "requests_per_minute")


def save(store: ConnectionStore, old: Connection, given: "Settings", as_json: bool) -> None:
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
        raise InputError(sentences(problem, advice))
    if problem := store.save(new, key=key, proxy_password=password, secret=secret, headers=format_headers(headers)):
        say(sentences(problem, tr("The settings hold no secret, so they were saved to a file.")))
    _report_losses(old.without_headers(headers), store.get(new.name))
    row = row_of(store, new.name)
    print_json(row) if as_json else write(tr("Saved {name}: {url} ({status})", **row) + "\n")


def _report_losses(old: Connection, new: Connection) -> None:
    if old.has_key and not (new.has_key or new.key_variable):
        say(tr("The key was removed, as it was given for another address."))
    if old.has_secret and new.takes_secret and not (new.has_secret or new.secret_variable):
        say(tr("The secret key was removed, as it was given for another address."))
    if old.stored_header_names and origin(old.address) != origin(new.address):
        message = tr("The values of these headers were for another address. Give them again, or remove them: {names}.")
        say(message.format(names=listed(old.stored_header_names)))


def _read_key(prompt: str, *, last: bool) -> str:
    text = getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.read() if last else sys.stdin.readline()
    key = text.lstrip("\ufeff").strip()
    if not key:
        raise InputError(tr("Standard input held no key."))
    return key


def row_of(store: ConnectionStore, name: str) -> dict[str, Any]:
    row: dict[str, Any] = {"name": name, "saved": name in store.saved_names()}
    try:
        found = store.get(name)
        url = "" if found.is_embedded or found.lacks_address else chat_url(found)
    except InputError as error:
        return row | dict.fromkeys(_DETAILS) | {"ready": False, "status": error.message}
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
        "status": clauses(found.key_status, *_limits(found)),
    }


def _limits(connection: Connection) -> Iterator[str]:
    if connection.concurrency:
        yield trn("{n} call at once", "{n} calls at once", connection.concurrency)
    if connection.requests_per_minute:
        yield trn("{n} request per minute", "{n} requests per minute", connection.requests_per_minute)
