"""The models that can be embedded."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType

from workbench.core.i18n import tr
from workbench.core.resources import resource_path


@dataclass(frozen=True)
class EmbeddedModel:
    name: str
    repository: str
    revision: str  # a commit, so that everyone runs the same weights
    download_bytes: int
    disk_bytes: int  # once converted
    bits: int  # of each weight, once converted
    context_size: int
    default_system: str  # what the model's chat template puts before a prompt that has no system message


@cache
def embedded_models() -> Mapping[str, EmbeddedModel]:
    rows = json.loads(resource_path("catalogue", "embedded.json").read_bytes())
    return MappingProxyType({name: EmbeddedModel(name=name, **row) for name, row in rows.items()})


def size_text(size: int) -> str:
    """In decimal units, as Hugging Face shows them."""
    if size >= 10**9:
        return tr("{size:.1f} GB", size=size / 10**9)
    return tr("{size} MB", size=round(size / 10**6))
