"""Installs Linux packages where that needs no password, and otherwise names the exact command."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from console import SetupError, say

_INSTALL_OPTIONS = {
    "apt-get": ["install", "-y", "--no-install-recommends"],
    "dnf": ["install", "-y"],
    "zypper": ["--non-interactive", "install"],
    "pacman": ["-S", "--needed", "--noconfirm"],
}


@dataclass(frozen=True)
class Need:
    """Something that the system must provide, and what each package manager calls it."""

    name: str
    apt: str
    dnf: str
    zypper: str
    pacman: str

    def package(self, manager: str) -> str:
        return {"apt-get": self.apt, "dnf": self.dnf, "zypper": self.zypper, "pacman": self.pacman}[manager]


def library(soname: str, apt: str, pacman: str) -> Need:
    # RPM systems find the package from the library's own name.
    capability = f"{soname}()(64bit)"
    return Need(soname, apt=apt, dnf=capability, zypper=capability, pacman=pacman)


def ensurepip() -> Need:
    major, minor = sys.version_info[:2]
    return Need(
        "Python's ensurepip module",
        apt=f"python{major}.{minor}-venv",
        dnf="python3-pip",
        zypper=f"python{major}{minor}-pip",
        pacman="python-pip",
    )


def install(needs: Sequence[Need]) -> None:
    problem = f"This system lacks {', '.join(need.name for need in needs)}."
    manager = next((name for name in _INSTALL_OPTIONS if shutil.which(name)), None)
    if manager is None:
        debian_names = " ".join(dict.fromkeys(need.apt for need in needs))
        raise SetupError(f"{problem}\nUse your package manager to install what Debian calls: {debian_names}")

    steps = [[manager, *_INSTALL_OPTIONS[manager], *dict.fromkeys(need.package(manager) for need in needs)]]
    if manager == "apt-get":
        steps.insert(0, ["apt-get", "update"])  # a new system has no package lists
    is_root = _is_root()
    has_sudo = not is_root and shutil.which("sudo") is not None
    line = " && ".join(shlex.join(["sudo", *step] if has_sudo else step) for step in steps)

    if is_root or (has_sudo and _sudo_needs_no_password()):
        say(f"{problem}\nInstalling: {line}")
        # Only the last step decides: `update` fails over one broken repository, which may not matter.
        statuses = [_run_unattended(["sudo", "-n", *step] if has_sudo else step) for step in steps]
        if statuses[-1] == 0:
            return
        problem += " Installing failed; the reason is above."
    advice = "Run this" if is_root or has_sudo else "Run this as root"
    raise SetupError(f"{problem}\n{advice}, then try again:\n\n    {line}\n")


def _is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def _sudo_needs_no_password() -> bool:
    return subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0


def _run_unattended(command: list[str]) -> int:
    variables = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.call(command, env=variables, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
