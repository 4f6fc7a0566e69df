"""Brings the Chinese catalogue in line with the source, and compiles it. Run it with the Python of `.venv`."""

import ast
import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment, nodes

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "resources" / "translations" / "zh.po"
COMPILED = SOURCE.with_suffix(".mo")

Text = str | tuple[str, str]  # the singular and the plural

_TEXTS_A_CALL = {"tr": 1, "trn": 2}
_WORDED = ("title", "warning")


def marked_texts(path: Path) -> Iterator[Text]:
    """Unlike Babel's own reader, this refuses a text that is no literal, which could never be translated."""
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset)):
        if isinstance(call.func, ast.Name) and (count := _TEXTS_A_CALL.get(call.func.id)):
            texts = [str(each.value) for each in call.args[:count] if isinstance(each, ast.Constant)]
            if len(texts) != count:
                raise ValueError(f"{path}:{call.lineno}: {call.func.id}() takes a literal")
            yield texts[0] if count == 1 else (texts[0], texts[1])


def template_texts(path: Path) -> Iterator[str]:
    for call in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name == "tr":
            yield call.args[0].as_const()


def shipped_texts(path: Path) -> list[str]:
    """Those of a data file, for `tr_shipped`."""
    texts: list[str] = []
    json.loads(path.read_bytes(), object_hook=lambda fields: texts.extend(filter(None, map(fields.get, _WORDED))))
    return texts


def all_texts() -> Iterator[tuple[Path, Text]]:
    for path in sorted((ROOT / "workbench").rglob("*.py"), key=Path.as_posix):
        yield from ((path, text) for text in marked_texts(path))
    for path in sorted((ROOT / "resources" / "reports").glob("*.html")):
        yield from ((path, text) for text in template_texts(path))
    for path in sorted((ROOT / "resources" / "catalogue").glob("*.json")):
        yield from ((path, text) for text in shipped_texts(path))


def read_catalogue() -> Catalog:
    with SOURCE.open("rb") as file:
        return read_po(file, abort_invalid=True)


def updated(old: Catalog) -> Catalog:
    """With the texts of today's source, in its order. Those that are new have no translation."""
    new = Catalog(header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for path, text in all_texts():
        known = old.get(text)
        translation = known.string if known and known.id == text else None
        # Without line numbers, or every edit of the source would change the catalogue.
        message = new.add(text, translation, locations=[(path.relative_to(ROOT).as_posix(), 0)])
        message.flags.clear()  # Babel would take “50% of” for a printf field
    return new


def untranslated(catalogue: Catalog) -> list[str]:
    return [str(each.id) for each in catalogue if each.id and not (each.string and each.string[0])]


def compiled(catalogue: Catalog) -> bytes:
    output = io.BytesIO()
    write_mo(output, catalogue)
    return output.getvalue()


def save(catalogue: Catalog) -> None:
    with SOURCE.open("wb") as file:
        write_po(file, catalogue, width=0, include_lineno=False)
    COMPILED.write_bytes(compiled(read_catalogue()))


def main() -> int:
    catalogue = updated(read_catalogue())
    save(catalogue)
    for text in (missing := untranslated(catalogue)):
        print(f"Not translated in {SOURCE.name}: {text}")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
