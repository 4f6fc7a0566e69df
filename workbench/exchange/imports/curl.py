"""A curl command, as vendors' docs and browsers write it. It is read, never run."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from workbench.connections.addresses import split_address, with_scheme
from workbench.connections.presets import CUSTOM_PRESET, presets
from workbench.connections.proxies import parse_proxy
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import VALUE_DEPTH, parse_json
from workbench.core.phrases import sentences
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.keys import is_secret_name
from workbench.exchange.imports.reading import Server
from workbench.exchange.imports.request import is_request, read_request
from workbench.exchange.imports.shell import Command, commands

_BODY = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json")
_LOGINS = ("-u", "--user", "--oauth2-bearer", "-b", "--cookie")
_PROXY_LOGINS = ("-U", "--proxy-user")
_PROXY_SCHEMES = {"-x": "http", "--proxy": "http", "--socks5": "socks5", "--socks5-hostname": "socks5h"}
_WITH_VALUE = (
    *_BODY,
    *_LOGINS,
    *_PROXY_LOGINS,
    *_PROXY_SCHEMES,
    *("-H", "--header", "--url", "-X", "--request", "-o", "--output", "--noproxy", "--cacert"),
    *("-m", "--max-time", "--connect-timeout", "--retry", "-A", "--user-agent", "-e", "--referer", "-w", "--write-out"),
)
_USUAL_HEADER = re.compile(
    r"accept.*|content-.*|sec-.*|anthropic-version|cache-control|connection|dnt"
    r"|origin|pragma|priority|referer|user-agent",
    re.IGNORECASE,
)
_PROTOCOLS = {"/chat/completions": "", "/completions": "", "/responses": "openai-responses", "/messages": "anthropic"}
_VARIABLE = re.compile(r"\$\{?([A-Z_][A-Z0-9_]*)\}?")


def read_curl(text: str, draft: Draft) -> None:
    calls, given, variables = [], None, set[str]()
    for command in commands(text):
        given = command.given or given  # it may be written to a file or piped first
        variables |= command.variables
        for name, _, value in (word.partition("=") for word in command.words):
            if name.isidentifier() and is_secret_name(name):
                draft.keep_secret(value)
        start = next((at for at, word in enumerate(command.words) if word in ("curl", "curl.exe")), None)
        if start is not None:
            calls.append(Command(command.words[start + 1 :], given, variables))
    with_body = [call for call in calls if any(name in _BODY and value for name, value in _options(call.words))]
    if not with_body:
        raise InputError(tr("The curl command sends no body with --data or --json, so it holds no prompt."))
    if len(with_body) > 1:
        draft.drop(tr("Of several curl commands, only the first is read."))
    _read_call(with_body[0], draft)


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value. An address has the name `--url`."""
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        if word.startswith("--") and equals:
            yield name, value
        elif word.startswith("--"):
            yield word, next(remaining, "") if word in _WITH_VALUE else ""
        elif short := re.match(r"-[sSLNkvifg]*([A-Za-z])", word):
            name = f"-{short[1]}"
            yield name, (word[short.end() :] or next(remaining, "")) if name in _WITH_VALUE else ""
        else:
            yield "--url", word


def _read_call(call: Command, draft: Draft) -> None:
    options = list(_options(call.words))
    # The value of an option that we do not know passes for an address too.
    url = max((value for name, value in options if name == "--url"), key=lambda value: "/" in value, default="")
    address, _, query = url.partition("?")
    secrets = [value for name, value in parse_qsl(query) if is_secret_name(name)]
    secrets += [value.rpartition(":")[2] for name, value in options if name in _LOGINS]
    secrets += re.findall(r"//[^/:@]*:([^/@]*)@", address)
    for header, _, value in (value.partition(":") for name, value in options if name in ("-H", "--header")):
        if is_secret_name(header.strip()):
            secrets += value.split()[-1:]
        elif not _USUAL_HEADER.fullmatch(header.strip()):
            draft.drop(tr("The header “{name}” is left out: headers belong to a connection.", name=header.strip()))
    draft.keep_secret(*secrets)
    if draft.secrets or any(not secret.startswith("$") for secret in secrets):
        draft.drop(tr("The key in the command is not stored. Give it to a connection."))
    proxy = _take_proxy(options, draft)
    body = next(value for name, value in options if name in _BODY and value)
    if body.startswith("@"):
        if call.given is None and body == "@-":
            raise InputError(tr("The body comes from standard input, and no here-document follows."))
        body = draft.companion_text(body[1:]) if call.given is None else call.given
    unfilled = [
        tr("The shell variable {name} is not looked up, and stays as text.", name=name)
        for name in sorted(call.variables)
        if name in body
    ]
    draft.dropped += unfilled
    try:
        request = parse_json(body, deepest=VALUE_DEPTH)
    except InputError as error:
        raise InputError(sentences(tr("In the command's body: {cause}", cause=error.message), *unfilled)) from None
    if not is_request(request):
        raise InputError(tr("The command's body has no “messages”, “contents”, “input” or “prompt”."))
    read_request(request, draft, address)
    if draft.models and draft.models[0]["model"].startswith(f"{CUSTOM_PRESET}/"):
        server, ca_file = _server(with_scheme(address), secrets), dict(options).get("--cacert", "")
        draft.server = server and server._replace(proxy=proxy, ca_file="" if "$" in ca_file else ca_file)


def _take_proxy(options: list[tuple[str, str]], draft: Draft) -> str:
    """As a connection names it, which is without the password. As in curl, the last of an option counts."""
    address = login = ""
    for name, value in options:
        if name in _PROXY_SCHEMES:
            address = value if "://" in value or not value else f"{_PROXY_SCHEMES[name]}://{value}"
        elif name in _PROXY_LOGINS:
            login = value
    user, _, password = login.partition(":")
    draft.keep_secret(password, *re.findall(r"//[^/:@]*:(.*)@", address))
    if not address:
        return ""
    draft.drop(tr("The proxy and its password are not stored. Give them to a connection."))
    try:
        proxy = parse_proxy(address)
    except InputError:
        return ""
    user = user or proxy.user
    return "" if "$" in proxy.url else replace(proxy, user="" if "$" in user else user).setting


def _server(address: str, secrets: list[str]) -> Server | None:
    parts = split_address(address, ("http", "https"))
    ending = next((each for each in _PROTOCOLS if address.endswith(each)), None)
    if parts is None or ending is None or "$" in address:
        return None
    root = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().removesuffix(ending)
    # A vendor's usual key goes to another address only if the user names its variable.
    usual = {name for preset in presets().values() for name in preset.key_variables}
    named = (found[1] for secret in secrets if (found := _VARIABLE.fullmatch(secret)) and found[1] not in usual)
    # To an address without a path, a connection would add a version.
    return Server(root if urlsplit(root).path else root + ending, _PROTOCOLS[ending], next(named, ""))
