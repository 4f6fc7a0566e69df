import os
import plistlib
import sys

import pytest

from workbench.core.folders import Folders
from workbench.core.language import chosen_language, save_choice


@pytest.fixture(autouse=True)
def _no_language_set(monkeypatch):
    # A copy, or the C library would keep translated error messages for the tests that follow.
    monkeypatch.setattr(os, "environ", dict(os.environ))
    for name in ("WORKBENCH_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the desktop has a say")
@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ("", "en"),
        ("LANG=zh_CN.UTF-8", "zh"),
        ("LANG=zh_SG.GBK", "zh"),
        ("LANG=zh_TW.UTF-8", "en"),
        ("LANG=zh_TW.UTF-8 LANGUAGE=zh_TW:zh", "en"),
        ("LANG=de_DE.UTF-8", "en"),
        ("LANG=zh_CN.UTF-8 LC_MESSAGES=en_GB.UTF-8", "en"),
        ("LANG=en_US.UTF-8 LC_ALL=zh_CN.UTF-8", "zh"),
        ("LANG=en_US.UTF-8 LANGUAGE=zh_HK:zh_CN:en", "zh"),
        ("LANG=zh_CN.UTF-8 LANGUAGE=fr:en:zh", "en"),
        ("LANG=zh_CN.UTF-8 LANGUAGE=zh_CN LC_ALL=C.UTF-8", "en"),
        ("LANG=zh_CN.UTF-8 WORKBENCH_LANGUAGE=en", "en"),
        ("LANG=zh_CN.UTF-8 WORKBENCH_LANGUAGE=klingon", "zh"),
        ("LC_ALL=C WORKBENCH_LANGUAGE=zh-CN", "zh"),
    ],
)
def test_it_follows_the_system(monkeypatch, variables, language):
    for each in variables.split():
        monkeypatch.setenv(*each.split("="))
    assert chosen_language() == language


def test_a_choice_comes_before_the_system_and_after_the_variable(monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    save_choice(Folders.for_user(), "en")
    assert chosen_language() == "en"
    monkeypatch.setenv("WORKBENCH_LANGUAGE", "zh")
    assert chosen_language() == "zh"
    monkeypatch.delenv("WORKBENCH_LANGUAGE")
    save_choice(Folders.for_user(), "system")
    assert chosen_language() == "zh"


@pytest.mark.parametrize(("stored", "language"), [(b"zh\n", "zh"), (b"\xef\xbb\xbfzh_CN\r\n", "zh"), (b"\xff\0", "en")])
def test_a_stored_choice_is_read_or_passed_over(home, monkeypatch, stored, language):
    monkeypatch.setenv("LANG", "en_US.UTF-8")
    (home / "language").write_bytes(stored)
    assert chosen_language() == language


@pytest.mark.parametrize(
    ("preferred", "language"), [(["zh-Hans-HK", "en-US"], "zh"), (["zh-Hant-CN", "en-US", "zh-Hans"], "en")]
)
def test_on_a_mac_it_follows_the_desktop(tmp_path, monkeypatch, preferred, language):
    settings = tmp_path / "Library" / "Preferences" / ".GlobalPreferences.plist"
    settings.parent.mkdir(parents=True)
    settings.write_bytes(plistlib.dumps({"AppleLanguages": preferred}, fmt=plistlib.FMT_BINARY))
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert chosen_language() == language
