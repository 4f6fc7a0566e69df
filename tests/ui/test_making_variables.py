import pytest
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from tests.support.projects import project_of
from tests.support.window import click, dialog, press, type_text, until, words_in
from workbench.core.errors import InputError
from workbench.core.messages import joined
from workbench.rendering.render import render
from workbench.ui.author.editor.extraction import Passage


def passage_in(project, chosen):
    [block] = project.blocks("purpose")
    start = block.text_for(project.locale).index(chosen)
    return Passage.selected(block, project.locale, start, start + len(chosen))


@pytest.mark.parametrize(
    ("block", "chosen", "value"),
    [
        ({"text": "Say {{ word }} in French now"}, " French ", "French"),
        ({"text": "{French} {% if word %}!{% endif %}"}, "French", "French"),
        ({"text": 'As {{"a": {{"b": 1}}}} {word}', "engine": "fstring"}, '{{"b": 1}}', '{"b": 1}'),
        ({"text": "{{ a }} {French {% b %}", "engine": "static"}, "French", "French"),
        ({"text": "{# a", "engine": "static", "translations": {"zh": "{{ 法语 }}", "ja": "{%"}}, "法语", "法语"),
    ],
)
async def test_what_is_sent_stays_the_same_in_every_locale(services, tmp_path, block, chosen, value):
    def sent(project, locale):
        prompt = render(project.model_copy(update={"locale": locale}), tmp_path, services.templates)
        assert not prompt.problems
        return joined(prompt.spans())

    before = project_of({"purpose": [block]}, variables={"word": "hi"}, locale="zh")
    after = passage_in(before, chosen).as_variable(before, "new")
    assert after.variables == {"word": "hi", "new": value}
    assert [sent(after, locale) for locale in (None, "zh", "ja")] == [sent(before, each) for each in (None, "zh", "ja")]
    assert "other" in sent(after.model_copy(update={"variables": {"word": "hi", "new": "other"}}), "zh")


@pytest.mark.parametrize(
    ("block", "chosen"),
    [
        ({"text": "Say {{ word }}"}, "Say {{"),
        ({"text": "Say {{ word }}"}, "word"),
        ({"text": "{% raw %}as is{% endraw %}"}, "as is"),
        ({"text": "Say {word}", "engine": "fstring"}, "word"),
        ({"text": "Say {{it}}", "engine": "fstring"}, "{it"),
    ],
)
def test_a_tag_or_a_part_of_one_is_refused(block, chosen):
    with pytest.raises(InputError, match="Select only plain text"):
        passage_in(project_of({"purpose": [block]}), chosen)


def test_the_offered_name_is_free_or_holds_that_value():
    project = project_of({"purpose": "New York, Paris, 42, Rome"}, variables={"city": "Paris", "rome": "Roma"})
    names = [passage_in(project, chosen).likely_name(project) for chosen in ("New York", "Paris", "42", "Rome")]
    assert names == ["new_york", "city", "value", "rome_2"]


async def test_the_context_menu_asks_again_for_a_bad_name_and_one_undo_takes_all_back(opened):
    text = "😀 one\r\nin French\r\n"
    app = await opened({"purpose": text}, variables={"taken": "x"})
    editor = app.editor("purpose")
    editor.setTextCursor(editor.cursor_for(text.index("French"), len(text)))
    QApplication.sendEvent(editor.viewport(), QContextMenuEvent(QContextMenuEvent.Mouse, editor.pos(), editor.pos()))
    menu = QApplication.activePopupWidget()
    [item] = [each for each in menu.actions() if each.text() == "Make a variable…"]
    menu.close()
    item.trigger()
    for asked, name in (("will be “French”", "my name"), ("cannot be", "taken"), ("another value", "language")):
        await until(lambda asked=asked: (top := QApplication.activeModalWidget()) and asked in words_in(top))
        await dialog("Make a variable")
        type_text(f"{name}\n")
    await app.back()
    assert app.texts("purpose") == ["😀 one\r\nin {{ language }}\r\n"]
    press("Ctrl+Z")
    assert app.texts("purpose") == [text] and app.saved_form["variables"] == {"taken": "x"}
    assert not app.page.document.is_edited


async def test_a_curl_command_can_still_be_pasted_as_text(opened):
    app = await opened({"purpose": ""})
    QApplication.clipboard().setText(command := """curl https://example.com -d '{"prompt": "Hi"}'""")
    press("Ctrl+V")
    click(await dialog("Import this curl command?"), "Paste as text")
    await until(lambda: app.texts("purpose") == [command])
