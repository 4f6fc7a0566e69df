"""`promised/` holds what scripts depend on. Add lines to those files, but never change or remove one."""

import json
from pathlib import Path

from tests.cli import reference
from tests.support.evaluations import EQUALS, LOUD, words
from tests.support.projects import write_project
from tests.support.rounds import calls
from tests.support.server import fails, says
from tests.tuning.labs import learner, shouts_if, tickets
from workbench.app.faults import FAULT_STATUS
from workbench.cli import output
from workbench.cli.help_page import is_option
from workbench.cli.parser import parse_and_run

PROMISED = Path(__file__).with_name("promised")
EXAMPLES = [{"examples": [{"input": "a", "output": "A"}, {"input": "b", "output": "B"}]}]
# What is below these is the user's, or a provider's.
OPEN_ENDED = ("body", "arguments", "project", "given")


def promised(name):
    return (PROMISED / name).read_text(encoding="utf-8").splitlines()


def signature(parameter):
    kind = parameter.type_descriptor
    facts = {
        "required": parameter.required,
        "repeats": parameter.multiple or parameter.nargs == -1,
        f"default={parameter.default}": parameter.default is not None and parameter.default is not False,
        f"min={parameter.min}": parameter.min is not None,
        f"max={parameter.max}": parameter.max is not None,
    }
    value = "flag" if kind.annotation is bool else "|".join(kind.choices) if kind.choices else kind.annotation.__name__
    return " ".join([value, *(fact for fact, holds in facts.items() if holds)])


def command_lines():
    for path, command in {"workbench": reference.ROOT, **reference.COMMANDS}.items():
        arguments = [each for each in command.params if not is_option(each)]
        yield from (f"{path}: argument {number} {signature(each)}" for number, each in enumerate(arguments, 1))
        for each in filter(is_option, command.params):
            if path == "workbench" or each.expose_value:
                yield from (f"{path}: {name} {signature(each)}" for name in (*each.opts, *each.secondary_opts))


def test_commands_and_options_are_as_promised():
    assert sorted(command_lines()) == promised("commands.txt")


def test_exit_statuses_are_as_promised():
    statuses = output.CHECK_FAILED, output.BAD_INPUT, output.CALL_FAILED, FAULT_STATUS, output.INTERRUPTED
    assert statuses == (1, 2, 3, 70, 130)


def test_the_reference_is_that_of_todays_parser():
    page = reference.PAGE.read_text(encoding="utf-8")
    assert sorted(found[2] for found in reference.PART.finditer(page)) == sorted([*reference.ROOT.commands, "shared"])
    assert page == reference.regenerated(page), "run: python -m tests.cli.reference"


def names_in(value, path=""):
    if isinstance(value, list):
        yield from (name for each in value for name in names_in(each, f"{path}[]"))
    elif isinstance(value, dict) and not path.endswith((*OPEN_ENDED, ".files")):
        for name, each in value.items():
            yield f"{path}.{name}"
            yield from names_in(each, f"{path}.{name}")


def json_lines(server, capsys):
    """Runs every command but `doctor`, whose own tests pin its names."""

    def run(command, *arguments):
        parse_and_run([*command.split(), *map(str, arguments), "--json"])
        return (f"{command}: {name}" for name in names_in(json.loads(capsys.readouterr().out)))

    fields = {"models": ["test/tiny"], "checks": EQUALS, "variables": {"input": "Hi", "unused": "x"}}
    system = {"system": [{"text": "Shout.\n\nNow."}, {"text": "Be nice."}], "instruction": EXAMPLES}
    write_project(Path("p.json"), system, cases=words(10, capitals=10), variants=LOUD, **fields)
    write_project(Path("router.json"), cases=tickets(27), **fields)
    yield from run("connection add", "test", "--base-url", server.url)
    yield from run("connection list")
    for command in ("edit", "test", "models"):
        yield from run(f"connection {command}", "test")
    yield from run("render", "p.json", "--model", "test/tiny")
    yield from run("lint", "p.json")
    yield from run("export", "p.json", "--to", "messages", "--out", "m.json", "--check")
    yield from run("export", "p.json", "--to", "messages", "--out", "m.json")
    yield from run("import", "m.json", "--out", "back.json")
    server.script = [
        fails(400, "The maximum context length is 10 tokens. However, your messages resulted in 25 tokens")
    ]
    yield from run("run", "router.json")
    server.script = [calls(("look", {"at": "x"}))]
    yield from run("run", "p.json")
    yield from run("replay", "last")
    yield from run("history diff", *(each["id"] for each in listed_runs(capsys)[:2]))
    for command, *arguments in (["list"], ["search", "Hi"], ["show", "last"], ["star", "last"], ["usage"], ["size"]):
        yield from run(f"history {command}", *arguments)
    yield from run("history annotate", "last", "Good")
    yield from run("history restore", "last", "back.json", "--force")
    yield from run("history delete", "last")
    server.script = [calls(("calculator", {"expression": "1"})), says("Fine.")]
    write_project(Path("agent.json"), models=["test/tiny"], tools=[{"builtin": "calculator"}], agent={})
    yield from run("desk", "agent.json", "--step", "Hi")
    server.script = [shouts_if("Shout.")]
    yield from run("eval --dry-run", "p.json")
    yield from run("eval --write-batch", "calls.jsonl", "p.json")
    yield from run("eval", "p.json", "--sample", 2)
    yield from run("ablate --dry-run", "p.json")
    yield from run("ablate", "p.json", "--examples", "--paragraphs", "--slim")
    server.script = [learner]
    yield from run("optimize --dry-run", "router.json", "--budget", 60)
    yield from run("optimize", "router.json", "--budget", 60)
    yield from run("connection remove", "test")


def listed_runs(capsys):
    parse_and_run(["history", "--json"])
    return json.loads(capsys.readouterr().out)


def test_the_names_in_json_are_as_promised_also_in_chinese(chinese, server, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert sorted(set(json_lines(server, capsys))) == promised("json.txt")
