"""Faults in files and templates are explained in Chinese, also where a library found them."""

import json
import re
from pathlib import Path

import pytest

from tests.support.projects import project_of, write_project
from workbench.calls.compose import compose
from workbench.connections.proxies import split_setting
from workbench.core.errors import InputError
from workbench.core.i18n import in_english
from workbench.core.jsontext import parse_json
from workbench.core.visible import spelt_out
from workbench.providers.catalogue import abilities

pytestmark = pytest.mark.usefixtures("chinese")


def assert_is_chinese(message):
    """Names, and values that it quotes, stay as they are."""
    assert re.search("[\u4e00-\u9fff]", message)
    assert re.findall(r"[A-Za-z]{2,} [a-z]{2,}|。 |[a-z'], | or ", message) == [], message


def refusal(action, *arguments, **options):
    with pytest.raises(InputError) as raised:
        action(*arguments, **options)
    return raised.value.message


@pytest.mark.parametrize(
    "text", ["[yes]", "{a: 1}", "[1 2]", '{"a" 1}', "[] []", '["\t"]', r'["C:\work"]', r'["\users"]']
)
def test_bad_json(text):
    assert_is_chinese(refusal(parse_json, text))


@pytest.mark.parametrize(
    "fields",
    [
        {"layers": {"system": [{"text": "", "engine": "x"}]}},
        {"layers": {"system": [{"text": "", "id": ""}]}},
        {"layers": {"system": [{}]}},
        {"params": {"heat": 1}},
        {"memory": {"model": "tiny"}},
        {"session": {"repeats": "many"}},
        {"tools": [{"mcp": {"command": []}}]},
        {"checks": [{"type": "length"}]},
        {"checks": [{"type": "cost", "path": "$"}]},
    ],
    ids=json.dumps,
)
def test_a_bad_project(fields):
    assert_is_chinese(refusal(project_of, **fields))


@pytest.mark.parametrize("rule", [{"prefx": True}, {"call_ids": "("}, {"temperature_range": [1]}, {"presets": ["x"]}])
def test_a_bad_catalogue(home, rule):
    (home / "catalogue.json").write_text(json.dumps({"format": 1, "rules": [rule]}))
    assert_is_chinese(refusal(abilities, None, "tiny").replace(str(home), ""))


def test_a_bad_proxy_and_a_gap_in_a_command():
    assert_is_chinese(refusal(split_setting, "ftp://proxy"))
    assert_is_chinese(spelt_out("ls" + " " * 50))


async def test_a_bad_template(services):
    project = project_of({"system": "{{ 9 ** 999999 }}", "purpose": "{#\nA note"})
    power, comment = compose(project, project.columns()[0], Path(), services.templates).prompt.problems
    assert_is_chinese(str(power))
    assert_is_chinese(str(comment))


async def test_the_fingerprint_of_a_chained_prompt_has_no_language(services, tmp_path):
    """It is saved with each answer, and tells whether that is outdated."""
    write_project(tmp_path / "gist.json", {"purpose": "Hi"})
    project = project_of({"purpose": "{{ gist }}"}, sources={"gist": {"prompt": "gist.json"}})
    composed = compose(project, project.columns()[0], tmp_path, services.templates)
    with in_english():
        assert composed.brief.compose(services.templates).fingerprint() == composed.fingerprint()
