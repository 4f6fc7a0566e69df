"""The server of a curl command is told beside the project, for the window to propose a connection."""

import pytest

from workbench.exchange.imports.conversion import convert_text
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
    assert imported.server == server
    assert "example.com" not in project_text(imported.project)
