from PySide6.QtGui import QGuiApplication

from tests.support.window import click, dialog, press, until, words_in


async def test_the_help_menu_shows_the_doctors_report_to_copy(own_local_servers, connect, start):
    connect(name="gateway", base_url="https://llm.example/v1", key_variable="GATEWAY_API_KEY")
    app = await start()
    app.window.commands.actions["doctor"].trigger()
    shown = await dialog("System check")
    await until(lambda: "1 problem." in words_in(shown), 90)
    assert "vllm/tiny, vllm/large" in words_in(shown)
    assert "\nFix: Enter the key" in words_in(shown)
    click(shown, "Copy the report")
    assert QGuiApplication.clipboard().text().endswith("\n1 problem.")
    press("Esc")


async def test_closing_it_early_ends_the_checks(own_local_servers, start, server):
    server.by_path = lambda _: server.gate().wait()
    app = await start()
    asked = len(server.requests)
    app.window.commands.actions["doctor"].trigger()
    await dialog("System check")
    await until(lambda: len(server.requests) > asked + 1)
    press("Esc")
    await until(lambda: app.window.tasks.is_idle)
