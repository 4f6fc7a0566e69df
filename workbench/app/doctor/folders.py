"""Whether settings, history and cache can be written."""

import os
import shutil
from pathlib import Path

from workbench.app.doctor.report import Finding
from workbench.core.folders import Folders
from workbench.core.i18n import tr
from workbench.core.phrases import sentences
from workbench.providers.embedded.catalogue import size_text

_LEAST_ROOM = 50 * 10**6


def check_folders(folders: Folders) -> list[Finding]:
    return [
        _folder("settings", folders.config, tr("Settings: {path}", path=folders.config)),
        _folder("data", folders.data, tr("History and drafts: {path}", path=folders.data)),
        _folder("cache", folders.cache, tr("Models and cached answers: {path}", path=folders.cache)),
    ]


def nearest_existing(path: Path) -> Path:
    return next((each for each in (path, *path.parents) if os.access(each, os.F_OK)), Path())


def _folder(name: str, path: Path, subject: str) -> Finding:
    existing = nearest_existing(path)
    if not existing.is_dir():
        fault, fix = tr("{name} is not a folder", name=existing), tr("Move that file away.")
    elif not os.access(existing, os.W_OK | os.X_OK):
        fault, fix = tr("{name} cannot be written", name=existing), tr("Give yourself the right to write there.")
    elif (free := shutil.disk_usage(existing).free) < _LEAST_ROOM:
        fault, fix = tr("only {size} is free", size=size_text(free)), tr("Make room on that disk.")
    else:
        return Finding("folders", name, "ok", subject)
    elsewhere = tr("Or set WORKBENCH_HOME to another folder.")
    return Finding("folders", name, "problem", f"{subject} ({fault})", sentences(fix, elsewhere))
