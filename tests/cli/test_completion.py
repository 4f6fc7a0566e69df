"""Tab in a real bash, and what the other shells are told."""

import os
import select
import subprocess
import sys

import pytest

from tests.support.projects import write_project
from workbench.cli.commands.completion import complete
from workbench.cli.parser import parse_and_run

VARIANTS = {name: {"params": {"seed": 1}} for name in ("terse", "简短", "two words", "a\\$(b)")}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_project(tmp_path / "my-prompt.json", variants=VARIANTS, models=["ollama/qwen3:8b"])
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def offered(folder, monkeypatch, capsys):
    def ask(line):
        words = line.split(" ")
        monkeypatch.setenv("COMP_WORDS", "\n".join(["workbench", *words]))
        monkeypatch.setenv("COMP_CWORD", str(len(words)))
        assert complete("complete_bash") == 0
        return capsys.readouterr().out.split()

    return ask


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("re", "render replay"),
        ("history s", "search show star size"),
        ("eval my-prompt.json --max", "--max-cost --max-broken"),
        ("run my-prompt.json --variant ", "main terse 简短"),
        ("run my-prompt.json --trust --model o", "ollama/qwen3:8b"),
        ("run my-prompt.json --model ollama/qwen3 :", "8b"),
        ("run my-prompt.json --model = ollama/qwen3 : 8", "8b"),
        ("run --var input = hi --model ollama/qwen3 : 8b my-prompt.json --variant = t", "terse"),
        ("run missing.json --variant ", ""),
        ("export my-prompt.json --to l", "langchain langfuse"),
        ("render my-prompt.json --as r", "request"),
        ("connection add x --preset l", "llamacpp lmstudio"),
        ("connection add x --protocol openai-r", "openai-responses"),
        ("connection test l", "lab local llamacpp lmstudio"),
        ("connection remove ", "lab"),
        ("--version --help run --tr", "--trust"),
        ("run my", ""),
    ],
)
def test_what_is_offered(offered, connect, line, expected):
    connect(name="lab")
    assert offered(line) == expected.split()


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_the_other_shells_get_a_script_and_answers(shell, folder, monkeypatch, capsys):
    parse_and_run(["completion", shell])
    assert f"complete_{shell}" in capsys.readouterr().out
    monkeypatch.setenv("_TYPER_COMPLETE_ARGS", "workbench run my-prompt.json --variant te")
    monkeypatch.setenv("_TYPER_COMPLETE_WORD_TO_COMPLETE", "te")
    monkeypatch.setenv("_TYPER_COMPLETE_FISH_ACTION", "get-args")
    assert complete(f"complete_{shell}") == 0
    assert "terse" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a terminal, and a bash of 4.4 or later")
def test_tab_completes_a_whole_line_in_bash(folder):
    keys, terminal = os.openpty()
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"  # noqa: PTH120
    variables = os.environ | {"PATH": path, "HOME": str(folder), "TERM": "dumb", "INPUTRC": os.devnull}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(["bash", "--norc", "-i"], env=variables, start_new_session=True, **streams) as bash:
        # Ctrl+A puts `echo` before the completed line.
        os.write(keys, b'eval "$(workbench completion bash)"; echo re""ady\n')
        read_until(keys, b"ready")
        os.write(keys, b"workbench ren\t--var a=b my\t--variant t\t\x01echo >line \nexit\n")
        bash.wait(120)
    os.close(keys), os.close(terminal)
    assert (folder / "line").read_text() == "workbench render --var a=b my-prompt.json --variant terse\n"


def read_until(keys, text):
    seen = b""
    while text not in seen:
        assert select.select([keys], [], [], 120)[0], seen
        seen += os.read(keys, 4096)
