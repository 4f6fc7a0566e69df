"""Applies the colours to the application, and says when they change."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from workbench.core.resources import resource_path
from workbench.ui.theme.colours import DARK, LIGHT, Colours

GAP = 8  # between cards
PADDING = 10  # inside a card
RADIUS = 8

_SMALL = 0.88
_TEXT_FAMILIES = ("Inter",)
_CODE_FAMILIES = ("JetBrains Mono", "Cascadia Mono", "SF Mono", "Menlo", "Consolas", "DejaVu Sans Mono")


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self._choice = "system"
        self._applied = False
        QApplication.setStyle("Fusion")
        QApplication.setFont(_text_font())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, choice: str) -> None:
        """The choices are "system", "light" and "dark"."""
        self._choice = choice
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        wanted = DARK if self._choice == "dark" or (self._choice != "light" and system_is_dark) else LIGHT
        application = QApplication.instance()
        if isinstance(application, QApplication) and (wanted is not self.colours or not self._applied):
            if self._applied:
                application.setStyleSheet("")  # going straight from one sheet to another takes five times as long
            self.colours, self._applied = wanted, True
            application.setPalette(_palette(wanted))
            application.setStyleSheet(_style_sheet(wanted))
            self.changed.emit()


@cache
def theme() -> Theme:
    return Theme()


def colours() -> Colours:
    return theme().colours


def wash(colour: str, strength: float = 0.14) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(strength)
    return faded


def code_font() -> QFont:
    fallback = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    font = QFont(next(filter(QFontDatabase.hasFamily, _CODE_FAMILIES), fallback))
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(QApplication.font().pointSizeF() * 0.96)
    font.setFeature(QFont.Tag("calt"), 0)  # a ligature would hide which characters are sent
    return font


def small_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * _SMALL)
    return font


def _text_font() -> QFont:
    font = QApplication.font()
    font.setFamily(next(filter(QFontDatabase.hasFamily, _TEXT_FAMILIES), font.family()))
    font.setPointSizeF(max(font.pointSizeF(), 9.75))
    font.setFeature(QFont.Tag("calt"), 0)
    return font


def _style_sheet(chosen: Colours) -> str:
    template = Template(resource_path("themes", "workbench.qss").read_text(encoding="utf-8"))
    return template.substitute(asdict(chosen), icons=resource_path("icons").as_posix(), small=small_font().pointSizeF())


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.well), QColor(chosen.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for each, colour in {
        **dict.fromkeys(inks, chosen.text),
        **dict.fromkeys((role.Base, role.ToolTipBase), chosen.card),
        role.AlternateBase: chosen.window,
        role.PlaceholderText: chosen.muted,
        role.Highlight: chosen.selection,
        role.Link: chosen.accent_text,
        role.Accent: chosen.accent,
    }.items():
        palette.setColor(each, QColor(colour))
    for ink in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, ink, QColor(chosen.faint))
    return palette
