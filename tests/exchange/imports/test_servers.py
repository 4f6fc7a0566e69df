"""The server of a curl command is told beside the project, for the window to propose a connection."""

import pytest

from workbench.exchange.imports.conversion import convert_text
from workbench.exchange.imports.reading import Server
from workbench.project.files import project_text

BODY = """-d '{"model": "m", "messages": [{"role": "user", "content": "Hi"}]}'"""
KEY = "planted0000key0000planted"


@pytest.mark.parametrize(
    ("address", "key", "server"),
    [
        (
            "https://api.example.com/openai/v1/chat/completions",
            "$OWN_KEY",
            ("https://api.example.com/openai/v1", "", "OWN_KEY"),
        ),
        ("https://example.com/v1/messages", "${OWN_KEY}", ("https://example.com/v1", "anthropic", "OWN_KEY")),
        ("https://example.com/chat/completions", KEY, ("https://example.com/chat/completions", "", "")),
        ("https://example.com/v1/chat/completions", "$OPENAI_API_KEY", ("https://example.com/v1", "", "")),
        ("'https://me:pw@example.com/v1/chat/completions?key=abc123'", KEY, ("https://example.com/v1", "", "")),
        (f"https://example.com/{KEY}/chat/completions", KEY, None),
        ("https://$HOST/v1/chat/completions", KEY, None),
        ("https://api.openai.com/v1/chat/completions", KEY, None),
    ],
)
def test_it_holds_no_secret_and_borrows_no_vendors_key(address, key, server):
    imported = convert_text(f'curl {address} -H "Authorization: Bearer {key}" {BODY}')
    assert imported.server == (server and Server(*server))
    assert "example.com" not in project_text(imported.project)


@pytest.mark.parametrize(
    ("options", "proxy", "ca_file"),
    [
        ("-x proxy.test:3128 --cacert /etc/ca.pem", "http://proxy.test:3128", "/etc/ca.pem"),
        (f"--proxy=http://ada:{KEY}@proxy.test:3128/", "http://ada@proxy.test:3128", ""),
        (f"-U ada:{KEY} --socks5-hostname proxy.test:1080", "socks5h://ada@proxy.test:1080", ""),
        ("-x https://proxy.test -U $USER:$PROXY_PASSWORD --cacert $CA", "https://proxy.test", ""),
        ("-x $HTTPS_PROXY", "", ""),
        (f"-x ftp://ada:{KEY}@proxy.test", "", ""),
    ],
)
def test_a_proxy_is_proposed_without_its_password_which_is_never_taken_for_the_key(options, proxy, ca_file):
    imported = convert_text(f'curl {options} https://example.com/v1/messages -H "x-api-key: $OWN_KEY" {BODY}')
    assert imported.server == ("https://example.com/v1", "anthropic", "OWN_KEY", proxy, ca_file)
    assert "The proxy and its password are not stored. Give them to a connection." in imported.dropped
    assert KEY not in repr(imported) and "proxy.test" not in project_text(imported.project)
