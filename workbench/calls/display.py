"""A call's request as people read and copy it. It is made without the key, so it cannot leak one."""

import re
import shlex

from workbench.calls.prepare import Call
from workbench.connections.connection import Connection
from workbench.connections.proxies import DIRECT, parse_proxy
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.secrets import MASK

_VARIABLE = re.compile("\0(\\w+)\0")


def request_head(call: Call) -> str:
    connection, url = call.connection, call.request.url
    if connection.is_embedded:
        return url
    key = MASK if connection.sends_key or connection.needs_key else ""
    headers = _headers(call, key, dict.fromkeys(connection.header_names, MASK))
    if connection.takes_secret:
        from workbench.providers.ernie_token import signed_url

        url = signed_url(url, MASK)
    return "\n".join([f"POST {url}", *(f"{name}: {value}" for name, value in headers.items())])


def key_variables(connection: Connection) -> tuple[str, ...]:
    """Where a script or a program looks for the key."""
    return connection.key_variables or ("API_KEY",)


def secret_variables(connection: Connection) -> tuple[str, ...]:
    return connection.secret_variables or ("SECRET_KEY",)


def header_variables(connection: Connection) -> dict[str, str]:
    named = dict(connection.header_variables)
    return {name: named.get(name) or "HEADER_" + re.sub(r"\W", "_", name).upper() for name in connection.header_names}


def as_curl(call: Call, *, for_elsewhere: bool = False) -> str:
    """A command for a POSIX shell, which takes secrets from the environment.

    `for_elsewhere` makes it the same whichever variables are set here.
    """
    connection, url = call.connection, call.request.url
    if connection.is_embedded:
        raise InputError(tr("The embedded model runs inside the workbench, so curl cannot reach it."))
    found = (None, None) if for_elsewhere else (connection.found_key_variable, connection.found_secret_variable)
    key = _variable(found[0] or key_variables(connection)[0]) if found[0] or connection.needs_key else ""
    route, login = _route_options(connection), ""
    if connection.takes_secret:
        from workbench.providers.ernie_token import signed_url, token_url

        secret = _variable(found[1] or secret_variables(connection)[0])
        command = " ".join(["curl --silent --globoff --data ''", *route, _quoted(token_url(connection, key, secret))])
        login = f"""ACCESS_TOKEN=$({command} \\\n  | sed -n 's/.*"access_token": *"\\([^"]*\\)".*/\\1/p')\n"""
        url = signed_url(url, _variable("ACCESS_TOKEN"))
    extra = {name: _variable(variable) for name, variable in header_variables(connection).items()}
    lines = [f"{login}curl --no-buffer --globoff {_quoted(url)}"]
    lines += [f"--header {_quoted(f'{name}: {value}')}" for name, value in _headers(call, key, extra).items()]
    # A here-document has no limit on its size and needs no quoting.
    return " \\\n  ".join([*lines, *route, f"--data-binary @- <<'JSON'\n{format_json(call.request.body)}\nJSON\n"])


def _headers(call: Call, key: str, extra: dict[str, str]) -> dict[str, str]:
    connection, replaced = call.connection, {name.lower() for name in extra}
    own = call.provider.headers(connection, key)
    return {name: value for name, value in own.items() if name.lower() not in replaced} | extra


def _route_options(connection: Connection) -> list[str]:
    options = [f"--cacert {shlex.quote(connection.ca_file)}"] if connection.ca_file else []
    if connection.proxy == DIRECT:
        options.append("--noproxy '*'")
    elif connection.proxy:
        proxy = parse_proxy(connection.proxy)
        options.append(f"--proxy {shlex.quote(proxy.url)}")
        options += [f'--proxy-user {shlex.quote(proxy.user)}:"$PROXY_PASSWORD"'] if proxy.user else []
    return options


def _variable(name: str) -> str:
    """Stands for an environment variable until the text is quoted. No address or header can hold a NUL."""
    return f"\0{name}\0"


def _quoted(text: str) -> str:
    if not _VARIABLE.search(text):
        return shlex.quote(text)
    return '"' + _VARIABLE.sub(r"$\1", re.sub(r'(["$`\\])', r"\\\1", text)) + '"'
