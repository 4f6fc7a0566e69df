"""Certificates, headers and real proxies, between the product and the scripted server."""

import asyncio
import logging
import socket
from contextlib import AsyncExitStack
from datetime import datetime
from urllib.parse import quote

import pytest
import trustme

from tests.support.projects import KEY, answer_to
from tests.support.server import says
from tests.support.tls import tls_front
from workbench.connections import proxies
from workbench.connections.connection import Connection
from workbench.core.errors import InputError

ONCE = {"retries": 0}
PROXY_KINDS = pytest.mark.parametrize("kind", ["http", "https", "socks5"])
TARGETS = pytest.mark.parametrize("scheme", ["http", "https"])


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_file(authority, tmp_path):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem")


@pytest.fixture
async def secured(authority):
    async with AsyncExitStack() as stack:

        async def secure(port, name="127.0.0.1", **options):
            return await stack.enter_async_context(tls_front(port, authority.issue_cert(name, **options)))

        yield secure


@pytest.fixture
async def targets(server, secured):
    return {"http": server.url, "https": f"https://127.0.0.1:{await secured(server.server_port)}"}


@pytest.fixture
def proxy_of(request, secured):
    """Starts a real proxy, and gives it with its address. The HTTPS one is tinyproxy behind TLS."""

    async def start(kind):
        proxy = request.getfixturevalue("microsocks" if kind.startswith("socks") else "tinyproxy")
        port = await secured(proxy.port) if kind == "https" else proxy.port
        return proxy, f"{kind}://{proxy.user}@127.0.0.1:{port}"

    return start


async def failure(services):
    error = (await answer_to(services, params=ONCE)).error
    return error.kind, error.message


async def test_a_private_authority_is_trusted_only_by_its_connection(services, connect, targets, ca_file):
    connect(base_url=targets["https"], ca_file=ca_file, name="trusting")
    assert (await answer_to(services, model="trusting/tiny")).text == "Hello."
    connect(base_url=targets["https"])
    kind, message = await failure(services)
    assert (kind, "--ca-file" in message) == ("network", True)


async def test_a_ca_file_that_changes_counts_at_once(services, connect, targets, authority, tmp_path):
    path = tmp_path / "证书.crt"
    trustme.CA().cert_pem.write_to_path(path)
    connect(base_url=targets["https"], ca_file=str(path))
    assert f"Check that {path} holds" in (await failure(services))[1]
    path.write_bytes("# Zertifizierungsstelle für uns\n".encode() + authority.cert_pem.bytes())
    assert (await answer_to(services)).text == "Hello."
    path.unlink()
    assert "cannot be read" in (await failure(services))[1]


@pytest.mark.parametrize("content", [b"", b"not a certificate"])
async def test_a_ca_file_without_a_certificate_is_not_saved(connect, tmp_path, content):
    (tmp_path / "ca.pem").write_bytes(content)
    with pytest.raises(InputError, match="holds no certificate"):
        connect(ca_file=str(tmp_path / "ca.pem"))


@pytest.mark.parametrize(
    ("certificate", "fix"),
    [({"name": "other.test"}, "host name"), ({"not_after": datetime(2001, 1, 1)}, "clock")],
)
async def test_a_refused_certificate_names_the_fix(services, server, connect, secured, ca_file, certificate, fix):
    connect(base_url=f"https://127.0.0.1:{await secured(server.server_port, **certificate)}", ca_file=ca_file, key=KEY)
    assert fix in (await failure(services))[1]
    assert server.requests == []


@pytest.mark.parametrize("reply", [b"HTTP/1.1 400 Bad Request\r\n\r\n", b""])
async def test_https_to_a_plain_server_names_the_fix(services, connect, reply):
    async def refuse(reader, writer):
        await reader.read(2**16)
        writer.write(reply)
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as plain:
        connect(base_url=f"https://127.0.0.1:{plain.sockets[0].getsockname()[1]}")
        assert "write http://" in (await failure(services))[1]


