from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support.rounds import code, sent
from tests.support.window import click, dialog, pick_file, press, type_text, until, words_in

START = "def mean(values):\n    return sum(values) / len(values)"
GUARDED = START.replace("    return", "    assert values\n    return")
HINTED = GUARDED.replace("(values):", "(values: list[float]):")
DOCUMENTED, ROUNDED = (
    f'"""Statistics."""\n{HINTED}',
    HINTED.replace("sum(values) / len(values)", "round(fmean(values))"),
)


async def test_three_rounds_a_fork_at_the_second_and_the_result_in_the_file(opened, server, tmp_path):
    (file := tmp_path / "stats.py").write_bytes(f"{START}\n".encode())
    server.script = [code(text) for text in (GUARDED, HINTED, DOCUMENTED, ROUNDED)]
    app = await opened({"system": ""})
    press("Ctrl+Shift+K")
    desk = app.page.desk
    timeline, files = desk.timeline, desk.files

    async def shown():
        await until(lambda: not desk.is_busy and files.tasks.is_idle)
        return files.sides.new.toPlainText()

    async def send(purpose):
        type_text(purpose)
        press("Ctrl+Return")
        return await shown()

    click(timeline, "Open files…")
    await pick_file("Open files", file)
    await app.back()
    assert (await shown(), timeline.ways_to_start.isVisible()) == (START, False)
    click(desk.notice, "Ask for whole files")
    assert [await send(each) for each in ("Guard it", "Add hints", "Document it")] == [GUARDED, HINTED, DOCUMENTED]
    assert "its whole new text" in sent(server)[0][1]

    QTest.mouseClick(timeline.cards[1], Qt.LeftButton)
    assert await shown() == HINTED and "Before round 2" in words_in(files)
    click(timeline, "Fork from here")
    click(timeline, "Go back")
    assert len(timeline.cards) == 3
    QTest.mouseClick(timeline.cards[1], Qt.LeftButton)
    click(timeline, "Fork from here")
    assert await send("Round it") == ROUNDED
    assert "Document it" not in str(sent(server)) and "Original desk" in words_in(files)
    click(timeline, "2 of 2 ›")
    assert await shown() == DOCUMENTED
    click(timeline, "1 of 2 ›")
    assert (files.remark.text(), file.read_text()) == ("not written yet", f"{START}\n")

    async def write():
        click(files.write)
        question = await dialog("Write 1 file")
        words = words_in(question)
        click(question, "Write")
        await app.back()
        await shown()
        return words

    assert f"after round 3, “Round it”:\n\n{file}   +3 −2" in await write()
    assert (files.remark.text(), file.read_text()) == ("✓ written", f"{ROUNDED}\n")

    file.write_text("# edited elsewhere\n")
    click(timeline, "2 of 2 ›")
    await write()
    click(desk.notice, "Write to another file…")
    await pick_file("Write stats.py", other := tmp_path / "other.py")
    await app.back()
    await shown()
    assert (file.read_text(), other.read_text()) == ("# edited elsewhere\n", f"{DOCUMENTED}\n")
