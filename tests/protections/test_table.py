"""Keeps the table in step with the source. After mending an entry, run `python -m tests.protections NAME`."""

import re

from tests.protections.catalogue import ROOT, protections


def test_each_removal_still_applies_exactly_once():
    stale = {}
    for protection in protections():
        try:
            for path, text in protection.without_it(ROOT).items():
                compile(text, path, "exec")
        except (LookupError, OSError, SyntaxError) as error:
            stale[f"{protection.topic}.toml: {protection.name}"] = str(error)
    assert stale == {}


def test_each_protection_has_its_own_name_and_tests_that_exist():
    def exists(test):
        file, _, function = test.partition("::")
        return (ROOT / file).is_file() and re.search(rf"def {function}\(", (ROOT / file).read_text(encoding="utf-8"))

    every = protections()
    assert len({each.name for each in every if each.tests}) == len(every) > 0
    assert [test for each in every for test in each.tests if not exists(test)] == []
