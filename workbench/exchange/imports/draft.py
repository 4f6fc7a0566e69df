"""What a reader has found so far, and what it had to leave behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from workbench.cases.files import plain_line_ends
from workbench.core.encodings import decode
from workbench.core.errors import FileError
from workbench.core.files import path_inside, read_bytes
from workbench.core.i18n import tr
from workbench.exchange.imports.documents import as_string, is_empty
from workbench.exchange.imports.keys import could_be_key, secrets_in
from workbench.exchange.imports.reading import Server
from workbench.exchange.imports.turns import Turn
from workbench.project.schema import MAIN_VARIANT

_JINJA_WORDS = {"true", "false", "none", "True", "False", "None", "not", "self", "if", "else", "in", "is", "and", "or"}


def is_usable(name: str) -> bool:
    return name.isidentifier() and name not in _JINJA_WORDS and not name.startswith("__")


@dataclass(slots=True)
class Draft:
    source: str  # what errors call the file
    folder: Path | None = None  # where its companions are; pasted text has none
    name: str = ""
    description: str = ""
    turns: list[Turn] = field(default_factory=list)
    awaits_input: bool = False  # the user's message is not in the file
    variants: dict[str, list[Turn]] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    models: list[dict[str, Any]] = field(default_factory=list)
    server: Server | None = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    output_schema: dict[str, Any] | None = None
    cases: list[dict[str, Any]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    native: dict[str, Any] = field(default_factory=dict)  # fields that are already as a project has them
    files: dict[str, bytes] = field(default_factory=dict)
    picture_variables: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(default_factory=dict)
    secrets: set[str] = field(default_factory=set)
    dropped: list[str] = field(default_factory=list)

    def drop(self, sentence: str) -> None:
        self.dropped.append(sentence)

    def drop_fields(self, fields: Mapping[str, Any], inside: str = "") -> None:
        """Only their names are told, as a value may be a key."""
        for name, value in fields.items():
            place = f"{inside}.{name}" if inside else name
            if secrets := secrets_in(value, name):
                self.keep_secret(*secrets)
                self.drop(tr("“{name}” is left out: a key belongs to a connection, not to a project.", name=place))
            elif not is_empty(value):
                self.drop(tr("“{name}” has no place in a project.", name=place))

    def keep_secret(self, *texts: str) -> None:
        """Wherever else these turn up, they are masked."""
        self.secrets.update(filter(could_be_key, texts))

    def take_title(self, fields: dict[str, Any]) -> None:
        self.name = as_string(fields.pop("name", None), "name") or self.name
        self.description = as_string(fields.pop("description", None), "description").strip()

    def free_variant_name(self, wanted: str) -> str:
        names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
        return next(name for name in names if name not in (MAIN_VARIANT, *self.variants))

    def variable(self, name: str) -> str:
        """The name by which a template can read it."""
        if is_usable(name):
            return name
        if name not in self.renamed:
            usable = "".join(c if f"a{c}".isidentifier() else "_" for c in name).strip("_")
            if not usable.isidentifier() or usable in _JINJA_WORDS:
                usable = f"value_{usable}"
            while usable in self.renamed.values() or usable in self.variables:
                usable += "_"
            self.renamed[name] = usable
            self.drop(tr("The variable “{old}” is now called “{new}”.", old=name, new=usable))
        return self.renamed[name]

    def companion_bytes(self, name: str) -> bytes:
        if self.folder is None:
            raise FileError(tr("Pasted text has no folder to find {name} in. Import the file instead.", name=name))
        try:
            path = path_inside(self.folder, name)
        except FileError:
            raise FileError(tr("{name} is outside the imported file's folder, so it is not read.", name=name)) from None
        if any(part.startswith(".") for part in path.relative_to(self.folder.resolve()).parts):
            raise FileError(tr("{name} is a hidden file, which may hold keys, so it is not read.", name=name))
        return read_bytes(path, name)

    def companion_text(self, name: str) -> str:
        return self.text_of(self.companion_bytes(name), name)

    def text_of(self, data: bytes, name: str) -> str:
        text, warning = decode(data, name)
        if warning:
            self.drop(warning)
        return self.plain_text(text)

    def plain_text(self, text: str) -> str:
        if "\r" in text and text.count("\n") > text.count("\r\n"):  # then a CR may have been meant
            self.drop(tr("Its line ends were mixed, and are now all LF."))
        return plain_line_ends(text.lstrip("\ufeff").removesuffix("\x1a"))
