import pytest

from tests.support.projects import answer_to
from workbench.connections.connection import Connection
from workbench.connections.protocols import chat_url, side_url
from workbench.connections.proxies import Proxy, choose_route, parse_proxy
from workbench.core.errors import InputError


@pytest.mark.parametrize(
    ("typed", "as_typed", "path"),
    [
        ("", False, "/v1/chat/completions"),
        ("/v1", False, "/v1/chat/completions"),
        ("/v1/", False, "/v1/chat/completions"),
        ("/v1/chat/completions", False, "/v1/chat/completions"),
        ("/chat/completions", False, "/chat/completions"),
        ("/gw/v4", False, "/gw/v4/chat/completions"),
        ("/gw?api-version=1", False, "/gw/chat/completions?api-version=1"),
        ("/ask", True, "/ask"),
    ],
)
async def test_the_request_goes_to_the_right_path(services, server, connect, typed, as_typed, path):
    connect(base_url=server.url + typed, url_as_typed=as_typed)
    await answer_to(services)
    assert server.requests[0].path == path


@pytest.mark.parametrize(
    ("host", "root"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("https://llm.example/", "https://llm.example"),
    ],
)
def test_ollama_is_where_its_variable_says(monkeypatch, host, root):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert chat_url(Connection("ollama", "ollama")) == f"{root}/api/chat"


@pytest.mark.parametrize(
    ("preset", "protocol", "address", "url"),
    [
        ("ollama", "", "", "http://localhost:11434/api/chat"),
        ("ollama", "", "http://h/v1", "http://h/api/chat"),
        ("ollama", "", "http://h/gw/api/chat", "http://h/gw/api/chat"),
        ("ollama", "openai-chat", "", "http://localhost:11434/v1/chat/completions"),
        ("deepseek", "", "", "https://api.deepseek.com/chat/completions"),
        ("openai", "openai-responses", "", "https://api.openai.com/v1/responses"),
        ("anthropic", "", "http://h/v1/messages", "http://h/v1/messages"),
        ("gemini", "", "http://h", "http://h/v1beta/models/MODEL:streamGenerateContent?alt=sse"),
        ("azure", "", "https://h/", "https://h/openai/v1/chat/completions"),
        (
            "azure",
            "",
            "https://h/openai/deployments/d?api-version=1",
            "https://h/openai/deployments/d/chat/completions?api-version=1",
        ),
        ("ernie", "", "", "https://qianfan.baidubce.com/v2/chat/completions"),
        ("ernie", "ernie-token", "", "https://aip.baidubce.com/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/MODEL"),
    ],
)
def test_each_protocol_has_its_endpoint(monkeypatch, preset, protocol, address, url):
    monkeypatch.delenv("OLLAMA_HOST")
    assert chat_url(Connection("n", preset, protocol, address)) == url


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "a/b"}, "letters, digits"),
        ({"name": "local"}, "embedded model"),
        ({"preset": "opnai"}, "Did you mean “openai”"),
        ({"protocol": "grpc"}, "does not speak"),
        ({"base_url": ""}, "needs the address"),
        ({"base_url": "llm.example:80"}, "must look like"),
        ({"base_url": "http://h:99999"}, "must look like"),
        ({"base_url": "http://me:hunter22@h"}, "password or a key"),
        ({"base_url": "http://:hunter22@h"}, "password or a key"),
        ({"base_url": "http://h?api_key=hunter22"}, "password or a key"),
        ({"key_variable": "sk-hunter22"}, "not the key itself"),
        ({"key_variable": "gsk_a1hunter22b"}, "not the key itself"),
        ({"proxy": "ftp://me:hunter22@h"}, "not a usable proxy"),
    ],
)
def test_bad_settings_are_refused_without_quoting_secrets(settings, message):
    with pytest.raises(InputError, match=message) as refusal:
        Connection(**{"name": "n", "preset": "custom", "base_url": "http://h", **settings}).check()
    assert "hunter22" not in refusal.value.message


@pytest.mark.parametrize(
    ("text", "proxy"),
    [
        ("socks://h:1", Proxy("socks5://h:1")),
        ("h:3128", Proxy("http://h:3128")),
        ("http://me:p@ss:w/#@h:1/", Proxy("http://h:1", "me", "p@ss:w/#")),
        ("http://me:p%40ss@h:1", Proxy("http://h:1", "me", "p@ss")),
    ],
)
def test_proxies_are_read_as_people_write_them(text, proxy):
    assert parse_proxy(text, "it") == proxy


@pytest.mark.parametrize(
    ("host", "proxied"),
    [
        ("api.example", True),
        ("localhost", False),
        ("127.0.0.2", False),
        ("[::1]", False),
        ("a.corp.example", False),
        ("10.1.2.3", False),
    ],
)
def test_the_systems_proxy_spares_local_servers_and_its_exceptions(monkeypatch, host, proxied):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1")
    monkeypatch.setenv("NO_PROXY", ".corp.example, ::1/128,10.0.0.0/8")
    assert choose_route(f"https://{host}/v1", "").proxy == (Proxy("socks5://127.0.0.1:1") if proxied else None)


def test_an_unusable_proxy_variable_is_named_and_not_passed_over(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "gopher://h")
    with pytest.raises(InputError, match=r"(?i)HTTPS_PROXY is not a usable proxy"):
        choose_route("https://api.example", "")


def test_a_local_address_needs_no_scheme():
    assert side_url(Connection("n", "custom", base_url="localhost:81"), "models") == "http://localhost:81/v1/models"
