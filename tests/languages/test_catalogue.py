"""Every text that users read is marked, and has its Chinese."""

import ast
import re
import runpy
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from workbench.core.i18n import in_english, tr, tr_shipped, trn

ROOT = Path(__file__).parents[2]
HOW = "see docs/languages.md"
tool = SimpleNamespace(**runpy.run_path(str(ROOT / "packaging" / "translations.py")))

# Their arguments are shown to the user.
SHOWING = re.compile(
    r"label|button|named|ask|tell|say|warn|add_item|Action|Submenu|Q(Label|CheckBox|PushButton|RadioButton)"
    r"|add(Action|Menu|Row|Tab)|set(Text|ToolTip|PlaceholderText|WindowTitle|Accessible\w+)|(Input|File)Error"
)
PROSE = re.compile(r"^[A-Z][a-z]+$|[A-Za-z]{2,} [a-z]{2,}")


@pytest.fixture(scope="module")
def catalogue():
    return tool.updated(tool.read_catalogue())


@pytest.fixture(scope="module")
def trees():
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes()) for path in ROOT.glob("workbench/**/*.py")}


def pairs(catalogue):
    return [(each.id[1], each.string[0]) if each.pluralizable else (each.id, each.string) for each in catalogue][1:]


def called(node):
    return getattr(node.func, "id", getattr(node.func, "attr", "")) if isinstance(node, ast.Call) else ""


def test_every_text_has_a_translation(catalogue):
    assert tool.untranslated(catalogue) == [], HOW


def test_the_compiled_catalogue_is_that_of_todays_source(catalogue):
    assert [each.id for each in tool.read_catalogue()] == [each.id for each in catalogue], HOW
    assert tool.COMPILED.read_bytes() == tool.compiled(tool.read_catalogue()), HOW


def test_a_translation_keeps_the_fields_and_the_menu_key(catalogue):
    def marks(text):
        return set(re.findall(r"\{[^{}]*\}", text)), len(re.findall(r"&\w", text)), text.count(";;")

    assert [english for english, chinese in pairs(catalogue) if chinese and marks(english) != marks(chinese)] == []


def test_no_sentence_is_merely_copied(catalogue):
    copied = [english for english, chinese in pairs(catalogue) if english == chinese]
    assert [text for text in copied if re.search(r"[a-z]{2,} [a-z]{2,} [a-z]{2,}", text)] == []


def test_a_text_has_one_plural():
    texts = {text for _, text in tool.all_texts()}
    singulars = Counter(text if isinstance(text, str) else text[0] for text in texts)
    assert [text for text, count in singulars.items() if count > 1] == []


def unmarked_prose(tree):
    def literals(node):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node
        elif isinstance(node, ast.JoinedStr | ast.BinOp | ast.IfExp | ast.List | ast.BoolOp):
            for child in ast.iter_child_nodes(node):
                yield from literals(child)

    arguments = (each for call in ast.walk(tree) if SHOWING.fullmatch(called(call)) for each in call.args)
    return [text.value for each in arguments for text in literals(each) if PROSE.search(text.value)]


def test_no_prose_is_shown_unmarked(trees):
    assert unmarked_prose(ast.parse("label(f'Ran {n} test cases' if n else tr('No run'), 'muted')")) == [" test cases"]
    assert {name: found for name, tree in trees.items() if (found := unmarked_prose(tree))} == {}


def translated_once(node, is_once=True):
    """The lines that translate on import, or behind a cache."""
    if isinstance(node, ast.Raise):  # which no cache keeps
        return
    if is_once and called(node) in ("tr", "trn", "tr_shipped"):
        yield node.lineno
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    is_cached = any(re.search(r"\b(lru_)?cache\b", ast.unparse(each)) for each in getattr(node, "decorator_list", []))
    for child in ast.iter_child_nodes(node):
        yield from translated_once(child, is_cached if is_function and child is not node.args else is_once)


def test_no_text_outlives_a_change_of_language(trees):
    sample = "a = tr('A')\ndef f(b=tr('B')):\n    tr('C')\n@cache\ndef g():\n    tr('D')"
    assert list(translated_once(ast.parse(sample))) == [1, 2, 6]
    # A command's process has one language.
    lasting = {name: tree for name, tree in trees.items() if not name.startswith("workbench/cli/")}
    assert {name: lines for name, tree in lasting.items() if (lines := list(translated_once(tree)))} == {}


def test_a_text_that_is_no_literal_is_refused(tmp_path):
    (tmp_path / "a.py").write_text("tr('Fine')\ntr(f'Not {fine}')")
    with pytest.raises(ValueError, match=r"a\.py:2: tr\(\) takes a literal"):
        list(tool.marked_texts(tmp_path / "a.py"))


def test_texts_come_in_chinese_with_their_values(chinese):
    assert (tr("Cancel"), tr_shipped("Embedded demo model")) == ("取消", "内置演示模型")
    assert (tr_shipped("My own server"), tr_shipped("")) == ("My own server", "")
    one, many = "{title} answers and lists {n} model. Route: {route}.", "Unused in Chinese"
    for count in (1, 2):
        assert f"{count} 个模型" in trn(one, many, count, title="T", route="R")
    with in_english():
        assert tr("Cancel") == "Cancel"
    assert tr("Cancel") == "取消"
