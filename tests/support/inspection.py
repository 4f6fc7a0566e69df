"""Takes the tour on a screen of 1280×720 and prints its flaws as JSON. It can keep a picture of every stop."""

import argparse
import asyncio
import json
import os
import re
import tempfile
from contextlib import aclosing
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.support import flaws
from tests.support.server import Server
from tests.support.sight import painted_texts
from tests.support.tour import PARTS, Tour
from workbench.app.services import Services
from workbench.connections.presets import presets
from workbench.core.folders import Folders
from workbench.core.i18n import use_language
from workbench.core.params import EFFORTS
from workbench.exchange.exports.registry import FORMATS
from workbench.project.checks import KINDS
from workbench.ui.event_loop import EventLoop
from workbench.ui.garbage import collected_on_this_thread
from workbench.ui.language import qt_translated
from workbench.ui.preferences import Preferences
from workbench.ui.widgets.overflow import room_on_screen

TASK_BAR = 48
# What Chinese takes as it is: products, formats and keys.
_NAMES = """
    prompt workbench qt for python mit hugging face gnome keyring kwallet onnxruntime offscreen microsoft google genkit
    node json lines schema sql xml junit rdf turtle html markdown csv api sdk ca id mcp react curl diff
    token top kb mb gb utf esc tab space enter del pgdown pgup aa english language kimi glm true
"""
# The names of a project's file, and those of the tour's own data. With a capital, each would be a label.
_IDENTIFIERS = """
    main input expected text value system user assistant local optimized slim role content temperature steps
    name variable test tiny large rate city total terminal
"""
_WITH_ENGLISH_DOCUMENTS = ("export", "desk", "round's prompt", "fault")  # code, and what a model is told
_IN_ENGLISH = ("first start", "tools 3", "doctor")  # the first example, the wording of ReAct, this machine's names


def _proper_names():
    vendors = [
        *presets(),
        *(each.title for each in presets().values() if each.title.istitle() or " " not in each.title),
    ]
    own = [*vendors, "LM Studio", *(each.title for each in FORMATS.values()), _NAMES]
    identifiers = re.findall("[a-z]+", " ".join([*KINDS, *EFFORTS, _IDENTIFIERS]))
    return {*re.findall("[A-Z]+", " ".join(own).upper()), *identifiers}


def _options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", default="en")
    parser.add_argument("--theme", default="light")
    parser.add_argument("--text", type=int, default=100, help="the size of text, in per cent")
    parser.add_argument("--scale", type=int, default=1, help="2 for 2560×1440 at 200%%")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pictures", type=Path, help="a folder for them")
    return parser.parse_args()


def _isolate(folder, options):
    screen = {"name": "small", "width": 1280 * options.scale, "height": (720 - TASK_BAR) * options.scale}
    (folder / "screens.json").write_text(json.dumps({"windowFrameMargins": False, "screens": [screen]}))
    os.chdir(folder)  # the platform's options are split at colons, which a path on Windows has
    for name in [name for name in os.environ if name.upper().endswith(("_API_KEY", "_API_TOKEN", "_PROXY"))]:
        del os.environ[name]
    os.environ.update(
        QT_QPA_PLATFORM="offscreen:configfile=screens.json",
        QT_SCALE_FACTOR=str(options.scale),
        WORKBENCH_HOME=str(folder / "home"),
        PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
    )
    use_language(options.language)
    preferences = Preferences(Folders.for_user().config)
    preferences.set("theme", options.theme)
    preferences.set("text_size", str(options.text))


async def _inspect(folder, options):
    found, kinds, stops, names = {}, set(), [], _proper_names()

    async def visit(name, surface):
        stops.append(name)
        kinds.add(type(surface).__name__)
        if options.pictures:
            surface.grab().save(str(options.pictures / f"{len(stops):03} {name}.png"))
        texts = painted_texts(surface)
        english = partial(flaws.english, names=names, in_documents=not name.startswith(_WITH_ENGLISH_DOCUMENTS))
        for flaw in (
            *flaws.clipped(surface, texts, may_scroll=options.text > 125),
            *flaws.overprinted(texts),
            *flaws.faint(surface, texts),
            *(english(surface, texts) if options.language == "zh" and not name.startswith(_IN_ENGLISH) else ()),
            *flaws.ambiguous_keys(surface),
            *flaws.out_of_reach(surface),
        ):
            found.setdefault(flaw, name)
        surface.setAttribute(Qt.WA_KeyboardFocusChange, False)

    server = Server()
    try:
        async with aclosing(Services(Folders.for_user())) as services:
            tour = Tour(services, server, folder, visit)
            await tour.take(room_on_screen(tour.window), options.parts)
    finally:
        server.stop()
    return {"flaws": [f"{name}: {flaw}" for flaw, name in found.items()], "kinds": sorted(kinds), "stops": len(stops)}


def main():
    options = _options()
    if options.pictures:
        options.pictures = options.pictures.absolute()
        options.pictures.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        _isolate(Path(name), options)
        application = QApplication([])
        application.setQuitOnLastWindowClosed(False)
        loop = partial(EventLoop, application)
        with collected_on_this_thread(), qt_translated(), asyncio.Runner(loop_factory=loop) as runner:
            print(json.dumps(runner.run(_inspect(Path(name), options)), indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
