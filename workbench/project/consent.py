"""Which of a project's code the user has allowed. It is kept outside the project, so no file can vouch for itself."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from workbench.core.files import write_atomically


@dataclass(frozen=True, slots=True)
class Code:
    """Something that a project wants to run."""

    summary: str  # what will run, in words
    texts: tuple[tuple[str, str], ...]  # all of it, as the name and the content of each file or command
    digest: str

    @classmethod
    def of(cls, folder: Path, entry: str, summary: str, texts: Mapping[str, str]) -> Self:
        """`entry` says how the texts are started. Unlike the summary, it is the same in every language."""
        content = json.dumps([str(folder.resolve()), entry, sorted(texts.items())])
        return cls(summary, tuple(texts.items()), hashlib.sha256(content.encode()).hexdigest())


class Consents:
    """One file for each grant, so that several processes need no lock."""

    def __init__(self, folder: Path) -> None:
        """`folder` is that of the user's settings."""
        self._folder = folder / "allowed-code"

    def allows(self, code: Code) -> bool:
        try:
            return (self._folder / code.digest).is_file()
        except OSError:
            return False

    def grant(self, code: Code) -> None:
        write_atomically(self._folder / code.digest, f"{code.summary}\n".encode(errors="replace"))
