"""The scores of a project's earlier evaluations on this machine, one entry for each version of its prompt."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from workbench.core.errors import FileError
from workbench.core.files import write_atomically
from workbench.core.formats import NewerFormatError
from workbench.core.i18n import tr
from workbench.evaluation.baseline import Baseline, SavedColumn, baseline_of, read_baseline

if TYPE_CHECKING:
    from workbench.evaluation.evaluation import Evaluation

MOST_KEPT = 20


class Entry(NamedTuple):
    path: Path
    made: float

    @property
    def time(self) -> str:
        return f"{datetime.fromtimestamp(self.made):%Y-%m-%d %H:%M:%S}"

    @property
    def title(self) -> str:
        return tr("the run of {time}", time=self.time)

    def read(self) -> Baseline:
        return read_baseline(self.path, self.title)


class EarlierRuns:
    """Every method blocks."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def entries(self, owner: str) -> list[Entry]:
        """Newest first."""
        found = []
        for path in self._folder_of(owner).glob("*.json"):
            with suppress(OSError):  # another process may just have dropped it
                found.append(Entry(path, path.stat().st_mtime))
        return sorted(found, key=lambda entry: -entry.made)

    def before(self, evaluation: "Evaluation") -> Entry | None:
        """The latest run of another version, if it had the same checks."""
        own, checks = self._path_of(evaluation), evaluation.results.checks_digest
        others = (each for each in self.entries(evaluation.matrix.job.owner) if each.path != own)
        return next((each for each in others if each.path.name.startswith(checks)), None)

    def keep(self, evaluation: "Evaluation", *, is_new_run: bool = True) -> None:
        """Cases that were not run this time keep what an earlier run of the same version found."""
        path, new = self._path_of(evaluation), baseline_of(evaluation.results)
        if new is None:
            return
        try:
            kept = read_baseline(path)
        except NewerFormatError:
            return
        except FileError:
            pass  # there is none yet, or it is damaged
        else:
            old = {(column.variant, column.setup): column.scores for column in kept.columns}
            merged = (
                SavedColumn(each.variant, each.setup, old.get((each.variant, each.setup), {}) | each.scores)
                for each in new.columns
            )
            new = replace(new, columns=tuple(merged))
            if new.columns == kept.columns and not is_new_run:
                return
        write_atomically(path, new.as_bytes())
        for entry in self.entries(evaluation.matrix.job.owner)[MOST_KEPT:]:
            with suppress(OSError):
                entry.path.unlink()

    def pin(self, baseline: Baseline, made: datetime) -> str:
        """Keeps it for good, under the name that is returned."""
        data = baseline.as_bytes()
        name = f"{made:%Y%m%d%H%M%S}-{hashlib.sha256(data).hexdigest()[:8]}"
        write_atomically(self._folder / "pinned" / f"{name}.json", data)
        return name

    def pinned(self, name: str) -> Baseline:
        path = self._folder / "pinned" / f"{name}.json"
        if re.fullmatch(r"[0-9]{14}-[0-9a-f]{8}", name) and path.exists():
            with suppress(ValueError):
                return Entry(path, datetime.strptime(name[:14], "%Y%m%d%H%M%S").timestamp()).read()
        raise FileError(tr("The run that this project was compared with is not on this machine."))

    def _folder_of(self, owner: str) -> Path:
        return self._folder / hashlib.sha256(owner.encode(errors="replace")).hexdigest()[:16]

    def _path_of(self, evaluation: "Evaluation") -> Path:
        name = f"{evaluation.results.checks_digest}-{evaluation.matrix.version}.json"
        return self._folder_of(evaluation.matrix.job.owner) / name
