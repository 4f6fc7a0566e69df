"""Makes a project of a file or pasted text. Nothing is run, fetched or looked up in the environment."""

import re
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.files import read_bytes
from workbench.core.i18n import tr
from workbench.core.phrases import labelled
from workbench.exchange.imports.assembly import assemble
from workbench.exchange.imports.detection import detect
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.keys import without_keys
from workbench.exchange.imports.reading import Imported

_ENDINGS = re.compile(r"(?:\.[A-Za-z]\w*)+\Z")


def convert_file(path: Path) -> Imported:
    draft = Draft(path.name, path.parent, name=_ENDINGS.sub("", path.name))
    return _converted(draft.text_of(read_bytes(path), path.name), draft, path.name)


def convert_text(text: str) -> Imported:
    draft = Draft(tr("The text"))
    return _converted(draft.plain_text(text), draft, "")


def _converted(text: str, draft: Draft, file_name: str) -> Imported:
    try:
        found = detect(text, file_name, draft.source)
        found.read(found.document, draft)
        project = assemble(draft)
    except RecursionError:
        raise InputError(tr("{name}: It is nested too deeply.", name=draft.source)) from None
    except UnicodeError:
        cause = tr("{name}: A name in it holds half of a character, such as \\ud800.", name=draft.source)
        raise InputError(cause) from None
    except InputError as error:
        cause = error.message if error.message.startswith(draft.source) else labelled(draft.source, error.message)
        raise InputError(without_keys(cause, draft.secrets)) from None
    dropped = dict.fromkeys(without_keys(draft.dropped, draft.secrets))
    server = draft.server if draft.server and without_keys(draft.server, draft.secrets) == list(draft.server) else None
    return Imported(project, found.format, tuple(dropped), draft.files, server)
