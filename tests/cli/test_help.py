"""`--help`, and what is said about wrong arguments, in both languages."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.cli import reference
from tests.support.command import workbench
from workbench.cli.parser import parse_and_run
from workbench.cli.progress import ProgressLine
from workbench.core.errors import InputError
from workbench.core.widths import width_of

EVERY_PAGE = """
import contextlib, io, json
from workbench.cli.parser import below, command_tree, parse_and_run
pages = {}
for path in ["", *dict(below(command_tree()))]:
    with contextlib.redirect_stdout(io.StringIO()) as page:
        assert parse_and_run([*path.split(), "--help"]) == 0
    pages[path] = page.getvalue()
print(json.dumps(pages))
"""
# Names that are typed, or that others have chosen.
UNTRANSLATED = {
    *(
        "workbench",
        "custom",
        "direct",
        "ernie",
        "shell",
        "token",
        "secret",
        "key",
        "last",
        "train",
        "validation",
        "test",
        "curl",
        "url",
    ),
    *("messages", "plain", "request", "html", "md", "csv", "jsonl", "json", "xml", "bash", "zsh", "fish", "powershell"),
    *("python", "typescript", "batch", "deskllm", "langchain", "promptfoo", "prompty", "dotprompt", "langfuse"),
    *(word for path in reference.COMMANDS for word in path.split()),
}


def english_in(text):
    words = re.findall(r"(?<![A-Za-z])[A-Z]?[a-z]{2,}", re.sub(r"(?<![A-Za-z])--?[a-z-]+", "", text))
    return {word for word in words if word.lower() not in UNTRANSLATED}


def test_every_help_page_is_chinese_and_fits_the_terminal():
    variables = os.environ | {"WORKBENCH_LANGUAGE": "zh", "COLUMNS": "72"}
    pages = json.loads(subprocess.check_output([sys.executable, "-c", EVERY_PAGE], env=variables))
    assert list(pages) == ["", *reference.COMMANDS]
    assert english_in("用法：workbench run --dry-run Options: Print it") == {"Options", "Print", "it"}
    assert {path: found for path, page in pages.items() if (found := english_in(page))} == {}
    for path, page in pages.items():
        assert page.startswith(f"用法：workbench {path}")
        assert max(map(width_of, page.splitlines()[1:])) < 72


def test_every_command_and_parameter_has_a_help_text():
    assert [path for path, command in reference.COMMANDS.items() if not command.help] == []
    assert [each.name for command in reference.COMMANDS.values() for each in command.params if not each.help] == []


def test_help_comes_before_what_is_missing_and_lists_all_that_can_be_typed():
    result = workbench("export", "-h")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("Usage: workbench export PROJECT --to FORMAT [OPTIONS]\n")
    assert re.search(r"\n  --var NAME=VALUE\.\.\. +Set a variable\.\n", result.stdout)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run", "PROJECT is missing. See “workbench run --help”."),
        ("export p.json", "--to is missing."),
        ("run p.json --modle x", "There is no option --modle. Did you mean “--model”?"),
        ("run p.json --model", "--model needs a value."),
        ("run p.json --trust=yes", "--trust takes no value."),
        ("run p.json q.json", "There are too many arguments: q.json."),
        ("render p.json --as x", "--as takes one of: messages, plain, request, curl."),
        ("eval p.json --repeat 0", "--repeat takes a whole number from 1 to 1000."),
        ("eval p.json --sample x", "--sample takes a whole number of at least 1."),
        ("eval p.json --max-cost -1", "--max-cost takes a number of at least 0."),
        ("optimize p.json --budget 9 --seed x", "--seed takes a whole number."),
        ("connection", "Give one of these commands: add, edit, list, test, models, remove."),
        ("connection lsit", "There is no command “lsit”. Did you mean “list”?"),
        ("history --limit 3 list", "Give the options after “list”."),
    ],
)
def test_wrong_arguments_are_explained_in_either_language(line, message, request):
    with pytest.raises(InputError) as english:
        parse_and_run(line.split())
    assert message in english.value.message
    request.getfixturevalue("chinese")
    with pytest.raises(InputError) as chinese:
        parse_and_run(line.split())
    assert english_in(chinese.value.message) <= english_in(line)


def test_a_table_stays_aligned_beside_a_chinese_name(connect, capsys):
    connect(name="实验室")
    parse_and_run(["connection", "list"])
    lines = [line for line in capsys.readouterr().out.splitlines() if "http" in line]
    assert lines[0].startswith("实验室")
    assert len({width_of(line.partition("http")[0]) for line in lines}) == 1


def test_a_chinese_line_of_progress_fits_the_terminal_and_is_erased_whole(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "10")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    line = ProgressLine()
    line.show_text("正在下载模型", None)
    line.clear()
    assert capsys.readouterr().err == "正在下载\r        \r"
