"""Removes each protection from a copy of the source, and reports whether its tests then fail."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.protections.catalogue import protections
from tests.protections.copy import Copy
from tests.protections.outcomes import FAILED, PASSED


def chosen_protections():
    parser = argparse.ArgumentParser(prog="python -m tests.protections", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a protection, or a file of the table; default: all")
    names, every = set(parser.parse_args().names), protections()
    if unknown := names - {name for each in every for name in (each.name, each.topic)}:
        parser.error(f"tests/protections/table has no {', '.join(sorted(unknown))}")
    return [each for each in every if not names or names & {each.name, each.topic}]


def trial(copy, protection, intact):
    """The verdict, and the lines that explain it."""
    if unsound := {test: intact[test] for test in protection.tests if intact[test][0] != PASSED}:
        return "UNSOUND", ["even with the protection:", *_told(unsound)]
    try:
        texts = protection.without_it(copy.root)
    except (LookupError, OSError) as error:
        return "UNSOUND", [str(error)]
    with copy.changed(texts):
        if slips := copy.slips_in(texts):
            return "UNSOUND", slips.splitlines()
        outcomes = copy.outcomes(protection.tests)
    endings = {ending for ending, _ in outcomes.values()}
    return "noticed" if endings == {FAILED} else "UNNOTICED" if PASSED in endings else "UNSOUND", _told(outcomes)


def _told(outcomes):
    return [f"{test.partition('::')[2]} {ending}. {cause}" for test, (ending, cause) in outcomes.items()]


def main():
    chosen, noticed = chosen_protections(), 0
    tests = sorted({test for each in chosen for test in each.tests})
    with tempfile.TemporaryDirectory(prefix="protections-") as folder:
        copy = Copy(Path(folder))
        print(f"Running {len(tests)} tests with every protection in place.", flush=True)
        intact = copy.outcomes(tests)
        for protection in chosen:
            verdict, lines = trial(copy, protection, intact)
            noticed += verdict == "noticed"
            print(f"{verdict:<10}{protection.name}", *lines, sep="\n" + " " * 12, flush=True)
    print(f"The tests noticed the removal of {noticed} of {len(chosen)} protections.")
    return int(noticed < len(chosen))


if __name__ == "__main__":
    sys.exit(main())
