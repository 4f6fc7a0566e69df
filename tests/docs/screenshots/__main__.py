"""Takes the pictures in docs/images from the real window, with real models. See docs/development.md."""

import argparse
import asyncio
import os
import socket
from contextlib import ExitStack
from functools import partial

from PySide6.QtWidgets import QApplication

from tests.docs.screenshots.scenes import SCENES
from tests.docs.screenshots.studio import FOLDER, Studio
from tests.support.outside import serving_llama, x_server
from workbench.ui.event_loop import EventLoop
from workbench.ui.garbage import collected_on_this_thread

# Grey edges, as coloured ones show when a picture is scaled.
_FONTS = """<fontconfig>
  <include>/etc/fonts/fonts.conf</include>
  <dir prefix="relative">fonts</dir>
  <match target="font"><edit name="rgba"><const>none</const></edit></match>
</fontconfig>
"""


async def take(names, llama_url):
    for name in names:
        async with Studio(name, llama_url) as studio:
            print(await studio.photograph(await SCENES[name](studio)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all by default: {', '.join(SCENES)}")
    parser.add_argument("--ask-again", action="store_true", help="empty the cache of the evaluations' answers")
    options = parser.parse_args()
    if unknown := set(options.names) - SCENES.keys():
        parser.error(f"no such picture: {', '.join(unknown)}")
    if options.ask_again:
        for path in FOLDER.glob("cache/answers.sqlite*"):
            path.unlink()
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "fonts.conf").write_text(_FONTS)
    with ExitStack() as stack:
        closed = stack.enter_context(socket.socket())  # so that a real Ollama is never asked
        closed.bind(("127.0.0.1", 0))
        for name in [name for name in os.environ if name.endswith(("_API_KEY", "_API_TOKEN"))]:
            del os.environ[name]
        os.environ |= {
            "DISPLAY": stack.enter_context(x_server(FOLDER)),
            "QT_QPA_PLATFORM": "xcb",
            "FONTCONFIG_FILE": str(FOLDER / "fonts.conf"),
            "OLLAMA_HOST": f"127.0.0.1:{closed.getsockname()[1]}",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        llama_url = stack.enter_context(serving_llama())
        application = QApplication([])
        application.setQuitOnLastWindowClosed(False)
        application.setCursorFlashTime(0)
        with collected_on_this_thread(), asyncio.Runner(loop_factory=partial(EventLoop, application)) as runner:
            runner.run(take(options.names or SCENES, llama_url))
        application.shutdown()  # before its display goes


if __name__ == "__main__":
    main()
