from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication

from workbench.ui.author.editor.template_edit import TemplateEdit
from workbench.ui.theme.theme import colours
from workbench.ui.widgets.markdown_view import MarkdownView
from workbench.ui.widgets.offsets import units
from workbench.ui.widgets.styled_text import Piece, StyledText
from workbench.ui.widgets.text_edit import TextEdit

AWKWARD = st.lists(
    st.sampled_from([*"a \n\r\t\0\xa0\u2028\u2029\ufdd0\ufeff\ufffc\ufffd␍🙂字", "\r\n", "\ud83d"]), max_size=10
).map("".join)


@given(AWKWARD, AWKWARD)
def test_typing_changes_nothing_but_what_is_typed(qapp, first, second):
    editor = TextEdit("test")
    for text in (first, second):
        editor.set_text(text)
        editor.moveCursor(QTextCursor.End)
        editor.insertPlainText("!")
        assert editor.text() == text + "!"
        editor.selectAll()
        assert editor.selected_text() == text + "!"


@given(AWKWARD, AWKWARD)
def test_pasted_text_arrives_whole(qapp, text, pasted):
    text, pasted = (each.replace("\r\n", "").replace("\r\n", "").replace("\ud83d", "") + "." for each in (text, pasted))
    editor, data = TextEdit("test"), QMimeData()
    editor.set_text(text)
    data.setText("." + pasted)
    editor.moveCursor(QTextCursor.End)
    editor.insertFromMimeData(data)
    assert editor.text() == f"{text}.{pasted}"


def test_a_text_with_windows_line_ends_goes_on_that_way(qapp):
    editor = TextEdit("test")
    editor.set_text("a\r\nb")
    editor.moveCursor(QTextCursor.EndOfLine)
    editor.insertPlainText("1\n2")
    assert editor.text() == "a1\r\n2\r\nb"


@given(st.lists(st.lists(AWKWARD, max_size=4), max_size=3))
def test_patching_the_preview_gives_what_drawing_it_anew_would(qapp, versions):
    patched = StyledText("test")
    for texts in versions:
        fresh = StyledText("test")
        for view in (patched, fresh):
            view.set_pieces(map(Piece, texts))
        assert patched.document().toRawText() == fresh.document().toRawText()
        assert patched.document().characterCount() - 1 == sum(map(units, texts))


def test_a_long_line_is_cut_on_screen_and_copied_whole(qapp):
    view, text = StyledText("test"), "x\xa0🙂" * 3000 + "\r\nend"
    for start in range(0, len(text), 700):
        view.append_pieces([Piece(text[start : start + 700])])
    view.selectAll()
    view.copy()
    assert [len(line) for line in view.toPlainText().split("\n")] == [4000, 4000, 1001, 3]
    assert QApplication.clipboard().text() == text


def looks(editor, line):
    block = editor.document().findBlockByNumber(line)
    raw = block.text().encode("utf-16-le")
    return {
        raw[2 * each.start : 2 * (each.start + each.length)].decode("utf-16-le"): QTextCharFormat(each.format)
        for each in block.layout().formats()
    }


def test_tags_and_fenced_code_are_coloured_also_after_an_emoji_and_across_lines(qapp):
    editor = TemplateEdit("test")
    editor.set_text("🙂 {{ a }} {% if\nb %} def\n```python\ndef {{ f }}\n```\ndef {% raw %}{{ no }}")
    editor.highlighter.rehighlight()
    assert looks(editor, 0)["{{ a }}"].background().color().name() == colours().value_wash
    assert list(looks(editor, 1)) == ["b %}"]
    assert looks(editor, 3)["def"].foreground().color().name() == colours().keyword
    assert "{{ f }}" in looks(editor, 3)
    assert list(looks(editor, 5)) == ["{% raw %}"]


def test_a_python_string_of_several_lines_is_no_code(qapp):
    editor = TemplateEdit("test")
    editor.set_text('''```python\nx = '"""'  # """\nif x: """One\nis not\nso.""" if x else 1\nis\n```''')
    editor.highlighter.rehighlight()
    inks = [{text: look.foreground().color().name() for text, look in looks(editor, n).items()} for n in range(2, 6)]
    string, keyword = colours().string, colours().keyword
    assert [inks[0]["if"], inks[1]["is not"], inks[2]["else"], inks[3]["is"]] == [keyword, string, keyword, keyword]


def test_markdown_shows_no_html_and_no_image(qapp, tmp_path):
    view = MarkdownView()
    view.set_markdown(f"**bold** <img src='{tmp_path}/a.png'> ![x]({tmp_path}/a.png)\n```html\n<b>x</b>\n```")
    assert view.toPlainText().startswith("bold <img src=") and "<b>x</b>" in view.toPlainText()
    assert "<img" not in view.toHtml()
