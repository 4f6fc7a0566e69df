"""Runs the real `workbench` command."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "workbench"]


def workbench(*arguments, stdin="", **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, **options)


def workbench_json(*arguments, **options):
    result = workbench(*arguments, "--json", **options)
    return result.returncode, json.loads(result.stdout)
