"""What is known about each vendor. The table is `resources/catalogue/presets.json`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from workbench.core.resources import resource_path

EMBEDDED_PRESET = "local"
CUSTOM_PRESET = "custom"


@dataclass(frozen=True, slots=True)
class NativePrefix:
    """How a server is told to continue the last message. Which models do is in the model catalogue."""

    message_fields: Mapping[str, Any] = field(default_factory=dict)
    body_fields: Mapping[str, Any] = field(default_factory=dict)
    echoed: Literal["never", "always", "unstreamed"] = "never"
    version: str = ""  # the version of the API, in its path, that takes a prefix


@dataclass(frozen=True, slots=True)
class Preset:
    title: str
    protocol: str = "openai-chat"
    base_url: str = ""
    host_variable: str = ""  # an environment variable that moves the server
    key_variables: Sequence[str] = ()
    secret_variables: Sequence[str] = ()  # for the second half of a key, which only `ernie-token` uses
    needs_key: bool = True
    open_model_list: bool = False  # the list needs no key, so it cannot test one
    key_header: str = ""  # takes the key in place of Authorization
    version: str = ""  # the path for an address that has none, if not the protocol's usual one
    protocol_urls: Mapping[str, str] = field(default_factory=dict)  # where other protocols are not at `base_url`
    field_names: Mapping[str, str] = field(default_factory=dict)  # where the wire's name is not ours
    usage_on_request: bool = True  # streams report usage only when asked to
    prefix: NativePrefix | None = None


@cache
def presets() -> Mapping[str, Preset]:
    rows = json.loads(resource_path("catalogue", "presets.json").read_bytes())
    return {
        name: Preset(**{**row, "prefix": NativePrefix(**row["prefix"]) if "prefix" in row else None})
        for name, row in rows.items()
    }
