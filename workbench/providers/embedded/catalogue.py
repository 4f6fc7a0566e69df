"""The models that can be embedded."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import ClassVar

from workbench.core.i18n import tr
from workbench.core.resources import resource_path

GRAPH, GRAPH_DATA, TOKENIZER = "model.onnx", "model.data", "tokenizer.json"


@dataclass(frozen=True)
class HubModel:
    """A model that is downloaded on first use."""

    kept_files: ClassVar[tuple[str, ...]]

    name: str
    repository: str
    revision: str  # a commit, so that everyone runs the same weights
    download_bytes: int
    disk_bytes: int  # once set up

    @property
    def recipe(self) -> dict[str, object]:
        """Files that were made by another recipe are outdated."""
        return {"revision": self.revision}


@dataclass(frozen=True)
class EmbeddedModel(HubModel):
    kept_files = (GRAPH, GRAPH_DATA, TOKENIZER)

    bits: int  # of each weight, once converted
    context_size: int
    default_system: str  # what the model's chat template puts before a prompt that has no system message

    @property
    def recipe(self) -> dict[str, object]:
        return super().recipe | {"bits": self.bits}


@dataclass(frozen=True)
class EmbeddingModel(HubModel):
    kept_files = (GRAPH, TOKENIZER)

    graph: str  # its path in the repository
    window: int  # how many tokens it was trained to read at once


@cache
def embedded_models() -> Mapping[str, EmbeddedModel]:
    rows = json.loads(resource_path("catalogue", "embedded.json").read_bytes())
    return MappingProxyType({name: EmbeddedModel(name=name, **row) for name, row in rows.items()})


@cache
def embedding_model() -> EmbeddingModel:
    return EmbeddingModel(**json.loads(resource_path("catalogue", "embedded-vectors.json").read_bytes()))


def size_text(size: int) -> str:
    """In decimal units, as Hugging Face shows them."""
    if size >= 10**9:
        return tr("{size:.1f} GB", size=size / 10**9)
    return tr("{size} MB", size=round(size / 10**6))
