"""The desk and its rounds as a model reads them. Nothing here is translated, as it is sent."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from workbench.core.diff import unified_diff
from workbench.core.layers import Layer
from workbench.project.desk import TEXT_NAME, Files, Round
from workbench.rendering.scene import Scene

_LANGUAGES = {".py": "python", ".js": "javascript", ".ts": "typescript", ".md": "markdown", ".rs": "rust", ".txt": ""}
_LONGEST_ARGUMENTS = 2000


def desk_value(scene: Scene) -> dict[str, Any]:
    """The variable `desk`."""
    return {
        "original": _original(scene) if scene.original_as_diff else whole(scene.original),
        "current": whole(scene.current),
        "steps": log(scene),
        "files": dict(scene.current),
    }


def layer_text(layer: Layer, scene: Scene) -> tuple[str, str]:
    """A heading and a text, for a layer that has nothing of its own."""
    match layer:
        case "original_desk" if scene.original_as_diff:
            return "The desk at the start, as the diff that leads from it to the desk now:\n", _original(scene)
        case "original_desk":
            return "The desk at the start:\n", _fenced_files(scene.original)
        case "intermediate":
            return "Done so far:\n", log(scene)
        case "current_desk":
            return "The desk now:\n", _fenced_files(scene.current) or "(no files)"
    return "", ""


def log(scene: Scene) -> str:
    return "\n".join(filter(None, [scene.remembered, transcript(scene.rounds, scene.rounds_before)]))


def transcript(rounds: Sequence[Round], before: int = 0) -> str:
    entries = ("\n".join(_entry(each)).replace("\n", "\n   ") for each in rounds)
    return "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, before + 1))


def _entry(done: Round) -> Iterator[str]:
    yield done.purpose
    for use in (use for step in done.steps for use in step.uses):
        yield f"Tool: {use.name}({use.written[:_LONGEST_ARGUMENTS]}) gave: {use.result}"
    if reply := done.reply.strip():
        yield f"Reply: {reply}"
    if done.changes or (done.prose is not None and not done.report):
        yield f"Changed: {', '.join(done.changes) or 'nothing'}"
    if done.report:
        yield f"Not applied: {done.report}"


def whole(files: Files) -> str:
    return next(iter(files.values())) if len(files) == 1 else _fenced_files(files)


def _original(scene: Scene) -> str:
    names = {**scene.original, **scene.current}
    text = "".join(unified_diff(name, scene.original.get(name, ""), scene.current.get(name, "")) for name in names)
    return _fenced(text, "diff") if text else "(no difference)"


def _fenced_files(files: Files) -> str:
    parts = []
    for name, text in files.items():
        suffix = PurePosixPath(name).suffix.lower()
        title = "" if list(files) == [TEXT_NAME] else f"{name}\n"
        parts.append(title + _fenced(text, _LANGUAGES.get(suffix, suffix[1:])))
    return "\n\n".join(parts)


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("```+", text)), 0)
    return f"{fence}{language}\n" + text.removesuffix("\n") + f"\n{fence}"
