"""Measures each row beside its baseline, and ends with 1 if a target is missed. docs/performance.md has the method."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import editing, evaluation, peer, scale, starting, streaming

GROUPS = {
    "start": starting.rows,
    "keystroke": editing.rows,
    "streams": streaming.rows,
    "memory": streaming.memory_rows,
    "eval": evaluation.rows,
    "promptfoo": peer.rows,
    "cells": scale.cell_rows,
    "history": scale.run_rows,
    "line": scale.line_rows,
}


def _amount(value, unit):
    if unit == "s":
        return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.1f} s"
    return f"{value:.0f} {unit}"


def _show(row):
    """Returns whether its target holds."""
    ratio = row.measured / row.baselines
    holds = row.most is None or ratio <= row.most
    target = "" if row.most is None else f"≤ {row.most:.2g}×" + ("" if holds else " **missed**")
    amounts = (_amount(value, row.unit) for value in (row.measured, row.baselines))
    print("|", " | ".join((row.work, row.baseline, *amounts, f"{ratio:.2f}×", target)), "|", flush=True)
    return holds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; by default all")
    names = parser.parse_args().groups or GROUPS
    if unknown := set(names) - GROUPS.keys():
        parser.error(f"there is no group {unknown.pop()}")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    print("| Work | Baseline | Measured | Baseline's | Ratio | Target |\n" + "|---" * 6 + "|")
    held = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            held += map(_show, GROUPS[name](Path(folder)))
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
