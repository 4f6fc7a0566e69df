import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.agent.names import safe_name
from workbench.core.errors import InputError


@pytest.mark.parametrize(
    ("name", "normal"),
    [("./a//b.py", "a/b.py"), ("a\\b", "a/b"), (".gitignore", ".gitignore"), ("说明 1..md", "说明 1..md")],
)
def test_usable_names(name, normal):
    assert safe_name(name) == normal


@pytest.mark.parametrize(
    "name",
    [
        *["", ".", "a/", "/a", "\\\\host\\a", "~/a", "C:a", "./c:\\a", "..", "a/../b", "a\\..\\b", ".. /a"],
        *["a\0", "a\nb", "a\u202eb", "\ud800", "é" * 128, ".git", "a/.GIT/x", ".git./x", ".g\u200cit/x", "GIT~1/x"],
    ],
    ids=ascii,
)
def test_refused_names(name):
    with pytest.raises(InputError):
        safe_name(name)


@pytest.mark.parametrize("name", ["aux.c", "a/NUL", "ab:c", "a?", "a."])
def test_names_that_only_windows_cannot_have(name, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "linux")
        assert safe_name(name) == name
        patch.setattr(sys, "platform", "win32")
        with pytest.raises(InputError):
            safe_name(name)


@given(st.text("a./\\:~ ", max_size=8))
def test_a_normal_name_stays_as_it_is(name):
    try:
        normal = safe_name(name)
    except InputError:
        return
    assert safe_name(normal) == normal
    assert not {"", ".", ".."} & set(normal.split("/"))
