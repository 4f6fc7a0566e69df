"""The language of the window. Widgets keep the words that they were made with, so a change reopens the window."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from workbench.core.errors import InputError
from workbench.core.i18n import LANGUAGES, in_language, language, tr
from workbench.core.language import SYSTEM, language_for, save_choice
from workbench.ui.widgets.dialogs import ask, tell

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

_QT_LOCALES = {"zh": "zh_CN"}


def language_title() -> str:
    """Also for a user who cannot read the present language. Translating it would load a catalogue at each start."""
    return "Language (语言)" if language() == "en" else f"{tr('Language')} (Language)"


def language_choices() -> dict[str, str]:
    """Each language has its own name, so that it can be found from any other."""
    return {SYSTEM: tr("Language of the system"), **LANGUAGES}


async def choose_language(window: "MainWindow", choice: str) -> None:
    try:
        save_choice(window.context.services.folders, choice)
    except InputError as error:
        await tell(window, tr("The language was not changed"), error.message)
        return
    window.language_choice, wanted = choice, language_for(choice)
    if wanted == language():
        return
    with in_language(wanted):  # the one that the user is sure to read
        title = tr("Reopen the window in English?")  # each catalogue names its own language
        text = tr("It asks about unsaved work first. Otherwise the language changes at the next start.")
        answers = [tr("Later"), tr("Reopen")]
    if await ask(window, title, text, answers) == 1:
        await window.ask_and_close(reopen_in=wanted)


class _QtTranslator(QTranslator):
    def translate(self, context: str, source: str, disambiguation: str | None = None, n: int = -1) -> str:
        """Keys keep the names that are printed on them."""
        return source if context == "QShortcut" else super().translate(context, source, disambiguation, n) or source


@contextmanager
def qt_translated() -> Iterator[None]:
    """For Qt's own words, as in its file dialog and the menu of a text field."""
    translator, name = _QtTranslator(), _QT_LOCALES.get(language())
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if name and translator.load(QLocale(name), "qtbase", "_", folder):
        QCoreApplication.installTranslator(translator)
    try:
        yield
    finally:
        QCoreApplication.removeTranslator(translator)