async def test_extra_headers_replace_the_providers_and_are_masked(services, server):
    connection = Connection("test", "custom", base_url=server.url)
    services.connections.save(connection, key="unused-key", headers=f"AUTHORIZATION: Bearer {KEY}\nX-Team: blue")
    server.script = [says("Team blue has ", KEY[:6], KEY[6:])]
    assert (await answer_to(services)).text == "Team blue has ••••••••"
    sent = server.requests[0].headers
    assert (sent["authorization"], sent["x-team"]) == (f"Bearer {KEY}", "blue")


@PROXY_KINDS
@TARGETS
async def test_a_proxy_carries_calls_and_checks_the_password(
    services, server, connect, targets, proxy_of, ca_file, caplog, kind, scheme
):
    caplog.set_level(logging.DEBUG)
    proxy, address = await proxy_of(kind)
    settings = {"base_url": targets[scheme], "ca_file": ca_file, "proxy": address}
    connect(**settings, proxy_password=proxy.password)
    assert [(await answer_to(services, params=ONCE)).text for _ in range(2)] == ["Hello."] * 2
    assert "proxy-authorization" not in server.requests[0].headers
    for wrong in ({"proxy_password": "wrong-password"}, {"proxy": address.replace(f"{proxy.user}@", "")}):
        connect(**settings | wrong)
        failed, message = await failure(services)
        assert (failed, "wrong-password" in message) == ("proxy", False)
        assert "user and password" in message or (kind, scheme) in (("http", "http"), ("https", "http"))
    assert len(server.requests) == 2
    assert proxy.password not in caplog.text


@PROXY_KINDS
async def test_a_refused_certificate_is_blamed_on_its_owner(services, connect, targets, proxy_of, kind):
    proxy, address = await proxy_of(kind)
    connect(base_url=targets["https"], proxy=address, proxy_password=proxy.password)
    failed, message = await failure(services)
    assert (failed, "--ca-file" in message) == ("proxy" if kind == "https" else "network", True)


@PROXY_KINDS
@TARGETS
async def test_a_proxy_that_is_down_is_never_bypassed(services, server, connect, targets, ca_file, kind, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        connect(base_url=targets[scheme], ca_file=ca_file, proxy=f"{kind}://127.0.0.1:{closed.getsockname()[1]}")
        failed, message = await failure(services)
    assert (failed, "refused" in message, server.requests) == ("proxy", True, [])


@pytest.mark.parametrize(
    ("variable", "kind", "scheme"),
    [
        ("HTTP_PROXY", "http", "http"),
        ("https_proxy", "http", "https"),
        ("HTTPS_PROXY", "https", "https"),
        ("ALL_PROXY", "socks", "http"),
        ("ALL_PROXY", "socks5h", "https"),
    ],
)
async def test_the_systems_proxy_is_used_with_its_password(
    services, connect, targets, proxy_of, ca_file, monkeypatch, variable, kind, scheme
):
    monkeypatch.setattr(proxies, "is_loopback", lambda host: False)  # the only server that a test has is local
    proxy, address = await proxy_of(kind)
    connect(base_url=targets[scheme], ca_file=ca_file)
    for password in (proxy.password, quote(proxy.password, safe="")):
        if "%41" not in password:  # typed raw, that would be read as an escape
            monkeypatch.setenv(variable, address.replace("@", f":{password}@"))
            assert (await answer_to(services, params=ONCE)).text == "Hello."
    monkeypatch.setenv(variable, address.replace("@", ":wrong-password@"))
    assert (await failure(services))[0] == "proxy"
    monkeypatch.setenv("NO_PROXY", "127.0.0.0/8")
    assert (await answer_to(services, params=ONCE)).text == "Hello."


async def test_a_remote_name_is_left_to_the_systems_proxy(services, server, connect, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)  # the scripted server answers for any name
    connect(base_url="http://models.test/v1")
    assert (await answer_to(services, params=ONCE)).text == "Hello."
    assert server.requests[0].path == "http://models.test/v1/chat/completions"
