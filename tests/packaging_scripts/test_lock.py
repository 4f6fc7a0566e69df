"""When one of these fails, run `python packaging/dev.py lock`."""

import importlib.metadata
import re
import tomllib

from commands import ENVIRONMENT, ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

LINES = ENVIRONMENT.lock.read_text(encoding="utf-8").splitlines()


def applies_here(requirement, extra=""):
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})


def test_the_lock_holds_only_exact_versions_and_no_address():
    assert LINES
    assert [line for line in LINES if not re.fullmatch(r"[a-z0-9-]+==[\w.]+( ; [^/:@#]+)?", line)] == []


def test_the_lock_satisfies_pyproject_and_every_package_that_it_brings():
    pins = [pin for pin in map(Requirement, LINES) if applies_here(pin)]
    locked = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    declared = pyproject["project"]["dependencies"] + pyproject["dependency-groups"]["dev"]
    waiting = [requirement for requirement in map(Requirement, declared) if applies_here(requirement)]
    seen = set()
    while waiting:
        requirement = waiting.pop()
        if requirement in seen:
            continue
        seen.add(requirement)
        name = canonicalize_name(requirement.name)
        assert name in locked, f"{requirement} is not locked"
        assert requirement.specifier.contains(locked[name], prereleases=True), f"{requirement}: {locked[name]}"
        for needed in map(Requirement, importlib.metadata.requires(name) or []):
            if any(applies_here(needed, extra) for extra in ("", *requirement.extras)):
                waiting.append(needed)
