"""What the window remembers between starts."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from workbench.ui.theme.theme import TEXT_SIZES

_MOST_RECENT = 10


class Preferences:
    def __init__(self, folder: Path) -> None:
        self._settings = QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)

    @property
    def theme(self) -> str:
        return self.text("theme", "system")

    @property
    def text_size(self) -> int:
        return next((size for size in TEXT_SIZES if str(size) == self.text("text_size")), 100)

    def text(self, name: str, default: str = "") -> str:
        return str(self._settings.value(name, default))

    def state(self, name: str) -> QByteArray:
        value = self._settings.value(name)
        return value if isinstance(value, QByteArray) else QByteArray()

    def paths(self, name: str) -> list[Path]:
        value = self._settings.value(name) or []
        return [Path(each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]

    def set(self, name: str, value: str | QByteArray | list[Path]) -> None:
        self._settings.setValue(name, [str(path) for path in value] if isinstance(value, list) else value)
        self._settings.sync()

    def note_recent(self, path: Path) -> None:
        self.set("recent", list(dict.fromkeys([path, *self.paths("recent")]))[:_MOST_RECENT])
