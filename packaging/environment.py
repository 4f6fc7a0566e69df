"""Keeps .venv in step with the lock. It uses pip, so the user's index, proxy and certificate settings all apply."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import system_packages
from console import SetupError, say


@dataclass(frozen=True)
class Receipt:
    """What the last install did. It is written before pip starts too, so that an interruption shows."""

    root: str = ""
    finished: bool = False
    fingerprint: str = ""
    dev_tools: bool = False


class Environment:
    def __init__(self, root: Path, folder: str = ".venv") -> None:
        self.root = root
        self.folder = root / folder
        self.lock = root / "packaging" / "requirements.lock"
        self.python = self.program("python")
        self._receipt_file = self.folder / "workbench-receipt.json"

    def program(self, name: str) -> Path:
        if sys.platform == "win32":
            return self.folder / "Scripts" / f"{name}.exe"
        return self.folder / "bin" / name

    def prepare(self, *, dev_tools: bool) -> None:
        """Install the project, editable, with its locked dependencies, unless that is already done."""
        with _one_at_a_time(self.root):
            before = self._usable_receipt()
            fingerprint = self._fingerprint()
            if before and before.fingerprint == fingerprint and (before.dev_tools or not dev_tools):
                return
            say(f"Installing the locked dependencies into {self.folder}. The first time takes about a minute.")
            if before is None:
                self._create()
            self._write(Receipt(str(self.root)))
            try:
                # As constraints, the lock fixes the versions but leaves out the tools that only developers need.
                lock_option = "--requirement" if dev_tools else "--constraint"
                self._pip_install(lock_option, str(self.lock.relative_to(self.root)), "--editable", ".")
            except SetupError:
                # What worked before, `run` without a network for one, should go on working.
                self._write(before or Receipt(str(self.root)))
                raise
            self._write(Receipt(str(self.root), finished=True, fingerprint=fingerprint, dev_tools=dev_tools))

    def install_tool(self, pin: str) -> Path:
        """Install one program without reading the lock, which may be the thing that needs repair."""
        self._install(pin)
        return self.program(pin.partition("==")[0])

    def install_copy(self, *tools: str) -> None:
        """Install the project as a user gets it, with these tools and no others."""
        say(f"Installing the project and its locked dependencies into {self.folder}.")
        self._install("--constraint", str(self.lock.relative_to(self.root)), ".", *tools)

    def _install(self, *arguments: str) -> None:
        with _one_at_a_time(self.root):
            if (before := self._usable_receipt()) is None:
                self._create()
            self._pip_install(*arguments)
            self._write(before or Receipt(str(self.root), finished=True))

    def _fingerprint(self) -> str:
        return hashlib.sha256(self.lock.read_bytes() + (self.root / "pyproject.toml").read_bytes()).hexdigest()

    def _usable_receipt(self) -> Receipt | None:
        """None when the folder must be made anew: absent, half installed, moved, or its Python is gone."""
        if not _succeeds(self.python, "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"):
            return None
        try:
            receipt = Receipt(**json.loads(self._receipt_file.read_bytes()))
        except FileNotFoundError:
            return Receipt(str(self.root), finished=True)  # made by hand: keep it and fill it
        except (ValueError, TypeError):
            return None
        return receipt if receipt.finished and receipt.root == str(self.root) else None

    def _write(self, receipt: Receipt) -> None:
        self._receipt_file.write_text(json.dumps(asdict(receipt)), encoding="utf-8")

    def _create(self) -> None:
        if self.folder.exists():
            ours = self._receipt_file.exists() or (self.folder / "pyvenv.cfg").exists()
            if not ours and any(self.folder.iterdir()):
                raise SetupError(f"{self.folder} is not a virtual environment. Move it away and try again.")
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True)
        self._write(Receipt(str(self.root)))
        venv.create(self.folder, symlinks=sys.platform != "win32")

    def _pip(self) -> list[str]:
        own_pip = [str(self.python), "-I", "-m", "pip"]
        if _succeeds(*own_pip, "--version") or _succeeds(self.python, "-I", "-m", "ensurepip"):
            return own_pip
        # Debian and Ubuntu ship ensurepip as a separate package. Their pip, if present, does as well.
        system_pip = [sys.executable, "-m", "pip", "--python", str(self.python)]
        if _succeeds(*system_pip, "--version"):
            return system_pip
        system_packages.install([system_packages.ensurepip()])
        if not _succeeds(self.python, "-I", "-m", "ensurepip"):
            raise SetupError(f"pip could not be set up. To see why, run: {self.python} -m ensurepip")
        return own_pip

    def _pip_install(self, *arguments: str) -> None:
        variables = dict(os.environ)
        # Packages found there would count as installed.
        variables.pop("PYTHONPATH", None)
        # Older pips ignore SSL_CERT_FILE. This variable they do read.
        if certificates := variables.get("SSL_CERT_FILE"):
            variables.setdefault("CURL_CA_BUNDLE", certificates)
        command = [*self._pip(), "install", "--quiet", "--no-input", "--disable-pip-version-check", *arguments]
        result = subprocess.run(command, cwd=self.root, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if result.returncode:
            # pip's warnings explain a failure, but are only noise after a success.
            say(result.stdout.decode(errors="replace").rstrip())
            raise SetupError(
                "pip could not install the dependencies; its reason is above. "
                "If it is the network, check pip's index, proxy and certificate settings, then try again."
            )


def _succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


@contextmanager
def _one_at_a_time(root: Path) -> Iterator[None]:
    """Without this, a second command would take an install in progress for an interrupted one."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another dev.py to finish installing.")
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError:
            pass  # some network file systems have no locks
        yield
    finally:
        os.close(descriptor)
