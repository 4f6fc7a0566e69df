import os
import sys

import pytest
import system_packages
from console import SetupError
from system_packages import library

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="system packages are installed on Linux only")

NEEDS = [library("libglib-2.0.so.0", "libglib2.0-0", "glib2"), library("libgthread-2.0.so.0", "libglib2.0-0", "glib2")]
APT_INSTALL = "apt-get install -y --no-install-recommends libglib2.0-0"
CAPABILITIES = "'libglib-2.0.so.0()(64bit)' 'libgthread-2.0.so.0()(64bit)'"


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Replace the PATH with programs that record their call and end with the given status."""

    def build(statuses, *, root=False):
        calls = tmp_path / "calls"
        calls.touch()
        for name, status in statuses.items():
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{calls}"\nexit {status}\n')
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: 0 if root else 1000)
        return lambda: calls.read_text().splitlines()

    return build


def refusal():
    with pytest.raises(SetupError) as caught:
        system_packages.install(NEEDS)
    return str(caught.value)


@pytest.mark.parametrize(
    ("manager", "line"),
    [
        ("apt-get", f"sudo apt-get update && sudo {APT_INSTALL}"),
        ("dnf", f"sudo dnf install -y {CAPABILITIES}"),
        ("zypper", f"sudo zypper --non-interactive install {CAPABILITIES}"),
        ("pacman", "sudo pacman -S --needed --noconfirm glib2"),
    ],
)
def test_when_sudo_wants_a_password_the_exact_line_is_named(system, manager, line):
    calls = system({manager: 0, "sudo": 1})
    assert f"\n    {line}\n" in refusal()
    assert calls() == ["sudo -n true"]


def test_without_sudo_the_line_is_for_root(system):
    calls = system({"apt-get": 0})
    assert f"as root, then try again:\n\n    apt-get update && {APT_INSTALL}\n" in refusal()
    assert calls() == []


def test_root_installs(system):
    calls = system({"apt-get": 0, "sudo": 0}, root=True)
    system_packages.install(NEEDS)
    assert calls() == ["apt-get update", APT_INSTALL]


def test_passwordless_sudo_installs(system):
    calls = system({"apt-get": 0, "sudo": 0})
    system_packages.install(NEEDS)
    assert calls() == ["sudo -n true", "sudo -n apt-get update", f"sudo -n {APT_INSTALL}"]


def test_a_failed_install_names_the_line_too(system):
    system({"apt-get": 100}, root=True)
    message = refusal()
    assert "Installing failed" in message
    assert APT_INSTALL in message
