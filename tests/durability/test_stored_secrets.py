"""Secrets that only their connection knows are masked in a fault's report too."""

from workbench.app.faults import fault_report
from workbench.connections.connection import Connection


def test_what_was_saved_or_read_for_a_call_is_masked(services, monkeypatch):
    saved = {"key": "plain words one", "proxy_password": "h4!x", "headers": "X-Team: plain words two\nX-Own: $OWN"}
    monkeypatch.setenv("OWN", "another thing")
    connection = Connection("test", "custom", base_url="http://127.0.0.1:9", proxy="http://me@127.0.0.1:9")
    services.connections.save(connection, **saved)
    error = ValueError("plain words one, h4!x, plain words two; another thing")
    assert fault_report(error).endswith("••••••••, ••••••••, ••••••••; another thing")
    services.connections.access(services.connections.get("test"))
    assert fault_report(error).endswith("••••••••; ••••••••")
