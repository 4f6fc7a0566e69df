"""The pictures in messages, which become files beside the project."""

import binascii
import hashlib
import re
from base64 import b64decode

from workbench.core.errors import FileError
from workbench.core.i18n import tr
from workbench.exchange.imports.draft import Draft
from workbench.exchange.imports.template import Tag, Template
from workbench.exchange.imports.turns import Picture
from workbench.rendering.images import media_type_of

_URL_SAFE = str.maketrans("-_", "+/")


def picture_at(draft: Draft, address: Template) -> list[Picture]:
    """The picture for a data URL, a companion file or a variable. None, with a reason, for anything else."""
    url = address.literal
    if url is None:
        if len(address.pieces) == 1 and isinstance(tag := address.pieces[0], Tag):
            draft.picture_variables.add(tag.body)
            return [Picture(address)]
        draft.drop(tr("A picture whose address is put together from variables is left out."))
    elif url.startswith("data:"):
        try:
            return _stored(draft, b64decode(url.partition(",")[2].translate(_URL_SAFE) + "=="))
        except (binascii.Error, ValueError):
            draft.drop(tr("A picture is left out, as its data is not valid Base64."))
    elif remote := re.match(r"(?!file:)\w+://(?:[^/?#]*@)?([^?#]*)", url):
        draft.drop(tr("The picture at {address} is not fetched. Save it and add it yourself.", address=remote[1]))
    else:
        try:
            return _stored(draft, draft.companion_bytes(url.removeprefix("file://")))
        except FileError as error:
            draft.drop(tr("A picture is left out: {cause}", cause=error.message))
    return []


def store_picture_values(draft: Draft) -> None:
    """Elsewhere a picture's variable holds an address. Here it names a file."""
    for name in sorted(draft.picture_variables):
        holders = [values for values in (draft.variables, *draft.cases) if isinstance(values.get(name), str)]
        for values in holders:
            pictures = picture_at(draft, Template.of(values[name])) if values[name] else []
            values[name] = pictures[0].path.literal if pictures else ""
        if not holders:
            draft.drop(tr("“{name}” must now name a picture in the project's folder, not an address.", name=name))


def _stored(draft: Draft, data: bytes) -> list[Picture]:
    media_type = media_type_of(data)
    if media_type is None:
        draft.drop(tr("An attachment is left out, as it is not a PNG, JPEG, GIF or WebP picture."))
        return []
    # Named by its content, it cannot take another picture's place.
    name = f"picture-{hashlib.sha256(data).hexdigest()[:10]}.{media_type.removeprefix('image/')}"
    draft.files[name] = data
    return [Picture(Template.of(name))]
