"""Fuzzes one of our parsers with atheris: `python -m tests.fuzz TARGET [--seconds N]`."""

import argparse
import importlib
import os
import subprocess
import sys
import time
from pathlib import Path

from tests.fuzz import targets

ATHERIS_VERSION = "3.0.0"  # the last with a wheel for Python 3.11
TOOLS = Path(__file__).parents[2] / ".tools"
LONGEST_INPUT = 4096
HANG_SECONDS = 25
MEMORY_MB = 1500


def import_atheris():
    folder = TOOLS / "atheris" / f"{ATHERIS_VERSION}-{sys.implementation.cache_tag}"
    if not folder.is_dir():
        install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--target", folder]
        if subprocess.call([sys.executable, *install, f"atheris=={ATHERIS_VERSION}"]):
            sys.exit(f"pip could not install atheris {ATHERIS_VERSION} for this Python.")
    sys.path.append(str(folder))
    return importlib.import_module("atheris")


def fuzz(name, seconds, folder):
    """Never returns. libFuzzer ends the process at the first finding, and saves that input."""
    atheris = import_atheris()
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    with atheris.instrument_imports(include=["workbench"]):
        target = targets.load(name)
        for number, seed in enumerate(target.SEEDS):
            (corpus / f"seed-{number}").write_bytes(seed)
            target.check(seed)  # so that lazy imports are instrumented too
    executions, deadline = 0, time.process_time() + seconds

    def run_one(data):
        nonlocal executions
        if time.process_time() > deadline:
            print(f"{name}: no finding in {executions:,} executions", flush=True)
            os._exit(0)
        executions += 1
        target.check(data)

    options = {
        "max_len": max(LONGEST_INPUT, *(2 * len(seed) for seed in target.SEEDS)),
        "timeout": HANG_SECONDS,
        "rss_limit_mb": MEMORY_MB,
        "artifact_prefix": f"{folder}{os.sep}",
        "print_final_stats": 1,
        "verbosity": 0,
    }
    atheris.Setup([name, str(corpus), *(f"-{key}={value}" for key, value in options.items())], run_one)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("target", choices=targets.NAMES)
    parser.add_argument("--seconds", type=float, default=120, metavar="N", help="of CPU time (default: %(default)s)")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="check one saved input, without atheris")
    arguments = parser.parse_args()
    folder = TOOLS / "fuzz" / arguments.target
    os.environ["WORKBENCH_HOME"] = str(folder / "home")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    if arguments.replay:
        targets.load(arguments.target).check(arguments.replay.read_bytes())
    else:
        fuzz(arguments.target, arguments.seconds, folder)


if __name__ == "__main__":
    main()
