"""A call's request as people read and copy it. It is made without the key, so it cannot leak one."""

import shlex

from workbench.calls.prepare import Call
from workbench.connections.proxies import DIRECT, parse_proxy
from workbench.core.errors import InputError
from workbench.core.i18n import tr
from workbench.core.jsontext import format_json
from workbench.core.secrets import MASK


def request_head(call: Call) -> str:
    if call.connection.is_embedded:
        return call.request.url
    headers = call.provider.headers(MASK if _has_key(call) else "")
    return "\n".join([f"POST {call.request.url}", *(f"{name}: {value}" for name, value in headers.items())])


def as_curl(call: Call) -> str:
    """A command for a POSIX shell, which takes secrets from the environment."""
    connection = call.connection
    if connection.is_embedded:
        raise InputError(tr("The embedded model runs inside the workbench, so curl cannot reach it."))
    variable = connection.found_key_variable or next(iter(connection.key_variables), "API_KEY")
    lines = [f"curl --no-buffer --globoff {shlex.quote(call.request.url)}"]
    headers = call.provider.headers(f"${variable}" if _has_key(call) else "")
    lines += [f'--header "{name}: {value}"' for name, value in headers.items()]
    if connection.proxy == DIRECT:
        lines.append("--noproxy '*'")
    elif connection.proxy:
        proxy = parse_proxy(connection.proxy, connection.name)
        lines.append(f"--proxy {shlex.quote(proxy.url)}")
        lines += [f'--proxy-user {shlex.quote(proxy.user)}:"$PROXY_PASSWORD"'] if proxy.user else []
    # A here-document has no limit on its size and needs no quoting.
    lines.append(f"--data-binary @- <<'JSON'\n{format_json(call.request.body)}\nJSON\n")
    return " \\\n  ".join(lines)


def _has_key(call: Call) -> bool:
    return call.connection.sends_key or not call.connection.is_ready
