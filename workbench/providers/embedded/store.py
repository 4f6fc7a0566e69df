"""Where one model's files are kept, and whether they are whole."""

import json
import shutil
import zlib
from pathlib import Path
from typing import Any

from workbench.providers.embedded.catalogue import HubModel

_MANIFEST = "manifest.json"
_FORMAT = 1  # raise it when models that were converted earlier must be converted again


class ModelStore:
    def __init__(self, folder: Path, model: HubModel) -> None:
        self.model = model
        self.folder = folder
        self.ready = folder / model.name
        self.lock = folder / f"{model.name}.lock"  # held by whoever changes `ready` or `partial`
        self.partial = folder / f"{model.name}.partial"
        self._recipe = {"format": _FORMAT, **model.recipe}

    def is_present(self) -> bool:
        """Cheap: the files have the right sizes."""
        try:
            return all((self.ready / name).stat().st_size == file["size"] for name, file in self._files().items())
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def is_intact(self) -> bool:
        """Reads every byte, because damaged weights would load and then talk nonsense."""
        try:
            return all(_describe(self.ready / name) == file for name, file in self._files().items())
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def publish(self, built: Path) -> None:
        """Make the folder `built` the ready model, in one step."""
        files = {name: _describe(built / name) for name in self.model.kept_files}
        (built / _MANIFEST).write_text(json.dumps({"recipe": self._recipe, "files": files}, indent=2), "utf-8")
        built.rename(self.ready)

    def discard(self) -> None:
        (self.ready / _MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(self.ready)

    def _files(self) -> dict[str, Any]:
        manifest = json.loads((self.ready / _MANIFEST).read_bytes())
        if manifest["recipe"] != self._recipe:
            raise ValueError("converted by another version")
        return {name: manifest["files"][name] for name in self.model.kept_files}


def _describe(path: Path) -> dict[str, int]:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
        return {"size": file.tell(), "crc32": checksum}
