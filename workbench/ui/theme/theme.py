"""Applies the colours and the size of text to the application, and says when they change."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from workbench.core.i18n import language
from workbench.core.layers import LAYERS
from workbench.core.resources import resource_path
from workbench.ui.theme.colours import DARK, LIGHT, Colours

GAP = 8  # between cards
PADDING = 10  # inside a card
RADIUS = 8
TEXT_SIZES = (90, 100, 110, 125, 150, 175, 200)  # per cent

_LEAST_POINTS = 9.75
_SMALL = {"en": 0.88, "zh": 0.93}  # Chinese is hard to read below 12 pixels
# Left to itself, a system that is not Chinese may draw the Japanese forms of the characters.
_FALLBACKS = {"zh": ("Noto Sans CJK SC", "Source Han Sans SC", "Microsoft YaHei UI", "PingFang SC")}
_TEXT_FAMILIES = ("Inter",)
_CODE_FAMILIES = ("JetBrains Mono", "Cascadia Mono", "SF Mono", "Menlo", "Consolas", "DejaVu Sans Mono")


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours, self.text_size = LIGHT, 100
        self._choice = "system"
        self._applied, self._language = False, language()
        QApplication.setStyle("Fusion")
        self._system_font = QApplication.font()
        QApplication.setFont(self._text_font())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, choice: str) -> None:
        """The choices are "system", "light" and "dark"."""
        self._choice = choice
        self._apply()

    def set_text_size(self, percent: int) -> None:
        """It also takes up the fonts of the present language."""
        self.text_size = percent
        before, self._language = self._language, language()
        if (wanted := self._text_font()) != QApplication.font() or before != self._language:
            application().setStyleSheet("")  # which would hold on to the old fonts
            QApplication.setFont(wanted)
            if self._applied:
                self._restyle()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        wanted = DARK if self._choice == "dark" or (self._choice != "light" and system_is_dark) else LIGHT
        if wanted is not self.colours or not self._applied:
            if self._applied:
                application().setStyleSheet("")  # going straight from one sheet to another takes five times as long
            self.colours, self._applied = wanted, True
            QApplication.setPalette(_palette(wanted))
            self._restyle()

    def _restyle(self) -> None:
        application().setStyleSheet(_style_sheet(self.colours))
        self.changed.emit()

    def _text_font(self) -> QFont:
        font = QFont(self._system_font)
        font.setFamilies(_families(_TEXT_FAMILIES, font.family()))
        font.setPointSizeF(max(font.pointSizeF(), _LEAST_POINTS) * self.text_size / 100)
        font.setFeature(QFont.Tag("calt"), 0)
        return font


@cache
def theme() -> Theme:
    return Theme()


def colours() -> Colours:
    return theme().colours


def scaled(pixels: int) -> int:
    """A length that was chosen for text of the usual size."""
    return pixels * theme().text_size // 100


def wash(colour: str, strength: float = 0.14) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(strength)
    return faded


def code_font() -> QFont:
    """It has no size of its own, so a widget with it follows the size of text."""
    fallback = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    font = QFont()
    font.setFamilies(_families(_CODE_FAMILIES, fallback))
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setFeature(QFont.Tag("calt"), 0)  # a ligature would hide which characters are sent
    return font


def small_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * _SMALL[language()])
    return font


def _families(wanted: tuple[str, ...], otherwise: str) -> list[str]:
    fallbacks = filter(QFontDatabase.hasFamily, _FALLBACKS.get(language(), ()))
    return [next(filter(QFontDatabase.hasFamily, wanted), otherwise), *fallbacks]


def application() -> QApplication:
    running = QApplication.instance()
    assert isinstance(running, QApplication)
    return running


def _style_sheet(chosen: Colours) -> str:
    template = Template(resource_path("themes", "workbench.qss").read_text(encoding="utf-8"))
    inks = (f'QLabel[layer="{name}"] {{ color: {ink}; }}' for name, ink in zip(LAYERS, chosen.layer_inks, strict=True))
    sizes = {"small": small_font().pointSizeF(), "icon": scaled(12), "box": scaled(14)}
    return template.substitute(asdict(chosen) | sizes, icons=resource_path("icons").as_posix(), layers="\n".join(inks))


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
