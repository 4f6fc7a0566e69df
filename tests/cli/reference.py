"""Writes the generated parts of docs/command-line.md from the parser: `python -m tests.cli.reference`."""

import re
from collections import Counter
from pathlib import Path

from workbench.cli.help_page import is_option, meaning, spelling, usage
from workbench.cli.parser import below, command_tree

PAGE = Path(__file__).resolve().parents[2] / "docs" / "command-line.md"
PART = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)

ROOT = command_tree()
COMMANDS = dict(below(ROOT))
_OF_ALL = ("--json", "--verbose", "--help")


def _row(parameter):
    return f"| `{spelling(parameter)}` | {meaning(parameter)} |"


def _own(command):
    return [each for each in command.params if each.opts[0] not in _OF_ALL]


def _shared():
    """The options that three commands or more take in the same sense, by their rows."""
    options = [each for command in ROOT.commands.values() for each in _own(command) if is_option(each)]
    counts = Counter(map(_row, options))
    return {_row(each): each for each in options if counts[_row(each)] > 2}


def _table(parameters):
    return ["| Option | Meaning |", "|---|---|", *dict.fromkeys(map(_row, parameters))]


def _usage(name):
    return f"`workbench {usage(name, COMMANDS[name])}`"


def _command(name):
    own = [each for each in _own(COMMANDS[name]) if each.metavar != "PROJECT" or is_option(each)]
    shared = [f"`{each.opts[0]}`" for each in own if _row(each) in _shared()]
    rest = [each for each in own if _row(each) not in _shared()]
    lines = [f"{_usage(name)}", "", COMMANDS[name].help]
    lines[-1] += f" It takes the [shared options](#shared-options) {', '.join(shared)}." if shared else ""
    return lines + (["", *_table(rest)] if rest else [])


def _group(name):
    members = {path: each for path, each in COMMANDS.items() if path.startswith(f"{name} ")}
    parameters = [each for command in members.values() for each in _own(command)]
    lines = ["| Command | Does | Options |", "|---|---|---|"]
    for path, command in members.items():
        options = [f"`{each.opts[0]}`" for each in _own(command) if is_option(each)]
        lines.append(f"| `{usage(path, command).removesuffix(' [OPTIONS]')}` | {command.help} | {', '.join(options)} |")
    return [*lines, "", *_table(sorted(parameters, key=is_option))]


def part(name):
    if name == "shared":
        everywhere = [each for each in COMMANDS["run"].params if each.opts[0] in _OF_ALL]
        return _table([*everywhere, *(each for each in ROOT.params if "--version" in each.opts), *_shared().values()])
    return _group(name) if hasattr(COMMANDS[name], "commands") else _command(name)


def regenerated(page):
    return PART.sub(lambda found: found[1] + "\n".join(part(found[2])) + "\n\n" + found[3], page)


if __name__ == "__main__":
    PAGE.write_text(regenerated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
