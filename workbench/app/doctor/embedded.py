"""Whether the embedded models can run, and which are downloaded."""

import platform
import shutil
import sys
from pathlib import Path

from workbench.app.doctor.folders import nearest_existing
from workbench.app.doctor.report import Finding
from workbench.app.doctor.trial import tried
from workbench.app.installation import reinstall_advice
from workbench.connections.presets import EMBEDDED_PRESET
from workbench.core.folders import Folders
from workbench.core.i18n import tr
from workbench.providers.embedded.catalogue import EmbeddedModel, embedded_models, size_text
from workbench.providers.embedded.store import ModelStore


async def check_embedded(folders: Folders) -> list[Finding]:
    found = await tried("workbench.app.doctor.runtime_probe")
    if cause := found.get("failure"):
        message = tr("They cannot run here: {cause}.", cause=" ".join(cause.split()).rstrip("."))
        if sys.platform == "darwin" and platform.machine() != "arm64":
            return [Finding("embedded", "runtime", "note", message, tr("Use a local server such as Ollama."))]
        return [Finding("embedded", "runtime", "problem", message, reinstall_advice())]
    runtime = Finding("embedded", "runtime", "ok", tr("onnxruntime {version} loads.", version=found["version"]))
    return [runtime, *(_model(folders.cache / "models", model) for model in embedded_models().values())]


def _model(folder: Path, model: EmbeddedModel) -> Finding:
    name, size = f"{EMBEDDED_PRESET}/{model.name}", size_text(model.download_bytes)
    if ModelStore(folder, model).is_present():
        return Finding("embedded", name, "ok", tr("{name} is downloaded.", name=name))
    message = tr("{name} is not downloaded. Its first run fetches {size}.", name=name, size=size)
    free, needed = shutil.disk_usage(nearest_existing(folder)).free, model.download_bytes + model.disk_bytes
    fix = tr("Make room first: it needs {needed}, and {free} is free.", needed=size_text(needed), free=size_text(free))
    return Finding("embedded", name, "note", message, fix if free < needed else None)
