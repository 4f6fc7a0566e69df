"""Which way each connection goes, and what it lacks."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from workbench.app.doctor.keyring import check_keyring
from workbench.app.doctor.proxies import check_proxy
from workbench.app.doctor.report import Finding
from workbench.app.doctor.servers import check_server, is_local
from workbench.app.masking import without_secrets
from workbench.app.services import Services
from workbench.connections.certificates import read_authorities
from workbench.connections.connection import Connection
from workbench.connections.presets import EMBEDDED_PRESET
from workbench.connections.protocols import chat_url
from workbench.connections.proxies import choose_route
from workbench.connections.store import ConnectionStore, check_variables
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.phrases import labelled, listed, sentences


@dataclass(slots=True)
class _Survey:
    findings: list[Finding]
    local: list[tuple[Connection, bool]] = field(default_factory=list)  # and whether it is saved
    unused: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # presets' names, by their route
    proxies: set[str] = field(default_factory=set)


async def check_connections(services: Services) -> list[Finding]:
    survey = await asyncio.to_thread(_survey, services.connections)
    servers = await asyncio.gather(
        *(check_server(services, each, is_saved=is_saved) for each, is_saved in survey.local)
    )
    return [*survey.findings, *servers]


def _survey(store: ConnectionStore) -> _Survey:
    survey = _Survey([keyring := check_keyring(store.vault)])
    try:
        saved, in_keyring = store.saved_names(), store.names_in_keyring()
    except InputError as error:
        fix = tr("Mend that file, or move it away and add your connections again.")
        return _Survey([keyring, _problem("connections.json", error.message, fix)])
    for name in (name for name in store.names() if name != EMBEDDED_PRESET):
        if name in in_keyring and keyring.status != "ok":  # to read it would bring up a prompt for the password
            message = tr("The connection “{name}” is kept in the keyring.", name=name)
            survey.findings.append(_problem(name, message, tr("See to the keyring first.")))
            continue
        try:
            _add(survey, store.get(name), is_saved=name in saved)
        except InputError as error:
            fix = tr("Correct it, or run “workbench connection remove {name}” and add it again.", name=name)
            fix = fix if name in saved else tr("Correct or unset that variable.")
            survey.findings.append(_problem(name, labelled(name, error.message), fix))
    for route, names in survey.unused.items():
        message = tr("Not set up: {names}. Route: {route}.", names=listed(names), route=route)
        survey.findings.append(Finding("connections", "presets", "ok", message))
    for url in sorted(survey.proxies):
        survey.findings += check_proxy(url)
    return survey


def _add(survey: _Survey, connection: Connection, *, is_saved: bool) -> None:
    name = connection.name
    if connection.lacks_address and not is_saved:
        return
    connection.require_address()
    url = chat_url(connection)
    try:
        route = choose_route(url, connection.proxy)
    except InputError as error:
        if not any(each.message == error.message for each in survey.findings):  # all that follow the system share it
            survey.findings.append(_problem("proxy", error.message, tr("Correct or unset that variable.")))
        return
    if route.proxy:
        survey.proxies.add(route.proxy.url)
        if connection.proxy and route.proxy.user and not connection.has_proxy_password:
            message = labelled(name, tr("Its proxy has a user, but no password."))
            fix = tr(
                "Enter it under Models > Connections. Without a keyring, give the whole proxy in HTTPS_PROXY instead."
            )
            survey.findings.append(Finding("connections", "proxy", "note", message, fix))
    if connection.ca_file:
        read_authorities(connection.ca_file)
    if connection.is_ready:
        try:
            check_variables(connection)
        except InputError as error:
            fix = tr("Give that variable the right value.")
            survey.findings.append(_problem(name, labelled(name, error.message), fix))
            return
    if is_local(url, route) and connection.is_ready:
        survey.local.append((connection, is_saved))
        if not is_saved:
            return
    if not (is_saved or connection.sends_key or connection.is_ready):
        survey.unused[route.description].append(name)
        return
    url = without_secrets(url)  # a gateway may take its key in the path
    message = tr("{url}, {key}. Route: {route}.", url=url, key=connection.key_status, route=route.description)
    if connection.is_ready:
        survey.findings.append(Finding("connections", name, "ok", labelled(name, message)))
    else:
        variable = (connection.key_variables if connection.lacks_key else connection.secret_variables)[:1]
        other_ways = (tr("It can also come from {name}.", name=each) for each in variable)
        fix = sentences(tr("Enter the key under Models > Connections."), *other_ways)
        survey.findings.append(_problem(name, labelled(name, message), fix))


def _problem(name: str, message: str, fix: str) -> Finding:
    return Finding("connections", name, "problem", message, fix)
